"""How long work reports progress and learns that it should stop."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from mepesd_gui.records.errors import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int  # 0 when unknown
    per_second: float = 0.0
    curves: Mapping[str, float] = field(default_factory=dict)  # points of training curves
    where: str = ""  # the device
    seconds_left: float | None = None  # of all stages, where the work has a plan
    confirmed: int = 0  # files, so far

    def __str__(self) -> str:
        parts = [f"{self.stage} {self.done:,} of {self.total:,}" if self.total else self.stage]
        if self.per_second and self.done < self.total:
            left = (self.total - self.done) / self.per_second if self.seconds_left is None else self.seconds_left
            parts.append(f"{self.per_second:.1f}/s")
            parts.append(f"{left / 60:.0f} min left" if left >= 90 else f"{left:.0f} s left")
        parts += [f"{self.confirmed:,} confirmed"] if self.confirmed else []
        parts += [f"{name} {value:.4f}" for name, value in self.curves.items()]
        return " · ".join([*parts, self.where] if self.where else parts)


class Plan:
    """Tells the time left from the expected costs of a workflow's stages, which may have any one unit."""

    def __init__(self) -> None:
        self.to_do: dict[str, float] = {}  # by stage
        self._done, self._since = 0.0, 0.0

    def spend(self, stage: str, cost: float) -> None:
        self.to_do[stage] -= cost
        if self._since:
            self._done += cost
        else:  # the first result waits for the workers to start, which says nothing of the pace
            self._since = time.monotonic()

    @property
    def seconds_left(self) -> float | None:
        return (time.monotonic() - self._since) * sum(self.to_do.values()) / self._done if self._done else None


class Monitor:
    """Handed to every workflow. Each report is also a point at which the work can stop."""

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self.where, self.plan, self.confirmed = "", Plan(), 0
        self._listener = listener
        self._cancelled = threading.Event()
        self._on_cancel: list[Callable[[], None]] = []
        self._stage = ("", 0, 0.0)  # name, first count, start time
        self._last_sent = 0.0

    def cancel(self) -> None:
        self._cancelled.set()
        for callback in self._on_cancel:
            callback()

    def when_cancelled(self, callback: Callable[[], None]) -> None:
        self._on_cancel.append(callback)
        self.check()

    def relay(self, progress: Progress) -> None:
        """Pass on a report from another process."""
        if self._listener:
            self._listener(progress)

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def report(self, stage: str, done: int = 0, total: int = 0, curves: Mapping[str, float] | None = None) -> None:
        self.check()
        now = time.monotonic()
        fresh = stage != self._stage[0] or done < self._stage[1]
        if fresh:
            self._stage = (stage, done, now)
        if self._listener and (fresh or curves or done == total > 0 or now - self._last_sent > 0.1):
            self._last_sent = now
            rate = (done - self._stage[1]) / max(now - self._stage[2], 1e-9)
            left = self.plan.seconds_left
            self._listener(Progress(stage, done, total, rate, curves or {}, self.where, left, self.confirmed))

    def each(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(stage, done, len(items))
            yield item
        self.report(stage, len(items), len(items))
