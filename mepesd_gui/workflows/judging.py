"""From the first pass to the verdicts: re-embed, search, and judge.

The benchmarks run this too, with passes of their own that keep no case file.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from threadpoolctl import threadpool_limits

from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.methods import Target
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.re_embedding import loans
from mepesd_gui.scoring.search_order import search_order
from mepesd_gui.scoring.verdicts import Judgement, judge
from mepesd_gui.statistics.measure import RE_EMBEDDING, REFERENCE_RE_EMBEDDING, Request

CALIBRATING = ("Calibrating (1 of 2)", "Calibrating (2 of 2)")

# It can ask for the hashes of the files to search, likeliest first. It returns all files' results if they have changed.
Search = Callable[[Callable[[], list[str]]], Mapping[str, CheckResults] | None]


class LaterPass(Protocol):
    def __call__(self, stage: str, request: Request, files: Mapping[str, Readings]) -> Mapping[str, Measurement]: ...


def _with_shifts(held: Sequence[HeldImage], shifts: Mapping[str, dict[Target, Readings]]) -> list[HeldImage]:
    """Copy them onto every file that shows the same picture."""
    return [
        replace(image, measurement=replace(image.measurement, shifts=shifts[image.content]))
        if image.measurement and image.content in shifts
        else image
        for image in held
    ]


def judge_case(
    images: ImagesByUser,
    request: Request,
    false_alarm: float,
    later_pass: LaterPass,
    search: Search | None,
    monitor: Monitor,
) -> Judgement:
    calibration, borrowed = Calibration(request.models), defaultdict[int, dict[str, dict[Target, Readings]]](dict)
    with threadpool_limits(1):
        every, reference = loans(images, calibration, request.seed)
    for stage, work, lent in zip(CALIBRATING, (RE_EMBEDDING, REFERENCE_RE_EMBEDDING), (every, reference), strict=True):
        wanted = {each.lender.sha256: each.lender.measurement.readings for each in lent if each.lender.measurement}
        found = later_pass(stage, replace(request, work=work), wanted)
        for user, content, lender in (each for each in lent if each.lender.sha256 in found):
            borrowed[user][content] = found[lender.sha256].shifts
    images = {user: _with_shifts(held, borrowed[user]) for user, held in images.items()}

    def judged(final: bool) -> Judgement:
        with threadpool_limits(1):  # the matrices are small, and one thread sums in one order
            return judge(images, calibration, false_alarm, monitor, final)

    def likeliest() -> list[str]:
        searchable = any(image.checks and image.checks.unsearched for held in images.values() for image in held)
        return search_order(images, judged(final=False)) if searchable else []

    if search and (checks := search(likeliest)) is not None:
        for user, held in images.items():
            images[user] = [replace(image, checks=checks.get(image.sha256)) for image in held]
    return judged(final=True)
