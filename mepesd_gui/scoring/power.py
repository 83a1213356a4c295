"""What would have been caught: add what re-embedding did to a user's own scores, and run the real scorer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.measurements import Shifts
from mepesd_gui.records.methods import METHODS, Family
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.scoring.calibration import Battery
from mepesd_gui.scoring.null import Pool
from mepesd_gui.scoring.parts import Part
from mepesd_gui.scoring.scorer import Cohort, Scorer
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


Ladder = dict[float, Array]  # by multiple of the family's payload: [person, re-embedded image, test], how scores moved
ReEmbedded = Sequence[Sequence[Shifts]]  # [person][image]


def _ladders(family: Family, re_embedded: ReEmbedded, battery: Battery) -> Iterator[tuple[list[int], Ladder]]:
    """One for each set of people with the same measurements. Those with too few are left out.

    Another family's test may answer to our imitation of a tool and not to the tool, so its moves are NaN.
    """
    strength = _IMITATION if METHODS[family.method].imitated else 1.0
    meant = np.array([strength if test.family == family else np.nan for test in battery.tests])
    rungs, alike = defaultdict(list), defaultdict(list)
    for key, image in {id(each): each for images in re_embedded for each in images if each}.items():  # peers share them
        for target, shifts in image.items():
            if target.method == family.method and np.isfinite(moves := meant * battery.shift(shifts)).any():
                rungs[key].append((target.payload / family.payload, moves))
    for person, images in enumerate(re_embedded if rungs else ()):
        found = defaultdict(list)
        for step, moves in (rung for each in images if each for rung in rungs[id(each)]):
            found[step].append(moves)
        if own := {step: np.array(each) for step, each in sorted(found.items()) if len(each) >= FEWEST_RE_EMBEDDED}:
            alike[tuple((step, np.isfinite(each).tobytes()) for step, each in own.items())].append((person, own))
    for people, ladders in (zip(*each, strict=True) for each in alike.values()):
        yield list(people), {step: np.array([each[step] for each in ladders]) for step in ladders[0]}


def _planted(start: Scores, ladder: Ladder, multiples: Array, draws: Array) -> Iterator[Scores]:
    """A few multiples at a time, as [multiple, trial, person, file, test]. Nothing grows past the last step measured.

    `draws`, between 0 and 1, choose among the re-embedded images. The tests lie apart in memory, since numpy is slow
    along a short axis.
    """
    steps, (people, files, _) = list(ladder), start.values.shape
    weights = np.array([np.interp(multiples, steps, row) for row in np.eye(len(steps))])
    weights *= np.minimum(multiples / steps[0], 1) ** _FADING
    picked = (each[np.arange(people)[:, None], (draws * each.shape[1]).astype(int)] for each in ladder.values())
    moves = np.array([np.moveaxis(each, -1, 0) for each in picked])
    before, at_once = np.moveaxis(start.values, -1, 0)[:, None].copy(), max(_IMAGES_AT_ONCE // (people * files), 1)
    for first in range(0, len(multiples), at_once):
        moved = np.tensordot(weights.T[first : first + at_once], moves, 1)
        yield replace(start, values=np.moveaxis(before + moved, 1, -1))


def _draws(rng: np.random.Generator, sampled: int, images: int) -> Array:
    """The images that were not re-embedded may differ from the sample, so theirs are drawn from a resample of it."""
    draws = rng.random((_TRIALS, sampled))[np.arange(_TRIALS)[:, None], rng.integers(sampled, size=(_TRIALS, images))]
    draws[:, :sampled] = rng.random((_TRIALS, sampled))
    return draws


def _in_every_image(scorer: Scorer, start: Scores, blatant: Array, ladder: Ladder, draws: Array) -> Array:
    """[step, person]"""
    chances, done = np.zeros((len(POWER_STEPS), len(start.values))), 0
    for planted in _planted(start, ladder, np.array(POWER_STEPS[::-1]), draws):
        caught = scorer.pooled(planted).min(axis=(-2, -1)) <= scorer.budget.log_limit
        caught |= (planted.values >= blatant).any(axis=(-2, -1))
        chances[done : done + len(caught)], done = caught.mean(axis=1), done + len(caught)
        if not chances[:done].all(axis=0).any():
            break
    return np.minimum.accumulate(chances)[::-1]


def _in_one_image(start: Scores, blatant: Array, ladder: Ladder) -> Array:
    """Every image in turn, with the effect on every re-embedded image. The rule of succession allows for so few."""
    sampled = min(each.shape[1] for each in ladder.values())
    draws = (np.arange(sampled)[:, None, None] + 0.5) / sampled
    planted = _planted(start, ladder, np.array(ONE_IMAGE_STEPS[::-1]), draws)
    chances = np.concatenate([(each.values >= blatant).any(axis=-1).mean(axis=(1, 3)) for each in planted])
    return np.minimum.accumulate(chances * (sampled + 1) / (sampled + 2))[::-1]


def may_be_caught(family: Family, re_embedded: ReEmbedded, cohort: Cohort) -> Array:
    """[person]: whether the largest amount would make a lead on generous terms. If not, no smaller can be claimed."""
    caught = np.ones(len(re_embedded), bool)
    for people, ladder in _ladders(family, re_embedded, cohort.battery):
        some, moves = cohort.of_people(people), np.nan_to_num(ladder[max(ladder)])
        scorer, scores = some.scorer, some.scores
        usual = scorer.pooled(replace(scores, values=scores.values + moves.mean(axis=1, keepdims=True)))
        best = scores.values + moves.max(axis=1, keepdims=True) >= scorer.blatant_from(scores)
        caught[people] = (usual.min(axis=(1, 2)) <= scorer.budget.log_limit) | best.any(axis=(1, 2))
    return caught


def powers_against(
    family: Family, parts: Sequence[Part], shifts: ReEmbedded, cohort: Cohort
) -> Iterator[tuple[int, Power]]:
    """By place among the case's parts. Those are left out of which too few images were re-embedded."""
    for people, ladder in _ladders(family, [shifts[place] for place in cohort.places], cohort.battery):
        some, meant = cohort.of_people(people), np.isfinite(np.hstack(list(ladder.values()))).any(axis=(0, 1))
        scorer, scores = some.scorer.only(meant), replace(some.scores, values=some.scores.values[..., meant])
        ladder = {step: np.nan_to_num(each[..., meant]) for step, each in ladder.items()}
        # What already looks embedded must not help a test embedding over the threshold. A high mean even goes below
        # the centre, since the data do not rule out what it hints at.
        pool = Pool.of(scores, scorer.measured.within)
        z = (pool.mean - scorer.null.centre) / (error := scorer.null.error(pool))
        excess = (z - np.minimum(np.minimum(z, 0), _CREDIBLE_Z - z)) * error
        start, blatant = replace(scores, values=scores.values - excess[:, None]), scorer.blatant_from(scores)
        effect = ladder.get(1.0, next(iter(ladder.values()))).mean(axis=1)
        sharpest = range(len(people)), (effect / error).argmax(axis=1)
        embedded = (pool.mean - scorer.measured.centre > effect / 2)[sharpest]
        rngs = (keyed_rng("power", parts[place].images[0].digest, family.method) for place in some.places)
        sampled = max(each.shape[1] for each in ladder.values())
        draws = np.stack([_draws(rng, sampled, scores.values.shape[1]) for rng in rngs], axis=1)
        curves = _in_every_image(scorer, start, blatant, ladder, draws), _in_one_image(start, blatant, ladder)
        yield from zip(some.places, map(Power, *(each.T.tolist() for each in (*curves, embedded))), strict=True)
