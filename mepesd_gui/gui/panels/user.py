"""One user: the verdict in words, how their images compare, and the images themselves."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QPlainTextEdit, QScrollArea, QVBoxLayout, QWidget

from mepesd_gui.execution.elsewhere import run_elsewhere
from mepesd_gui.gui.gallery import Gallery
from mepesd_gui.gui.jobs import describe_error
from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import explained, label
from mepesd_gui.records.votes import Votes
from mepesd_gui.report.tables import visible
from mepesd_gui.workflows import custody, deferred

_VOTES_TITLE = "Gaussian votes"


class UserPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._editing: tuple[Path, str] | None = None  # the case and user that the notes belong to
        self._unsaved = self._votes_wanted = False
        self.name, self.verdict = label(scale=1.3, bold=True), label()
        self.caught, self.sources = explained(label(), "caught"), label()
        self.tags, self.notes = (
            QLineEdit(placeholderText="Tags"),
            QPlainTextEdit(placeholderText="Notes: kept in the case, and printed in the report"),
        )
        self.notes.setMinimumHeight(70)
        self.score_plot = explained(Plot("Image score", "% of images"), "image score")
        self.vote_plot = explained(Plot("Votes an image", "% of images"), "votes")
        self._vote_title, self.gallery = explained(label(_VOTES_TITLE, bold=True), "votes"), Gallery(session)

        words, scroller = QWidget(), QScrollArea(widgetResizable=True)
        column = QVBoxLayout(words)
        column.setContentsMargins(0, 0, 8, 0)
        for widget in (
            self.name,
            self.verdict,
            explained(label("Would have been caught", bold=True), "caught"),
            self.caught,
            label("Sources", bold=True),
            self.sources,
            self.tags,
        ):
            column.addWidget(widget)
        column.addWidget(self.notes, 1)
        scroller.setWidget(words)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        pictures = QGridLayout()
        pictures.addWidget(explained(label("Image scores", bold=True), "image score"), 0, 0)
        pictures.addWidget(self._vote_title, 0, 1)
        pictures.addWidget(self.score_plot, 1, 0)
        pictures.addWidget(self.vote_plot, 1, 1)
        pictures.addWidget(
            label("Images, the weightiest first. Double-click one to inspect it.", bold=True), 2, 0, 1, 2
        )
        pictures.addWidget(self.gallery, 3, 0, 1, 2)
        for plot in (self.score_plot, self.vote_plot):
            plot.setMaximumHeight(210)
        layout = QHBoxLayout(self)
        layout.addWidget(scroller, 1)
        layout.addLayout(pictures, 2)

        self._autosave = QTimer(self, singleShot=True, interval=3000)
        self._autosave.timeout.connect(self._save)
        self.tags.textEdited.connect(self._edited)
        self.notes.textChanged.connect(self._edited)
        session.about_to_leave.connect(self._save)
        session.user_changed.connect(self._show_user)
        session.detail_changed.connect(self._show_detail)

    def _edited(self) -> None:
        self._unsaved = True
        self._autosave.start()

    def _save(self) -> None:
        if self._unsaved and self._editing:
            self._session.write(partial(custody.annotate, *self._editing, self.tags.text(), self.notes.toPlainText()))
        self._unsaved = False

    def _show_user(self) -> None:
        row, case = self._session.row, self._session.overview
        editing = (case.path, row.user.name) if row and case else None
        if editing != self._editing:  # never overwrite what is being typed
            self._editing = editing
            self.tags.setText(row.user.tags if row else "")
            self.notes.setPlainText(row.user.notes if row else "")
            self._unsaved = False
        for field in (self.tags, self.notes):
            field.setReadOnly(not (row and case) or case.read_only)
        self.name.setText(visible(row.user.name) if row else "No user")
        examined = (
            f" The trained detector read {row.examined_text} of each image." if row and row.finding.examined < 1 else ""
        )
        self.verdict.setText(row.verdict_text + examined if row else "")
        self.caught.setText(
            "\n".join(f"• {family}: {amount}" for family, amount in (row.caught_lines if row else ()))
            or "Not measured: too few photographs."
        )

    def _show_detail(self) -> None:
        detail = self._session.detail
        self.sources.setText(
            "\n".join(f"{name}: {visible(value)}" for name, value in detail.sources.items()) if detail else ""
        )
        self.score_plot.histograms(detail.own_scores, detail.other_scores) if detail else self.score_plot.clear()
        self.vote_plot.clear()
        self._vote_title.setText(_VOTES_TITLE)
        self._session.forget("votes")
        self._votes_wanted = bool(detail and len(detail.own_scores))
        self._count_votes()

    def _count_votes(self) -> None:
        row, case = self._session.row, self._session.overview
        if self._votes_wanted and self.isVisible() and row and case:
            self._votes_wanted = False
            self._vote_title.setText(f"{_VOTES_TITLE} (counting…)")
            work = partial(run_elsewhere, deferred.gaussian_votes, (case.path, row.user.id))
            self._session.fetch(
                "votes",
                work,
                self._show_votes,
                lambda error: self._vote_title.setText(f"{_VOTES_TITLE}: {describe_error(error)}"),
            )

    def _show_votes(self, votes: Votes) -> None:
        self._vote_title.setText(votes.title)
        self.vote_plot.histograms(votes.own, votes.others)

    def showEvent(self, event: QShowEvent) -> None:
        self._count_votes()

    def hideEvent(self, event: QHideEvent) -> None:
        self._save()
