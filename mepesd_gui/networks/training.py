"""The one training loop, with checkpoints to stop at and resume from."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from mepesd_gui.networks.optimiser import Soap
from mepesd_gui.networks.replay import Replayed
from mepesd_gui.networks.runtime import device_of, load_state, on_cpu, to_weights
from mepesd_gui.networks.weights import read_weights, write_weights
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.progress import Monitor

_WARM_UP_STEPS = 50
_VALIDATIONS, _FEWEST_BETWEEN_VALIDATIONS = 16, 8
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Lesson:
    """What to teach a network."""

    network: nn.Module
    draw: Callable[[float, np.random.Generator], Sequence[Tensor]]  # a batch, given the share of training that is done
    loss: Callable[..., Tensor]  # of a batch
    validate: Callable[[], float]  # lower is better; runs in evaluation mode
    rate: float
    decay: float = 0.01
    settled: int | None = None  # after so many steps `loss` always does the same work, and CUDA may replay it


def _learner(lesson: Lesson, optimiser: Soap) -> Callable[..., Tensor]:
    def learn(*batch: Tensor) -> Tensor:
        lesson.network.train()
        loss = lesson.loss(*batch)
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        return loss.detach()

    if lesson.settled is None or device_of(lesson.network).type != "cuda":
        return learn
    return Replayed(learn, lesson.settled)


def budget_words(network: nn.Module, minutes: float | None) -> str:
    """For a card, after the number of steps."""
    return f" in {minutes:g} {'core-minutes' if on_cpu(network) else 'minutes'}" if minutes else ""


def train(
    lesson: Lesson, name: str, steps: int, seed: int, checkpoint: Path, monitor: Monitor, minutes: float | None = None
) -> int:
    """Returns the number of steps.

    With `minutes`, they go on until they have had that much time in all sittings: the CPU's, or on a GPU the clock's.
    """
    network, first, seconds = lesson.network, 0, 0.0
    torch.set_flush_denormal(True)
    if checkpoint.exists():
        saved = read_weights(checkpoint)
        load_state(network, saved)
        first, seconds = saved.settings["step"], saved.settings.get("seconds", 0.0)
    optimiser = Soap(network.parameters(), lesson.decay)
    learn, clock = _learner(lesson, optimiser), time.process_time if on_cpu(network) else time.monotonic
    step, losses, saved_at = first, [], time.monotonic()

    def share_done() -> float:
        return seconds / (60 * minutes) if minutes else step / steps

    def save() -> None:
        write_weights(checkpoint, to_weights(network, step=step, seconds=seconds))

    validated = share_done()
    while (done := share_done()) < 1:
        started = clock()
        optimiser.prepare(lesson.rate * min((step - first + 1) / _WARM_UP_STEPS, 1 - done))
        losses.append(learn(*lesson.draw(done, keyed_rng(name, seed, step))))
        step, seconds = step + 1, seconds + clock() - started
        curves, last = {}, share_done() >= 1
        if last or (len(losses) >= _FEWEST_BETWEEN_VALIDATIONS and share_done() - validated >= 1 / _VALIDATIONS):
            network.eval()
            curves = {"loss": float(torch.stack(losses).mean()), "validation": lesson.validate()}
            losses, validated = [], share_done()
        if last or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            save()
            saved_at = time.monotonic()
        try:
            total = max(step, round(step / share_done())) if minutes and seconds else steps
            monitor.report(f"Training {name}", step, total, curves)
        except (Cancelled, KeyboardInterrupt):
            save()
            raise
    network.eval()
    return step
