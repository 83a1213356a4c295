"""Which images get the costly passes. The choice depends only on the case's content and the seed."""

from collections import defaultdict
from collections.abc import Sequence

from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.provenance import CAMERA, REWRITTEN, SERVICE
from mepesd_gui.records.results import CONFIRMED
from mepesd_gui.scoring.power import FEWEST_RE_EMBEDDED
from mepesd_gui.scoring.verdicts import Judgement

_ALL_FAMILIES = 4  # images of a user and stratum
_DEEP_IMAGES, _DEEP_USERS, _DEEP_MARGIN = 40, 3, 1.0  # more tiles seldom move a score by more than the margin
_ROOM_FOR_ANOTHER_VIEW = 0.4  # the share of an image that the first pass may have read
# What these signs add to a file's place in the queue of slow searches, in standard deviations of its score.
_UNLIKE_THE_OTHERS, _LONE, _EACH_EARLIER = 4.0, 2.0, 0.3
_AMONG_ORIGINALS, _FOREIGN_TABLES = 2.0, 2.0


def _shuffled(held: Sequence[HeldImage], seed: int) -> dict[str, Measurement]:
    """By file hash: one file for each distinct photograph."""
    distinct = {
        image.content: (image.sha256, image.measurement)
        for image in sorted(held, key=lambda image: image.sha256)
        if image.measurement and image.measurement.photograph
    }
    return dict(distinct[digest] for digest in sorted(distinct, key=lambda digest: stable_number(seed, digest)))


def re_embedding_sample(held: Sequence[HeldImage], seed: int) -> tuple[list[str], list[str]]:
    """Of one user: the files that get every family, and those that get only the reference embedding."""
    by_stratum = defaultdict(list)
    for sha256, image in _shuffled(held, seed).items():
        by_stratum[image.domain, DOMAINS[image.domain].stratum(image.quality)].append(sha256)
    every, reference = [], []
    for (domain, _), members in by_stratum.items():
        if len(members) >= FEWEST_RE_EMBEDDED:
            every += members[:_ALL_FAMILIES]
            reference += members[_ALL_FAMILIES : DOMAINS[domain].re_embedded]
    return every, reference


def leading_users(judgement: Judgement) -> list[int]:
    """The first few, and everyone near the threshold, so that no statistical lead rests on the first pass alone."""
    scores = {user: each.score or 0.0 for user, each in judgement.users.items() if not each.confirmed}
    ordered = sorted(scores, key=lambda user: -scores[user])
    return [
        user
        for place, user in enumerate(ordered)
        if place < _DEEP_USERS or scores[user] >= judgement.threshold - _DEEP_MARGIN
    ]


def second_pass_sample(held: Sequence[HeldImage], seed: int) -> list[str]:
    roomy = [sha256 for sha256, image in _shuffled(held, seed).items() if image.examined < _ROOM_FOR_ANOTHER_VIEW]
    return roomy[:_DEEP_IMAGES]


def _signs_of_rewriting(held: Sequence[HeldImage]) -> dict[str, float]:
    """By file hash. Tools that change coefficients leave another encoder's tables in a library's layout."""
    known = {image.sha256: image.checks.provenance for image in held if image.checks and image.checks.provenance}
    originals = sum(each.kind in (CAMERA, SERVICE) for each in known.values())
    return {
        sha256: _AMONG_ORIGINALS * originals / len(known) + _FOREIGN_TABLES * each.foreign_tables
        for sha256, each in known.items()
        if each.kind == REWRITTEN
    }


def search_order(by_user: ImagesByUser, judgement: Judgement) -> list[str]:
    """The hashes of the files that a slow search applies to and no quick check has confirmed, the likeliest first.

    A tool rewrites a file in its own way, so one that a search applies to among others that it does not stands out.
    One user's files must not fill the queue, so each falls behind for those of theirs that come before it.
    """
    priorities: dict[str, float] = {}
    for held in by_user.values():
        rewritten = _signs_of_rewriting(held)
        queued = {
            image.sha256: (judgement.files[image.id].score or 0.0) + rewritten.get(image.sha256, 0.0)
            for image in held
            if image.checks
            and image.checks.searchable
            and not (image.checks.unsearched and judgement.files[image.id].status == CONFIRMED)
        }
        files = len({image.sha256 for image in held})
        bonus = _UNLIKE_THE_OTHERS * (1 - len(queued) / max(files, 1)) + _LONE / max(len(queued), 1)
        for earlier, sha256 in enumerate(sorted(queued, key=lambda sha256: (-queued[sha256], sha256))):
            priority = queued[sha256] + bonus - _EACH_EARLIER * earlier
            priorities[sha256] = max(priority, priorities.get(sha256, priority))
    return sorted(priorities, key=lambda sha256: (-priorities[sha256], sha256))
