"""One person: the verdict in words, what was found, and their files with the carriers first."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from mepesd_gui.execution.elsewhere import run_elsewhere
from mepesd_gui.gui.files.gallery import Gallery
from mepesd_gui.gui.files.thumbnails import SIDE, Thumbnails
from mepesd_gui.gui.files.words import finding_line
from mepesd_gui.gui.jobs import Job, describe_error
from mepesd_gui.gui.notes_editor import NotesEditor
from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import explained, label, selectable
from mepesd_gui.records.results import CLEAN, FOUND, INCOMPLETE, SUSPECTED, UserDetail
from mepesd_gui.records.votes import Votes
from mepesd_gui.report.histograms import Histogram, score_histogram, vote_histogram
from mepesd_gui.report.overview import Row, Standing
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import awaiting
from mepesd_gui.workflows import custody, deferred
from mepesd_gui.workflows.user_detail import stored_votes, user_detail

_WORDS_LINES = 4  # the height of a page that has no histogram
_COUNTING = "The votes are being counted. That is done once, and kept in the case."
_OF_A_LEAD = "This is not measured for a lead, whose images may hold data already."
_MOST_FINDINGS = 8
_CHECKS = {
    FOUND: "The exact checks found hidden data.",
    CLEAN: "Every quick check ran on every image, and no bytes are unexplained.",
    INCOMPLETE: "Some files could not be opened or fully checked, or hold bytes or traces that are unexplained.",
}


def _checks(row: Row | None) -> str:
    if row is None or row.standing is Standing.NOT_ANALYSED:
        return "Not run yet."
    if row.result.awaiting and row.result.checks != FOUND:
        return f"The checks are incomplete, since {awaiting(row.result.awaiting)}."
    return _CHECKS[row.result.checks]


class _HistogramPage(QWidget):
    drawn = Signal()

    def __init__(self, term: str) -> None:
        super().__init__()
        self.plot, self.caption = explained(Plot("", ""), term), selectable(label())
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.caption)

    def draw(self, histogram: Histogram) -> None:
        self.plot.histogram(histogram)
        self.plot.setVisible(bool(histogram.series))
        self.caption.setText(histogram.caption)
        self.drawn.emit()

    def say(self, text: str) -> None:
        self.draw(Histogram(visible(text)))


class PersonPanel(QWidget):
    def __init__(self, session: Session, thumbnails: Thumbnails, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._profiled: object = None  # the person and analysis that the plots show
        self.name, self.verdict = label(scale=1.3, bold=True), selectable(label())
        self.findings, self.caught, self.sources = (selectable(label()) for _ in range(3))
        self.notes = NotesEditor(session, "Note on this person, printed in the report")
        self.notes.note.setFixedHeight(3 * self.fontMetrics().height() + 4)
        self.votes, self.scores = _HistogramPage("votes"), _HistogramPage("image score")
        self.histograms, self.gallery = QTabWidget(), Gallery(session, thumbnails, actions)
        self.histograms.addTab(self.votes, "Gaussian votes")
        self.histograms.addTab(self.scores, "File scores")
        self.gallery.setMinimumHeight(SIDE + 4 * self.fontMetrics().height())  # a whole row of tiles
        self._counting: Job | None = None

        words, scroller = QWidget(), QScrollArea(widgetResizable=True)
        column = QVBoxLayout(words)
        column.setContentsMargins(0, 0, 8, 0)
        for widget in (
            self.name,
            self.verdict,
            explained(label("Checks and findings", bold=True), "checks"),
            self.findings,
            explained(label("How much would have been detected", bold=True), "caught"),
            self.caught,
            label("Sources", bold=True),
            self.sources,
        ):
            column.addWidget(widget)
        column.addStretch()
        scroller.setWidget(words)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        left, pictures = QVBoxLayout(), QVBoxLayout()
        left.addWidget(scroller, 1)
        left.addWidget(self.notes)
        pictures.addWidget(label("The most suspicious files come first. Double-click one to see it."))
        pictures.addWidget(self.gallery, 1)
        pictures.addWidget(self.histograms, 3)
        layout = QHBoxLayout(self)
        layout.addLayout(left, 2)
        layout.addLayout(pictures, 3)
        self.setFocusProxy(self.gallery)
        for changed in (self.votes.drawn, self.scores.drawn, self.histograms.currentChanged):
            changed.connect(self._share_height)
        session.user_changed.connect(self._show_person)
        self.gallery.files.selected.connect(self._show_findings)

    def showEvent(self, event: QShowEvent) -> None:
        self._load_profile()

    def _share_height(self) -> None:
        """A page with only words leaves its room to the files."""
        page = self.scores if self.histograms.currentWidget() is self.scores else self.votes
        words = self.histograms.tabBar().sizeHint().height() + _WORDS_LINES * self.fontMetrics().lineSpacing()
        self.histograms.setMaximumHeight(words if page.plot.isHidden() else self.maximumHeight())

    def _show_person(self) -> None:
        row, case = self._session.row, self._session.overview
        subject = (case.path, row.user.name) if row and case else None
        store = partial(custody.annotate, *subject) if subject and case and not case.read_only else None
        self.notes.edit(subject, (row.user.tags, row.user.notes) if row else ("", ""), store)
        self.name.setText(visible(row.user.name) if row else "Nobody")
        examined = (
            f" Some statistics read only a sample of a large image: on average, {row.examined_text} of the pixels."
            if row and row.examined_text not in ("", "100%")
            else ""
        )
        self.verdict.setText(visible(row.verdict_text) + examined if row else "")
        self.caught.setText(
            "\n".join(f"• {family}: {amount}" for family, amount in (row.caught_lines if row else ()))
            or (_OF_A_LEAD if row and row.standing is Standing.LEAD else "Not measured for this person.")
        )
        self._load_profile()

    def _show_findings(self) -> None:
        """The gallery's first files are those with findings."""
        row, files = self._session.row, self.gallery.files
        first = (files.fresh(place) for place in range(min(len(files.ids), _MOST_FINDINGS + 1)))
        lines = [
            visible(f"• {each.file.path.rpartition('/')[2]}: {finding_line(each)}")
            for each in first
            if each and (each.has_trace or each.result.status == SUSPECTED)
        ]
        lines[_MOST_FINDINGS:] = ["The Files tab lists the rest."] * (len(lines) > _MOST_FINDINGS)
        self.findings.setText("\n".join([_checks(row), *lines]))

    def _load_profile(self) -> None:
        row, case = self._session.row, self._session.overview
        wanted = row and case and (case.path, row.user.id, case.outcome, case.found, row.result)
        if wanted == self._profiled:
            return
        self._profiled = None
        for purpose in ("profile", "votes"):
            self._session.forget(purpose)
        if self._counting:
            self._counting.abandon()
        for words in (self.sources, self.findings):
            words.clear()
        for page in (self.votes, self.scores):
            page.say("")
        if row and case and self.isVisible():
            self._profiled, arguments = wanted, (case.path, row.user.id)
            self._session.fetch_in(
                "tables", "profile", user_detail, arguments, self._show_profile, self._session.report
            )
            self.votes.say("Looking for people with like photos…")
            self._session.fetch_in(
                "maps", "votes", stored_votes, arguments, partial(self._show_or_count, arguments), self._votes_failed
            )

    def _show_profile(self, profile: UserDetail) -> None:
        self.sources.setText("\n".join(f"{name}: {visible(value)}" for name, value in profile.sources.items()))
        self.scores.draw(score_histogram(profile))

    def _show_or_count(self, person: tuple[Path, int], stored: Votes | None) -> None:
        if stored:
            self._show_votes(stored)
            return
        self.votes.say(_COUNTING)
        self._counting = self._session.jobs.start(
            partial(run_elsewhere, deferred.gaussian_votes, person),
            self._show_votes,
            self._votes_failed,
            lambda progress: self.votes.say(f"{_COUNTING} {progress}"),
        )

    def _show_votes(self, votes: Votes) -> None:
        self.votes.draw(vote_histogram(votes))

    def _votes_failed(self, error: BaseException) -> None:
        self.votes.say(f"The votes could not be counted. {describe_error(error)}")
