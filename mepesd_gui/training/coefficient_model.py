"""Train the coefficient model on JPEG covers. It needs no stego images."""

import platform
import time

import numpy as np

from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.features.coefficient_model import INPUTS, CoefficientModel, small_coefficients
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.networks.weights import Weights, save_model
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training.covers import CoverFile, hold_back_sources, list_covers, require

_UNITS, _BATCH, _RATE = 32, 2048, 0.01
_STEPS = {"quick": 2500, "thorough": 12_000}
_EXAMPLES_AN_IMAGE = 2000


def _examples(file: CoverFile) -> Array:
    """[coefficient, the inputs and then the answer]"""
    view = file.view()
    assert isinstance(view, Jpeg)
    rows = np.concatenate([np.column_stack([band.inputs(), band.twos]) for band in small_coefficients(view)])
    return rows[keyed_rng("examples", file.digest).permutation(len(rows))[:_EXAMPLES_AN_IMAGE]]


def fit(examples: Array, held: Array, steps: int, seed: int, monitor: Monitor) -> tuple[CoefficientModel, float]:
    """The model, and its cross-entropy in bits on the held-back examples."""
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    centre = torch.from_numpy(examples[:, :-1].mean(axis=0))
    hidden, output = torch.nn.Linear(INPUTS, _UNITS), torch.nn.Linear(_UNITS, 1)

    def loss(rows: Array) -> torch.Tensor:
        batch = torch.from_numpy(rows)
        return binary_cross_entropy_with_logits(output(hidden(batch[:, :-1] - centre).relu())[:, 0], batch[:, -1])

    optimiser, rng = torch.optim.Adam([*hidden.parameters(), *output.parameters()], _RATE), keyed_rng("batches", seed)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in monitor.each("Training", range(steps)):
        optimiser.zero_grad()
        torch.autograd.backward(loss(examples[rng.integers(len(examples), size=_BATCH)]))
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        parts = hidden.weight.T, hidden.bias - hidden.weight @ centre, output.weight[0], output.bias
        return CoefficientModel(*(part.detach().numpy().copy() for part in parts)), float(loss(held)) / np.log(2)


def train_coefficient_model(settings: TrainingSettings, monitor: Monitor) -> str:
    started, rows = time.monotonic(), {}
    with WorkerPool(settings.workers) as pool:
        found = list_covers(settings.covers, pool, monitor, settings.limit)
        covers = require([cover for cover in found if cover.domain == "jpeg"], "JPEG images")
        for cover, examples in run_all(lambda cover: pool.call(_examples, cover), covers, pool.size, monitor):
            rows[cover] = examples
            monitor.report("Describing images", len(rows), len(covers))
    sides, steps = hold_back_sources(covers), settings.steps or _STEPS[settings.preset]
    training, validation = (np.concatenate([rows[cover] for cover in side]) for side in sides)
    model, bits = fit(training, validation, steps, settings.seed, monitor)
    figures = f"{bits:.3f} bits to tell a 1 from a 2, on {len(sides[1]):,} images"
    card = {
        "Data": f"{len(sides[0]):,} JPEG images. {settings.credit}",
        "Command": f"`{settings.command}`",
        "Training": f"{steps:,} steps, {(time.monotonic() - started) / 60:.0f} minutes ({platform.machine()})",
        "On the held-back images": figures,
    }
    save_model(settings.out, settings.part, Weights(vars(model), {}), card)
    return figures
