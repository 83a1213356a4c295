"""From everything that each user holds to files' statuses and users' verdicts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from mepesd_gui.records.domains import AS_TAKEN, SAVED_TWICE
from mepesd_gui.records.findings import Weight
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import (
    CLEAN,
    CONFIRMED,
    FOUND,
    INCOMPLETE,
    INCONCLUSIVE,
    INNOCENT_BAND_TOP,
    LEAD,
    NOTHING_FOUND,
    STATUSES,
    SUSPECTED,
    FileResult,
    UserResult,
)
from mepesd_gui.records.words import listed
from mepesd_gui.scoring.budget import LOWEST_SCORE, Budget
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.claims import COVERED_SHARE, Claim, is_cleared, rules_out_the_reference
from mepesd_gui.scoring.null import as_deviations
from mepesd_gui.scoring.part_results import PartResult, judge_parts
from mepesd_gui.scoring.parts import parts_of
from mepesd_gui.scoring.re_embedding import Borrowed
from mepesd_gui.scoring.scorer import cohorts
from mepesd_gui.scoring.statuses import TraceScale, checks_gap, file_result
from mepesd_gui.statistics.strata import histories_of

_ENOUGH_TO_KNOW_A_SOURCE = 10  # images
_HIGH = "the images score high, but not high enough for a lead"


@dataclass(frozen=True)
class Judgement:
    users: dict[int, UserResult]
    files: dict[int, FileResult]
    threshold: float
    file_threshold: float


def _why_not_cleared(held: Sequence[HeldImage], results: Sequence[PartResult], score: float) -> str:
    """Empty if the user is cleared.

    A doubtful finding comes first, since an examiner can look at it. Otherwise the largest group of images that stands
    in the way gives the reason.
    """
    gaps = Counter(gap for image in held if (gap := checks_gap(image)))
    unchecked = listed(gap.format(files=f"{count:,} of the files") for gap, count in gaps.items())
    if any(each.weight != Weight.NOTE for image in held if image.checks for each in image.checks.findings):
        return unchecked
    if score >= INNOCENT_BAND_TOP:
        return _HIGH
    distinct, obstacles = list({image.content: image for image in held}.values()), Counter[str]()
    scored = {image.digest for each in results for image in each.part.images}
    for image in distinct:
        if image.measurement is None:
            obstacles["over a tenth of the images are damaged, or in a format that no statistic reads"] += 1
        elif not image.measurement.photograph:
            obstacles[
                "too many images are screenshots, drawings, blank or tiny, so hidden data cannot be ruled out"
            ] += 1
        elif image.content not in scored:
            obstacles["too many images are of a kind that no statistic is calibrated for"] += 1
    for result in (each for each in results if not is_cleared(each)):
        images = len(result.part.images)
        if rules_out_the_reference(result):
            obstacles[_HIGH] += images
        elif result.part.stratum == AS_TAKEN:
            obstacles["too many images are cameras' originals, in which adaptive methods cannot be ruled out"] += images
        elif images >= _ENOUGH_TO_KNOW_A_SOURCE and not result.familiar:
            obstacles["the images are unlike any that the statistics were calibrated on"] += images
        else:
            mixed = any(each.part.domain is not result.part.domain for each in results)
            kind = result.part.domain.label if mixed else "images"
            obstacles[f"there are too few {kind}, given their level of detail, to rule out faint changes"] += images
    if len(distinct) - obstacles.total() < COVERED_SHARE * len(distinct):
        return obstacles.most_common(1)[0][0]
    return unchecked


def _with_claims(result: UserResult, results: Sequence[PartResult]) -> UserResult:
    claims = {method: Claim(method, results) for each in results for method in each.power}
    every = {method: claim.in_every_image() for method, claim in claims.items()}
    return replace(
        result,
        caught={method: amount.payload if amount else None for method, amount in every.items()},
        power={method: claim.curve() for method, claim in claims.items()},
        in_every_image={method: amount for method, amount in every.items() if amount},
        in_one_image={method: amount for method, claim in claims.items() if (amount := claim.in_one_image())},
    )


def _user_result(
    held: Sequence[HeldImage], results: Sequence[PartResult], files: Mapping[int, FileResult], traces: TraceScale
) -> UserResult:
    measured = {image.content: image.measurement for image in held if image.measurement}
    statuses = Counter(files[image.id].status for image in held)
    pooled = [each for each in results if each.part.share]
    strongest = max(results, key=lambda each: each.score, default=None)
    score = max(LOWEST_SCORE, *(each.score for each in results), *(traces.weak_score(each.checks) for each in held))
    result = UserResult(
        LEAD,
        score,
        len(measured),
        saved_twice=any(SAVED_TWICE in histories_of(each.part.images) for each in results),
        examined=fmean([image.examined for image in measured.values()] or [0.0]),
        checks=FOUND if statuses[CONFIRMED] else INCOMPLETE if any(map(checks_gap, held)) else CLEAN,
        confirmed=statuses[CONFIRMED],
        suspected=statuses[SUSPECTED],
        unsearched=sum(files[image.id].unsearched for image in held),
    )
    if not result.carriers and score < traces.budget.threshold:
        result = _with_claims(result, pooled)  # a lead's images are no fair place to measure what would be caught
        reason = _why_not_cleared(held, pooled, score)
        verdict = INCONCLUSIVE if reason else NOTHING_FOUND
        return replace(result, verdict=verdict, reason=reason, score=score if measured else None)
    if strongest and strongest.score >= traces.budget.threshold:
        result = replace(result, basis=strongest.basis, family=strongest.family, pooled=strongest.pooled)
    if result.carriers:
        result = replace(result, basis=CONFIRMED if result.confirmed else SUSPECTED)
    standing_out = {digest for each in results if each.score >= traces.budget.threshold for digest in each.standing_out}
    named = [each for each in held if files[each.id].status in (CONFIRMED, SUSPECTED) or each.content in standing_out]
    named.sort(key=lambda each: (STATUSES.index(files[each.id].status), -(files[each.id].score or 0), each.path))
    return replace(result, named=[each.path for each in named])


def _confirmed_first(users: dict[int, UserResult], limit: float) -> dict[int, UserResult]:
    """Proof outranks any statistics, and more proven files outrank fewer."""
    ceiling = max([limit, *(each.score or 0 for each in users.values() if not each.confirmed)])
    return {
        user: replace(each, score=ceiling + 1 + float(np.log10(each.confirmed))) if each.confirmed else each
        for user, each in users.items()
    }


def judge(
    by_user: ImagesByUser,
    calibration: Calibration,
    false_alarm: float,
    monitor: Monitor,
    final: bool = True,
    borrowed: Borrowed | None = None,
) -> Judgement:
    """A judgement that is not `final` only orders the searches, and clears nobody.

    No search overrules a score in it, so that analysing again chooses the same files.
    """
    by_user = {user: held for user, held in by_user.items() if held}
    owned = [(user, part) for user, held in by_user.items() for part in parts_of(held)]
    parts = [part for _, part in owned]
    budget = Budget.of(parts, len(by_user), false_alarm)
    results: dict[int, list[PartResult]] = {user: [] for user in by_user}
    shifts = [[(borrowed or {}).get((user, it.digest), it.shifts) for it in part.images] for user, part in owned]
    judged = (each for it in cohorts(parts, calibration, budget) for each in judge_parts(parts, shifts, it, final))
    for finished, (place, result) in enumerate(judged, 1):
        results[owned[place][0]].append(result)
        monitor.report("Scoring users", finished, len(parts))
    traces = TraceScale.of((image for held in by_user.values() for image in held), budget)
    files: dict[int, FileResult] = {}
    for user, held in by_user.items():
        scores = {digest: each for result in results[user] for digest, each in result.files.items()}
        files |= {image.id: file_result(image, scores.get(image.content), traces) for image in held}
    users = {user: _user_result(held, results[user], files, traces) for user, held in by_user.items()}
    file_threshold = float(as_deviations(budget.log_limit + budget.log_file_share))
    return Judgement(_confirmed_first(users, budget.threshold), files, budget.threshold, file_threshold)
