"""Plots that follow the theme."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QSizePolicy

from mepesd_gui.report.charts import PALETTE
from mepesd_gui.report.histograms import Y_LABEL, Histogram

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True, exitCleanup=False)
_LEGEND_HEIGHT = 120  # at most, in pixels


class Plot(pg.PlotWidget):
    """pyqtgraph renders titles and legends as HTML, so they never hold a user's text."""

    def __init__(self, x_label: str, y_label: str, legend_columns: int = 4) -> None:
        super().__init__(enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        # The legend takes the title's row, above the plot, where it covers nothing.
        item = self.getPlotItem()
        self.legend = item.legend = pg.LegendItem(colCount=legend_columns, horSpacing=12, verSpacing=-4, frame=False)
        self.legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        item.layout.removeItem(item.titleLabel)
        item.layout.addItem(self.legend, 0, 1, Qt.AlignmentFlag.AlignHCenter)
        item.layout.setRowMaximumHeight(0, _LEGEND_HEIGHT)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        item.layout.setContentsMargins(8, 6, 18, 6)
        self.setMinimumHeight(120)
        for side in self._labels:  # only once: with a label showing, this call rescales the axis all the same
            self.getAxis(side).enableAutoSIPrefix(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._restyle()

    def _restyle(self) -> None:
        palette = QApplication.palette()
        ink, paper = palette.text().color(), palette.base().color()
        self.setBackground(paper)
        self.legend.setLabelTextColor(ink)
        for _, entry in self.legend.items:
            entry.setText(entry.text, color=ink)
        for side, text in self._labels.items():
            axis = self.getAxis(side)
            axis.setPen(ink)
            axis.setTextPen(ink)
            axis.setLabel(text, color=ink.name())

    def name_axes(self, x_label: str, y_label: str) -> None:
        self._labels = {"bottom": x_label, "left": y_label}
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "legend" in vars(self):
            self._restyle()

    def curve(
        self, xs: Sequence[float], ys: Sequence[float], name: str, number: int, errors: Sequence[float] = ()
    ) -> None:
        colour = PALETTE[number % len(PALETTE)]
        self.legend.setVisible(bool(name))
        self.plot(
            xs,
            ys,
            name=name or None,
            pen=pg.mkPen(colour, width=2),
            symbol="ostd"[number % 4],
            symbolSize=7,
            symbolBrush=colour,
            symbolPen=None,
        )
        if errors:
            self.addItem(
                pg.ErrorBarItem(x=np.array(xs), y=np.array(ys), height=2 * np.array(errors), pen=pg.mkPen(colour))
            )

    def histogram(self, histogram: Histogram) -> None:
        self.clear()
        self.name_axes(histogram.x_label, Y_LABEL)
        for name, colour, lefts, rights, shares, median in histogram.series:
            bars = pg.BarGraphItem(x0=lefts, x1=rights, height=shares, brush=colour, pen=pg.mkPen(None), name=name)
            self.addItem(bars)
            self.addItem(pg.InfiniteLine(median, pen=pg.mkPen(colour, width=2, style=Qt.PenStyle.DashLine)))
        self.setXRange(*histogram.span, padding=0.04)
