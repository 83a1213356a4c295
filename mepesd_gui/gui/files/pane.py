"""One file in full: what was found, its chat and links, its properties and its bytes, beside the examiner's notes."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from mepesd_gui.gui.files.comparison_page import ComparisonPage
from mepesd_gui.gui.files.finding_page import FindingPage
from mepesd_gui.gui.files.hex_view import HexView
from mepesd_gui.gui.files.ties import ChatView, TieTable
from mepesd_gui.gui.files.words import finding_title
from mepesd_gui.gui.loader import Loader
from mepesd_gui.gui.notes_editor import NotesEditor
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import button, choice, explained, fill, in_row, label
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.inspection import Anatomy
from mepesd_gui.records.layout import Span
from mepesd_gui.records.links import FileContext
from mepesd_gui.records.notes import FileNote
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.charts import PALETTE
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import deferred, notes, save_file
from mepesd_gui.workflows.links import file_context

_NOTES_WIDTH = 210


def _properties(row: FileRow, anatomy: Anatomy | None) -> list[tuple[str, str]]:
    file, message = row.file, row.file.message
    facts = [
        ("Path", file.path),
        ("Person", row.user),
        ("Sender", " · ".join(filter(None, (message.sender, message.sender_id)))),
        ("Sent", message.sent),
        ("Chat", message.chat),
        ("Source", " → ".join([printable(file.place.file), *(name for _, name in file.place.steps)])),
        ("SHA-256", file.sha256 or ""),
        *(anatomy.digests if anatomy else ()),
        ("Size", counted(file.size, "byte")),
        ("Format", f"{file.format}, {file.width}×{file.height}" if file.width else file.format),
        ("Camera", file.camera),
        ("Provenance", row.provenance.words if row.provenance else ""),
        ("After the image", file.trailer),
        ("Excluded", file.excluded or ""),
        *(anatomy.facts if anatomy else ()),
    ]
    return [(name, value) for name, value in facts if value]


def _page(*parts: QWidget | QHBoxLayout) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 6, 0, 0)
    for part in parts:
        layout.addWidget(part) if isinstance(part, QWidget) else layout.addLayout(part)
    return page


class FilePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._actions, self._loader = session, actions, Loader(session, self)
        self._places: list[tuple[int, int]] = []  # what the hex view can jump to
        self._listed: object = None  # what the tables show
        self.finding, self.hex, self.jump = FindingPage(session, actions["passphrases"]), HexView(), choice({})
        self.chat, self.ties, self.comparison = ChatView(), TieTable(session), ComparisonPage(session)
        self._context: FileContext | None = None
        self.properties = RecordTable(
            [Column("Property", lambda fact: fact[0], width=22), Column("Value", lambda fact: fact[1])]
        )
        self.properties.horizontalHeader().hide()
        self.properties.setWordWrap(True)
        self.properties.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        rows = self.properties.verticalHeader()
        rows.setSectionResizeMode(rows.ResizeMode.ResizeToContents)
        self.structure = RecordTable(
            [
                Column("Offset", lambda span: f"{span.start:08x}", lambda span: span.start, width=11),
                Column("Bytes", lambda span: f"{span.size:,}", lambda span: span.size, width=12),
                Column("Part", lambda span: span.name, term="structure"),
                Column("Kind", lambda span: span.role.value, width=13),
                Column("Finding", self._found_in, width=24, colour=lambda span: self._found_in(span) and PALETTE[1]),
            ]
        )
        self.state, self.tabs = label(wrap=False), QTabWidget(documentMode=True)
        self.pages = {
            "Finding": self.finding,
            "Chat": _page(self.chat),
            "Links": _page(self.ties),
            "Original": self.comparison,
            "Properties": _page(self.properties),
            "Structure": _page(self.structure),
            "Hex": _page(in_row("Go to", self.jump, None), self.hex),
        }
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        self.tabs.setCornerWidget(self.state)
        self.notes = NotesEditor(session, "Note on this file")
        self.exhibit_button = explained(button("", self._toggle_exhibit), "exhibit")
        self.notes.setFixedWidth(_NOTES_WIDTH)
        side = QVBoxLayout()
        side.addWidget(self.exhibit_button)
        side.addWidget(self.notes)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(side)

        session.file_changed.connect(self._on_file)
        session.case_changed.connect(self._load_context)
        session.note_changed.connect(self._show_note)
        for signal in (self._loader.changed, self.tabs.currentChanged, self.jump.currentIndexChanged):
            signal.connect(self._draw)
        self.structure.activated.connect(self._open_part)
        self._on_file()

    def showEvent(self, event: QShowEvent) -> None:
        self._load_context()
        self._draw()

    def _load_context(self) -> None:
        self._session.forget("context")
        if self.isVisible() and (row := self._session.file) and (case := self._session.overview):
            self._session.fetch("context", lambda _: file_context(case.path, row.file), self._show_context)

    def _show_context(self, context: FileContext) -> None:
        if context == self._context:
            return
        self._context = context
        self.finding.show_context(context)
        self.chat.show_chat(self._session.file, context.said)
        self.ties.records.set_records(context.ties)
        self.comparison.show_comparison(context.comparison)
        links = f"Links ({len(context.ties):,})" if context.ties else "Links"
        self.tabs.setTabText(self.tabs.indexOf(self.pages["Links"]), links)
        self._draw()

    def _found_in(self, span: Span) -> str:
        findings = self._session.file.findings if self._session.file else ()
        inside = (each for each in findings if each.span and each.span[0] < span.end and span.start < each.span[1])
        return ", ".join(map(finding_title, inside))

    def _on_file(self) -> None:
        self._offer_places({})
        self._show_context(FileContext())
        self._load_context()
        self._show_note()
        self._draw()

    def _offer_places(self, first: dict[tuple[int, int], str]) -> None:
        findings = self._session.file.findings if self._session.file else ()
        found = {each.span: f"{finding_title(each)}, at {each.span[0]:08x}" for each in findings if each.span}
        places = first | found | {(0, 0): "The start of the file"}
        self._places = list(places)
        fill(self.jump, dict(enumerate(places.values())))

    def _open_part(self) -> None:
        span = self.structure.current()
        self._offer_places({(span.start, span.end): f"{span.name}, at {span.start:08x}"})
        self.tabs.setCurrentWidget(self.pages["Hex"])
        self.hex.setFocus()

    def _draw(self) -> None:
        row, case, page = self._session.file, self._session.overview, list(self.pages)[self.tabs.currentIndex()]
        anatomy, data, needed = None, None, save_file.original if page == "Hex" else deferred.anatomy
        if row and case and self.isVisible() and page == "Hex":
            data = self._loader.get("files", save_file.original, case.path, row.file)
        elif row and case and self.isVisible() and page in ("Properties", "Structure"):
            anatomy = self._loader.get("files", deferred.anatomy, case.path, row.file)
        self.hex.show_bytes(data or b"", self._places[self.jump.currentIndex()])
        if (listed := (row and row.file, anatomy is None)) != self._listed:
            self._listed = listed
            self.properties.records.set_records(_properties(row, anatomy) if row else [])
            self._show_parts(anatomy.layout.spans if anatomy and anatomy.layout else ())
        if fault := self._loader.fault(needed):
            self.state.setText(f"Not shown: {fault}")
        elif page == "Links" and row and not self.ties.records.shown:
            self.state.setText("No other file is tied to this one.")
        elif page == "Structure" and anatomy and not anatomy.layout:
            self.state.setText("The parts of this format are not known.")
        else:
            self.state.setText("Reading…" if self._loader.waiting(needed) else "")

    def _show_parts(self, spans: Sequence[Span]) -> None:
        """Opens on the part where the first finding starts."""
        parts, (start, end) = self.structure.records, self._places[0]
        parts.set_records(spans)
        place = next((number for number, span in enumerate(parts.shown) if span.start <= start < span.end), None)
        if place is not None and start < end:
            self.structure.doItemsLayout()  # or it cannot scroll there yet
            self.structure.selectRow(place)
            self.structure.scrollTo(parts.index(place, 0))

    def _show_note(self) -> None:
        row, case = self._session.file, self._session.overview
        note, writable = row.note if row else FileNote(), bool(row and case and not case.read_only)
        store = partial(notes.annotate_file, case.path, row.file) if row and case and writable else None
        subject = row and case and (case.path, row.file.id, row.file.sha256)
        self.notes.edit(subject, (note.tags, note.note), store)
        self.exhibit_button.setText(f"Withdraw e&xhibit {note.exhibit}" if note.exhibit else "Mark as e&xhibit")
        self.exhibit_button.setEnabled(writable)

    def _toggle_exhibit(self) -> None:
        if row := self._session.file:
            self._actions["withdraw" if row.note.exhibit else "exhibit"].trigger()
