"""Progonov's re-embedding experiment, and the open case's own calibration."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from mepesd_gui.gui.check_grid import CheckGrid
from mepesd_gui.gui.grid_table import GridTable
from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import CheckBox, FolderField, button, choice, explained, fill, in_row, label
from mepesd_gui.networks import model_library
from mepesd_gui.records.experiments import (
    CALIBRATION_METHODS,
    CALIBRATION_PAYLOADS,
    FEATURE_KINDS,
    Calibration,
    CalibrationGrid,
    CalibrationSettings,
    ErrorPoint,
)
from mepesd_gui.records.methods import FAMILIES, METHODS
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.report.calibration_words import conclusion
from mepesd_gui.workflows import deferred


class CalibrationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.result: Calibration | None = None
        self.grid: CalibrationGrid | None = None
        methods = {name: METHODS[name].label for name in CALIBRATION_METHODS}
        self.covers = explained(FolderField("Lossless images that hide nothing"), "covers")
        self.limit = QSpinBox(minimum=20, maximum=100_000, value=500, singleStep=100)
        self.embedder, self.re_embedder = (
            explained(choice(methods), "method"),
            explained(choice(methods), "re-embedder"),
        )
        self.payloads = explained(
            CheckGrid({each: f"{each:.0%}" for each in CALIBRATION_PAYLOADS}, 4, CALIBRATION_PAYLOADS), "payload"
        )
        self.training = explained(choice({True: "Paired", False: "Unpaired"}), "paired")
        self.shared_key = explained(CheckBox("Experiment: share the hider's key"), "shared key")
        self.run_button, self.save_button = button("Run the experiment", self._run), button("Save", self._save)
        self.grid_button = explained(button("Run all 16 pairs", self._run_grid), "all pairs")
        self.grid_table, self.conclusion = GridTable(), label()
        self.grid_table.hide()
        self.kind, self.saved_payload = (
            explained(choice({kind: kind for kind in FEATURE_KINDS}), "total error"),
            choice({}),
        )
        self.title, self.message, self._power_title = (
            label("No experiment has been run.", bold=True),
            label(),
            explained(label(bold=True), "power"),
        )
        self.error_plot = explained(Plot("Payload, %", "Total error P<sub>E</sub>", (8, -8)), "total error")
        self.power_plot = explained(
            Plot("Payload (bpp, bpnzAC or share of capacity)", "Chance of a lead, %", (-8, -8)), "power"
        )
        self.power_plot.legend.setColumnCount(2)  # seven lines would not fit under the grid

        form = QFormLayout()
        form.addRow(label("Does embedding again help a SPAM detector? This is Progonov's experiment."))
        for name, field in (
            ("Covers", self.covers),
            ("At most", self.limit),
            ("Embedder", self.embedder),
            ("Re-embedder", self.re_embedder),
            ("Payloads", self.payloads),
            ("Training", self.training),
            ("", self.shared_key),
        ):
            form.addRow(name, field)
        form.addRow("", in_row(self.run_button, self.grid_button))
        form.addRow("Features", self.kind)
        form.addRow("As a detector", in_row(self.saved_payload, self.save_button))
        form.addRow(self.message)
        plots = QVBoxLayout()
        for widget in (
            self.title,
            self.grid_table,
            self.error_plot,
            self.conclusion,
            self._power_title,
            self.power_plot,
        ):
            plots.addWidget(widget, isinstance(widget, Plot))
        layout = QHBoxLayout(self)
        layout.addLayout(form, 2)
        layout.addLayout(plots, 3)
        self.kind.setCurrentIndex(len(FEATURE_KINDS) - 1)
        for changed in (self.training.currentIndexChanged, self.kind.currentIndexChanged, self.shared_key.toggled):
            changed.connect(self._draw_grid)
        self.grid_table.currentCellChanged.connect(self._draw_cell)
        session.busy_changed.connect(self._enable)
        session.case_changed.connect(self._draw_power)
        self._enable()
        self._draw_power()

    def _enable(self) -> None:
        for widget in (self.run_button, self.grid_button):
            widget.setEnabled(not self._session.busy)
        for each in (self.saved_payload, self.save_button):
            each.setEnabled(not self._session.busy and self.result is not None and not self.result.settings.shared_key)

    def _settings(self) -> CalibrationSettings | None:
        covers = self.covers.path()
        self.message.setText("" if covers else "Choose a folder of covers first.")
        if covers is None:
            return None
        return CalibrationSettings(
            covers,
            self.embedder.currentData(),
            self.re_embedder.currentData(),
            self.payloads.checked(),
            self.training.currentData(),
            self.shared_key.isChecked(),
            limit=self.limit.value(),
        )

    def _run(self) -> None:
        if settings := self._settings():
            self._session.run(deferred.calibrate, (settings,), self._show)

    def _run_grid(self) -> None:
        if settings := self._settings():
            self._session.run(deferred.calibrate_grid, (settings, model_library.data_folder() / "grid"), self.show_grid)

    def _show(self, result: Calibration) -> None:
        self.result, self.grid, payloads = result, None, result.settings.payloads
        self.title.setText(result.title)
        self.grid_table.hide()
        self._draw_errors(result.points, result.settings.shared_key, len(result.features))
        fill(self.saved_payload, {each: f"{each:.0%}" for each in payloads}, payloads[-1])
        self._enable()

    def show_grid(self, grid: CalibrationGrid) -> None:
        self.result, self.grid = None, grid
        self.grid_table.show()
        self.grid_table.setCurrentCell(self.embedder.currentIndex(), self.re_embedder.currentIndex())
        self._draw_grid()
        self._enable()

    def _draw_grid(self) -> None:
        """A grid holds every pairing and kind of key, so those controls now choose what is shown."""
        if self.grid:
            paired, shared, kind = self.training.currentData(), self.shared_key.isChecked(), self.kind.currentData()
            keys = "EXPERIMENT: the analyst has the hider's key" if shared else "independent keys"
            self.title.setText(f"{self.grid.title}; {kind} against F_nc, {self.training.currentText().lower()}; {keys}")
            self.grid_table.show_gains(self.grid, paired, shared, kind)
            self._draw_cell()

    def _draw_cell(self) -> None:
        if self.grid:
            methods = (
                CALIBRATION_METHODS[self.grid_table.currentRow()],
                CALIBRATION_METHODS[self.grid_table.currentColumn()],
            )
            shared = self.shared_key.isChecked()
            self._draw_errors(self.grid.curves(*methods, self.training.currentData(), shared), shared, self.grid.covers)

    def _draw_errors(self, errors: list[ErrorPoint], shared_key: bool, covers: int) -> None:
        self.conclusion.setText(conclusion(errors, shared_key, covers))
        self.error_plot.clear()
        for number, kind in enumerate(FEATURE_KINDS):
            points = [point for point in errors if point.features == kind]
            self.error_plot.curve(
                [100 * each.payload for each in points],
                [each.error for each in points],
                kind,
                number,
                [each.deviation for each in points],
            )
        self.error_plot.setYRange(0, 0.52)

    def _save(self) -> None:
        assert self.result, "the button is disabled without a result"
        self._session.run(
            deferred.save_detector,
            (self.result, self.kind.currentData(), self.saved_payload.currentData(), None),
            self._saved,
        )

    def _saved(self, folder: Path) -> None:
        self._session.write(partial(model_library.adopt, folder))
        self.message.setText(
            "Saved. Choose “Saved SPAM ensemble” in the Ranking tab to use it. It ranks users; it gives no verdicts."
        )

    def _draw_power(self) -> None:
        self.power_plot.clear()
        rows = self._session.overview.rows if self._session.overview else []
        measured = {
            method: curves
            for method in FAMILIES
            if (curves := [row.result.power[method] for row in rows if method in row.result.power])
        }
        for number, (method, curves) in enumerate(measured.items()):
            payloads = [step * FAMILIES[method].payload for step in POWER_STEPS]
            self.power_plot.curve(payloads, (100 * np.mean(curves, axis=0)).tolist(), METHODS[method].label, number)
        self.power_plot.setYRange(0, 100)
        self._power_title.setText(
            "This case's own calibration" + ("" if measured else " appears here once a case is analysed.")
        )
