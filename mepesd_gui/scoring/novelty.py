"""Pool scores whose error grows with the distance from the training images. See docs/method.md for the equations.

The part of that distance which a user's images share is their source's, and does not average out.
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Family
from mepesd_gui.records.nulls import NoveltyNull
from mepesd_gui.scoring.engines import credit
from mepesd_gui.scoring.tails import log_t_tail

_SOURCE_WEIGHT = 3.5  # a distance that all the images share misleads the model this much more than one image's own
_SOURCE_FREEDOM, _NOISE_FREEDOM = 16, 60
_FEW_IMAGES = 2.0  # with n images, up to this over n of what looks like noise may be shared
_BY_CHANCE = 0.5  # of the noise: up to so much seems shared merely because the sketch has few directions
_SCORE_RANGE = (-3.0, 4.0)  # of one image in a pooled mean; a blatant file is left to the test of files
_FAMILIAR = 0.04  # the shared distance of most sources from a service that training knew
_LEAST_NOISE = 0.02  # of one file beside its siblings, so that near copies do not make it sure


def distances(sketches: Array) -> tuple[Array, Array]:
    """From [..., image, direction]: the squared distance that the images share, and the noise in their mean."""
    images, whole = sketches.shape[-2], (sketches.mean(axis=-2) ** 2).sum(axis=-1)
    noise = ((sketches**2).sum(axis=-1).mean(axis=-1) - whole) / max(images - 1, 1)
    return np.maximum(whole - noise, 0), np.maximum(noise, 0)


def variances(sketches: Array) -> tuple[Array, Array]:
    """Of the mean score: the source's error that its distance explains, and the noise."""
    shared, noise = distances(sketches)
    return _SOURCE_WEIGHT * np.maximum(shared + (_FEW_IMAGES / sketches.shape[-2] - _BY_CHANCE) * noise, 0), noise


class NoveltyEngine:
    def __init__(self, null: NoveltyNull) -> None:
        self.tests, self.width = null.tests, null.width

    def _parts(self, readings: Array) -> tuple[Array, Array, Array]:
        """The scores, the variances between sources, and the sketches."""
        tests = len(self.tests)
        return readings[..., :tests], readings[..., tests : 2 * tests], readings[..., 2 * tests :]

    def _pool(self, readings: Array) -> tuple[Array, Array, Array]:
        """The mean scores, their standard errors and those errors' degrees of freedom (Welch and Satterthwaite)."""
        scores, floors, sketches = self._parts(readings)
        explained, noise = (each[..., None] for each in variances(sketches))
        source = explained + floors.mean(axis=-2)
        freedom = (source + noise) ** 2 / (source**2 / _SOURCE_FREEDOM + noise**2 / _NOISE_FREEDOM)
        return np.clip(scores, *_SCORE_RANGE).mean(axis=-2), np.sqrt(source + noise), freedom

    def pooled(self, readings: Array) -> Array:
        mean, error, freedom = self._pool(readings)
        return log_t_tail(mean / error, freedom)

    def alone(self, readings: Array) -> Array:
        scores, floors, sketches = self._parts(readings)
        return scores / np.sqrt((sketches**2).sum(axis=-1, keepdims=True) + floors)

    def among_siblings(self, differences: Array) -> Array:
        scores, _, sketches = self._parts(differences)
        return scores / np.sqrt((sketches**2).sum(axis=-1, keepdims=True) + _LEAST_NOISE)

    def without_credit(self, readings: Array, family: Family) -> Array:
        mean, error, _ = self._pool(readings)
        return readings - np.pad(credit(mean / error) * error, (0, self.width - len(self.tests)))

    def is_familiar(self, readings: Array) -> bool:
        return bool(distances(self._parts(readings)[2])[0] < _FAMILIAR)

    def looks_embedded(self, readings: Array) -> bool:
        return False
