"""The highest scores of a ranking, each above its person's name."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent

from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.user_table import verdict_colour
from mepesd_gui.gui.widgets import tip
from mepesd_gui.records.results import INCONCLUSIVE, INNOCENT_BAND_TOP, LEAD, NOTHING_FOUND
from mepesd_gui.report.charts import VERDICT_COLOURS, score_ceiling
from mepesd_gui.report.overview import Overview, Row
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import decimal, paragraph

MOST_DRAWN = 12  # people; more would leave no room for their names
_SYMBOLS = {LEAD: "d", NOTHING_FOUND: "o", INCONCLUSIVE: "s"}
_MARGIN = 70  # pixels that the vertical axis takes


def _scored(case: Overview) -> list[Row]:
    return [row for row in case.rows if row.shown_score is not None]


def caption(case: Overview) -> str:
    """Whom the plot leaves out."""
    count, proven = len(_scored(case)), any(row.score is not None and row.shown_score is None for row in case.rows)
    return paragraph(
        f"The chart shows the highest {MOST_DRAWN} of {count:,} scores." * (count > MOST_DRAWN),
        "People with a confirmed file need no score, and are not drawn." * proven,
    )


class ScorePlot(Plot):
    picked = Signal(object)  # a row

    def __init__(self) -> None:
        super().__init__("", "Score")
        self.rows: list[Row] = []
        self.legend.hide()  # the table has the same colours

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "rows" in vars(self):
            self._name_the_points()

    def _name_the_points(self) -> None:
        """An axis draws its ticks as plain text."""
        room = (self.width() - _MARGIN) // max(len(self.rows), 1) - 10
        names = (
            self.fontMetrics().elidedText(visible(row.user.name), Qt.TextElideMode.ElideMiddle, room)
            for row in self.rows
        )
        self.getAxis("bottom").setTicks([list(enumerate(names))])

    def show_ranking(self, case: Overview, default: bool) -> None:
        """Only the default ranking's scores have a known range for innocent people."""
        self.clear()
        self.getAxis("bottom").showLabel(False)
        self.rows = _scored(case)[:MOST_DRAWN]
        self._name_the_points()
        if not (scores := [row.score or 0.0 for row in self.rows]):
            return
        ceiling = score_ceiling(scores, case.threshold) if default and case.threshold else max(scores)
        if default:
            band = pg.LinearRegionItem(
                (-99, INNOCENT_BAND_TOP), "horizontal", brush="#009e7326", pen=pg.mkPen(None), movable=False
            )
            self.addItem(band, ignoreBounds=True)
            said = "19 in 20 innocent people score below this"
            pg.InfLineLabel(band.lines[1], said, position=1, color="#00a077", anchors=[(1, 0), (1, 0)])
        if case.threshold is not None:
            pen = pg.mkPen(VERDICT_COLOURS[LEAD], style=Qt.PenStyle.DashLine)
            placing = {"position": 1, "color": pen.color(), "anchors": [(1, 1), (1, 1)]}
            said = "Threshold for a lead" if default else "Threshold"
            self.addItem(pg.InfiniteLine(case.threshold, 0, pen, label=said, labelOpts=placing))
        points = pg.ScatterPlotItem(
            list(range(len(scores))),
            [min(score, ceiling) for score in scores],
            data=list(range(len(scores))),
            symbol=[_SYMBOLS[row.result.verdict] for row in self.rows],
            size=[14 if row.result.verdict == LEAD else 10 for row in self.rows],
            brush=[pg.mkBrush(verdict_colour(row)) for row in self.rows],
            pen=None,
            hoverable=True,
            tip=lambda x, y, data: tip(f"{visible(self.rows[data].user.name)}: {decimal(scores[data], 2)}"),
        )
        points.sigClicked.connect(self._clicked)
        self.addItem(points)
        ends = [min(scores), ceiling, *([] if case.threshold is None else [case.threshold]), *[0] * default]
        self.setXRange(-0.5, len(scores) - 0.5, padding=0)
        self.setYRange(min(ends), max(ends), padding=0.12)

    def _clicked(self, _: object, points: Any, *__: object) -> None:
        self.picked.emit(self.rows[points[0].data()])
