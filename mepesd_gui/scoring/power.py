"""What would have been caught: add what re-embedding did to a user's own readings, and run the real scorer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.methods import METHODS, Family
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.scoring.scorer import Scorer

WANTED = 0.8  # the usual power of a study
FEWEST_RE_EMBEDDED = 3  # fewer say nothing of how the effect varies
ONE_IMAGE_STEPS = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)  # times the family's payload
_TRIALS = 40
_FADING = 1.3  # below the least payload measured, effects are taken to shrink faster than the payload
_IMITATION = 0.9  # the real tools change somewhat less than our imitations of them


@dataclass(frozen=True)
class Power:
    """The chance of a lead."""

    in_every_image: Sequence[float]  # at POWER_STEPS
    in_one_image: Sequence[float]  # at ONE_IMAGE_STEPS


class _Effects:
    """How one family's embedding moved each statistic's reading, at each multiple of its payload that was measured."""

    def __init__(self, images: Sequence[Measurement], family: Family, statistics: Collection[str]) -> None:
        found: dict[str, dict[float, list[Array]]] = defaultdict(lambda: defaultdict(list))
        for image in images:
            for target, shifts in image.shifts.items():
                for name in shifts.keys() & statistics if target.method == family.method else ():
                    found[name][target.payload / family.payload].append(shifts[name])
        strength = _IMITATION if METHODS[family.method].imitated else 1.0
        self.ladders = {
            name: {
                step: strength * np.array(each)
                for step, each in sorted(ladder.items())
                if len(each) >= FEWEST_RE_EMBEDDED
            }
            for name, ladder in found.items()
            if any(len(each) >= FEWEST_RE_EMBEDDED for each in ladder.values())
        }

    def drawn(self, name: str, multiple: float, draws: Array) -> Array:
        """`draws`, between 0 and 1, choose among the re-embedded images. Nothing grows past the last step measured."""
        ladder = self.ladders[name]
        steps = list(ladder)
        weights = [
            np.interp(multiple, steps, row) * min(multiple / steps[0], 1) ** _FADING for row in np.eye(len(steps))
        ]
        return np.sum(
            [
                weight * each[(draws * len(each)).astype(int)]
                for weight, each in zip(weights, ladder.values(), strict=True)
            ],
            axis=0,
        )


def _in_every_image(scorer: Scorer, start: Readings, effects: _Effects, rng: np.random.Generator) -> list[float]:
    """The images that were not re-embedded may differ from the sample, so theirs are drawn from a resample of it."""
    sampled = max(len(each) for ladder in effects.ladders.values() for each in ladder.values())
    images = len(next(iter(start.values())))
    draws = np.take_along_axis(rng.random((_TRIALS, sampled)), rng.integers(sampled, size=(_TRIALS, images)), axis=1)
    draws[:, :sampled] = rng.random((_TRIALS, sampled))
    chances = [1.0]
    for step in reversed(POWER_STEPS):
        if chances[-1]:
            planted = {name: each + effects.drawn(name, step, draws) for name, each in start.items()}
            caught = scorer.least(scorer.test(planted)) <= scorer.budget.log_limit
        chances.append(min(chances[-1], float(caught.mean())))
    return chances[:0:-1]


def _in_one_image(scorer: Scorer, start: Readings, effects: _Effects) -> list[float]:
    """Every image in turn, with the effect on every re-embedded image. The rule of succession allows for so few."""
    sampled = min(len(each) for ladder in effects.ladders.values() for each in ladder.values())
    draws, chances = (np.arange(sampled)[:, None] + 0.5) / sampled, []
    for step in ONE_IMAGE_STEPS:
        planted = {name: each + effects.drawn(name, step, draws) for name, each in start.items()}
        log_p = scorer.files(planted, start)[0].min(axis=-1) - scorer.budget.log_file_share
        chances.append(float((log_p <= scorer.budget.log_limit).mean()) * (sampled + 1) / (sampled + 2))
    return np.minimum.accumulate(chances[::-1])[::-1].tolist()


def power_against(family: Family, images: Sequence[Measurement], readings: Readings, scorer: Scorer) -> Power | None:
    """None if too few of the images were re-embedded."""
    # Another family's statistic may answer to our imitation of a tool, and not to the tool.
    meant = {name for name, test in zip(scorer.owners, scorer.tests, strict=True) if test.family == family}
    effects = _Effects(images, family, meant)
    if not effects.ladders:
        return None
    start = {name: scorer.engines[name].without_credit(readings[name], family) for name in effects.ladders}
    rng = keyed_rng("power", images[0].digest, family.method)
    return Power(_in_every_image(scorer, start, effects, rng), _in_one_image(scorer, start, effects))
