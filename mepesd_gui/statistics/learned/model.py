"""A trained detector: a projection of the features, and how innocent sources spread in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Target, family_of
from mepesd_gui.records.nulls import Reference
from mepesd_gui.statistics.learned.tail import HeavyTail

# Model files of format 1 do not name their feature blocks.
_FORMAT_1_BLOCKS = {
    "grey": ("pixel-evidence", "weighted-residuals"),
    "colour": ("pixel-evidence", "channel-differences"),
    "jpeg": ("jpeg-phases", "jpeg-coefficients"),
}


def is_adaptive(targets: Sequence[Target]) -> Array:
    """Which are of the first target's family."""
    return np.array([family_of(target.method) == family_of(targets[0].method) for target in targets])


_UNSEEN_STRATUM = 8  # times the widest spread between sources
_USUAL_IMAGES = 30  # of a user, when references are compared


@dataclass(frozen=True)
class Projection:
    """From thousands of features to a few dozen numbers: discriminants, then principal components."""

    centre: Array
    matrix: Array
    tail: HeavyTail

    def __call__(self, features: Array) -> Array:
        return self.tail.appended_to((features - self.centre) @ self.matrix)


# A reference's fields, and their names in the model file.
_REFERENCE_ARRAYS = {"mean": "mean", "within": "within", "between": "between", "shifts": "shifts", "subspace": "wander"}


@dataclass(frozen=True)
class DetectorModel:
    domain: str
    targets: tuple[Target, ...]  # the first is the reference embedding
    projection: Projection
    references: tuple[Reference, ...]
    blocks: tuple[str, ...] = ()  # the feature blocks that it reads, in order
    cover_model: str = ""  # the hash of the pixel model or boundary model that its features came from

    def references_for(self, stratum: str) -> list[Reference]:
        """The general reference first. A stratum that training never saw gets the widest one, widened further."""
        found = [each for each in self.references if each.stratum == stratum]
        if not found:
            general = [each for each in self.references if each.general]
            widest = min(
                general,
                key=lambda each: (
                    each.shifts[0] @ np.linalg.solve(each.between + each.within / _USUAL_IMAGES, each.shifts[0])
                ),
            )
            found = [replace(widest, between=_UNSEEN_STRATUM * widest.between)]
        return sorted(found, key=lambda each: not each.general)

    def to_weights(self) -> Weights:
        arrays = {"centre": self.projection.centre, "matrix": self.projection.matrix} | self.projection.tail.to_arrays()
        arrays |= {
            f"{number}.{name}": getattr(each, field)
            for number, each in enumerate(self.references)
            for field, name in _REFERENCE_ARRAYS.items()
        }
        references = [[each.name, each.stratum, each.general] for each in self.references]
        settings = {
            "domain": self.domain,
            "targets": [str(target) for target in self.targets],
            "references": references,
            "tables": [each.table for each in self.references],
            "blocks": self.blocks,
            "pixel_model": self.cover_model,
        }
        return Weights(arrays, settings)

    @classmethod
    def from_weights(cls, weights: Weights) -> "DetectorModel":
        arrays, settings = weights.arrays, weights.settings
        tables = settings.get("tables", [""] * len(settings["references"]))
        references = tuple(
            Reference(
                name,
                stratum,
                general,
                **{field: arrays[f"{number}.{part}"] for field, part in _REFERENCE_ARRAYS.items()},
                table=tables[number],
            )
            for number, (name, stratum, general) in enumerate(settings["references"])
        )
        return cls(
            settings["domain"],
            tuple(map(Target.parse, settings["targets"])),
            Projection(arrays["centre"], arrays["matrix"], HeavyTail.from_arrays(arrays)),
            references,
            tuple(settings.get("blocks", _FORMAT_1_BLOCKS[settings["domain"]])),
            settings["pixel_model"],
        )
