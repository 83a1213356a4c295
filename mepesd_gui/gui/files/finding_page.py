"""What was found in a file, and its payload.

A payload is untrusted: it is shown only as plain text, as hex, or as the pixels or names that a worker read from it.
"""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from mepesd_gui.gui.files.hex_view import HexView
from mepesd_gui.gui.files.picture_view import PictureView
from mepesd_gui.gui.files.ties import summary
from mepesd_gui.gui.files.words import account, finding_title
from mepesd_gui.gui.loader import Loader
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import action_button, button, choice, explained, fill, in_row, label, text_box
from mepesd_gui.records.findings import Finding, payload_text
from mepesd_gui.records.keys import Trials, is_locked
from mepesd_gui.records.links import FileContext
from mepesd_gui.report.tables import visible_lines
from mepesd_gui.report.words import counted, size
from mepesd_gui.workflows import deferred
from mepesd_gui.workflows.archive_members import ARCHIVE_KINDS, MOST_MEMBERS, archive_members
from mepesd_gui.workflows.files import findings_with_payloads

_MOST_TEXT = 16_000  # bytes; laying out more would stall the window, and the hex view and Save have it all
_PICTURE_KINDS = ("png", "jpg", "gif", "bmp", "webp", "heic")
_PICTURE_SIDE = 1600  # pixels
_FORMS = {"text": "Text", "hex": "Hex"}
_MEMBERS = [
    Column("Name", lambda member: member.name + " (encrypted)" * member.encrypted),
    Column("Bytes", lambda member: f"{member.size:,}", lambda member: member.size, width=11),
    Column("Changed", lambda member: member.changed, width=20),
]


def _lock_words(trials: Trials | None) -> str:
    if trials and trials.finished:
        return "The payload is locked, and no word that was gathered from the case opens it."
    tried = f"{counted(trials.words, 'word')} of the case did not open it. " if trials and trials.words else ""
    return f"The payload is locked. {tried}The next analysis goes on trying the case's words."


class FindingPage(QWidget):
    save_wanted = Signal(object)  # the finding

    def __init__(self, session: Session, try_passphrases: QAction) -> None:
        super().__init__()
        self._session, self._loader, self.picture = session, Loader(session, self), PictureView("The payload")
        self._payloads: list[Finding] = []
        self.account, self.text, self.hex = text_box(read_only=True), text_box(read_only=True), HexView()
        self.account.setAccessibleName("What was found")
        self.text.setAccessibleName("The payload as text")
        self.which, self.form = choice({}), explained(choice(_FORMS), "recovered")
        self.save_button = button("&Save payload…", lambda: self.save_wanted.emit(self._finding))
        self._heading, self._views, self._payload = label(wrap=False), QStackedWidget(), QWidget()
        self._views.addWidget(self.text)
        self._views.addWidget(self.hex)
        self._views.addWidget(self.picture)
        self.members, self.context = RecordTable(_MEMBERS), label()
        self.members.setAccessibleName("The files in the payload")
        self._views.addWidget(self.members)
        self.lock_words, self._lock = label(), QWidget()
        self.passphrases_button = action_button("Try &passphrases…", try_passphrases)
        offer = QVBoxLayout(self._lock)
        offer.setContentsMargins(0, 0, 0, 0)
        offer.addWidget(self.lock_words)
        offer.addLayout(in_row(self.passphrases_button, None))
        offer.addStretch()
        self._right = QWidget()
        right = QVBoxLayout(self._right)
        right.setContentsMargins(0, 0, 0, 0)
        right.addWidget(self._lock)
        right.addWidget(self._payload, 1)
        column = QVBoxLayout(self._payload)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(in_row(self.which, self._heading, None, self.form, self.save_button))
        column.addWidget(self._views)
        layout, halves = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 6, 0, 0)
        layout.addWidget(self.context)
        layout.addLayout(halves, 1)
        halves.addWidget(self.account, 4)
        halves.addWidget(self._right, 5)
        self._show([])
        self.which.currentIndexChanged.connect(self._choose_form)
        self.form.currentIndexChanged.connect(self._show_payload)
        self._loader.changed.connect(self._show_payload)
        session.file_changed.connect(self._load)

    @property
    def _finding(self) -> Finding:
        return self._payloads[self.which.currentIndex()]

    def _load(self) -> None:
        row, case = self._session.file, self._session.overview
        self._session.forget("payloads")
        self.account.setPlainText(account(row) if row else "")
        self._show([])
        if row and case and row.findings:
            self._session.fetch("payloads", lambda _: findings_with_payloads(case.path, row.file), self._show)

    def show_context(self, context: FileContext) -> None:
        self.context.setText(summary(self._session.file, context) if self._session.file else "")
        self.context.setVisible(bool(self.context.text()))
        self.lock_words.setText(_lock_words(context.trials))

    def _show(self, findings: list[Finding]) -> None:
        self._payloads = [each for each in findings if each.payload]
        locked = any(map(is_locked, findings))
        self._payload.setVisible(bool(self._payloads))
        self._lock.setVisible(locked)
        self._right.setVisible(locked or bool(self._payloads))
        self.which.setVisible(len(self._payloads) > 1)
        fill(self.which, dict(enumerate(map(finding_title, self._payloads))))
        self.text.clear()
        if self._payloads:
            self._choose_form()

    def _choose_form(self) -> None:
        if self._finding.payload_kind in _PICTURE_KINDS:
            fill(self.form, {"picture": "Picture"} | _FORMS)
        elif self._finding.payload_kind in ARCHIVE_KINDS:
            fill(self.form, {"members": "Files"} | _FORMS)
        else:
            fill(self.form, _FORMS, "text" if self._finding.payload_kind == "txt" else "hex")
        self._show_payload()

    def _show_payload(self) -> None:
        if not self._payloads:
            return
        payload, form = self._finding.payload or b"", self.form.currentData()
        views = {"text": self.text, "hex": self.hex, "picture": self.picture, "members": self.members}
        self._views.setCurrentWidget(views[form])
        cut = form == "text" and len(payload) > _MOST_TEXT
        self._heading.setText(f"Payload: {f'the first {size(_MOST_TEXT)} of ' * cut}{size(len(payload))}")
        if form == "text":
            self.text.setPlainText(visible_lines(payload_text(payload[:_MOST_TEXT])))
        elif form == "members":
            self._show_members(payload)
        elif form == "picture":
            rgb = self._loader.get("files", deferred.thumbnail, payload, _PICTURE_SIDE)
            fault = self._loader.fault(deferred.thumbnail)
            self.picture.show_picture(rgb, f"Not shown: {fault}" if fault else "Reading…")
        else:
            self.hex.show_bytes(payload)

    def _show_members(self, payload: bytes) -> None:
        members = self._loader.get("files", archive_members, payload, self._finding.payload_kind)
        self.members.records.set_records(members or [])
        if members is None:
            fault = self._loader.fault(archive_members)
            self.picture.show_picture(None, f"Not listed: {fault}" if fault else "Reading…")
            self._views.setCurrentWidget(self.picture)
        else:
            first = "the first " * (len(members) == MOST_MEMBERS)
            self._heading.setText(f"Payload: {size(len(payload))}, {first}{counted(len(members), 'file')}")
