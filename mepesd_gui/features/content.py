"""Tell photographs from screenshots, drawings and blanks, on which noise statistics mean nothing."""

import numpy as np

from mepesd_gui.imaging.picture import Jpeg, Picture

FEWEST_PIXELS = 64 * 64
_NARROWEST = 32


def is_measurable(picture: Picture) -> bool:
    return min(picture.shape) >= _NARROWEST and picture.shape[0] * picture.shape[1] >= FEWEST_PIXELS


def flat_shares(picture: Picture) -> tuple[float, float]:
    """The share of the image that is perfectly flat: all of it, and that away from clipped black and white."""
    if isinstance(picture, Jpeg):
        blocks = picture.luminance.coefficients
        values = blocks[..., 0, 0] * picture.luminance.table[0, 0] / 8 + 128
        flat = np.count_nonzero(blocks.reshape(*blocks.shape[:2], 64)[..., 1:], axis=2) == 0
        same = flat[1:, 1:] & flat[1:, :-1] & flat[:-1, 1:] & flat[:-1, :-1]
    else:
        values = picture.main_plane()
        same = np.ones((values.shape[0] - 1, values.shape[1] - 1), bool)
    corner = values[1:, 1:]
    same &= (corner == values[:-1, 1:]) & (corner == values[1:, :-1]) & (corner == values[:-1, :-1])
    same = same[2:, 2:] & same[:-2, 2:] & same[2:, :-2] & same[:-2, :-2]
    return float(same.mean()), float((same & (corner[2:, 2:] > 2) & (corner[2:, 2:] < 253)).mean())


def is_photograph(picture: Picture) -> bool:
    if not is_measurable(picture):
        return False
    flat, flat_unclipped = flat_shares(picture)
    levels = int(np.count_nonzero(np.bincount(picture.main_plane()[::2, ::2].ravel())))
    return flat < 0.5 and flat_unclipped < 0.25 and levels >= 16
