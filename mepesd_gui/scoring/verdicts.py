"""From every user's measurements to scores and verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mepesd_gui.detectors import strata as history
from mepesd_gui.detectors.learned.model import EARLIER_GRID, SAVED_TWICE, DetectorModel
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import INCONCLUSIVE, LEAD, NOTHING_FOUND, UserResult
from mepesd_gui.scoring import power
from mepesd_gui.scoring.budget import threshold
from mepesd_gui.scoring.stratum import Part, PartResult, weigh_stratum

LOWEST_SCORE = -2.0
_HISTORIES = {
    SAVED_TWICE: "the images look saved twice as JPEG, which mimics and masks hiding",
    EARLIER_GRID: "the images carry the block grid of an earlier compression, which mimics and masks hiding",
}


@dataclass(frozen=True)
class Judgement:
    findings: dict[int, UserResult]
    image_scores: dict[int, dict[str, float]]  # by user and digest
    threshold: float


def _why_inconclusive(outcomes: list[PartResult], images: int) -> str:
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


def _finding(outcomes: list[PartResult], images: Sequence[Measurement], limit: float) -> UserResult:
    examined = float(np.mean([image.examined for image in images]))
    if not outcomes:
        return UserResult(
            INCONCLUSIVE, LOWEST_SCORE, len(images), _why_inconclusive([], len(images)), examined=examined
        )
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
    return UserResult(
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
) -> Judgement:
    """Each user's duplicates count once. `deep` users had more of their large images examined."""
    distinct = {
        user: sorted({image.digest: image for image in images}.values(), key=lambda image: image.digest)
        for user, images in users.items()
        if images
    }
    holders = Counter(image.digest for images in distinct.values() for image in images)
    shared, limit = {digest for digest, count in holders.items() if count > 1}, threshold(len(distinct), false_alarm)
    strata: dict[str, list[Part]] = defaultdict(list)
    for user, images in distinct.items():
        photographs = [image for image in images if image.photograph]
        grouped = defaultdict(list)
        for image, stratum in zip(photographs, history.strata_of(photographs), strict=True):
            grouped[stratum].append(image)
        for stratum, members in grouped.items():
            strata[stratum].append(Part(user, members, np.log(len(members) / len(photographs)), user in deep))

    outcomes: dict[int, list[PartResult]] = {user: [] for user in distinct}
    total, finished = sum(map(len, strata.values())), 0
    for stratum, parts in sorted(strata.items()):
        model = models(parts[0].images[0].domain)
        for user, result in weigh_stratum(parts, model, stratum, shared, limit):
            outcomes[user].append(result)
            finished += 1
            monitor.report("Scoring users", finished, total)
    return Judgement(
        {user: _finding(outcomes[user], images, limit) for user, images in distinct.items()},
        {
            user: {digest: score for outcome in found for digest, score in outcome.image_scores.items()}
            for user, found in outcomes.items()
        },
        limit,
    )
