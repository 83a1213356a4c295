"""Retrain a model on the analyst's own covers, compare it, and decide whether to use it."""

import shlex
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QVBoxLayout, QWidget

from mepesd_gui.gui import dialogs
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
    "estimator": "The map estimator (draws maps)",
    "extractor": "The extractor (gives Gaussian votes)",
    "residuals": "The residual detector (ranks only)",
}
_PURPOSE = (
    "Training fits a model to your own kind of photos. It can help when many people are inconclusive because their "
    "source is unfamiliar. You need a few hundred photos from that source that certainly hide nothing."
)
_FIRST_STEP = "Choose a folder of clean photos, then click Start. Nothing changes until you accept the new model."
_STOPPED = "Training has stopped. Click Resume to go on from there."
_QUICK_FITS = (
    "Each point is a quick fit to the photos read so far. The first points rest on few photos and can look too good, "
    "so the curves may rise before they level off. The sentence above them gives the result."
)
_DETECTORS = ("detector", "residuals")  # the parts that are fitted once all photos are read
_PROGRESS_AXIS, _LOSS_AXIS = "Training done, %", "Loss (lower is better)"
_ERROR_AXIS, _MAP_ERROR_AXIS = "Test photos wrong, %", "Error of the map, in % points"


def _errors(comparison: model_library.Comparison) -> str:
    return (
        f"On {2 * comparison.pairs:,} test images, it judged {comparison.error:.1%} wrongly, "
        f"against {comparison.former_error:.1%} with the model that was in use."
    )


def _outcome(figures: str) -> str:
    if (comparison := model_library.comparison_in(figures)) is None:
        return f"Training is finished, with no comparison against the model in use. On test images: {figures}."
    if comparison.is_worse:
        return f"The new model measured worse. {_errors(comparison)} It is best to keep the current one."
    if not comparison.is_clearly_better:
        return f"The new model is not clearly better. {_errors(comparison)} Luck can explain so small a difference."
    return f"The new model measured better. {_errors(comparison)} If you use it, analyse the case again."


class TrainingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._curves: dict[str, dict[float, float]] = defaultdict(dict)  # by plot and progress
        self._telling_domain = False
        self._training = False
        self._finished: Path | None = None
        self.covers = explained(FolderField("A folder of photos that hide nothing"), "covers")
        self.domain = choice({"grey": "Lossless, grey", "colour": "Lossless, colour", "jpeg": "JPEG"})
        self.part, self.preset = choice(_PARTS), choice({name: name.capitalize() for name in PRESETS})
        self.methods = explained(
            CheckGrid({name: each.label for name, each in METHODS.items() if name != "lsb-top"}, 2), "method"
        )
        self.payloads = explained(CheckGrid({each: str(each) for each in (0.1, 0.2, 0.3, 0.4)}, 4, (0.2,)), "payload")
        self.estimate, self.outcome, self.in_use = label(), label(_FIRST_STEP, bold=True), choice({})
        self.about_curves = label()
        self.start_button, self.stop_button = button("Start", self._start), button("Stop", session.cancel)
        self.resume_button = button("Resume", self._resume)
        self.adopt_button, self.keep_button = (
            button("Use the new model", lambda: self._choose(self._finished)),
            button("Keep the current one", self._keep),
        )
        self.plots = {
            "loss": explained(Plot(_PROGRESS_AXIS, _LOSS_AXIS), "loss"),
            "validation": explained(Plot(_PROGRESS_AXIS, _ERROR_AXIS), "loss"),
        }

        self.estimate.setFixedHeight(3 * self.fontMetrics().height())
        form = QFormLayout()
        for name, field in (
            ("Clean photos", self.covers),
            ("Kind of image", self.domain),
            ("Train", self.part),
            ("Also learn", self.methods),
            ("At payloads", self.payloads),
            ("Effort", self.preset),
            ("", self.estimate),
        ):
            form.addRow(name, field)
        form.addRow("", in_row(self.start_button, self.stop_button, self.resume_button))
        form.addRow("Models in use", self.in_use)
        results = QVBoxLayout()
        results.addWidget(self.outcome)
        results.addLayout(in_row(self.adopt_button, self.keep_button, None))
        for plot in self.plots.values():
            plot.setXRange(0, 100)
            results.addWidget(plot, 1)
        results.addWidget(self.about_curves)
        self.plots["validation"].setYRange(0, 50)  # until there is a curve; 50% is guessing
        layout, page = QHBoxLayout(), QVBoxLayout(self)
        page.addWidget(label(_PURPOSE))
        page.addSpacing(6)
        page.addLayout(layout, 1)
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
            lambda: self._choose(Path(chosen) if (chosen := self.in_use.currentData()) else None)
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
        if self._training and not busy:  # a finished training then gives its own outcome
            self.outcome.setText(_STOPPED if training_plan.unfinished() else _FIRST_STEP)
        self._training &= busy
        for name, box in self.methods.boxes.items():
            box.setEnabled(METHODS[name].jpeg == (self.domain.currentData() == "jpeg"))
        for grid in (self.methods, self.payloads):
            grid.setEnabled(self.part.currentData() in _DETECTORS)
        settings, folder = self._settings(), model_library.in_use().folder
        self.start_button.setEnabled(not busy and settings is not None and not self._telling_domain)
        self.stop_button.setEnabled(self._training)
        self.resume_button.setEnabled(not busy and training_plan.unfinished() is not None)
        for each in (self.adopt_button, self.keep_button):
            each.setVisible(self._finished is not None)
        fill(
            self.in_use,
            {"": "As shipped"} | {str(each): f"Trained here on {each.name}" for each in model_library.saved_folders()},
            str(folder or ""),
        )
        self.estimate.setText("")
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
        self.outcome.setText("Training is under way. You can stop it, and resume it later.")
        self.about_curves.setText(_QUICK_FITS * (settings.part in _DETECTORS))
        of_maps = settings.part.endswith("estimator")
        self.plots["validation"].name_axes(_PROGRESS_AXIS, _MAP_ERROR_AXIS if of_maps else _ERROR_AXIS)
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
            done = 100 * progress.done / max(progress.total, 1)
            self._curves[name][done] = value if name == "loss" else 100 * value  # a resumed run may repeat steps
            steps, values = zip(*sorted(self._curves[name].items()), strict=True)
            self.plots[name].clear()
            self.plots[name].setYRange(0, max(values), padding=0.08)
            self.plots[name].curve(steps, values, "", name == "validation")

    def _show_outcome(self, folder: Path, figures: str) -> None:
        self._finished = folder
        self.outcome.setText(_outcome(figures))
        self._update()

    def _choose(self, folder: Path | None) -> None:
        """Asks first if a model in the folder measured worse."""
        if folder and (comparison := model_library.measured_worse(folder)):
            self._update()  # the list goes back to the models in use
            question = (
                f"This model measured worse. {_errors(comparison)} With it, more hidden data may be missed, in this "
                "case and in every later one. Use it all the same?"
            )
            choices = {"Keep the current one": self._keep, "Use the worse model": lambda: self._adopt(folder)}
            dialogs.message(self, question, choices, warning=True)
        else:
            self._adopt(folder)

    def _adopt(self, folder: Path | None) -> None:
        try:
            model_library.adopt(folder)
        except OSError as error:
            self._session.report(error)
        else:
            self._decided("The next analysis uses the chosen models. Analyse a case again to apply them to it.")

    def _keep(self) -> None:
        self._decided("The models in use are unchanged. The new one stays in the list under Models in use.")

    def _decided(self, said: str) -> None:
        self._finished = None
        self.outcome.setText(said)
        self._update()
