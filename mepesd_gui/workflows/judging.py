"""From the first pass to the verdicts: re-embed, search, and judge.

The benchmarks run this too, with passes of their own that keep no case file.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from threadpoolctl import threadpool_limits

from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.held import ImagesByUser
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.re_embedding import Borrowed, Loan, ReEmbedding
from mepesd_gui.scoring.search_order import search_order
from mepesd_gui.scoring.verdicts import Judgement, judge
from mepesd_gui.statistics.measure import RE_EMBEDDING, REFERENCE_RE_EMBEDDING, Request

CALIBRATING = ("Calibrating (1 of 2)", "Calibrating (2 of 2)")

# It can ask for the hashes of the files to search, likeliest first. It returns all files' results if they have changed.
Search = Callable[[Callable[[], list[str]]], Mapping[str, CheckResults] | None]


class LaterPass(Protocol):
    def __call__(self, stage: str, request: Request, files: Mapping[str, Readings]) -> Mapping[str, Measurement]: ...


def judge_case(
    images: ImagesByUser,
    request: Request,
    false_alarm: float,
    later_pass: LaterPass,
    search: Search | None,
    monitor: Monitor,
) -> Judgement:
    def re_embed(stage: str, work: str, loans: Sequence[Loan]) -> Borrowed:
        wanted = {each.lender.sha256: each.lender.measurement.readings for each in loans if each.lender.measurement}
        found = later_pass(stage, replace(request, work=work), wanted)
        return {(user, own): found[lender.sha256].shifts for user, own, lender in loans if lender.sha256 in found}

    calibration = Calibration(request.models)
    with threadpool_limits(1):
        plan = ReEmbedding(images, calibration, request.seed, false_alarm)
        first = re_embed(CALIBRATING[0], RE_EMBEDDING, plan.of_every_family())
        borrowed = {**first, **re_embed(CALIBRATING[1], REFERENCE_RE_EMBEDDING, plan.of_the_reference(first))}
    images = dict(images)

    def judged(final: bool) -> Judgement:
        with threadpool_limits(1):  # the matrices are small, and one thread sums in one order
            return judge(images, calibration, false_alarm, monitor, final, borrowed)

    def likeliest() -> list[str]:
        searchable = any(image.checks and image.checks.unsearched for held in images.values() for image in held)
        return search_order(images, judged(final=False)) if searchable else []

    if search and (checks := search(likeliest)) is not None:
        for user, held in images.items():
            images[user] = [replace(image, checks=checks.get(image.sha256)) for image in held]
    return judged(final=True)
