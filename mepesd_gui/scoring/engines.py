"""The kinds of null, behind one interface. Readings may have leading axes, of simulated versions of a user."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import null_space
from scipy.special import log_ndtr

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Family
from mepesd_gui.records.nulls import MixtureNull, Reference, ScalarNull, Test
from mepesd_gui.scoring.null_mixture import NullMixture, Posterior, sample_of, whitener_of

_SCORE_RANGE = (-2.0, 7.0)  # of one image in a pooled mean; a blatant file is left to the test of files
_SOURCE_SPREAD = 0.55  # a camera or an editor can bias every one of a user's images
_IMAGE_VARIANCE, _FEW_IMAGES_VARIANCE = 1.5, 3.0  # above 1 for heavy tails, which weigh most among few images
_CREDIBLE_Z = 1.5  # pooled evidence past this may come from data that is there now
_HALF_EMBEDDED = 0.5  # nearer to the reference embedding than to innocence


class Engine(Protocol):
    @property
    def tests(self) -> tuple[Test, ...]: ...

    @property
    def width(self) -> int:
        """Of one reading."""

    def pooled(self, readings: Array) -> Array:
        """From [..., image, reading] to the log p-values [..., test]."""

    def alone(self, readings: Array) -> Array:
        """From [..., reading] to the scores [..., test], which have about unit spread."""

    def among_siblings(self, differences: Array) -> Array:
        """The same, of readings less the median of their siblings'."""

    def without_credit(self, readings: Array, family: Family) -> Array:
        """Where a test embedding starts from: what already looks embedded must not help it over the threshold."""

    def is_familiar(self, readings: Array) -> bool: ...

    def looks_embedded(self, readings: Array) -> bool:
        """Whether the shipped references alone put the user halfway to the reference embedding."""


def credit(z: Array) -> Array:
    """How far to move a pooled z back. A high one goes below zero, since the data do not rule out what it hints at."""
    return z - np.minimum(np.minimum(z, 0), _CREDIBLE_Z - z)


def _pooled_error(images: int) -> float:
    return float(np.sqrt(_IMAGE_VARIANCE / images + _FEW_IMAGES_VARIANCE / images**2 + _SOURCE_SPREAD**2))


class ScalarEngine:
    def __init__(self, null: ScalarNull) -> None:
        self.tests, self.width = null.tests, len(null.tests)

    def _z(self, readings: Array) -> Array:
        return np.clip(readings, *_SCORE_RANGE).mean(axis=-2) / _pooled_error(readings.shape[-2])

    def pooled(self, readings: Array) -> Array:
        return np.asarray(log_ndtr(-self._z(readings)))

    def alone(self, readings: Array) -> Array:
        return readings

    def among_siblings(self, differences: Array) -> Array:
        return differences

    def without_credit(self, readings: Array, family: Family) -> Array:
        return readings - credit(self._z(readings)) * _pooled_error(len(readings))

    def is_familiar(self, readings: Array) -> bool:
        return True

    def looks_embedded(self, readings: Array) -> bool:
        return False


class FileFilter:
    """Matched filters for single vectors, widened by how far each strays outside the embedding subspace."""

    def __init__(self, reference: Reference, covariance: Array) -> None:
        whitener = whitener_of(covariance)
        shifts = reference.shifts @ whitener
        self._along = whitener @ (shifts / (np.linalg.norm(shifts, axis=1, keepdims=True) + 1e-12)).T
        self._across = whitener @ null_space(np.concatenate([shifts, reference.subspace @ whitener]))

    def __call__(self, offsets: Array) -> Array:
        strangeness = ((offsets @ self._across) ** 2).sum(axis=-1, keepdims=True) / max(self._across.shape[1], 1)
        return offsets @ self._along / np.sqrt(np.maximum(strangeness, 1))


@dataclass(frozen=True)
class MixtureEngine:
    null: MixtureNull
    tests: tuple[Test, ...]
    width: int
    whitener: Array
    filters: Sequence[FileFilter]  # alone, and among siblings
    shipped: NullMixture
    calibrated: NullMixture  # with the case's peers, where there are enough
    deep: bool = False

    @classmethod
    def of(cls, null: MixtureNull, shipped: NullMixture) -> "MixtureEngine":
        general = null.references[0]
        filters = [FileFilter(general, each) for each in (general.within + general.between, general.within)]
        return cls(null, null.tests, len(general.mean), whitener_of(general.within), filters, shipped, shipped)

    def _weigh(self, readings: Array, mixture: NullMixture) -> Posterior:
        return mixture.weigh(sample_of(readings, self.whitener), self.deep)

    def pooled(self, readings: Array) -> Array:
        return self._weigh(readings, self.calibrated).log_p

    def alone(self, readings: Array) -> Array:
        return self.filters[0](readings - self.null.references[0].mean)

    def among_siblings(self, differences: Array) -> Array:
        return self.filters[1](differences)

    def without_credit(self, readings: Array, family: Family) -> Array:
        found, test = self._weigh(readings, self.calibrated), self.null.targets.index(family.target)
        z, best = np.exp(found.log_weights) @ found.z[:, test], int(found.log_weights.argmax())
        return readings - credit(z) * self.calibrated.unit_shift(best, test, len(readings))

    def is_familiar(self, readings: Array) -> bool:
        return self._weigh(readings, self.calibrated).familiar

    def looks_embedded(self, readings: Array) -> bool:
        return bool(self._weigh(readings, self.shipped).amounts[0] > _HALF_EMBEDDED)
