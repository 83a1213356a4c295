"""How much the open case's analysis would have detected, and Progonov's re-embedding experiment."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QSpinBox, QTabWidget, QVBoxLayout, QWidget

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
from mepesd_gui.records.results import POWER_STEPS, UserResult
from mepesd_gui.report.calibration_words import ERROR_AXES, FEATURE_NAMES, FEATURE_PHRASES, conclusion
from mepesd_gui.report.person import DETECTED, about
from mepesd_gui.report.words import people
from mepesd_gui.workflows import deferred

_POWER_PURPOSE = (
    "This page shows how much hidden data the analysis would have noticed. It hid test data in copies of each person's "
    "photos, or of similar ones in this case, and counted how often that would have made them a lead. People who are "
    "leads already are left out."
)
_POWER_ADVICE = (
    "Where a curve stays low, finding nothing says little about that method. The Person tab gives the amounts for one "
    "person. Clean photos from the same source may raise the curves through the Training tab, but not for files "
    "that are as a camera wrote them: there, the statistics look only for Steghide and OutGuess."
)
_EXPERIMENT_PURPOSE = (
    "This is Progonov's research experiment, and no case needs it. It asks whether hiding data in an image a second "
    "time helps a simple detector to tell whether it held data already."
)
_NO_POWER = [0.0] * len(POWER_STEPS)
_FIRST_STEP = "Choose a folder of at least 20 clean PNG, BMP or TIFF photos, then click Run the experiment."


def _detectable(method: str, results: list[UserResult]) -> str:
    amounts = [each.in_every_image[method].bytes for each in results if method in each.in_every_image]
    tested = f"• {METHODS[method].label} (test amount {METHODS[method].amount(FAMILIES[method].payload)}):"
    if not amounts:
        return f"{tested} no amount that was tried would have been detected reliably."
    whom = f"for {len(amounts):,} of {people(len(results))}"
    return f"{tested} {whom}, {about(amounts)} in every photo {DETECTED}."


class _PowerPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.amounts = session, label()
        axes = "Amount hidden in every photo, in % of the method's test amount", "Chance of a lead, %"
        self.plot = explained(Plot(*axes, legend_columns=len(FAMILIES)), "power")
        layout = QVBoxLayout(self)
        for widget in (label(_POWER_PURPOSE), self.plot, self.amounts):
            layout.addWidget(widget, widget is self.plot)
        layout.addStretch()
        session.case_changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        self.plot.clear()
        rows, lines = self._session.overview.rows if self._session.overview else [], []
        for number, method in enumerate(FAMILIES):
            if results := [row.result for row in rows if row.result.power and method in row.caught]:
                chances = 100 * np.mean([each.power.get(method, _NO_POWER) for each in results], axis=0)
                self.plot.curve([100 * step for step in POWER_STEPS], chances.tolist(), METHODS[method].label, number)
                lines.append(_detectable(method, results))
        self.plot.setYRange(0, 100)
        self.plot.setVisible(bool(lines))
        nothing = "There is nothing to show yet. Open a case that holds photos, and click Analyse."
        self.amounts.setText("\n".join([*lines, "", _POWER_ADVICE]) if lines else nothing)


class CalibrationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.result: Calibration | None = None
        self.grid: CalibrationGrid | None = None
        methods = {name: METHODS[name].label for name in CALIBRATION_METHODS}
        self.covers = explained(FolderField("A folder of lossless photos"), "covers")
        self.limit = QSpinBox(minimum=20, maximum=100_000, value=500, singleStep=100, suffix=" photos")
        self.embedder, self.re_embedder = (
            explained(choice(methods), "method"),
            explained(choice(methods), "re-embedder"),
        )
        self.payloads = explained(
            CheckGrid({each: f"{each:.0%}" for each in CALIBRATION_PAYLOADS}, 4, CALIBRATION_PAYLOADS), "payload"
        )
        self.training = explained(
            choice({True: "The same photos, clean and with data", False: "Different photos for each"}), "paired"
        )
        self.shared_key = explained(CheckBox("Re-embed with the hider's own key"), "shared key")
        self.run_button, self.save_button = (
            button("Run the experiment", self._run),
            button("Save as a detector", self._save),
        )
        self.grid_button = explained(button("Run all 16 pairs", self._run_grid), "all pairs")
        self.grid_table, self.conclusion = GridTable(), label()
        self.grid_table.hide()
        self.kind, self.saved_payload = (
            explained(choice(FEATURE_NAMES), "total error"),
            choice({}),
        )
        self.title, self.message = label(_FIRST_STEP, bold=True), label()
        self.error_plot = explained(Plot(*ERROR_AXES, legend_columns=2), "total error")
        self.error_plot.setRange(xRange=(0, 50), yRange=(0, 52))

        form = QFormLayout()
        for name, field in (
            ("Clean photos", self.covers),
            ("Use at most", self.limit),
            ("The hider uses", self.embedder),
            ("Re-embed with", self.re_embedder),
            ("Payloads", self.payloads),
            ("Learn from", self.training),
            ("", self.shared_key),
        ):
            form.addRow(name, field)
        form.addRow("", in_row(self.run_button, self.grid_button))
        form.addRow("The detector sees", self.kind)
        form.addRow("At the payload", in_row(self.saved_payload, self.save_button))
        form.addRow(self.message)
        plots, columns, self.experiment = QVBoxLayout(), QHBoxLayout(), QWidget()
        for widget in (self.title, self.grid_table, self.error_plot, self.conclusion):
            plots.addWidget(widget, widget is self.error_plot)
        columns.addLayout(form, 2)
        columns.addLayout(plots, 3)
        page = QVBoxLayout(self.experiment)
        page.addWidget(label(_EXPERIMENT_PURPOSE))
        page.addSpacing(6)
        page.addLayout(columns, 1)
        self.power, self.pages = _PowerPage(session), QTabWidget()
        self.pages.addTab(self.power, "What this case's analysis would detect")
        self.pages.addTab(self.experiment, "The re-embedding experiment")
        QVBoxLayout(self).addWidget(self.pages)
        self.kind.setCurrentIndex(len(FEATURE_KINDS) - 1)
        for changed in (self.training.currentIndexChanged, self.kind.currentIndexChanged, self.shared_key.toggled):
            changed.connect(self._draw_grid)
        self.grid_table.currentCellChanged.connect(self._draw_cell)
        session.busy_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for widget in (self.run_button, self.grid_button):
            widget.setEnabled(not self._session.busy)
        for each in (self.saved_payload, self.save_button):
            each.setEnabled(not self._session.busy and self.result is not None and not self.result.settings.shared_key)

    def _settings(self) -> CalibrationSettings | None:
        covers = self.covers.path()
        self.message.setText("" if covers else "Choose a folder of clean photos first.")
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
        advice = "To rank people with this detector, choose what it sees and a payload, then save it."
        self.message.setText("" if result.settings.shared_key else advice)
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
            self.title.setText(
                f"Points of error saved by using {FEATURE_PHRASES[kind]} ({self.grid.covers:,} photos; {keys}). "
                "Click a cell to see its curves."
            )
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
        self.pages.setCurrentWidget(self.experiment)
        self.conclusion.setText(conclusion(errors, shared_key, covers))
        self.error_plot.clear()
        for number, kind in enumerate(FEATURE_KINDS):
            points = [point for point in errors if point.features == kind]
            self.error_plot.curve(
                [100 * each.payload for each in points],
                [100 * each.error for each in points],
                FEATURE_NAMES[kind],
                number,
                [100 * each.deviation for each in points],
            )
        self.error_plot.enableAutoRange(x=True)
        self.error_plot.setYRange(0, 52)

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
            "It is saved. Choose “Saved SPAM ensemble” in the Ranking tab to use it. It changes no verdict."
        )
