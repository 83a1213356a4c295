"""Each file's status, from its own findings and scores. The owner's verdict plays no part."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mepesd_gui.records.findings import CheckResults, Weight
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.results import CONFIRMED, NOT_EXAMINED, NOTHING_FOUND, SUSPECTED, FileResult
from mepesd_gui.scoring.budget import CONFIRMING_CHANCE, WEAK_TRACE_SHARE, Budget
from mepesd_gui.scoring.part_results import FileScores

_NOT_A_PHOTOGRAPH = "only the exact checks can judge this image, since it is tiny or is not a photograph"
_ABSTAINED = "only the exact checks can judge this image, since no statistic is calibrated for its kind"


@dataclass(frozen=True)
class TraceScale:
    """Turns the chance of a trace in one innocent file into that of one by any check, anywhere in the case."""

    runs: Counter[str]  # by check: the distinct files that it ran on
    budget: Budget

    @classmethod
    def of(cls, images: Iterable[HeldImage], budget: Budget) -> "TraceScale":
        ran = {image.sha256: image.checks.ran for image in images if image.checks}
        return cls(Counter(name for names in ran.values() for name in names), budget)

    def _chances_of(self, check: str) -> int:
        """Every check that ran has an equal share, which it spreads over its files."""
        return max(len(self.runs) * self.runs[check], 1)

    def case_chance(self, checks: CheckResults | None) -> float:
        """Of the file's strongest trace; infinite if it has none."""
        if not (checks and (findings := checks.findings)):
            return math.inf
        chances = [each.chance * self._chances_of(each.check) for each in findings if each.weight == Weight.TRACE]
        chances += [CONFIRMING_CHANCE for each in findings if each.weight == Weight.SUSPICIOUS]  # just short of it
        return min(chances, default=math.inf)

    def weak_score(self, checks: CheckResults | None) -> float:
        """On the scale of users' scores, for a trace that chance may explain."""
        return -math.log10(max(self.case_chance(checks), CONFIRMING_CHANCE) / WEAK_TRACE_SHARE / self.budget.users)


def surely_confirms(checks: CheckResults, most_runs: int) -> bool:
    """Whatever the rest of the case shows. `most_runs` is the number of checks times the number of files."""
    return any(each.weight == Weight.TRACE and each.chance * most_runs < CONFIRMING_CHANCE for each in checks.findings)


def _gap(image: HeldImage) -> str:
    """What could not be examined."""
    if image.measurement is None:
        return image.skip_reason
    if image.checks is None:
        return "the exact checks have not run on this file"
    return f"these checks failed on this file: {', '.join(image.checks.failed)}" if image.checks.failed else ""


def _why_no_score(image: HeldImage) -> str:
    return _ABSTAINED if image.measurement and image.measurement.photograph else _NOT_A_PHOTOGRAPH


def file_result(image: HeldImage, scores: FileScores | None, traces: TraceScale) -> FileResult:
    gap = _gap(image)
    if traces.case_chance(image.checks) < CONFIRMING_CHANCE:
        status = CONFIRMED
    elif (scores and scores.family) or traces.weak_score(image.checks) >= traces.budget.threshold:
        status = SUSPECTED
    else:
        status = NOT_EXAMINED if gap else NOTHING_FOUND
    unsearched = status != CONFIRMED and image.checks is not None and image.checks.unsearched
    if scores is None:
        return FileResult(status, reason=gap or _why_no_score(image), unsearched=unsearched)
    reason = "; ".join(filter(None, (scores.where, gap)))
    return FileResult(status, scores.score, scores.by_family, scores.family, reason, unsearched)


def checks_gap(image: HeldImage) -> str:
    """Why this file keeps its owner's checks from being clean, if it does. `{files}` stands for how many are alike."""
    if image.checks is None or image.checks.failed or image.checks.partial:
        return "{files} could not be fully checked"
    weights = {each.weight for each in image.checks.findings}
    if weights & {Weight.TRACE, Weight.SUSPICIOUS}:
        return "there is an unconfirmed finding in {files}"
    return "there are unexplained bytes in {files}" if Weight.UNEXPLAINED in weights else ""
