"""Progonov's grid: what re-embedding gains, for each embedder and re-embedder."""

from itertools import product

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from mepesd_gui.gui.widgets import explained
from mepesd_gui.records.experiments import CALIBRATION_METHODS, CalibrationGrid
from mepesd_gui.records.methods import METHODS
from mepesd_gui.report.calibration_words import gain
from mepesd_gui.report.charts import PALETTE

_FULL_COLOUR = 0.15  # a gain or loss of total error that gets the strongest shade


class GridTable(QTableWidget):
    def __init__(self) -> None:
        count, labels = len(CALIBRATION_METHODS), [METHODS[name].label for name in CALIBRATION_METHODS]
        super().__init__(count, count)
        explained(self, "grid")
        self.setVerticalHeaderLabels([f"Hidden with {each}" for each in labels])
        self.setHorizontalHeaderLabels([f"then {each}" for each in labels])
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(header.ResizeMode.Stretch)
        self.setFixedHeight((count + 1) * (self.fontMetrics().height() + 10))

    def show_gains(self, grid: CalibrationGrid, paired: bool, shared_key: bool, features: str) -> None:
        for (row, first), (column, second) in product(enumerate(CALIBRATION_METHODS), repeat=2):
            gained = gain(grid.curves(first, second, paired, shared_key), features, grid.covers)
            cell, shade = QTableWidgetItem(f"{100 * gained:+z.1f} points"), QColor(PALETTE[2 if gained > 0 else 1])
            shade.setAlphaF(0.6 * min(abs(gained) / _FULL_COLOUR, 1))
            cell.setBackground(shade)
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.setItem(row, column, cell)
