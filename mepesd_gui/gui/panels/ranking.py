"""The outcome of the case: one sentence, a plot and a table."""

from collections.abc import Mapping
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.session import DEFAULT_VIEW, Session
from mepesd_gui.gui.user_table import NAME, RANK, VERDICT, UserTable
from mepesd_gui.gui.widgets import Column, action_button, choice, explained, fill, in_row, label, search_box, tip
from mepesd_gui.records.analysis import DETECTORS, RANKINGS, rankings_for
from mepesd_gui.records.results import INCONCLUSIVE, LEAD, NOTHING_FOUND
from mepesd_gui.report.charts import VERDICT_COLOURS, score_ceiling
from mepesd_gui.report.measured import measured
from mepesd_gui.report.overview import INNOCENT_BAND_TOP, VERDICT_WORDS, Overview
from mepesd_gui.report.tables import visible

_SYMBOLS = {LEAD: "d", NOTHING_FOUND: "o", INCONCLUSIVE: "s"}
_COLUMNS = [
    RANK,
    NAME,
    VERDICT,
    Column(
        "Score",
        lambda row: "" if row.score is None else f"{row.score:.2f}",
        lambda row: float("-inf") if row.score is None else row.score,
        "score",
        10,
    ),
    Column("Images", lambda row: f"{row.finding.images:,}", lambda row: row.finding.images, "images", 10),
    Column("Examined", lambda row: row.examined_text, lambda row: row.finding.examined, "examined", 12),
    Column("Would have caught", lambda row: row.reference_caught[1], lambda row: row.reference_caught[0], "caught", 20),
    Column("Tags", lambda row: row.user.tags, width=16),
]


class RankingPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.sentence, self._notice = label(scale=1.3, bold=True), label()
        self.buttons = {
            name: action_button(text, actions[name])
            for name, text in (
                ("add", "Add evidence…"),
                ("analyse", "Analyse"),
                ("skipped", "Skipped files"),
                ("trailers", "Data after images"),
                ("csv", "CSV…"),
                ("json", "JSON…"),
                ("report", "PDF report…"),
            )
        }
        power = measured()["power"]
        self.detector = explained(
            choice({name: f"{text} ({power[name]})" if name in power else text for name, text in DETECTORS.items()}),
            "detector",
        )
        self.ranking = explained(choice({}), "ranking")
        self.plot, self.table = explained(Plot("Rank", "Score"), "threshold"), UserTable(session, _COLUMNS)
        self.filter = search_box("Filter by name, verdict or tag", self.table.records.set_filter)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.plot)
        splitter.addWidget(self.table)
        splitter.setSizes([250, 300])
        layout, buttons = QVBoxLayout(self), list(self.buttons.values())
        layout.addWidget(self.sentence)
        layout.addWidget(self._notice)
        layout.addLayout(in_row(*buttons[:4], None, *buttons[4:]))
        layout.addLayout(in_row("Detector", self.detector, "Ranking", self.ranking, self.filter))
        layout.addWidget(splitter, 1)
        self.detector.activated.connect(self._choose_view)
        self.ranking.activated.connect(self._choose_view)
        session.case_changed.connect(self._show)

    def _choose_view(self) -> None:
        detector, ranking = self.detector.currentData(), self.ranking.currentData()
        self._session.show_view(detector, ranking if ranking in rankings_for(detector) else "pooled")

    def _show(self) -> None:
        case = self._session.overview
        if case is None:
            return
        default = (case.detector, case.ranking) == DEFAULT_VIEW
        notices = ["This is a practice case, not real evidence."] * case.practice
        notices += ["This order is a second opinion; the verdicts are still the default detector's."] * (not default)
        notices += ["A lead calls for a closer look; it is not proof."] * bool(case.leads)
        self.sentence.setText(case.sentence)
        self._notice.setText(" ".join(notices))
        self._notice.setVisible(bool(notices))
        self.buttons["skipped"].setText(f"Skipped files ({len(case.skipped) - case.pending:,})")
        self.buttons["trailers"].setText(f"Data after images ({len(case.trailers):,})")
        self.buttons["trailers"].setVisible(bool(case.trailers))
        self.detector.setCurrentIndex(self.detector.findData(case.detector))
        fill(self.ranking, {name: RANKINGS[name] for name in rankings_for(case.detector)}, case.ranking)
        for box in (self.detector, self.ranking):
            box.setEnabled(case.outcome is not None)
        self._draw(case, default)

    def _draw(self, case: Overview, default: bool) -> None:
        self.plot.clear()
        scored = [row for row in case.rows if row.score is not None]
        scores = [row.score or 0.0 for row in scored]
        if not scored:
            return
        ceiling = score_ceiling(scores, case.threshold) if default and case.threshold else max(scores)
        ends = [min(scores), ceiling, *([] if case.threshold is None else [case.threshold]), *[0] * default]
        if default:
            band = pg.LinearRegionItem(
                (-99, INNOCENT_BAND_TOP), "horizontal", brush="#009e7326", pen=pg.mkPen(None), movable=False
            )
            self.plot.addItem(band, ignoreBounds=True)
            pg.InfLineLabel(
                band.lines[1], "19 in 20 innocent users", position=0.6, color="#00906a", anchors=[(0.5, 0), (0.5, 0)]
            )
        if case.threshold is not None:
            pen = pg.mkPen(VERDICT_COLOURS[LEAD], style=Qt.PenStyle.DashLine)
            self.plot.addItem(
                pg.InfiniteLine(
                    case.threshold, 0, pen, label="Threshold", labelOpts={"position": 0.6, "color": pen.color()}
                )
            )
        for verdict, symbol in _SYMBOLS.items():
            if rows := [row for row in scored if row.finding.verdict == verdict]:
                points = pg.ScatterPlotItem(
                    [row.rank for row in rows],
                    [min(row.score or 0, ceiling) for row in rows],
                    data=[row.rank for row in rows],
                    symbol=symbol,
                    size=13 if verdict == LEAD else 9 if len(scored) < 100 else 5,
                    brush=VERDICT_COLOURS[verdict],
                    pen=None,
                    name=VERDICT_WORDS[verdict],
                    hoverable=True,
                    tip=lambda x, y, data: tip(f"{visible(scored[data - 1].user.name)}: {scores[data - 1]:.2f}"),
                )
                points.sigClicked.connect(self._clicked)
                self.plot.addItem(points)
        self.plot.getAxis("bottom").setTickSpacing(*((1, 1) if len(scored) <= 20 else ()))
        self.plot.setRange(xRange=(0.5, len(scored) + 0.5), yRange=(min(ends), max(ends)), padding=None)
        self.plot.setYRange(min(ends), max(ends), padding=0.1)

    def _clicked(self, _: object, points: Any, *__: object) -> None:
        if self._session.overview:
            self._session.select_user(self._session.overview.rows[points[0].data() - 1])
