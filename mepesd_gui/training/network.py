"""Train one of the torch networks on a folder of covers."""

import os
import platform
import time
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import nn

from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster, standard_table
from mepesd_gui.imaging.tiles import TILE, centre_crop
from mepesd_gui.networks import model_library
from mepesd_gui.networks.backbones import any_extractor
from mepesd_gui.networks.baselines import DilatedResidual
from mepesd_gui.networks.boundary_network import BoundaryNetwork
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.extractor import Extractor
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import pick_device, place, restore, to_weights
from mepesd_gui.networks.training import budget_words, train
from mepesd_gui.networks.weights import ModelSet, Weights, read_weights, save_model
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import (
    BACKBONES,
    BOUNDARY_MODEL,
    DISCRIMINANTS,
    MDNNSD,
    SRMQ1,
    TrainingSettings,
    network_kind,
)
from mepesd_gui.training import lessons
from mepesd_gui.training.covers import CoverFile, hold_back, list_covers, lossless, require
from mepesd_gui.training.discriminants import train_discriminants
from mepesd_gui.training.extractor_lesson import extractor_course, with_twins
from mepesd_gui.training.rich_model import train_rich_model
from mepesd_gui.training.teacher import default_teacher

_PAPER_QUALITY = 80
_MIXED_QUALITIES = (70, 75, 80, 80, 85, 90, 95)
_KINDS: dict[str, Callable[..., nn.Module]] = {
    "estimator": Estimator,
    "extractor": any_extractor,
    "pixel-model": PixelModel,
    "boundary-model": BoundaryNetwork,
}
_HISTORY = ("Data", "Command", "Training", "Continued from")  # what a card keeps of its parent's
_TEACHER_TWINS = 200
_CONTINUED_RATE = 0.5  # of a new network's, so that the first steps undo little of what it knows


def _picture(cover: CoverFile, settings: TrainingSettings) -> Picture:
    """One grey tile. For the JPEG networks a lossless cover is compressed first."""
    picture = centre_crop(cover.view(), TILE)
    if not settings.part.startswith("jpeg"):
        return Raster(picture.main_plane()[None])
    if isinstance(picture, Jpeg):
        return Jpeg((picture.luminance,))
    mixed = settings.part in ("jpeg-estimator", BOUNDARY_MODEL) or settings.fits_discriminants
    quality = _MIXED_QUALITIES[stable_number(cover.digest) % len(_MIXED_QUALITIES)] if mixed else _PAPER_QUALITY
    return Jpeg((Component.compress(picture.main_plane(), standard_table(quality)),))


def _parent(settings: TrainingSettings) -> ModelSet:
    """The models that hold the network to continue from. Discriminants and SRMQ1 have no steps to continue."""
    for models in (ModelSet(settings.base), model_library.paper_models()):
        if models.load(settings.part).settings["network"].get("backbone") not in (DISCRIMINANTS, SRMQ1):
            return models
    raise MepesdError(f"No {settings.part} network is shipped. Give --models a folder that holds one of your own.")


def _new_network(settings: TrainingSettings, training: list[Picture]) -> nn.Module:
    variant, width = settings.variant, settings.variant.width or 0.125
    if settings.part == "pixel-model":
        return PixelModel()
    if settings.part == BOUNDARY_MODEL:
        return BoundaryNetwork()
    if settings.part.endswith("estimator"):
        omega = lessons.mean_top_percentile(training) if variant.normalise else 1.0
        planes = 6 if settings.part.startswith("jpeg") else 4
        return Estimator(width, round(512 * width) if variant.width else 32, planes, omega)
    if variant.backbone == MDNNSD:
        return DilatedResidual(width)
    tied = variant.tied and variant.backbone == "alexnet"
    return Extractor(width, variant.maps, variant.fusions, variant.combine, variant.backbone, tied)


def _course(
    network: nn.Module,
    settings: TrainingSettings,
    training: list[Picture],
    held: list[Picture],
    device: str,
    monitor: Monitor,
) -> lessons.Course:
    if isinstance(network, PixelModel):
        return lessons.pixel_course(network, training, held, monitor)
    if isinstance(network, BoundaryNetwork):
        return lessons.boundary_course(network, training, held, monitor)
    if isinstance(network, Estimator):
        return lessons.estimator_course(network, training, held)
    assert isinstance(network, Extractor | DilatedResidual)
    models, teacher = ModelSet(settings.base), None
    estimator = describer_for(models, device).estimator_for(training[0]) if network.maps == "estimated" else None
    if settings.taught:
        monitor.report("Preparing the teacher")
        teacher = default_teacher(models, device, with_twins(training[:_TEACHER_TWINS], "teacher"))
    return extractor_course(network, estimator, teacher, settings.continued, training, held, monitor)


def _train_by_steps(
    settings: TrainingSettings,
    parent: ModelSet | None,
    training: list[Picture],
    held: list[Picture],
    device: str,
    monitor: Monitor,
) -> tuple[Weights, str, str]:
    """The model, its figures on the held-back images, and the effort that it took."""
    torch.manual_seed(settings.seed)
    kind = _KINDS[network_kind(settings.part)]
    if settings.checkpoint.exists() and "step" in (saved := read_weights(settings.checkpoint)).settings:
        network = restore(kind, saved, device)  # an earlier version may have begun it, with other defaults
    elif parent:
        network = restore(kind, parent.load(settings.part), device)
    else:
        network = place(_new_network(settings, training), device)
    course = _course(network, settings, training, held, device, monitor)
    lesson, seed = course.lesson, settings.seed
    if parent:  # with the same seed, it would meet the parent's batches and keys again
        lesson = replace(lesson, rate=_CONTINUED_RATE * lesson.rate)
        seed = stable_number(seed, parent.sha256(settings.part))
    steps = train(lesson, settings.part, settings.network_steps, seed, settings.checkpoint, monitor, settings.minutes)
    figures = course.examine()
    return to_weights(network, **course.facts), figures, f"{steps} steps{budget_words(network, settings.minutes)}"


def train_network(settings: TrainingSettings, monitor: Monitor) -> str:
    """Train, save, and return the figures on the held-back images."""
    started, device = time.monotonic(), pick_device(settings.device)
    parent = _parent(settings) if settings.continued else None
    torch.set_num_threads(settings.workers or default_workers())
    with WorkerPool(settings.workers) as pool:
        covers = list_covers(settings.covers, pool, monitor, settings.limit)
    if not settings.part.startswith("jpeg"):
        covers = lossless(covers)
    training, held = ([_picture(cover, settings) for cover in part] for part in hold_back(require(covers, "images")))
    if settings.fits_discriminants:
        (weights, figures), effort = train_discriminants(settings, training, held, device, monitor), "one fit"
    elif settings.takes_steps:
        weights, figures, effort = _train_by_steps(settings, parent, training, held, device, monitor)
    else:
        (weights, figures), effort = train_rich_model(settings, training, held, monitor), "one fit"
    named = torch.cuda.get_device_name() if device == "cuda" else device
    machine = f"{named}, {platform.machine()}, {torch.get_num_threads()} of {os.cpu_count()} cores"
    card = {
        "Data": f"{len(training)} images for training and {len(held)} held back. {settings.credit}",
        "Command": f"`{settings.command}`",
        "Training": f"{effort}, {(time.monotonic() - started) / 60:.0f} minutes in its last sitting ({machine})",
        "On the held-back images": figures,
    }
    if settings.part.endswith("extractor"):
        card["Backbone"] = BACKBONES[weights.settings["network"]["backbone"]]
    if parent:
        earlier = parent.card(settings.part)
        history = (f"{label}: {earlier[label]}" for label in _HISTORY if label in earlier)
        card["Continued from"] = " · ".join([parent.sha256(settings.part), *history])
    save_model(settings.out, settings.part, weights, card)
    settings.checkpoint.unlink()
    return figures
