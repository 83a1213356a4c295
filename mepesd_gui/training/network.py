"""What the trainers of the grey and JPEG networks share: covers, checkpoints and the card."""

import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import torch

from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster, standard_table
from mepesd_gui.imaging.tiles import TILE, centre_crop
from mepesd_gui.networks.runtime import Network, pick_device, place, restore, to_weights
from mepesd_gui.networks.training import budget_words, train
from mepesd_gui.networks.weights import ModelSet, Weights, read_weights, save_model
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training.covers import CoverFile, hold_back, list_covers, lossless, require
from mepesd_gui.training.lessons import Course

MIXED_QUALITIES = (70, 75, 80, 80, 85, 90, 95)
_HISTORY = ("Data", "Command", "Training", "Continued from")  # what a card keeps of its parent's
_CONTINUED_RATE = 0.5  # of a new network's, so that the first steps undo little of what it knows


@dataclass(frozen=True)
class Sitting:
    """What one run of a training works with."""

    settings: TrainingSettings
    parent: ModelSet | None  # the models that hold the network to continue from
    training: list[Picture]
    held: list[Picture]
    device: str
    monitor: Monitor


@dataclass(frozen=True)
class Trained:
    weights: Weights
    figures: str  # on the held-back images
    effort: str = "one fit"
    card: Mapping[str, str] = field(default_factory=dict)  # more lines for it


def _picture(cover: CoverFile, jpeg: bool, qualities: Sequence[int]) -> Picture:
    """One grey tile. For the JPEG networks a lossless cover is compressed first."""
    picture = centre_crop(cover.view(), TILE)
    if not jpeg:
        return Raster(picture.main_plane()[None])
    if isinstance(picture, Jpeg):
        return Jpeg((picture.luminance,))
    quality = qualities[stable_number(cover.digest) % len(qualities)]
    return Jpeg((Component.compress(picture.main_plane(), standard_table(quality)),))


def by_steps(sitting: Sitting, new: Callable[[], Network], course_for: Callable[[Network], Course]) -> Trained:
    """Train the checkpoint's network, or else the parent's, or else a new one."""
    settings, parent, device, monitor = sitting.settings, sitting.parent, sitting.device, sitting.monitor
    torch.manual_seed(settings.seed)
    kind = settings.model.loader
    assert kind
    if settings.checkpoint.exists() and "step" in (saved := read_weights(settings.checkpoint)).settings:
        network = restore(kind, saved, device)  # an earlier version may have begun it, with other defaults
    elif parent:
        network = restore(kind, parent.load(settings.part), device)
    else:
        network = place(new(), device)
    course = course_for(network)
    lesson, seed = course.lesson, settings.seed
    if parent:  # with the same seed, it would meet the parent's batches and keys again
        lesson = replace(lesson, rate=_CONTINUED_RATE * lesson.rate)
        seed = stable_number(seed, parent.sha256(settings.part))
    steps = train(lesson, settings.part, settings.network_steps, seed, settings.checkpoint, monitor, settings.minutes)
    figures = course.examine()
    effort = f"{steps} steps{budget_words(network, settings.minutes)}"
    return Trained(to_weights(network, **course.facts), figures, effort)


def train_network(
    settings: TrainingSettings,
    monitor: Monitor,
    fit: Callable[[Sitting], Trained],
    qualities: Sequence[int] = MIXED_QUALITIES,
    parent: ModelSet | None = None,
) -> str:
    """Train, save, and return the figures on the held-back images. The parent is by default the base."""
    started, device, jpeg = time.monotonic(), pick_device(settings.device), settings.model.jpeg
    if settings.continued:
        parent = parent or ModelSet(settings.base)
        parent.sha256(settings.part)  # refuse an altered one before the covers are read
    torch.set_num_threads(settings.workers or default_workers())
    with WorkerPool(settings.workers) as pool:
        covers = list_covers(settings.covers, pool, monitor, settings.limit)
    covers = require(covers if jpeg else lossless(covers), "images")
    training, held = ([_picture(cover, jpeg, qualities) for cover in part] for part in hold_back(covers))
    trained = fit(Sitting(settings, parent, training, held, device, monitor))
    named = torch.cuda.get_device_name() if device == "cuda" else device
    machine = f"{named}, {platform.machine()}, {torch.get_num_threads()} of {os.cpu_count()} cores"
    minutes = (time.monotonic() - started) / 60
    card = {
        "Data": f"{len(training)} images for training and {len(held)} held back. {settings.credit}",
        "Command": f"`{settings.command}`",
        "Training": f"{trained.effort}, {minutes:.0f} minutes since it was last started ({machine})",
        "On the held-back images": trained.figures,
        **trained.card,
    }
    if parent:
        earlier = parent.card(settings.part)
        history = (f"{label}: {earlier[label]}" for label in _HISTORY if label in earlier)
        card["Continued from"] = " · ".join([parent.sha256(settings.part), *history])
    save_model(settings.out, settings.part, trained.weights, card)
    settings.checkpoint.unlink()
    return trained.figures
