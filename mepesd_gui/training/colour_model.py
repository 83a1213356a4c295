"""Train the colour model on covers of many simulated sources, and their stego twins."""

import math
import platform
import shutil
import time
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from mepesd_gui.embedding import lsb
from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.execution.pool import default_workers
from mepesd_gui.networks.colour_model import MARGIN, ColourModel
from mepesd_gui.networks.runtime import (
    mixed_precision,
    pick_device,
    place,
    restore,
    run_batched,
    tensor_for,
    to_weights,
)
from mepesd_gui.networks.training import Lesson, train
from mepesd_gui.networks.weights import ModelSet, save_model
from mepesd_gui.records.arrays import Array, keyed_rng, stable_number
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training.colour_covers import RATE_UNIT, SIDE, cut_covers
from mepesd_gui.training.covers import FEWEST_COVERS, hold_back_sources
from mepesd_gui.training.lessons import turned
from mepesd_gui.training.total_error import total_error

_PATCH, _COVERS_A_STEP, _RATE = 48, 6, 0.005
_PAYLOADS, _PAYLOAD_CHANCES = (0.1, 0.2, 0.4, 0.9), (0.15, 0.6, 0.18, 0.07)  # of LSB matching
_SAMPLE_WEIGHT = 40.0  # of the loss on samples, beside that on patches
_COVER_WEIGHT = 2.5  # a false alarm costs more than a miss
_USUAL_LOG_ODDS = -3.0  # of a change, so that the network starts near them
_VALIDATION_COVERS, _EXAMINED_COVERS = 60, 1000


def _triplet(cover: Array, side: int, payload: float, rng: np.random.Generator) -> Array:
    """A patch as it is, with LSB matching, and with adaptive embedding."""
    top, left = rng.integers(SIDE - side + 1, size=2)
    pixels, rates = turned(cover[..., top : top + side, left : left + side], int(rng.integers(8)))
    chances = rates * np.float32(RATE_UNIT)
    stegos = [each.sample(pixels, rng) for each in (lsb.matching(pixels, payload), ChangeMap(chances, chances))]
    return np.stack([pixels, *stegos])


def _loss(network: ColourModel, pixels: Tensor) -> Tensor:
    moves = (pixels - pixels[:, :1]).flatten(0, 1)[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
    with mixed_precision(network):
        hidden = network.hidden(pixels.flatten(0, 1))
        changes = network.changes(hidden)
    odds = network.log_odds(hidden).reshape(-1, 3, 2)
    odds = odds - math.log(_COVER_WEIGHT)  # so that the network's own stay those of even chances
    by_patch = (_COVER_WEIGHT * softplus(odds[:, 0]) + softplus(-odds[:, 1:].diagonal(dim1=1, dim2=2))).mean() / 2
    wanted = torch.cat([moves, -moves], dim=1).clamp_min(0).flatten(2).mT.contiguous()
    return by_patch + _SAMPLE_WEIGHT * binary_cross_entropy_with_logits(changes.float() + _USUAL_LOG_ODDS, wanted)


def _errors(network: ColourModel, covers: Sequence[Array]) -> list[float]:
    """P_E on single covers, for LSB matching and for adaptive embedding."""
    rng = keyed_rng("held colour covers")
    chosen = rng.permutation(len(covers))[:_EXAMINED_COVERS]
    pixels = np.concatenate([_triplet(covers[number], SIDE, 0.2, rng) for number in chosen])
    odds = run_batched(network, pixels, batch=6).reshape(-1, 3, 2)
    return [total_error(odds[:, 0, test], odds[:, 1 + test, test]) for test in (0, 1)]


def colour_lesson(network: ColourModel, covers: Sequence[Array], held: Sequence[Array]) -> Lesson:
    # Most of a photograph is bland, and teaches little of the busy parts where adaptive methods hide.
    busy = np.cumsum([np.diff(cover[0, 1, ::4].astype(np.float32)).std() ** 0.5 for cover in covers])

    def draw(_: float, rng: np.random.Generator) -> list[Tensor]:
        chosen = np.searchsorted(busy, busy[-1] * rng.random(_COVERS_A_STEP))
        payloads = rng.choice(_PAYLOADS, _COVERS_A_STEP, p=_PAYLOAD_CHANCES)
        triplets = [
            _triplet(covers[each], _PATCH, payload, rng) for each, payload in zip(chosen, payloads, strict=True)
        ]
        return [tensor_for(network, np.stack(triplets))]

    few = held[:: -(-len(held) // _VALIDATION_COVERS)]
    return Lesson(network, draw, partial(_loss, network), lambda: float(np.mean(_errors(network, few))), _RATE)


def train_colour_model(settings: TrainingSettings, monitor: Monitor) -> str:
    started, device, base = time.monotonic(), pick_device(settings.device), ModelSet(settings.base)
    cuts = cut_covers(settings, settings.out / "colour-covers", monitor)
    if len(cuts) < FEWEST_COVERS:
        raise MepesdError(f"This needs at least {FEWEST_COVERS} different colour photographs; found {len(cuts)}.")
    sides = hold_back_sources(cuts)
    covers, held = ([cover for each in side for cover in each.covers] for side in sides)
    torch.set_num_threads(settings.workers or default_workers())
    torch.manual_seed(settings.seed)
    card: dict[str, str] = {}
    if settings.continued:
        network = restore(ColourModel, base.load(settings.part), device)
        card["Continued from"] = f"{base.sha256(settings.part)}: {base.card(settings.part).get('Data', '')}"
    else:
        network = place(ColourModel(), device)
    lesson, seed = colour_lesson(network, covers, held), stable_number(settings.seed, card)  # new keys if continued
    steps = train(lesson, settings.part, settings.network_steps, seed, settings.checkpoint, monitor, settings.minutes)
    matching, adaptive = _errors(network, held)
    figures = (
        f"error {matching:.3f} for LSB matching at 0.2 bpp and {adaptive:.3f} for adaptive methods, on "
        f"{min(len(held), _EXAMINED_COVERS):,} patches of {SIDE}x{SIDE} pixels"
    )
    card = {
        "Data": (
            f"{len(covers):,} patches, most with simulated processing, from {len(sides[0]):,} photographs; "
            f"{len(sides[1]):,} more were held back. {settings.credit}"
        ),
        "Command": f"`{settings.command}`",
        "Training": (
            f"{steps:,} steps, {(time.monotonic() - started) / 60:.0f} minutes since it was last started "
            f"({device}, {platform.machine()})"
        ),
        "On the held-back images": figures,
    } | card
    save_model(settings.out, settings.part, to_weights(network), card)
    settings.checkpoint.unlink()
    shutil.rmtree(settings.out / "colour-covers")
    return figures
