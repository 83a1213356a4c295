"""Train one of the torch networks on a folder of covers."""

import os
import platform
import time

import torch

from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster, standard_table
from mepesd_gui.imaging.tiles import TILE, centre_crop
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.extractor import Extractor
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import pick_device, place, restore, to_weights
from mepesd_gui.networks.training import train
from mepesd_gui.networks.weights import ModelSet, save_model
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import NETWORK_STEPS, TrainingSettings
from mepesd_gui.training import lessons
from mepesd_gui.training.covers import CoverFile, hold_back, list_covers, lossless, require

_PAPER_QUALITY = 80
_ESTIMATOR_QUALITIES = (70, 75, 80, 80, 85, 90, 95)


def _picture(cover: CoverFile, part: str) -> Picture:
    """One grey tile. For the JPEG networks a lossless cover is compressed first."""
    picture = centre_crop(cover.view(), TILE)
    if not part.startswith("jpeg"):
        return Raster(picture.main_plane()[None])
    if isinstance(picture, Jpeg):
        return Jpeg((picture.luminance,))
    qualities = _ESTIMATOR_QUALITIES if part == "jpeg-estimator" else (_PAPER_QUALITY,)
    return Jpeg(
        (
            Component.compress(
                picture.main_plane(), standard_table(qualities[stable_number(cover.digest) % len(qualities)])
            ),
        )
    )


def _course(
    settings: TrainingSettings, training: list[Picture], held: list[Picture], device: str, monitor: Monitor
) -> lessons.Course:
    variant, jpeg = settings.variant, settings.part.startswith("jpeg")
    if settings.part == "pixel-model":
        return lessons.pixel_course(place(PixelModel(), device), training, held, monitor)
    if settings.part.endswith("estimator"):
        omega = lessons.mean_top_percentile(training) if variant.normalise else 1.0
        width = variant.width or 0.125
        network = Estimator(width, round(512 * width) if variant.width else 32, 6 if jpeg else 4, omega)
        return lessons.estimator_course(place(network, device), training, held)
    estimator = None
    if variant.maps == "estimated":
        estimator = restore(Estimator, ModelSet(settings.base).load("jpeg-estimator" if jpeg else "estimator"), device)
    extractor = Extractor(variant.width or 0.125, variant.maps, variant.fusions, variant.combine, variant.backbone)
    return lessons.extractor_course(place(extractor, device), estimator, training, held, monitor)


def train_network(settings: TrainingSettings, monitor: Monitor) -> str:
    """Train, save, and return the figures on the held-back images."""
    started, device = time.monotonic(), pick_device(settings.device)
    torch.set_num_threads(settings.workers or default_workers())
    with WorkerPool(settings.workers) as pool:
        covers = list_covers(settings.covers, pool, monitor, settings.limit)
    if not settings.part.startswith("jpeg"):
        covers = lossless(covers)
    training, held = (
        [_picture(cover, settings.part) for cover in part] for part in hold_back(require(covers, "images"))
    )
    torch.manual_seed(settings.seed)
    course = _course(settings, training, held, device, monitor)
    steps = settings.steps or NETWORK_STEPS[settings.part][settings.preset]
    checkpoint = settings.out / f"{settings.part}.checkpoint"
    train(course.lesson, settings.part, steps, settings.seed, checkpoint, monitor)
    figures = course.examine()
    machine = f"{device}, {platform.machine()}, {torch.get_num_threads()} of {os.cpu_count()} cores"
    card = {
        "Data": f"{len(training)} images for training and {len(held)} held back. {settings.credit}",
        "Command": f"`{settings.command}`",
        "Training": f"{steps} steps, {(time.monotonic() - started) / 60:.0f} minutes ({machine})",
        "On the held-back images": figures,
    }
    save_model(settings.out, settings.part, to_weights(course.lesson.network, **course.facts), card)
    checkpoint.unlink()
    return figures
