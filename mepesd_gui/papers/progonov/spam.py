"""Second-order SPAM (Pevný, Bas and Fridrich, 2010) with T = 3: 686 features.

The first 343 average the four straight directions and the rest the four diagonal ones. Within each
half, cell 49a + 7b + c is the share of the run of differences a-3, b-3, c-3. This is the authors'
Matlab code and its order: it stores joint shares where the paper writes conditional ones.
"""

import numpy as np

from mepesd_gui.records.arrays import Array


def _level(differences: Array) -> Array:
    if differences.dtype.kind == "f":  # an unrounded decompressed JPEG; halves round away from zero
        differences = np.trunc(differences + np.copysign(0.5, differences)).astype(np.int16)
    return np.clip(differences, -3, 3) + 3


def _runs(pixels: Array, dy: int, dx: int) -> Array:
    """The shares of each run of three differences, along a direction and back."""

    def shifted(plane: Array, steps: int) -> list[Array]:
        height, width, left = *plane.shape, steps * (dx < 0)
        return [
            plane[k * dy :, left + k * dx :][: height - steps * dy, : width - steps * abs(dx)] for k in range(steps + 1)
        ]

    first, second, third = shifted(_level(np.subtract(*shifted(pixels, 1))), 2)
    counts = np.bincount((first * 49 + second * 7 + third).ravel(), minlength=343).reshape(7, 7, 7)
    return (counts + np.flip(counts.T)).ravel() / max(counts.sum(), 1)


def spam_features(pixels: Array) -> Array:
    image = pixels if pixels.dtype.kind == "f" else pixels.astype(np.int16)
    straight = _runs(image, 0, 1) + _runs(image, 1, 0)
    diagonal = _runs(image, 1, 1) + _runs(image, 1, -1)
    return np.concatenate([straight, diagonal]) / 4
