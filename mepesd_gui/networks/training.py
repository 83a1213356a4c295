"""The one training loop, with checkpoints to stop at and resume from."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from mepesd_gui.networks.optimiser import Soap
from mepesd_gui.networks.runtime import load_state, to_weights
from mepesd_gui.networks.weights import read_weights, write_weights
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.progress import Monitor

_WARM_UP_STEPS = 50
_VALIDATIONS = 16
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Lesson:
    """What to teach a network."""

    network: nn.Module
    loss: Callable[[float, np.random.Generator], Tensor]  # given the share of training that is done
    validate: Callable[[], float]  # lower is better; runs in evaluation mode
    rate: float
    decay: float = 0.01


def train(lesson: Lesson, name: str, steps: int, seed: int, checkpoint: Path, monitor: Monitor) -> None:
    network, first = lesson.network, 0
    torch.set_flush_denormal(True)
    if checkpoint.exists():
        saved = read_weights(checkpoint)
        load_state(network, saved)
        first = saved.settings["step"]
    optimiser = Soap(network.parameters(), lesson.decay)
    losses, saved_at = [], time.monotonic()
    for step in range(first, steps):
        network.train()
        loss = lesson.loss(step / steps, keyed_rng(name, seed, step))
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step(lesson.rate * min((step - first + 1) / _WARM_UP_STEPS, 1 - step / steps))
        losses.append(loss.item())
        curves = {}
        if (step + 1) % max(8, steps // _VALIDATIONS) == 0 or step + 1 == steps:
            network.eval()
            curves, losses = {"loss": float(np.mean(losses)), "validation": lesson.validate()}, []
        if step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            write_weights(checkpoint, to_weights(network, step=step + 1))
            saved_at = time.monotonic()
        try:
            monitor.report(f"Training {name}", step + 1, steps, curves)
        except (Cancelled, KeyboardInterrupt):
            write_weights(checkpoint, to_weights(network, step=step + 1))
            raise
    network.eval()
