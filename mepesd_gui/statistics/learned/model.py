"""A trained detector: a projection of the features, and how innocent sources spread in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Target, family_of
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


@dataclass(frozen=True)
class Reference:
    """What innocent users of one kind look like."""

    name: str
    stratum: str
    general: bool  # made of every source, not of one collection
    mean: Array
    within: Array  # covariance of one user's images
    between: Array  # covariance of users' means
    shifts: Array  # [target, vector]: the mean effect of each embedding
    subspace: Array  # [direction, vector]: the embedding subspace, in which any embedding moves a user
    table: str = ""  # names the quantisation table, if these are the users of one service


def whitener_of(covariance: Array) -> Array:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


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
    nulls: dict[str, dict[str, list[float]]] = field(default_factory=dict)  # by history and test, from held-out covers

    def reference_for(self, history: str, table: str) -> Reference:
        """The collection or service with this table, or else all sources of this history, or else the first history."""
        alike = [each for each in self.references if each.stratum == history] or [self.references[0]]
        own = [each for each in alike if not each.general and each.table == table and (table or self.domain != "jpeg")]
        return (own or alike)[0]

    def to_weights(self) -> Weights:
        arrays = {"centre": self.projection.centre, "matrix": self.projection.matrix} | self.projection.tail.to_arrays()
        arrays |= {
            f"{number}.{name}": getattr(each, kind)
            for number, each in enumerate(self.references)
            for kind, name in _REFERENCE_ARRAYS.items()
        }
        references = [[each.name, each.stratum, each.general] for each in self.references]
        settings = {
            "domain": self.domain,
            "targets": [str(target) for target in self.targets],
            "references": references,
            "tables": [each.table for each in self.references],
            "blocks": self.blocks,
            "pixel_model": self.cover_model,
            "nulls": self.nulls,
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
                **{kind: arrays[f"{number}.{part}"] for kind, part in _REFERENCE_ARRAYS.items()},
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
            settings.get("nulls", {}),
        )
