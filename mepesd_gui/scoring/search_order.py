"""Which files get the slow searches first. That depends only on the case's content."""

import math
from collections import Counter

from scipy.special import log_ndtr

from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.results import CONFIRMED, POOLED, FileResult, UserResult
from mepesd_gui.scoring.parts import writer_weight
from mepesd_gui.scoring.verdicts import Judgement

# What these signs add to a file's place in the queue of slow searches, in log-odds.
_UNLIKE_THE_OTHERS, _LONE, _EACH_EARLIER, _UNDER_A_LEAD = 2.0, 1.0, 0.3, 100.0


def _priority(image: HeldImage, file: FileResult, owner: UserResult) -> float:
    """Roughly the log-odds that a search finds something. A file that no statistic reads counts as ordinary."""
    score = max((each for name, each in file.scores.items() if FAMILIES[name].search), default=file.score or 0.0)
    accusing = FAMILIES.get(file.family or (owner.family if owner.basis == POOLED else ""))
    under_a_lead = _UNDER_A_LEAD if accusing and accusing.search else 0
    return math.log(writer_weight(image.provenance)) - float(log_ndtr(-score)) + under_a_lead


def search_order(by_user: ImagesByUser, judgement: Judgement) -> list[str]:
    """The hashes of the files that a slow search applies to and no quick check has confirmed, the likeliest first.

    Those that a lead rests on come first, where a search can settle it. A tool rewrites a file in its own way, so one
    that a search applies to among others that it does not stands out. One user's files must not fill the queue, so
    each falls behind for those of theirs that come before it. Each search has the same chance in the case, which
    its files share, so a file that looks written by a rare tool comes early.
    """
    priorities: dict[str, float] = {}
    searches = {image.sha256: image.checks.searchable for held in by_user.values() for image in held if image.checks}
    counts = Counter(name for names in searches.values() for name in names)
    rarity = {name: math.log(max(counts.values()) / count) for name, count in counts.items()}
    for user, held in by_user.items():
        queued = {
            image.sha256: _priority(image, judgement.files[image.id], judgement.users[user])
            + max(rarity[name] for name in image.checks.searchable)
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
