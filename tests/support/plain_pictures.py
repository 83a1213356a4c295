"""Pictures that hide nothing, and whose regular low bits may read as text or as a length."""

import numpy as np
from scipy.ndimage import gaussian_filter

KINDS = ("flat", "smooth", "periodic", "dithered", "grainy", "shapes")
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16


def _field(rng, shape):
    """A ramp, a wave or a cloud in some channels, over a flat colour."""
    rows, columns = np.indices(shape[:2])
    plane = rng.normal() * rows + rng.normal() * columns * rng.integers(2)
    waves = (plane / 20, np.sin(plane / rng.uniform(1, 20)), 8 * gaussian_filter(rng.normal(size=shape[:2]), 3))
    strengths = rng.normal(size=shape[2]) * rng.integers(2, size=shape[2]) if rng.integers(2) else np.ones(shape[2])
    return rng.uniform(0, 255, shape[2]) + waves[rng.integers(3)][..., None] * strengths * 2 ** rng.uniform(0, 6)


def _shapes(rng, shape):
    values = np.zeros(shape) + rng.choice([0, 255, rng.integers(256)])
    for _ in range(rng.integers(1, 12)):
        (top, bottom), (left, right) = (np.sort(rng.integers(-side // 2, side, 2)).clip(0) for side in shape[:2])
        values[top : bottom + 1 : rng.choice([1, 1, 2]), left : right + 1 : rng.choice([1, 1, 2, 4])] = rng.integers(
            256, size=shape[2]
        )
    return gaussian_filter(values, (*[rng.choice([0, 0, 0.6, 2])] * 2, 0))


def plain_picture(rng, kind):
    """[row, column, channel], or [row, column] in grey."""
    shape = height, width, channels = *rng.integers(12, 130, 2), rng.choice([1, 2, 3, 3, 4, 4])
    values = _shapes(rng, shape) if kind == "shapes" else _field(rng, shape)
    if kind == "flat":  # an icon: one colour, and a shape in the last channel
        values[..., : max(1, channels - 1)] = rng.integers(256, size=max(1, channels - 1))
    elif kind == "periodic":
        inks = rng.integers(256, size=(rng.integers(2, 9), channels))
        tile = inks[rng.integers(len(inks), size=rng.integers(1, 9, 2))]
        values = np.tile(tile, (height, width, 1))[:height, :width]
    elif kind == "dithered":
        step = rng.choice([1, 1, 8, 17, 51])
        values = step * np.floor(values / step + np.tile(_BAYER, (height, width))[:height, :width, None])
    elif kind == "grainy":
        values += rng.normal(0, 2 ** rng.uniform(-2, 3), (height, width, rng.choice([1, channels])))
    return values.round().clip(0, 255).astype(np.uint8).squeeze()
