"""Train an extractor with any of its backbones."""

from dataclasses import replace

from mepesd_gui.features.description import describer_for
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong.description import estimator_for
from mepesd_gui.papers.zhong.networks.baselines import DilatedResidual
from mepesd_gui.papers.zhong.networks.extractor import Extractor
from mepesd_gui.papers.zhong.training.discriminants import train_discriminants
from mepesd_gui.papers.zhong.training.extractor_lesson import extractor_course, with_twins
from mepesd_gui.papers.zhong.training.rich_model import train_rich_model
from mepesd_gui.papers.zhong.training.teacher import default_teacher
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import (
    BACKBONES,
    DEFAULT_WIDTH,
    DISCRIMINANTS,
    MDNNSD,
    SRMQ1,
    TrainingSettings,
    Variant,
)
from mepesd_gui.training.lessons import Course
from mepesd_gui.training.network import MIXED_QUALITIES, Sitting, Trained, by_steps, train_network

_PAPER_QUALITIES = (80,)
_TEACHER_TWINS = 200


def _parent(settings: TrainingSettings) -> ModelSet:
    """The models that hold the network to continue from. Discriminants and SRMQ1 have no steps to continue."""
    for models in (ModelSet(settings.base), model_library.paper_models()):
        if models.load(settings.part).settings["network"].get("backbone") not in (DISCRIMINANTS, SRMQ1):
            return models
    raise MepesdError(f"No {settings.part} network is shipped. Give --models a folder that holds one of your own.")


def _new_network(variant: Variant) -> Extractor | DilatedResidual:
    width = variant.width or DEFAULT_WIDTH
    if variant.backbone == MDNNSD:
        return DilatedResidual(width)
    tied = variant.tied and variant.backbone == "alexnet"
    return Extractor(width, variant.maps, variant.fusions, variant.combine, variant.backbone, tied)


def _course(network: Extractor | DilatedResidual, sitting: Sitting) -> Course:
    settings, training, device = sitting.settings, sitting.training, sitting.device
    models, teacher = ModelSet(settings.base), None
    estimator = estimator_for(describer_for(models, device), training[0]) if network.maps == "estimated" else None
    if settings.taught:
        sitting.monitor.report("Preparing the teacher")
        teacher = default_teacher(models, device, with_twins(training[:_TEACHER_TWINS], "teacher"))
    return extractor_course(network, estimator, teacher, settings.continued, training, sitting.held, sitting.monitor)


def _fit(sitting: Sitting) -> Trained:
    settings, training, held, monitor = sitting.settings, sitting.training, sitting.held, sitting.monitor
    if settings.takes_steps:
        trained = by_steps(sitting, lambda: _new_network(settings.variant), lambda network: _course(network, sitting))
    elif settings.variant.backbone == DISCRIMINANTS:
        trained = Trained(*train_discriminants(settings, training, held, sitting.device, monitor))
    else:
        trained = Trained(*train_rich_model(settings, training, held, monitor))
    return replace(trained, card={"Backbone": BACKBONES[trained.weights.settings["network"]["backbone"]]})


def train_extractor(settings: TrainingSettings, monitor: Monitor) -> str:
    qualities = MIXED_QUALITIES if settings.variant.backbone == DISCRIMINANTS else _PAPER_QUALITIES
    return train_network(settings, monitor, _fit, qualities, _parent(settings) if settings.continued else None)
