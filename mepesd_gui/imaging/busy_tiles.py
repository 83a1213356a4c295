"""Small tiles of one JPEG component, taken where it has detail."""

import numpy as np
from numba import njit

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.records.arrays import Array

TILE_BLOCKS = 16


@njit(cache=True, nogil=True)
def _energies(blocks: Array, steps: Array) -> Array:
    energies = np.empty(blocks.shape[:2], np.float32)
    for y in range(blocks.shape[0]):
        for x in range(blocks.shape[1]):
            total = 0
            for mode in range(1, 64):
                total += abs(blocks[y, x, mode]) * steps[mode]
            energies[y, x] = total
    return energies


def block_energies(part: Component) -> Array:
    """The sum of each block's dequantised AC magnitudes."""
    return _energies(part.coefficients.reshape(*part.coefficients.shape[:2], 64), part.table.ravel().astype(np.int32))


def tile_corners(part: Component) -> Array:
    """[tile, row or column], in blocks: an even grid that reaches every edge."""
    starts = [
        np.linspace(0, max(side - TILE_BLOCKS, 0), max(round(side / TILE_BLOCKS), 1)).astype(int)
        for side in part.coefficients.shape[:2]
    ]
    return np.stack(np.meshgrid(*starts, indexing="ij"), axis=-1).reshape(-1, 2)


def cut(blocks: Array, corners: Array, margin: int = 0) -> Array:
    """[tile, block row, block column, ...]. A margin past the picture's edge repeats the last block."""
    rows, columns = (
        np.clip(corners[:, axis, None] + np.arange(-margin, min(TILE_BLOCKS, side) + margin), 0, side - 1)
        for axis, side in enumerate(blocks.shape[:2])
    )
    return blocks[rows[:, :, None], columns[:, None, :]]


def busy_corners(part: Component, count: int) -> Array:
    """Tiles spread over the picture in proportion to their detail, since that is where embedding goes.

    The sample is systematic, not random, so a picture and its stego twin give nearly the same one.
    """
    corners = tile_corners(part)
    if len(corners) <= count:
        return corners
    detail = cut(block_energies(part), corners).mean(axis=(1, 2), dtype=float) + 1e-3
    for _ in range(count):  # no tile is drawn twice
        detail = np.minimum(detail, detail.sum() / count)
    places = np.searchsorted(np.cumsum(detail), (np.arange(count) + 0.5) * detail.sum() / count)
    return corners[np.unique(places)]
