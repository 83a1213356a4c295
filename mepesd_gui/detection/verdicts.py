"""From every user's measurements to scores and verdicts.

A user is tested once for each stratum of their images and each target. The tests share one budget
of false alarms, so the score is the smallest chance divided by that test's share, as -log10.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mepesd_gui.detection import history, power
from mepesd_gui.detection.calibration import Peer, case_candidates
from mepesd_gui.detection.model import EARLIER_GRID, SAVED_TWICE, DetectorModel, is_adaptive, parse_target
from mepesd_gui.detection.pooling import Evidence, Pool, Scale, pool, shipped_candidates, whitener_of
from mepesd_gui.detection.structural import STRUCTURAL_SHARE, structural_log_chance
from mepesd_gui.features.structural import TEST_COUNT
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import FAMILIES, family_of
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import INCONCLUSIVE, LEAD, NOTHING_FOUND, POWER_STEPS, Finding

FEWEST_IMAGES = 3  # in one stratum, for re-embedding to be worth its cost
LOWEST_SCORE = -2.0
_HISTORIES = {
    SAVED_TWICE: "the images look saved twice as JPEG, which mimics and masks hiding",
    EARLIER_GRID: "the images carry the block grid of an earlier compression, which mimics and masks hiding",
}
_FOLDS = 5
_STRUCTURAL_SHARE = np.log(STRUCTURAL_SHARE / TEST_COUNT)
_SUSPECT = np.log(0.002)  # users this unlikely are not used as peers
_FAINTEST_SHARE, _OTHER_ADAPTIVE_SHARE, _CRUDE_SHARE = 0.55, 0.08, 0.07


def threshold(users: int, false_alarm: float) -> float:
    """The score that any of so many innocent users passes at most `false_alarm` of the time (Bonferroni)."""
    return float(np.log10(max(users, 1) / false_alarm))


def target_shares(targets: Sequence[str]) -> Array:
    """The log of each learned target's share of the false alarms.

    The faintest adaptive target is the hardest to find and gets most. The other adaptive tests nearly
    coincide with it, so they cost little on top.
    """
    adaptive = is_adaptive(targets)
    shares = np.where(adaptive, _OTHER_ADAPTIVE_SHARE, _CRUDE_SHARE / max((~adaptive).sum(), 1))
    shares[min(np.flatnonzero(adaptive).tolist(), key=lambda number: parse_target(targets[number])[1])] = (
        _FAINTEST_SHARE
    )
    return np.log(shares)


class UncalibratedScorer:
    """The score of a user of one stratum against the shipped references alone."""

    def __init__(self, model: DetectorModel, stratum: str) -> None:
        references = model.references_for(stratum)
        self._scale, self._whitener = Scale(shipped_candidates(references)), whitener_of(references[0].within)
        self._shares = target_shares(model.targets)

    def __call__(self, vectors: Array, tests: Array) -> float:
        evidence = self._scale.weigh(pool(vectors, self._whitener))
        learned = self._shares - evidence.log_chance(evidence.z)
        return float(max(learned.max(), (_STRUCTURAL_SHARE - structural_log_chance(tests)).max()) / np.log(10))


@dataclass
class _Part:
    """One user's photographs of one stratum."""

    user: int
    images: list[Measurement]
    log_share: float
    deep: bool
    pool: Pool = field(init=False)
    shipped: Evidence = field(init=False)
    evidence: Evidence = field(init=False)


@dataclass(frozen=True)
class Judgement:
    findings: dict[int, Finding]
    image_scores: dict[int, dict[str, float]]  # by user and digest
    threshold: float


def _weigh_stratum(
    parts: list[_Part],
    model: DetectorModel,
    stratum: str,
    shared: set[str],
    calibrate: bool,
    done: Callable[[_Part], None],
) -> None:
    references = model.references_for(stratum)
    shipped, whitener = shipped_candidates(references), whitener_of(references[0].within)
    scale, size = Scale(shipped), len(references[0].mean)
    numbers = {
        family.method: model.targets.index(family.target) for family in FAMILIES[model.domain] if not family.structural
    }
    parts.sort(key=lambda part: stable_number(*(image.digest for image in part.images[:8])))  # not by name or id
    peers: dict[int, Peer] = {}
    for index, part in enumerate(parts):
        part.pool = pool(np.stack([image.vector for image in part.images]), whitener)
        own = [image for image in part.images if image.digest not in shared]
        if calibrate and len(own) >= FEWEST_IMAGES and len(peers) < 500:
            evidence = scale.weigh(part.pool)
            if evidence.log_chance(evidence.z).min() > _SUSPECT:
                shifts = {
                    number: [image.shifts[method][:size] for image in own if method in image.shifts]
                    for method, number in numbers.items()
                }
                own_pool = (
                    part.pool
                    if len(own) == len(part.images)
                    else pool(np.stack([image.vector for image in own]), whitener)
                )
                peers[index] = Peer(own_pool, {number: np.stack(rows) for number, rows in shifts.items() if rows})
    folds = _FOLDS if len(parts) > 10 else len(parts)
    for fold in range(folds):
        adapted = case_candidates(references, [peer for index, peer in peers.items() if index % folds != fold])
        fold_scale = Scale(shipped + adapted) if adapted else scale
        for part in parts[fold::folds]:
            part.shipped = scale.weigh(part.pool, part.deep)
            part.evidence = fold_scale.weigh(part.pool, part.deep) if adapted else part.shipped
            done(part)
            del part.shipped, part.evidence, part.pool


@dataclass(frozen=True)
class _Outcome:
    """What one part of a user's images shows."""

    stratum: str
    images: int
    score: float
    family: str
    power: dict[str, list[float]]
    familiar: bool
    high: bool  # against the shipped references alone it looks half embedded, whatever its peers look like
    image_scores: dict[str, float]

    @property
    def powerful(self) -> bool:
        """Whether the reference embedding would have been caught."""
        curves = [self.power[method] for method in ("s-uniward", "j-uniward") if method in self.power]
        return any(curve[POWER_STEPS.index(1.0)] >= power.WANTED for curve in curves)


def _conclude(part: _Part, model: DetectorModel, stratum: str, limit: float) -> _Outcome:
    evidence, shares = part.evidence, target_shares(model.targets) + part.log_share
    vectors, tests = np.stack([image.vector for image in part.images]), np.stack([image.tests for image in part.images])
    families = FAMILIES[model.domain]
    structural_share = _STRUCTURAL_SHARE + part.log_share
    learned, structural = shares - evidence.log_chance(evidence.z), structural_share - structural_log_chance(tests)
    best = int(learned.argmax())
    # Learned targets answer to each other's methods too, so a structural test that speaks names the family.
    if structural.max() > min(learned[best], limit * np.log(10)):
        family, image_scores = families[-1].method, tests[:, structural.argmax()]
    else:
        family, image_scores = (
            family_of(parse_target(model.targets[evidence.likeliest()])[0]),
            evidence.image_scores(vectors, best if learned[best] > limit * np.log(10) else 0),
        )
    curves = {}
    for each in families:
        sampled = [image for image in part.images if each.method in image.shifts]
        if len(sampled) >= FEWEST_IMAGES:
            shifts = np.stack([image.shifts[each.method] for image in sampled])
            if each.structural:
                curves[each.method] = power.structural_power(
                    tests, shifts[:, -tests.shape[1] :], structural_share - limit * np.log(10)
                )
            else:
                # Any of the family's tests may be the one that catches it.
                numbers = [
                    n for n, target in enumerate(model.targets) if family_of(parse_target(target)[0]) == each.method
                ]
                moves, bars = shifts[:, : vectors.shape[1]], shares - limit * np.log(10)
                curves[each.method] = np.max(
                    [power.learned_power(evidence, n, moves, len(vectors), bars[n]) for n in numbers], axis=0
                ).tolist()
    score = float(max(learned[best], structural.max()) / np.log(10))
    by_digest = {image.digest: float(value) for image, value in zip(part.images, image_scores, strict=True)}
    return _Outcome(
        stratum, len(vectors), score, family, curves, evidence.familiar > 0.5, part.shipped.amounts[0] > 0.5, by_digest
    )


def _why_inconclusive(outcomes: list[_Outcome], images: int) -> str:
    if 2 * sum(outcome.images for outcome in outcomes) < images:
        return "most images are screenshots, drawings, blank or tiny, and such images are not judged"
    largest = max(outcomes, key=lambda outcome: outcome.images)
    if largest.stratum in _HISTORIES:
        return _HISTORIES[largest.stratum]
    if largest.high and largest.powerful:
        return "the images score high against the shipped references, but not high enough for a lead"
    if largest.images >= 10 and not largest.familiar:
        return "the images come from a source unlike anything calibrated"
    return "too few images for a source like this one, or images too busy to show faint changes"


def _finding(outcomes: list[_Outcome], images: Sequence[Measurement], limit: float) -> Finding:
    examined = float(np.mean([image.examined for image in images]))
    if not outcomes:
        return Finding(INCONCLUSIVE, LOWEST_SCORE, len(images), _why_inconclusive([], len(images)), examined=examined)
    strongest = max(outcomes, key=lambda outcome: outcome.score)
    curves: dict[str, list[float]] = {}
    for outcome in outcomes:
        for method, curve in outcome.power.items():
            curves[method] = np.maximum(curve, curves.get(method, 0.0)).round(3).tolist()
    caught = {method: power.smallest_caught(method, curve) for method, curve in curves.items()}
    cleared = sum(
        each.images for each in outcomes if each.powerful and not each.high and each.stratum not in _HISTORIES
    )
    verdict = LEAD if strongest.score >= limit else NOTHING_FOUND if 2 * cleared > len(images) else INCONCLUSIVE
    return Finding(
        verdict,
        max(strongest.score, LOWEST_SCORE),
        len(images),
        _why_inconclusive(outcomes, len(images)) if verdict == INCONCLUSIVE else "",
        strongest.family if verdict == LEAD else "",
        caught,
        curves,
        any(outcome.stratum in _HISTORIES for outcome in outcomes),
        examined,
    )


def judge(
    users: Mapping[int, Sequence[Measurement]],
    models: Callable[[str], DetectorModel],
    false_alarm: float,
    monitor: Monitor,
    deep: frozenset[int] = frozenset(),
    calibrate: bool = True,
) -> Judgement:
    """Each user's duplicates count once. `deep` users had more of their large images examined."""
    distinct = {
        user: sorted({image.digest: image for image in images}.values(), key=lambda image: image.digest)
        for user, images in users.items()
        if images
    }
    holders = Counter(image.digest for images in distinct.values() for image in images)
    shared, limit = {digest for digest, count in holders.items() if count > 1}, threshold(len(distinct), false_alarm)
    strata: dict[str, list[_Part]] = defaultdict(list)
    for user, images in distinct.items():
        photographs = [image for image in images if image.photograph]
        grouped = defaultdict(list)
        for image, stratum in zip(photographs, history.strata_of(photographs), strict=True):
            grouped[stratum].append(image)
        for stratum, members in grouped.items():
            strata[stratum].append(_Part(user, members, np.log(len(members) / len(photographs)), user in deep))

    outcomes: dict[int, list[_Outcome]] = {user: [] for user in distinct}
    total, finished = sum(map(len, strata.values())), 0
    for stratum, parts in sorted(strata.items()):
        model = models(parts[0].images[0].domain)

        def done(part: _Part, model: DetectorModel = model, stratum: str = stratum) -> None:
            nonlocal finished
            outcomes[part.user].append(_conclude(part, model, stratum, limit))
            finished += 1
            monitor.report("Scoring users", finished, total)

        _weigh_stratum(parts, model, stratum, shared, calibrate, done)
    return Judgement(
        {user: _finding(outcomes[user], images, limit) for user, images in distinct.items()},
        {
            user: {digest: score for outcome in found for digest, score in outcome.image_scores.items()}
            for user, found in outcomes.items()
        },
        limit,
    )
