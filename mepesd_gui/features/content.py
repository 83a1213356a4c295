"""Tell photographs from screenshots, drawings and blanks, on which noise statistics mean nothing."""

import numpy as np

from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.records.arrays import Array

FEWEST_PIXELS = 64 * 64
_NARROWEST = 32
_FEWEST_LEVELS = 16
# A photograph may have this much that is perfectly flat, and this much besides burnt-out sky and black shadow.
_USUAL_FLAT, _USUAL_FLAT_UNCLIPPED = 0.5, 0.25
# With more, it must be a subject on a plain background: large enough, grainy, and with few edges as hard as print's.
_LEAST_SUBJECT, _LEAST_GRAIN, _MOST_PRINT = 0.25, 0.4, 0.02
_GRAIN_STEP, _PRINT_STEP = 12, 80  # grey levels between neighbours
# Ringing or dither makes a drawing grainy and not flat. It shows as a few inks that cover much, between hard edges.
_INKS, _INKED, _OUTLINED = 8, 0.4, 0.01


def is_measurable(picture: Picture) -> bool:
    return min(picture.shape) >= _NARROWEST and picture.shape[0] * picture.shape[1] >= FEWEST_PIXELS


def _flat_places(picture: Picture) -> tuple[Array, Array]:
    """Where 4x4 pixels, or 4x4 blocks of a JPEG, are all the same; and their level."""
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
    return same[2:, 2:] & same[:-2, 2:] & same[2:, :-2] & same[:-2, :-2], corner[2:, 2:]


def _steps(plane: Array) -> Array:
    plane = plane.astype(np.int16)
    return np.asarray(np.maximum(np.abs(np.diff(plane, axis=0))[:, 1:], np.abs(np.diff(plane, axis=1))[1:]))


def _is_a_subject(plane: Array, share: float) -> bool:
    """Whether the share of the plane that is not flat looks photographed, and not printed or drawn."""
    steps = _steps(plane)
    return bool(
        share >= _LEAST_SUBJECT
        and np.mean((steps > 0) & (steps <= _GRAIN_STEP)) >= _LEAST_GRAIN * share
        and np.mean(steps >= _PRINT_STEP) <= _MOST_PRINT * share
    )


def _level_counts(plane: Array) -> Array:
    return np.bincount(plane[::2, ::2].ravel())


def is_inked(plane: Array) -> bool:
    """Whether it is a drawing under faint noise."""
    counts = _level_counts(plane)
    few_inks = np.sort(counts)[-_INKS:].sum() >= _INKED * counts.sum()
    return bool(few_inks and np.mean(_steps(plane) >= _PRINT_STEP) >= _OUTLINED)


def is_photograph(picture: Picture) -> bool:
    if not is_measurable(picture) or (isinstance(picture, Raster) and picture.drawn):
        return False
    plane = picture.main_plane()
    if np.count_nonzero(_level_counts(plane)) < _FEWEST_LEVELS or (isinstance(picture, Jpeg) and is_inked(plane)):
        return False
    flat, level = _flat_places(picture)
    if flat.mean() < _USUAL_FLAT and np.mean(flat & (level > 2) & (level < 253)) < _USUAL_FLAT_UNCLIPPED:
        return True
    return _is_a_subject(plane, 1 - float(flat.mean()))
