"""Train any part of a model set."""

from dataclasses import replace

from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.networks import model_library
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import COEFFICIENT_MODEL, COLOUR_MODEL, NETWORK_PARTS, TRACE_MODEL, TrainingSettings
from mepesd_gui.training import training_plan


def train(settings: TrainingSettings, monitor: Monitor) -> str:
    """Returns the figures on held-back images. Running it again with the same `out` resumes."""
    if (
        (settings.out / f"{settings.part}.md").exists()
        or (settings.out / f"detector-{settings.domain}.md").exists()
        and settings.part == "detector"
    ):
        raise ModelError(f"{settings.out} already holds that model, and models are never overwritten.")
    training_plan.check_plan(settings)
    base = model_library.choose(settings.base)
    OutputGuard(settings.covers).make_folder(settings.out)
    training_plan.note_plan(settings)
    settings = replace(settings, base=base.folder)
    if settings.part in NETWORK_PARTS:
        from mepesd_gui.training.network import train_network

        figures = train_network(settings, monitor)
    elif settings.part == TRACE_MODEL:
        from mepesd_gui.training.trace_model import train_trace_model

        figures = train_trace_model(settings, monitor)
    elif settings.part == COEFFICIENT_MODEL:
        from mepesd_gui.training.coefficient_model import train_coefficient_model

        figures = train_coefficient_model(settings, monitor)
    elif settings.part == COLOUR_MODEL:
        from mepesd_gui.training.colour_model import train_colour_model

        figures = train_colour_model(settings, monitor)
    else:
        from mepesd_gui.training.detector import train_detector

        figures = train_detector(settings, monitor)
    model_library.inherit(base, settings.out)
    training_plan.clear_plan(settings)
    return figures
