"""A trained detector: a projection of the features, and how innocent sources spread in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import family_of

SAVED_TWICE, EARLIER_GRID = "jpeg-twice", "jpeg-earlier-grid"
_FINE_QUALITY = 83


def stratum_of(domain: str, quality: int) -> str:
    """Images are compared only with others of their stratum."""
    if domain != "jpeg":
        return domain
    return "jpeg-fine" if quality >= _FINE_QUALITY else "jpeg-coarse"


def parse_target(target: str) -> tuple[str, float]:
    method, payload = target.split("@")
    return method, float(payload)


def is_adaptive(targets: Sequence[str]) -> Array:
    families = np.array([family_of(parse_target(target)[0]) for target in targets])
    return np.asarray(families == families[0])


TAIL_SPREAD = 0.2  # its least standard deviation: it is skewed, and a sample of covers looks too quiet


def with_tail(vectors: Array, tail: Array) -> Array:
    """Append the log-likelihood ratio for a user who embeds heavily in one image in ten."""
    ratio = np.minimum(vectors @ tail[:-1] + tail[-1] - 1.5, 10)
    return np.concatenate([vectors, np.log1p(0.1 * np.expm1(ratio))[..., None]], axis=-1).astype(np.float32)


@dataclass(frozen=True)
class Projection:
    """From thousands of features to a few dozen numbers: discriminants, then principal components."""

    centre: Array
    matrix: Array
    tail: Array  # weights and offset of one score, in standard deviations, that finds a heavily embedded image

    def __call__(self, features: Array) -> Array:
        return with_tail((features - self.centre) @ self.matrix, self.tail)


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
    wander: Array  # [direction, vector]: the directions in which any embedding moves a user


_REFERENCE_ARRAYS = ("mean", "within", "between", "shifts", "wander")


@dataclass(frozen=True)
class DetectorModel:
    domain: str
    targets: tuple[str, ...]  # "method@payload"; the first is the reference embedding
    projection: Projection
    references: tuple[Reference, ...]
    pixel_model: str = ""  # the hash of the pixel model that its features came from

    def references_for(self, stratum: str) -> list[Reference]:
        """The general reference first. A stratum that training never saw gets the widest one, widened further."""
        found = [each for each in self.references if each.stratum == stratum]
        if not found:
            general = [each for each in self.references if each.general]
            widest = min(
                general,
                key=lambda each: each.shifts[0] @ np.linalg.solve(each.between + each.within / 30, each.shifts[0]),
            )
            found = [replace(widest, between=8 * widest.between)]
        return sorted(found, key=lambda each: not each.general)

    def to_weights(self) -> Weights:
        arrays = dict(vars(self.projection))
        arrays |= {
            f"{number}.{name}": getattr(each, name)
            for number, each in enumerate(self.references)
            for name in _REFERENCE_ARRAYS
        }
        references = [[each.name, each.stratum, each.general] for each in self.references]
        return Weights(
            arrays,
            {"domain": self.domain, "targets": self.targets, "references": references, "pixel_model": self.pixel_model},
        )

    @classmethod
    def from_weights(cls, weights: Weights) -> "DetectorModel":
        arrays, settings = weights.arrays, weights.settings
        references = tuple(
            Reference(name, stratum, general, *(arrays[f"{number}.{part}"] for part in _REFERENCE_ARRAYS))
            for number, (name, stratum, general) in enumerate(settings["references"])
        )
        return cls(
            settings["domain"],
            tuple(settings["targets"]),
            Projection(arrays["centre"], arrays["matrix"], arrays["tail"]),
            references,
            settings["pixel_model"],
        )
