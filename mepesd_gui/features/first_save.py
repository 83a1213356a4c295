"""The gaps that a coarser first save leaves in a JPEG's histograms.

Every coefficient was then a multiple of the first step, give or take the rounding of pixels. Some of today's values
lie near no such multiple, and only a later change can put a coefficient there.
"""

import numpy as np

from mepesd_gui.imaging.blocks import Component, plane_to_blocks
from mepesd_gui.imaging.busy_tiles import cut
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array

MODES = np.flatnonzero(np.add.outer(np.arange(8), np.arange(8)).ravel() <= 7)[1:]  # higher ones are mostly zero
_SIZES = 48  # larger magnitudes are rare
_BRIM = 0.25  # of its two neighbours: a smooth histogram's bin holds about 0.5, and a gap after embedding under 0.2
_HOLLOW = 0.5  # of a later bin: a full one holds at least so much
_SURE = 3.0  # standard deviations past either limit
_HEADROOM = 6  # levels between a block's pixels and the ends of their range
_CHROMA_TO_RGB = np.array([[0, 1.402], [-0.344, -0.714], [1.772, 0]])


def margins(first: Array, last: Array) -> Array:
    """From two tables to [mode, size]: how far each bin's nearer edge lies from a multiple of the first step.

    It is negative where a multiple lies inside, and 0 for sizes that say nothing: up to 1, beside 0, and the last two.
    """
    first, last = (table.ravel()[MODES, None] for table in (first, last))
    centres = np.arange(_SIZES + 1) * last
    found = np.abs(centres - np.rint(centres / first) * first) - last / 2
    found[:, :2] = found[:, -2:] = 0
    return found


def cells_of(blocks: Array) -> Array:
    """From [block, 8, 8] to [block, mode]: each coefficient's flat place in an array of [mode, size]."""
    sizes = np.abs(blocks.reshape(-1, 64)[:, MODES].astype(np.intp))
    return np.minimum(sizes, _SIZES) + (_SIZES + 1) * np.arange(len(MODES))


def fits_first_save(cells: Array, first: Array, last: Array) -> bool:
    """Whether the histograms are full and hollow where these two tables make them so.

    Another first table shares some gaps with this one. But it fills others to the brim, or leaves gaps of its own.
    """
    counts = np.bincount(cells.ravel(), minlength=len(MODES) * (_SIZES + 1)).reshape(len(MODES), -1)
    found, before, after = margins(first, last), np.roll(counts, 1, axis=1), np.roll(counts, -1, axis=1)
    brim = _BRIM * (before + after)
    if ((found >= 1) & (counts > brim + _SURE * np.sqrt(brim + 1))).any():
        return False
    # Among the bins that hold a multiple well inside, none lies far below a later one.
    full = found <= -1
    later = _HOLLOW * np.maximum.accumulate((counts * (np.arange(_SIZES + 1) < _SIZES))[:, ::-1], axis=1)[:, ::-1]
    return not (full & (counts + _SURE * np.sqrt(later) < later)).any()


def unclipped(picture: Jpeg, corners: Array, tiles: Array) -> Array:
    """[tile, block row, block column]. A block with a channel near 0 or 255 was cut off between the saves."""
    pixels = Component(tiles.reshape(-1, *tiles.shape[2:]), picture.luminance.table).pixels()
    blocks = plane_to_blocks(pixels).reshape(*tiles.shape[:3], 64)
    offsets = np.zeros((*tiles.shape[:3], 3))
    rows, columns = picture.luminance.coefficients.shape[:2]
    for part, effect in zip(picture.components[1:], _CHROMA_TO_RGB.T, strict=False):
        means = part.coefficients[..., 0, 0] * (part.table[0, 0] / 8)
        means = means[np.arange(rows) * means.shape[0] // rows][:, np.arange(columns) * means.shape[1] // columns]
        offsets += cut(means, corners)[..., None] * effect
    least, most = blocks.min(axis=-1) + offsets.min(axis=-1), blocks.max(axis=-1) + offsets.max(axis=-1)
    return np.asarray((least > _HEADROOM) & (most < 255 - _HEADROOM))
