"""Choose whose photos a person's are compared with: those of other people with a like source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.statistics.strata import stratum_of

MOST_OWN = 30
_MOST_PEERS, _PEER_PHOTOS, _MOST_OF_A_PEER = 10, 70, 24
_FULL_SIZE = 3_000_000  # pixels: larger photos are mostly cameras' originals, and smaller ones were scaled down


@dataclass(frozen=True)
class Photo:
    """What can be said of a photograph's source without a model."""

    key: str  # names its content. The order of the keys is as good as random.
    owner: int
    domain: str
    stratum: str
    full_size: bool
    table: str

    @classmethod
    def of(cls, key: str, owner: int, pixels: int, survey: Measurement) -> Self:
        stratum = stratum_of(DOMAINS[survey.domain].history(survey.quality), survey.quality)
        return cls(key, owner, survey.domain, stratum, pixels > _FULL_SIZE, survey.table)

    @property
    def source(self) -> tuple[str, bool]:
        return self.stratum, self.full_size


def own_sample(photos: Sequence[Photo]) -> list[Photo]:
    """Some photos of the person's commonest source."""
    counts = Counter(photo.source for photo in photos)
    source = max(sorted(counts), key=counts.__getitem__, default=None)
    return sorted((photo for photo in photos if photo.source == source), key=lambda photo: photo.key)[:MOST_OWN]


def peer_samples(own: Sequence[Photo], others: Iterable[Photo]) -> list[list[Photo]]:
    """Some photos of each of a few people. Those who share the person's quantisation table come first."""
    held, by_owner = {photo.key for photo in own}, defaultdict(list)
    for photo in sorted(others, key=lambda photo: (photo.key, photo.owner)):
        if photo.source == own[0].source and photo.key not in held:
            held.add(photo.key)  # a photo that was passed on counts once
            by_owner[photo.owner].append(photo)
    ((table, _),) = Counter(photo.table for photo in own).most_common(1)

    def order(photos: list[Photo]) -> tuple[int, int, int]:
        enough = _PEER_PHOTOS // _MOST_PEERS
        return -min(sum(photo.table == table for photo in photos), enough), -min(len(photos), enough), photos[0].owner

    peers = sorted(by_owner.values(), key=order)[:_MOST_PEERS]
    return [photos[: min(_PEER_PHOTOS // len(peers), _MOST_OF_A_PEER)] for photos in peers]
