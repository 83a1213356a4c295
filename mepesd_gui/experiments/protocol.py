"""Zhong et al.'s protocol: draw users from images that were each scored once, and see who ranks first."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import GREY, JPEG
from mepesd_gui.records.experiments import EvaluationSettings, Rate
from mepesd_gui.records.methods import Target
from mepesd_gui.records.progress import Monitor

COVER = Target("cover", 0)
_PAPER_METHODS = ("hugo", "wow", "s-uniward", "hill", "mipod")
_RESAMPLES = 25  # of the photographs
_MANY_GUILTY = (0, 10, 30, 50, 70, 100)


@dataclass(frozen=True)
class Condition:
    suite: str
    name: str
    x: float
    mixture: tuple[tuple[Target, float], ...]  # what a guilty user's images hold: (target, share)
    guilty: int = 1


def conditions(settings: EvaluationSettings) -> list[Condition]:
    method = (JPEG if settings.quality else GREY).reference.method

    def evenly(*targets: Target) -> tuple[tuple[Target, float], ...]:
        return tuple((target, 1 / len(targets)) for target in targets)

    found = [
        Condition("payloads", f"{method} {payload}", payload, evenly(Target(method, payload)))
        for payload in settings.payloads
    ]
    if not settings.quality:
        found += [
            Condition("methods", f"{each} 0.1", 0, evenly(Target(each, 0.1)))
            for each in ("hugo", "wow", "hill", "mipod", "mg")
        ]
        found.append(
            Condition("mixed", "five methods at 0.1", 0, evenly(*(Target(each, 0.1) for each in _PAPER_METHODS)))
        )
    found.append(
        Condition(
            "mixed", f"{method} at all payloads", 0, evenly(*(Target(method, payload) for payload in settings.payloads))
        )
    )
    for payload in (0.1, 0.4):
        for percent in range(10, 60, 10):
            mixture = ((Target(method, payload), percent / 100), (COVER, 1 - percent / 100))
            found.append(Condition("partial", f"{method} {payload} in {percent}%", percent, mixture))
    for percent in _MANY_GUILTY:
        guilty = settings.users * percent // 100
        found.append(Condition("many", f"{guilty} guilty at 0.2", guilty, evenly(Target(method, 0.2)), guilty))
    return [condition for condition in dict.fromkeys(found) if condition.suite in settings.suites]


@dataclass(frozen=True)
class Ranker:
    rank: Callable[[Sequence[Any]], Array]  # from the users' summaries to their scores
    threshold: float | None = None


def _outcomes(condition: Condition, scores: Array, threshold: float | None) -> dict[str, float]:
    guilty, innocent = scores[: condition.guilty], scores[condition.guilty :]
    if condition.suite != "many":
        return {"first": float(guilty[0] > innocent.max())}
    found = {"above every innocent": float((guilty > innocent.max()).mean())} if len(guilty) and len(innocent) else {}
    if threshold is not None:
        found |= {
            name: float((part > threshold).mean())
            for name, part in (("guilty flagged", guilty), ("innocents flagged", innocent))
            if len(part)
        }
    return found


def _interval(own: Sequence[float], resampled: Array) -> tuple[float, float, float]:
    """95%, counting both the luck of the trials and that of the photographs. `resampled` is [resample, trial]."""
    rate, trials = float(np.mean(own)), len(own)
    photographs = max(resampled.mean(axis=1).var(ddof=1) - resampled.var(axis=1, ddof=1).mean() / resampled.shape[1], 0)
    half = 1.96 * np.sqrt(photographs + np.var(own) / trials)
    # No failure in n trials still leaves room for 3 in n.
    return rate, float(max(0, min(rate - half, 1 - 3 / trials))), float(min(1, max(rate + half, 3 / trials)))


def run_trials(
    rows: Mapping[Target, Array],
    summarise: Callable[[Array], Any],
    rankers: Mapping[str, Ranker],
    settings: EvaluationSettings,
    monitor: Monitor,
) -> list[Rate]:
    """`rows` holds, for the covers and for each target, one row a photograph."""
    rng, wanted, count = keyed_rng("trials", settings.seed), conditions(settings), len(rows[COVER])
    each_resample = max(2, settings.trials // _RESAMPLES)
    pools = [np.arange(count)] * settings.trials
    pools += [pool for pool in rng.integers(count, size=(_RESAMPLES, count)) for _ in range(each_resample)]

    def draw(photographs: Array, mixture: tuple[tuple[Target, float], ...]) -> Any:
        sizes = np.diff(np.rint(np.cumsum([0, *(share for _, share in mixture)]) * settings.images).astype(int))
        return summarise(
            np.concatenate(
                [rows[target][rng.choice(photographs, size)] for (target, _), size in zip(mixture, sizes, strict=True)]
            )
        )

    results = defaultdict(list)
    for photographs in monitor.each("Running trials", pools):
        innocents = [draw(photographs, ((COVER, 1.0),)) for _ in range(settings.users)]
        guilty: dict[object, list[Any]] = defaultdict(list)
        for condition in wanted:
            drawn = guilty[condition.mixture]
            drawn += [draw(photographs, condition.mixture) for _ in range(condition.guilty - len(drawn))]
            users = drawn[: condition.guilty] + innocents[condition.guilty :]
            for name, ranker in rankers.items():
                for measure, value in _outcomes(condition, ranker.rank(users), ranker.threshold).items():
                    results[condition, name, measure].append(value)
    return [
        Rate(
            condition.suite,
            condition.name,
            condition.x,
            name,
            measure,
            *_interval(values[: settings.trials], np.reshape(values[settings.trials :], (_RESAMPLES, -1))),
        )
        for (condition, name, measure), values in results.items()
    ]
