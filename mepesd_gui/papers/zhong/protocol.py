"""Zhong et al.'s protocol: draw users from images that were each scored once, and see who ranks first."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import GREY, JPEG
from mepesd_gui.records.experiments import EXTRACTOR_SUITES, EvaluationSettings, Rate
from mepesd_gui.records.methods import Target
from mepesd_gui.records.progress import Monitor

COVER = Target("cover", 0)
_PAPER_METHODS = ("hugo", "wow", "s-uniward", "hill", "mipod")
_RESAMPLES = 25  # of the photographs
_MANY_GUILTY = (0, 10, 30, 50, 70, 100)

Mixture = tuple[tuple[Target, float], ...]


@dataclass(frozen=True)
class Condition:
    suite: str
    name: str
    x: float
    mixture: Mixture  # what a guilty user's images hold: (target, share)
    guilty: int = 1


def conditions(settings: EvaluationSettings) -> list[Condition]:
    method = (JPEG if settings.quality else GREY).reference.method

    def evenly(*targets: Target) -> Mixture:
        return tuple((target, 1 / len(targets)) for target in targets)

    def by_payload(suite: str, usual: float) -> list[tuple[str, float]]:
        return [(suite, usual), *((f"{suite}-by-payload", payload) for payload in settings.payloads)]

    found = [
        Condition(suite, f"{method} {payload}", payload, evenly(Target(method, payload)))
        for suite in ("payloads", "images")
        for payload in settings.payloads
    ]
    if not settings.quality:
        found += [
            Condition("methods", f"{each} 0.1", 0, evenly(Target(each, 0.1)))
            for each in ("hugo", "wow", "hill", "mipod", "mg")
        ]
        found += [
            Condition(
                suite,
                f"five methods at {payload}",
                payload,
                evenly(*(Target(each, payload) for each in _PAPER_METHODS)),
            )
            for suite, payload in by_payload("mixed", 0.1)
        ]
    found.append(
        Condition(
            "mixed", f"{method} at all payloads", 0, evenly(*(Target(method, payload) for payload in settings.payloads))
        )
    )
    for payload in (0.1, 0.4):
        for percent in range(10, 60, 10):
            mixture = ((Target(method, payload), percent / 100), (COVER, 1 - percent / 100))
            found.append(Condition("partial", f"{method} {payload} in {percent}%", percent, mixture))
    for (suite, payload), percent in product(by_payload("many", 0.2), _MANY_GUILTY):
        guilty = settings.users * percent // 100
        found.append(Condition(suite, f"{guilty} guilty at {payload}", guilty, evenly(Target(method, payload)), guilty))
    found.append(Condition("time", f"{method} 0.1 in 50%", 0, evenly(Target(method, 0.1), COVER)))
    return [condition for condition in dict.fromkeys(found) if condition.suite in settings.suites]


@dataclass(frozen=True)
class Ranker:
    rank: Callable[[Sequence[Any]], Array]  # from the users' summaries to their scores
    threshold: float | None = None


def _outcomes(condition: Condition, scores: Array, threshold: float | None) -> dict[str, float]:
    guilty, innocent = scores[: condition.guilty], scores[condition.guilty :]
    if not condition.suite.startswith("many"):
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


def draw_user(
    rows: Mapping[Target, Array], photographs: Array, mixture: Mixture, images: int, rng: np.random.Generator
) -> Array:
    sizes = np.diff(np.rint(np.cumsum([0, *(share for _, share in mixture)]) * images).astype(int))
    return np.concatenate(
        [rows[target][rng.choice(photographs, size)] for (target, _), size in zip(mixture, sizes, strict=True)]
    )


def single_image_rates(scores: Mapping[Target, Array], settings: EvaluationSettings) -> list[Rate]:
    """Table 3: the share of covers and their twins that lie on the right side of zero. NaN marks an unjudged image."""
    rates = []
    for condition in (each for each in conditions(settings) if each.suite == "images"):
        covers, twins = scores[COVER], scores[condition.mixture[0][0]]
        right = np.mean([covers <= 0, twins > 0], axis=0)[~np.isnan(covers + twins)]
        rate, half = float(right.mean()), 1.96 * float(right.std()) / len(right) ** 0.5
        rates.append(
            Rate(
                "images",
                condition.name,
                condition.x,
                "classifier",
                "right",
                rate,
                max(0, rate - half),
                min(1, rate + half),
            )
        )
    return rates


def run_trials(
    rows: Mapping[Target, Array],
    summarise: Callable[[Array], Any],
    rankers: Mapping[str, Ranker],
    settings: EvaluationSettings,
    monitor: Monitor,
) -> list[Rate]:
    """`rows` holds, for the covers and for each target, one row a photograph."""
    rng, count = keyed_rng("trials", settings.seed), len(rows[COVER])
    if not (wanted := [each for each in conditions(settings) if each.suite not in EXTRACTOR_SUITES]):
        return []
    each_resample = max(2, settings.trials // _RESAMPLES)
    pools = [np.arange(count)] * settings.trials
    pools += [pool for pool in rng.integers(count, size=(_RESAMPLES, count)) for _ in range(each_resample)]

    def draw(photographs: Array, mixture: Mixture) -> Any:
        return summarise(draw_user(rows, photographs, mixture, settings.images, rng))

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
