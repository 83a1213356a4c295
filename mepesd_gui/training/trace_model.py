"""Train the trace model, and calibrate it on sources that each of its members never saw."""

import platform
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.networks.weights import save_model
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.scoring.novelty import variances
from mepesd_gui.statistics.traces.model import FAMILIES, SKETCH, UNKNOWN_SERVICE, TraceModel, service_of
from mepesd_gui.training.covers import FEWEST_COVERS, cover_paths, source_of
from mepesd_gui.training.total_error import total_error
from mepesd_gui.training.trace_fitting import FOLDS, fit_committee, folds_of
from mepesd_gui.training.trace_samples import Sample, collect_samples, plan_photos

_STEPS = 1800  # more only learn the training sources by heart
_FEWEST_IMAGES = 3  # of a user, for their spread to count
_FEWEST_SOURCES = 5  # of a service, for it to be known


def _users(samples: Sequence[Sample]) -> dict[tuple[str, str], Array]:
    """The places of each user's samples, by user and by service. A simulated user has no service."""
    places = defaultdict(list)
    for place, each in enumerate(samples):
        places[each.user, "" if each.pipeline else service_of(each.table, each.long_side)].append(place)
    return {key: np.array(found) for key, found in places.items() if len(found) >= _FEWEST_IMAGES}


def _sketch_scale(users: Sequence[Array], scores: Array, sketches: Array) -> float:
    """The factor with which a user's sketches scatter as much as their scores do."""
    return float(
        np.sqrt(np.mean([scores[each].var(axis=0).mean() / sketches[each].var(axis=0).sum() for each in users]))
    )


def _services(users: dict[tuple[str, str], Array], scores: Array, sketches: Array) -> dict[str, list[float]]:
    """The variance that distance leaves unexplained in each. An unknown service counts as one more source."""
    excesses = defaultdict(list)
    for (_, service), places in users.items():
        explained, noise = variances(sketches[places])
        excesses[service].append(np.maximum(scores[places].mean(axis=0) ** 2 - explained, 0) - noise)
    return {
        service: ((np.maximum(np.sum(each, axis=0), 0) + UNKNOWN_SERVICE) / (len(each) + 1)).tolist()
        for service, each in sorted(excesses.items())
        if service and len(each) >= _FEWEST_SOURCES
    }


def fit_trace_model(samples: Sequence[Sample], steps: int, seed: int, monitor: Monitor) -> tuple[TraceModel, Array]:
    """The model, and the scores, [sample, twin, family], by the members that never saw each sample."""
    users = _users(samples)
    if len({each.photo for each in samples}) < FEWEST_COVERS or len(set(folds_of(samples))) < FOLDS or not users:
        raise MepesdError(f"This needs at least {FEWEST_COVERS} different photographs, several from each source.")
    context, committee, scores, sketches = fit_committee(samples, steps, seed, monitor)
    scale = _sketch_scale(list(users.values()), scores[:, 0], sketches[:, 0])
    services = _services(users, scores[:, 0], scale * sketches[:, 0])
    # In use, the members share the directions out among them.
    kept = committee.sketches[..., : SKETCH // FOLDS] * scale
    return TraceModel(context, replace(committee, sketches=kept), services), scores


def train_trace_model(settings: TrainingSettings, monitor: Monitor) -> str:
    started, workers = time.monotonic(), settings.workers or default_workers()
    paths = [(path, source_of(path, folder)) for path, folder in cover_paths(settings.covers)[: settings.limit]]
    with WorkerPool(workers) as pool:
        samples = collect_samples(plan_photos(paths), settings.seed, settings.out / "features", pool, monitor)
    steps = settings.steps or _STEPS
    torch.set_num_threads(workers)
    with threadpool_limits(workers):
        model, unseen = fit_trace_model(samples, steps, settings.seed, monitor)
    real = np.array([not each.pipeline for each in samples])
    scores = unseen[real if real.any() else ~real, :2, 0]
    method, payload = FAMILIES[0].target
    figures = (
        f"{METHODS[method].label} at {METHODS[method].amount(payload)}, {len(scores):,} pairs: "
        f"error {total_error(scores[:, 0], scores[:, 1]):.3f}"
    )
    card = {
        "Data": (
            f"{real.sum():,} JPEGs as they are and {(~real).sum():,} with simulated processing, from "
            f"{len({each.photo.source for each in samples})} sources. {settings.credit}"
        ),
        "Command": f"`{settings.command}`",
        "Training": (
            f"{FOLDS} members of {steps:,} steps, {(time.monotonic() - started) / 60:.0f} minutes in "
            f"its last sitting ({platform.machine()})"
        ),
        "On the held-back images": f"{figures}. Each image was scored by the member that never saw its source.",
    }
    save_model(settings.out, settings.part, model.to_weights(), card)
    shutil.rmtree(settings.out / "features")
    return figures
