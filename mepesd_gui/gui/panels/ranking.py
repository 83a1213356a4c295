"""The outcome of the case: a few sentences, a table and a plot."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from mepesd_gui.gui.score_plot import ScorePlot, caption
from mepesd_gui.gui.session import DEFAULT_VIEW, Session
from mepesd_gui.gui.tables import Column
from mepesd_gui.gui.user_table import NAME, VERDICT, UserTable
from mepesd_gui.gui.widgets import action_button, button, choice, explained, fill, in_row, label, search_box
from mepesd_gui.records.analysis import DETECTORS, RANKINGS, rankings_for
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.file_query import Subset
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, AnalysisState
from mepesd_gui.report.overview import Overview, Row
from mepesd_gui.report.words import counted, decimal, paragraph

_NAME_WIDTHS = 12, 30  # in digits


def _count_column(title: str, count: Callable[[Row], int], term: str = "") -> Column:
    return Column(title, lambda row: f"{count(row):,}".lstrip("0"), count, term, len(title) + 2)


_COLUMNS = [
    Column("Rank", lambda row: str(row.rank or ""), lambda row: row.rank or float("inf"), "rank", 7),
    replace(NAME, width=_NAME_WIDTHS[0]),
    VERDICT,
    Column(
        "Score",
        lambda row: "" if row.shown_score is None else decimal(row.shown_score, 2),
        lambda row: float("-inf") if row.score is None else row.score,
        "score",
        8,
    ),
    Column("Checks", lambda row: row.checks_word, term="checks", width=11),
    Column("Image files", lambda row: f"{row.image_files:,}", lambda row: row.image_files, width=12),
    _count_column("Confirmed", lambda row: row.result.confirmed, "status"),
    _count_column("Suspected", lambda row: row.result.suspected, "status"),
    _count_column("Unopened", lambda row: row.uncovered.unopened),
    _count_column("Other files", lambda row: row.uncovered.other_files),
    Column("Reason for the verdict", lambda row: row.grounds, filtered=False),
    Column("Tags", lambda row: row.user.tags, width=14),
]
_OPTIONAL = ("Score", "Confirmed", "Suspected", "Unopened", "Other files", "Tags")  # hidden while empty


def _notice(case: Overview) -> str:
    return paragraph(
        "This is a practice case, not real evidence." * case.practice,
        case.others_text,
        case.files_text,
        "A lead is a person whose files call for a closer look." * bool(case.leads),
    )


def _power(case: Overview, default: bool) -> str:
    """Measured on this case's own images. No such test is made of a second opinion."""
    if default:
        return case.detectable_text
    return f"{case.scope_text} This second opinion is of unmeasured power here, and changes no verdict."


class RankingPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.sentence, self.notice = label(scale=1.3, bold=True), label()
        self.warning, self._caption = label(bold=True), label()
        self.buttons = {
            name: button("", partial(session.files_wanted.emit, name))
            for name in (CONFIRMED, SUSPECTED, Subset.AWAITING.value, Subset.UNSEARCHED.value)
        }
        self.buttons |= {
            name: action_button(text, actions[name])
            for name, text in (("skipped", ""), ("add", "Add evidence…"), ("analyse", "Analyse"))
        }
        self.detector, self.power = explained(choice(DETECTORS), "detector"), explained(label(), "caught")
        self.ranking, self.domain = explained(choice({}), "ranking"), choice({})
        self.plot, self.table = explained(ScorePlot(), "threshold"), UserTable(session, _COLUMNS, actions)
        self.filter = search_box("Filter by name, verdict or tag", self.table.records.set_filter)
        splitter = QSplitter(Qt.Orientation.Vertical)
        self._scores = QWidget()
        view = in_row("Detector", self.detector, "Ranking", self.ranking, self.domain, self._caption)
        view.setStretch(5, 1)
        layout, below = QVBoxLayout(self), QVBoxLayout(self._scores)
        below.setContentsMargins(0, 0, 0, 0)
        below.addLayout(view)
        below.addWidget(self.plot, 1)
        splitter.addWidget(self.table)
        splitter.addWidget(self._scores)
        splitter.setSizes([260, 230])
        self.filter.setFixedWidth(260)
        self.setFocusProxy(self.table)
        for words in (self.sentence, self.warning, self.notice, self.power):
            layout.addWidget(words)
        layout.addLayout(in_row(*self.buttons.values(), None, self.filter))
        layout.addWidget(splitter, 1)
        self.detector.activated.connect(self._choose_view)
        self.ranking.activated.connect(self._choose_view)
        self.domain.activated.connect(lambda: session.show_view(*session.view[:2], self.domain.currentData()))
        self.plot.picked.connect(session.select_user)
        session.case_changed.connect(self._show)

    def _choose_view(self) -> None:
        detector, ranking = self.detector.currentData(), self.ranking.currentData()
        self._session.show_view(detector, ranking if ranking in rankings_for(detector) else "pooled")

    def _show(self) -> None:
        case = self._session.overview
        if case is None:
            return
        default = self._session.view == DEFAULT_VIEW
        self.sentence.setText(case.headline)
        for words, text in (
            (self.warning, case.warning),
            (self.notice, _notice(case)),
            (self.power, _power(case, default)),
        ):
            words.setText(text)
            words.setVisible(bool(text))
        for name, count, state in (
            (CONFIRMED, case.confirmed, "confirmed"),
            (SUSPECTED, case.suspected, "suspected"),
            (Subset.UNSEARCHED, case.unsearched, "without the key search"),
            (Subset.AWAITING, case.pending if case.has_results else 0, "awaiting analysis"),
            ("skipped", case.unanalysable, "skipped"),
        ):
            self.buttons[name].setText(f"{counted(count, 'file')} {state}")
            self.buttons[name].setVisible(count > 0)
        self.buttons["add"].setVisible(not case.found)
        unfinished = case.pending or not case.outcome or case.state.is_unfinished
        self.buttons["analyse"].setVisible(bool(case.found and unfinished and case.state is not AnalysisState.RUNNING))
        self.detector.setCurrentIndex(self.detector.findData(case.detector))
        fill(self.ranking, {name: RANKINGS[name] for name in rankings_for(case.detector)}, case.ranking)
        fill(self.domain, {name: f"Of {DOMAINS[name].label}" for name in case.scope.present}, case.scope.domain)
        self.domain.setVisible(self.domain.count() > 1)
        self._scores.setVisible(case.outcome is not None)
        self._caption.setText(caption(case))
        self.plot.show_ranking(case, default)
        self._fit_columns(case)

    def _fit_columns(self, case: Overview) -> None:
        for number, column in enumerate(_COLUMNS):
            self.table.setColumnHidden(number, column.title in _OPTIONAL and not any(map(column.text, case.rows)))
        longest = max((len(row.user.name) + 2 for row in case.rows), default=0)
        digits = min(max(longest, _NAME_WIDTHS[0]), _NAME_WIDTHS[1])
        self.table.setColumnWidth(1, max(self.table.columnWidth(1), digits * self.fontMetrics().horizontalAdvance("0")))
