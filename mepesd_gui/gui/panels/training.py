"""Retrain a model on the analyst's own covers, compare it, and decide whether to use it."""

import shlex
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from mepesd_gui.gui.check_grid import CheckGrid
from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import FolderField, button, choice, explained, fill, in_row, label
from mepesd_gui.networks import model_library
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.models import MODELS
from mepesd_gui.records.progress import Progress
from mepesd_gui.records.training import DISCRIMINANTS, PRESETS, TrainingSettings, Variant
from mepesd_gui.training import training_plan
from mepesd_gui.workflows import deferred

_PARTS = {
    "detector": "The default detector (gives verdicts)",
    "estimator": "The map estimator",
    "extractor": "The paper's extractor (ranks only)",
    "residuals": "The residual detector (ranks only)",
}


class TrainingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._curves: dict[str, dict[int, float]] = defaultdict(dict)  # by plot and step
        self._telling_domain = False
        self._training = False
        self._finished: Path | None = None
        self.covers = explained(FolderField("Photographs that hide nothing"), "covers")
        self.domain = choice({"grey": "Lossless, grey", "colour": "Lossless, colour", "jpeg": "JPEG"})
        self.part, self.preset = choice(_PARTS), choice({name: name.capitalize() for name in PRESETS})
        self.methods = explained(
            CheckGrid({name: each.label for name, each in METHODS.items() if name != "lsb-top"}, 2), "method"
        )
        self.payloads = explained(CheckGrid({each: str(each) for each in (0.1, 0.2, 0.3, 0.4)}, 4, (0.2,)), "payload")
        self.estimate, self.outcome, self.in_use = label(), label(bold=True), choice({})
        self.start_button, self.stop_button = button("Start", self._start), button("Stop", session.cancel)
        self.resume_button = button("Resume", self._resume)
        self.adopt_button, self.keep_button = (
            button("Use the new model", lambda: self._decide(True)),
            button("Keep the current one", lambda: self._decide(False)),
        )
        self.plots = {
            "loss": explained(Plot("Progress", "Training loss"), "loss"),
            "validation": explained(Plot("Progress", "Validation error"), "loss"),
        }

        self.estimate.setFixedHeight(3 * self.fontMetrics().height())
        form = QFormLayout()
        for name, field in (
            ("Covers", self.covers),
            ("Kind of image", self.domain),
            ("Train", self.part),
            ("Add methods", self.methods),
            ("At payloads", self.payloads),
            ("Preset", self.preset),
            ("", self.estimate),
        ):
            form.addRow(name, field)
        form.addRow("", in_row(self.start_button, self.stop_button, self.resume_button))
        form.addRow("Models in use", self.in_use)
        results = QVBoxLayout()
        for plot in self.plots.values():
            results.addWidget(plot, 1)
        results.addWidget(self.outcome)
        results.addLayout(in_row(self.adopt_button, self.keep_button, None))
        layout = QHBoxLayout(self)
        choices = QVBoxLayout()
        choices.addLayout(form)
        choices.addStretch(1)
        layout.addLayout(choices, 2)
        layout.addLayout(results, 3)

        for box in (self.domain, self.part, self.preset):
            box.currentIndexChanged.connect(self._update)
        for check in (*self.methods.boxes.values(), *self.payloads.boxes.values()):
            check.toggled.connect(self._update)
        self.covers.edit.textChanged.connect(self._tell_domain)
        self.domain.activated.connect(lambda: self._set_domain(None))
        self.in_use.activated.connect(
            lambda: self._adopt(Path(chosen) if (chosen := self.in_use.currentData()) else None)
        )
        session.busy_changed.connect(self._update)

    def showEvent(self, event: QShowEvent) -> None:
        self._update()

    def _tell_domain(self) -> None:
        covers = self.covers.path()
        self._set_domain(None)
        if covers and covers.is_dir():
            self._telling_domain = True
            self._session.fetch_in(
                "files", "domain", deferred.covers_domain, (covers,), self._set_domain, lambda _: self._set_domain(None)
            )
            self._update()

    def _set_domain(self, domain: str | None) -> None:
        """None keeps what is chosen."""
        self._session.forget("domain")
        self._telling_domain = False
        if domain:
            self.domain.setCurrentIndex(self.domain.findData(domain))
        self._update()

    def _settings(self) -> TrainingSettings | None:
        covers, part, domain = self.covers.path(), self.part.currentData(), self.domain.currentData()
        if covers is None:
            return None
        if f"{domain}-{part}" in MODELS:
            part = f"{domain}-{part}"
        methods = tuple(
            name
            for name in self.methods.checked()
            if self.methods.isEnabled() and METHODS[name].jpeg == (domain == "jpeg")
        )
        payloads = self.payloads.checked() if methods else ()
        words = [
            "mepesd",
            "train",
            str(covers),
            "--part",
            part,
            "--domain",
            domain,
            "--preset",
            self.preset.currentData(),
        ]
        words += (["--methods", *methods] if methods else []) + (
            ["--payloads", *map(str, payloads)] if payloads else []
        )
        # Of the extractors, this is the one that a desktop fits in minutes.
        variant = Variant(backbone=DISCRIMINANTS) if MODELS[part].has_backbones else Variant()
        words += ["--backbone", DISCRIMINANTS] * (variant != Variant())
        return TrainingSettings(
            (covers,),
            model_library.new_folder(),
            part,
            self.preset.currentData(),
            domain,
            methods,
            payloads,
            variant=variant,
            command=shlex.join(words),
        )

    def _update(self) -> None:
        busy = self._session.busy
        self._training &= busy
        for name, box in self.methods.boxes.items():
            box.setEnabled(METHODS[name].jpeg == (self.domain.currentData() == "jpeg"))
        for grid in (self.methods, self.payloads):
            grid.setEnabled(self.part.currentData() in ("detector", "residuals"))
        settings, folder = self._settings(), model_library.in_use().folder
        self.start_button.setEnabled(not busy and settings is not None and not self._telling_domain)
        self.stop_button.setEnabled(self._training)
        self.resume_button.setEnabled(not busy and training_plan.unfinished() is not None)
        for each in (self.adopt_button, self.keep_button):
            each.setVisible(self._finished is not None)
        fill(
            self.in_use,
            {"": "As shipped"} | {str(each): f"Yours, of {each.name}" for each in model_library.saved_folders()},
            str(folder or ""),
        )
        self.estimate.setText("Choose a folder of covers." if settings is None else "")
        if settings:
            self._session.fetch(
                "estimate", lambda monitor: training_plan.time_estimate(settings, monitor), self.estimate.setText
            )

    def _start(self) -> None:
        if settings := self._settings():
            self._curves.clear()
            for plot in self.plots.values():
                plot.clear()
            self._run(replace(settings, base=model_library.in_use().folder or Path("shipped")))

    def _resume(self) -> None:
        if settings := training_plan.unfinished():
            self._run(settings)

    def _run(self, settings: TrainingSettings) -> None:
        self._finished = None
        self.outcome.setText("")
        self._session.run(
            deferred.train,
            (settings,),
            lambda figures: self._show_outcome(settings.out, figures),
            self._on_progress,
        )
        self._training = True
        self._update()

    def _on_progress(self, progress: Progress) -> None:
        for name, value in progress.curves.items():
            self._curves[name][progress.done] = value  # a resumed run may repeat steps
            steps, values = zip(*sorted(self._curves[name].items()), strict=True)
            self.plots[name].clear()
            self.plots[name].curve(steps, values, "", name == "validation")

    def _show_outcome(self, folder: Path, figures: str) -> None:
        self._finished = folder
        self.outcome.setText(f"On held-back images: {figures}.")
        self._update()

    def _adopt(self, folder: Path | None) -> None:
        try:
            model_library.adopt(folder)
            self._session.said.emit("The next analysis uses the chosen models.")
        except OSError as error:
            self._session.report(error)

    def _decide(self, adopt: bool) -> None:
        if adopt:
            self._adopt(self._finished)
        self._finished = None
        self._update()
