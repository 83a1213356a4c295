"""Train any part of a model set."""

from dataclasses import replace

from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import is_saved
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training import training_plan


def train(settings: TrainingSettings, monitor: Monitor) -> str:
    """Returns the figures on held-back images. Running it again with the same `out` resumes."""
    name = f"{settings.part}-{settings.domain}" if settings.model.per_domain else settings.part
    if is_saved(settings.out, name):
        raise ModelError(f"{settings.out} already holds that model, and models are never overwritten.")
    training_plan.check_plan(settings)
    base = model_library.choose(settings.base)
    OutputGuard(settings.covers).make_folder(settings.out)
    training_plan.note_plan(settings)
    settings = replace(settings, base=base.folder)
    figures: str = settings.model.trainer(settings, monitor)
    model_library.inherit(base, settings.out)
    training_plan.clear_plan(settings)
    return figures
