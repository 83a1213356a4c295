"""What the trace model reads from tiles of a JPEG's luminance: the traces of embedding, and of earlier processing."""

import numpy as np
from numba import njit

from mepesd_gui.features.jpeg_coefficients import size_shares
from mepesd_gui.features.jpeg_residuals import Bank, coarseness, filter_bank, residual_shares
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.busy_tiles import block_energies
from mepesd_gui.records.arrays import Array

GROUP_TILES = 12
HISTORY_FEATURES = 141
_BUSY_BANK, _BUSY_CAPS = ((0.55, 0.75, 1.0, 1.4), 6), np.array([0.5, 1.2, 2.8, 6.5], np.float32)
# Adaptive methods spare the quiet windows, which therefore show how blocky the source itself is.
_QUIET_BANK, _QUIET_CAPS = ((0.75, 1.2), 0), np.array([0.4, 1.4], np.float32)
_QUIET_WEIGHT, _SIZES_WEIGHT, _HISTORY_WEIGHT = 0.5, 0.15, 0.1  # beside the busy windows' residuals
_BUSY = (0.3, 0.7)  # quantiles of detail: a window is quiet below the first, and counts fully above the second
_LARGEST_SIZE = 40
_ZONES = np.searchsorted([1, 2, 3, 5, 7, 9], np.add.outer(np.arange(8), np.arange(8)).ravel()[1:])
_ZONE_SUMS = np.eye(_ZONES.max() + 1)[_ZONES].T
_GRID_FREQUENCIES = np.array([1, 2, 3, 6, 10, 14, 4, 8, 12, 16]) / 32  # in cycles a pixel
_HOLLOWS = np.array([-3.0, -2.0, -1.2, -0.6, -0.25, 0.25, 0.6, 1.2, 2.0, 3.0])  # log of a bin's neighbours over itself


@njit(cache=True, nogil=True)
def _size_counts(blocks: Array) -> Array:
    counts = np.zeros((63, _LARGEST_SIZE + 1))
    for block in blocks:
        for mode in range(1, 64):
            counts[mode - 1, min(abs(block[mode]), _LARGEST_SIZE)] += 1
    return counts


def _histogram_features(tiles: Array) -> Array:
    """An earlier save leaves peaks and gaps in each frequency's histogram, and embedding fills the gaps."""
    counts = _size_counts(tiles.reshape(-1, 64))[:, :-1]
    shares = (_ZONE_SUMS @ counts[:, :4]) / (_ZONE_SUMS @ counts.sum(axis=1) + 1)[:, None]
    counts[:, 0] *= 2  # the other sizes have two signs
    own, around = counts[:, 1:-1], np.sqrt((counts[:, :-2] + 2) * (counts[:, 2:] + 2))
    hollows, sureness = np.log(around / (own + 2)), np.sqrt(np.maximum(own, around))
    sureness *= sureness > 4
    places = np.searchsorted(_HOLLOWS, hollows) + (len(_HOLLOWS) + 1) * _ZONES[:, None]
    spread = np.bincount(places.ravel(), sureness.ravel(), len(_ZONE_SUMS) * (len(_HOLLOWS) + 1))
    spread = spread.reshape(len(_ZONE_SUMS), -1)
    first = (_ZONE_SUMS @ (hollows * sureness)[:, :3]) / (_ZONE_SUMS @ sureness[:, :3] + 4)
    return np.concatenate(
        [np.sqrt(spread / (spread.sum(axis=1, keepdims=True) + 20)), np.sqrt(shares), first / 4], axis=1
    ).ravel()


def _grid_features(pixels: Array) -> Array:
    """How the steps between pixels vary with periods of up to 32, which scaling and earlier blocks leave."""
    found = []
    for planes in (pixels, pixels.swapaxes(1, 2)):
        steps = np.minimum(np.abs(np.diff(planes, 2, axis=2)), 4).mean(axis=1)
        steps = steps / (steps.mean(axis=1, keepdims=True) + 0.05)
        waves = np.exp(2j * np.pi * np.outer(np.arange(steps.shape[1]), _GRID_FREQUENCIES))
        found.append(np.abs((steps - steps.mean(axis=1, keepdims=True)) @ waves).mean(axis=0) / steps.shape[1])
    return np.sqrt(np.mean(found, axis=0))


def _group_features(tiles: Array, table: Array) -> Array:
    count, rows = tiles.shape[:2]
    stacked = Component(tiles.reshape(-1, *tiles.shape[2:]), table)
    pixels, energies = (stacked.pixels() - 128) / coarseness(table), block_energies(stacked).reshape(tiles.shape[:3])
    detail = energies[:, 1:, 1:] + energies[:, 1:, :-1] + energies[:, :-1, 1:] + energies[:, :-1, :-1]
    least, full = np.quantile(detail, _BUSY)

    def shares(weights: Array, filters: Bank, caps: Array) -> Array:
        tile, row, column = np.nonzero(weights)
        corners = 8 * np.stack([tile * rows + row, column], axis=1)
        return residual_shares(pixels, corners, weights[tile, row, column].astype(np.float32), filters, caps)

    levels = np.log1p(np.quantile(detail, [0.1, 0.3, 0.5, 0.7, 0.9]) / (4 * coarseness(table))) / 5
    history = [_histogram_features(tiles), _grid_features(pixels.reshape(count, 8 * rows, -1)), levels]
    parts = [
        shares(np.minimum(detail / (full + 1), 1) * (detail > least), filter_bank(*_BUSY_BANK), _BUSY_CAPS),
        _QUIET_WEIGHT * shares((detail <= least) & (detail > 0), filter_bank(*_QUIET_BANK), _QUIET_CAPS),
        _SIZES_WEIGHT * size_shares(stacked.coefficients),
        _HISTORY_WEIGHT * np.concatenate(history),
    ]
    return np.concatenate(parts, dtype=np.float32)


def trace_features(tiles: Array, table: Array) -> Array:
    """From [tile, block row, block column, 8, 8] to [group of tiles, feature]. The last features tell the history."""
    groups = max(1, round(len(tiles) / GROUP_TILES))
    return np.stack([_group_features(tiles[first::groups], table) for first in range(groups)])
