"""Divide a user's measured images into the parts that are judged: one for each stratum."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mepesd_gui.records.domains import DRAWN, EVERY_DOMAIN, Domain
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.methods import Family
from mepesd_gui.records.provenance import REWRITTEN, Provenance
from mepesd_gui.scoring.null import FEWEST_POOLED
from mepesd_gui.statistics.strata import strata_of

_ONE_TABLE = 0.75  # of a user's JPEGs: with fewer, no one service wrote them
_LARGEST_FOLDER = 0.7  # of the images: a larger one says what the whole says
# Tools write a JPEG again, through a library. A careful hider can imitate an original, so those keep a small share.
_ORIGINAL, _REWRITTEN_ORIGINAL = 0.05, 5.0


def writer_weight(provenance: Provenance | None) -> float:
    """A file's claim on the budget, beside that of a lossless file or a library's ordinary JPEG."""
    if provenance is None:
        return 1.0
    if provenance.kind != REWRITTEN:
        return _ORIGINAL
    once_original = provenance.foreign_tables or provenance.camera_like or provenance.service_like
    return _REWRITTEN_ORIGINAL if once_original else 1.0


@dataclass(frozen=True)
class Part:
    """One user's distinct images of one stratum."""

    stratum: str
    held: list[HeldImage]
    share: float  # of the user's photographs; 0 for drawn images, which are not pooled

    @cached_property
    def images(self) -> list[Measurement]:
        return [each.measurement for each in self.held if each.measurement]

    @property
    def domain(self) -> Domain:
        return EVERY_DOMAIN[self.images[0].domain]

    @property
    def readings(self) -> Readings:
        return {name: np.array([image.readings[name] for image in self.images]) for name in self.images[0].readings}

    @cached_property
    def table(self) -> str:
        """It tells the service or device, and a tool that changes coefficients keeps it. Empty if there are several."""
        table, count = Counter(image.table for image in self.images).most_common(1)[0]
        return table if count >= _ONE_TABLE * len(self.images) else ""

    @cached_property
    def weights(self) -> list[float]:
        return [writer_weight(each.provenance) for each in self.held]

    @property
    def folders(self) -> tuple[tuple[int, ...], ...]:
        """The places of the files in each folder that is also pooled by itself."""
        places = defaultdict(list)
        for place, each in enumerate(self.held):
            places[each.folder].append(place)
        most = _LARGEST_FOLDER * len(self.held)
        return tuple(tuple(each) for each in places.values() if FEWEST_POOLED <= len(each) <= most)

    def searched(self, family: Family) -> list[bool]:
        """Which files a search has shown to hold none of this family's data."""
        return [bool(each.checks and each.checks.rules_out(family.search)) for each in self.held]


def parts_of(held: Sequence[HeldImage]) -> list[Part]:
    """Copies count once, in the first folder that holds them."""
    distinct: dict[str, tuple[HeldImage, Measurement]] = {}
    for image in sorted(held, key=lambda image: (image.content, image.path)):
        if image.measurement and image.measurement.readings:
            distinct.setdefault(image.content, (image, image.measurement))
    grouped = defaultdict(list)
    for (image, _), stratum in zip(distinct.values(), strata_of([each for _, each in distinct.values()]), strict=True):
        grouped[stratum].append(image)
    photographs = {stratum: len(each) for stratum, each in grouped.items() if stratum != DRAWN.name}
    total = max(sum(photographs.values()), 1)
    return [Part(stratum, each, photographs.get(stratum, 0) / total) for stratum, each in grouped.items()]
