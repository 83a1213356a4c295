"""Plots that follow the theme."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from mepesd_gui.records.arrays import Array
from mepesd_gui.report.charts import PALETTE, shared_histograms

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True, exitCleanup=False)


class Plot(pg.PlotWidget):
    """pyqtgraph renders titles and legends as HTML, so they never hold a user's text."""

    def __init__(self, x_label: str, y_label: str, legend_corner: tuple[int, int] = (-8, 4)) -> None:
        super().__init__(enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self.legend = self.addLegend(offset=legend_corner, verSpacing=-6)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().layout.setContentsMargins(8, 10, 10, 6)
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
        paper.setAlpha(200)
        self.legend.setBrush(paper)
        for _, entry in self.legend.items:
            entry.setText(entry.text, color=ink)
        for side, text in self._labels.items():
            axis = self.getAxis(side)
            axis.setPen(ink)
            axis.setTextPen(ink)
            axis.setLabel(text, color=ink.name())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "legend" in vars(self):
            self._restyle()

    def curve(
        self, xs: Sequence[float], ys: Sequence[float], name: str, number: int, errors: Sequence[float] = ()
    ) -> None:
        colour = PALETTE[number % len(PALETTE)]
        self.legend.setVisible(bool(name))  # an empty one would still cover a corner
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

    def histograms(self, own: Array, others: Array) -> None:
        self.clear()
        if len(own):
            edges, own_shares, other_shares = shared_histograms(own, others)
            for shares, name, colour in (
                (other_shares, "Others", "#8a8a8a99"),
                (own_shares, "This person", f"{PALETTE[1]}a6"),
            ):
                self.addItem(
                    pg.BarGraphItem(
                        x0=edges[:-1], x1=edges[1:], height=shares, brush=colour, pen=pg.mkPen(None), name=name
                    )
                )
