"""What would have been caught: add what re-embedding did to a user's own scores, and run the real scorer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.measurements import Measurement, Shifts
from mepesd_gui.records.methods import METHODS, Family
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.scoring.calibration import Battery
from mepesd_gui.scoring.null import Pool
from mepesd_gui.scoring.scorer import Scorer
from mepesd_gui.statistics.interface import Scores

WANTED = 0.8  # the usual power of a study
FEWEST_RE_EMBEDDED = 3  # fewer say nothing of how the effect varies
ONE_IMAGE_STEPS = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0)  # times the family's payload
_TRIALS, _IMAGES_AT_ONCE = 40, 500
_FADING = 1.8  # below the least payload measured, effects shrink as this power of it: the most seen for J-UNIWARD
_IMITATION = 0.9  # the real tools change somewhat less than our imitations of them
_CREDIBLE_Z = 1.5  # pooled evidence past this may come from data that is there now


@dataclass(frozen=True)
class Power:
    """The chance of a lead."""

    in_every_image: Sequence[float]  # at POWER_STEPS
    in_one_image: Sequence[float]  # at ONE_IMAGE_STEPS
    looks_embedded: bool  # by the corpus alone, the user lies nearer to the family's payload than to innocence


Ladder = dict[float, Array]  # by multiple of the family's payload: [re-embedded image, test], how the scores moved


def _ladder(family: Family, re_embedded: Iterable[Shifts], battery: Battery) -> Ladder:
    """Another family's test may answer to our imitation of a tool and not to the tool, so its moves are NaN."""
    strength = _IMITATION if METHODS[family.method].imitated else 1.0
    meant, found = (
        np.array([strength if test.family == family else np.nan for test in battery.tests]),
        defaultdict(list),
    )
    for target, shifts in (each for image in re_embedded for each in image.items()):
        if target.method == family.method and np.isfinite(moves := meant * battery.shift(shifts)).any():
            found[target.payload / family.payload].append(moves)
    return {step: np.array(each) for step, each in sorted(found.items()) if len(each) >= FEWEST_RE_EMBEDDED}


def _planted(start: Scores, ladder: Ladder, multiples: Array, draws: Array) -> Scores:
    """With a leading axis for the multiples. Nothing grows past the last step measured.

    `draws`, between 0 and 1, choose among the re-embedded images.
    """
    steps = list(ladder)
    weights = np.array([np.interp(multiples, steps, row) for row in np.eye(len(steps))])
    weights *= np.minimum(multiples / steps[0], 1) ** _FADING
    moves = np.stack([each[(draws * len(each)).astype(int)] for each in ladder.values()])
    return replace(
        start, values=start.values + (weights.T @ moves.reshape(len(steps), -1)).reshape(-1, *moves.shape[1:])
    )


def _in_every_image(scorer: Scorer, start: Scores, ladder: Ladder, rng: np.random.Generator) -> list[float]:
    """The images that were not re-embedded may differ from the sample, so theirs are drawn from a resample of it."""
    sampled, images = max(map(len, ladder.values())), len(start.values)
    draws = np.take_along_axis(rng.random((_TRIALS, sampled)), rng.integers(sampled, size=(_TRIALS, images)), axis=1)
    draws[:, :sampled] = rng.random((_TRIALS, sampled))
    chances, falling = np.zeros(len(POWER_STEPS)), np.array(POWER_STEPS[::-1])
    at_once = max(_IMAGES_AT_ONCE // images, 1)
    for first in range(0, len(falling), at_once):
        planted = _planted(start, ladder, falling[first : first + at_once], draws)
        caught = scorer.pooled(planted).min(axis=(-2, -1)) <= scorer.budget.log_limit
        chances[first : first + at_once] = (caught | scorer.blatant(planted).any(axis=-1)).mean(axis=-1)
        if not chances[: first + at_once].all():
            break
    return np.minimum.accumulate(chances)[::-1].tolist()


def _in_one_image(scorer: Scorer, start: Scores, ladder: Ladder) -> list[float]:
    """Every image in turn, with the effect on every re-embedded image. The rule of succession allows for so few."""
    sampled = min(map(len, ladder.values()))
    planted = _planted(start, ladder, np.array(ONE_IMAGE_STEPS), (np.arange(sampled)[:, None] + 0.5) / sampled)
    chances = scorer.blatant(planted).mean(axis=(1, 2)) * (sampled + 1) / (sampled + 2)
    return np.minimum.accumulate(chances[::-1])[::-1].tolist()


def may_be_caught(
    family: Family, re_embedded: Iterable[Shifts], battery: Battery, scorer: Scorer, scores: Scores
) -> bool:
    """Whether the largest amount would make a lead on generous terms. If not, no smaller one can be claimed."""
    if not (ladder := _ladder(family, re_embedded, battery)):
        return True
    moves = np.nan_to_num(ladder[max(ladder)])
    usual, best = (replace(scores, values=scores.values + each) for each in (moves.mean(axis=0), moves.max(axis=0)))
    return bool(scorer.pooled(usual).min() <= scorer.budget.log_limit or scorer.blatant(best).any())


def power_against(
    family: Family, images: Sequence[Measurement], battery: Battery, scorer: Scorer, scores: Scores
) -> Power | None:
    """None if too few of the images were re-embedded."""
    if not (ladder := _ladder(family, (image.shifts for image in images), battery)):
        return None
    meant = np.isfinite(np.concatenate(list(ladder.values()))).any(axis=0)
    scorer, ladder = scorer.only(meant), {step: np.nan_to_num(each[:, meant]) for step, each in ladder.items()}
    scores = replace(scores, values=scores.values[:, meant])
    # What already looks embedded must not help a test embedding over the threshold. A high mean even goes below the
    # centre, since the data do not rule out what it hints at.
    pool = Pool.of(scores, scorer.measured.within)
    z = (pool.mean - scorer.null.centre) / (error := scorer.null.error(pool))
    start = replace(scores, values=scores.values - (z - np.minimum(np.minimum(z, 0), _CREDIBLE_Z - z)) * error)
    effect = ladder.get(1.0, next(iter(ladder.values()))).mean(axis=0)
    sharpest = int((effect / error).argmax())
    return Power(
        _in_every_image(scorer, start, ladder, keyed_rng("power", images[0].digest, family.method)),
        _in_one_image(scorer, start, ladder),
        bool((pool.mean - scorer.measured.centre > effect / 2)[sharpest]),
    )
