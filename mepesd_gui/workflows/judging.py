"""From the first pass to the verdicts: calibrate, look closer at the leading users, search, and judge.

The benchmarks run this too, with passes of their own that keep no case file.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from threadpoolctl import threadpool_limits

from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring import sampling
from mepesd_gui.scoring.verdicts import Judgement, judge
from mepesd_gui.statistics.measure import RE_EMBEDDING, REFERENCE_RE_EMBEDDING, SECOND_PASS, Request

# Given the hashes of files to search, likeliest first, it returns all files' results if they have changed.
Search = Callable[[list[str]], Mapping[str, CheckResults] | None]


class LaterPass(Protocol):
    def __call__(self, stage: str, request: Request, files: Mapping[str, Readings]) -> Mapping[str, Measurement]: ...


def _with_fields(held: Sequence[HeldImage], later: Sequence[Measurement], *fields: str) -> list[HeldImage]:
    """Copy fields from a later pass onto every file that shows the same picture."""
    changes = {each.digest: {name: getattr(each, name) for name in fields} for each in later}
    return [
        replace(image, measurement=replace(image.measurement, **changes[image.content]))
        if image.measurement and image.content in changes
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
    with_power: Collection[int] | None = None,
) -> Judgement:
    images = dict(images)
    first_pass = {
        each.sha256: each.measurement.readings for held in images.values() for each in held if each.measurement
    }

    def extend(stage: str, work: str, chosen: Mapping[int, list[str]], *fields: str) -> dict[int, int]:
        """Returns how many of each user's files it reached."""
        wanted = {sha256: first_pass[sha256] for files in chosen.values() for sha256 in files}
        found, reached = later_pass(stage, replace(request, work=work), wanted), {}
        for user, files in chosen.items():
            own = [found[sha256] for sha256 in files if sha256 in found]
            images[user], reached[user] = _with_fields(images[user], own, *fields), len(own)
        return reached

    def judged(deep: Collection[int], powers: Collection[int] | None) -> Judgement:
        with threadpool_limits(1):  # the matrices are small, and one thread sums in one order
            return judge(images, request.models, false_alarm, monitor, deep, powers)

    samples = {user: sampling.re_embedding_sample(held, request.seed) for user, held in images.items()}
    for part, work in enumerate((RE_EMBEDDING, REFERENCE_RE_EMBEDDING)):
        extend(f"Calibrating ({part + 1} of 2)", work, {user: each[part] for user, each in samples.items()}, "shifts")
    first = judged((), ())
    if search and (checks := search(sampling.search_order(images, first))) is not None:
        for user, held in images.items():
            images[user] = [replace(image, checks=checks.get(image.sha256)) for image in held]
    chosen = {user: sampling.second_pass_sample(images[user], request.seed) for user in sampling.leading_users(first)}
    reached = extend("Looking closer at the leading users", SECOND_PASS, chosen, "readings", "examined")
    return judged([user for user, count in reached.items() if 2 * count > first.users[user].images], with_power)
