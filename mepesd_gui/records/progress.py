"""How long work reports progress and learns that it should stop."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from mepesd_gui.records.errors import Cancelled

T = TypeVar("T")

_ENOUGH_RESULTS = 16  # to show a pace, although eight workers may finish together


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


@dataclass
class _Pace:
    """It starts at a first result, since the wait for that is mostly for the workers to start."""

    since: float
    done: float = 0.0
    results: int = 0

    def seconds_for(self, cost: float, now: float) -> float:
        return (now - self.since) * cost / self.done


class Plan:
    """Tells the time left from the expected costs of a workflow's stages, which may have any one unit."""

    def __init__(self) -> None:
        self.to_do: dict[str, float] = {}  # by stage
        self._stage, self._paces = "", list[_Pace]()  # of all the work, and of the present stage

    def spend(self, stage: str, cost: float) -> None:
        self.to_do[stage] -= cost
        for pace in self._paces:
            pace.done, pace.results = pace.done + cost, pace.results + 1
        if stage != self._stage or not self._paces:
            fresh = _Pace(time.monotonic())
            self._stage, self._paces = stage, [self._paces[0] if self._paces else replace(fresh), fresh]

    @property
    def seconds_left(self) -> float | None:
        """A stage's own pace soon replaces the guess at what it costs."""
        if not (self._paces and self._paces[0].done):
            return None
        (overall, own), now = self._paces, time.monotonic()
        present = own if own.results >= _ENOUGH_RESULTS and own.done else overall
        later = sum(cost for stage, cost in self.to_do.items() if stage != self._stage)
        return present.seconds_for(self.to_do[self._stage], now) + overall.seconds_for(later, now)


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
