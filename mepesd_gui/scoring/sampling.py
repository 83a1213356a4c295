"""Which images get the costly passes. The choice depends only on their content and the seed."""

from collections import defaultdict
from collections.abc import Mapping

from mepesd_gui.detectors.learned.model import stratum_of
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.scoring.stratum import FEWEST_IMAGES
from mepesd_gui.scoring.verdicts import Judgement

_ALL_FAMILIES = 4
_REFERENCE_FAMILY = {"grey": 6, "colour": 6, "jpeg": 12}
_DEEP_IMAGES, _DEEP_USERS, _DEEP_MARGIN = 40, 3, 1.0


def _shuffled(images: Mapping[str, Measurement], seed: int) -> list[str]:
    """One file hash for each distinct photograph."""
    by_digest = {image.digest: sha256 for sha256, image in sorted(images.items()) if image.photograph}
    return [by_digest[digest] for digest in sorted(by_digest, key=lambda digest: stable_number(seed, digest))]


def re_embedding_sample(images: Mapping[str, Measurement], seed: int) -> tuple[list[str], list[str]]:
    """Of one user: the files that get every family, and those that get only the reference embedding."""
    by_stratum = defaultdict(list)
    for sha256 in _shuffled(images, seed):
        by_stratum[stratum_of(images[sha256].domain, images[sha256].quality)].append(sha256)
    every, reference = [], []
    for members in by_stratum.values():
        if len(members) >= FEWEST_IMAGES:
            every += members[:_ALL_FAMILIES]
            reference += members[_ALL_FAMILIES : _REFERENCE_FAMILY[images[members[0]].domain]]
    return every, reference


def leading_users(judgement: Judgement) -> list[int]:
    """The first few, and everyone near the threshold, so that no lead rests on the first pass alone."""
    scores = {user: finding.score or 0.0 for user, finding in judgement.findings.items()}
    ordered = sorted(scores, key=lambda user: -scores[user])
    return [
        user
        for place, user in enumerate(ordered)
        if place < _DEEP_USERS or scores[user] >= judgement.threshold - _DEEP_MARGIN
    ]


def second_pass_sample(images: Mapping[str, Measurement], seed: int) -> list[str]:
    """Images with room for at least one more view."""
    return [sha256 for sha256 in _shuffled(images, seed) if images[sha256].examined < 0.4][:_DEEP_IMAGES]
