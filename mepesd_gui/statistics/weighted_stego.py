"""Ker and Böhme's weighted stego, which finds replaced lowest bits without training."""

import numpy as np
from numba import njit

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import LOSSLESS, Domain
from mepesd_gui.records.methods import LSB_REPLACEMENT
from mepesd_gui.statistics.interface import Filters, Statistic, Test

_BANDS = 256
_SHARES = (1, 4, 12, 26, 64, 128)  # of _BANDS: how much of the image a sequential message may fill
_MOST_IMBALANCE = 0.2  # of a pair of values, beyond counting noise
_HALF_ALLOWANCE = 2.0  # by so much one half of the values may fall short of the whole


@njit(cache=True, nogil=True, fastmath=True)
def _weighted_stego_sums(plane: Array, sums: Array, counts: Array) -> None:
    """Add each pixel's weighted-stego term to [0, band of rows, value pair] and [1, band of columns, value pair].

    `counts` has the same bands, and counts the pixels of each value.
    """
    height, width = plane.shape
    terms = np.empty(width, np.float32)
    column_bands = (np.arange(width) * _BANDS // width).astype(np.uint32)
    for y in range(1, height - 1):
        above, row, below = plane[y - 1], plane[y], plane[y + 1]
        for x in range(width - 2):
            north, south, west, east = (
                np.float32(above[x + 1]),
                np.float32(below[x + 1]),
                np.float32(row[x]),
                np.float32(row[x + 2]),
            )
            corners = np.float32(above[x]) + np.float32(above[x + 2]) + np.float32(below[x]) + np.float32(below[x + 2])
            mean = (north + south + west + east) * np.float32(0.25)
            variance = (
                (north - mean) ** 2 + (south - mean) ** 2 + (west - mean) ** 2 + (east - mean) ** 2
            ) * np.float32(0.25)
            error = np.float32(row[x + 1]) - (np.float32(2) * mean - corners * np.float32(0.25))
            terms[x] = error * np.float32(2 * (row[x + 1] & 1) - 1) / (np.float32(5) + variance)
        by_row, row_counts = sums[0, y * _BANDS // height], counts[0, y * _BANDS // height]
        for x in range(width - 2):
            pair = row[x + 1] >> 1
            by_row[pair] += terms[x]
            sums[1, column_bands[x + 1], pair] += terms[x]
            row_counts[row[x + 1]] += 1
            counts[1, column_bands[x + 1], row[x + 1]] += 1


def _t(terms: Array, chosen: Array) -> Array:
    total, squares = (terms * chosen).sum(axis=-1), (terms**2 * chosen).sum(axis=-1)
    return total / np.sqrt(squares - total**2 / np.maximum(chosen.sum(axis=-1), 1) + 1)


def _studentised(by_pair: Array, counts: Array) -> Array:
    """Student's t across the pairs of grey values, from [..., pair] and [..., value].

    Replacement pushes every pair the same way, dark or bright, and makes its two values more alike in number.
    A stretched histogram pushes each pair its own way, and rounding or dither leaves some lopsided or unmoved.
    """
    even, odd = counts[..., 2:-2:2], counts[..., 3:-2:2]  # clipped black and white are lopsided by nature
    sizes = np.sqrt(np.abs(by_pair[..., 1:-1]))
    lopsided = np.abs(even - odd) > _MOST_IMBALANCE * (even + odd) + 2 * np.sqrt(even + odd)
    terms, weights = np.where(lopsided, -1, np.sign(by_pair[..., 1:-1])) * sizes, (even + odd) ** 0.25
    dark = weights.cumsum(axis=-1) <= weights.sum(axis=-1, keepdims=True) / 2
    weaker_half = np.minimum(_t(terms, dark), _t(terms, ~dark))
    return np.minimum(_t(terms, dark | ~dark), np.sqrt(2) * weaker_half + _HALF_ALLOWANCE)


def _prefixes(bands: Array) -> Array:
    """Tools start at the top or at the left; a BMP is stored from the bottom."""
    return np.stack([bands[0], bands[0, ::-1], bands[1]]).cumsum(axis=1)[:, np.array(_SHARES) - 1]


class WeightedStego(Statistic):
    """Reads two scores: of bits scattered over the image, and of bits filled in from one edge."""

    name, label, domains, whole_file = "weighted-stego", "replaced lowest bits", LOSSLESS, True
    version = 2

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        sums, counts = np.zeros((2, _BANDS, 128)), np.zeros((2, _BANDS, 256), np.int32)
        for plane in picture.planes:
            _weighted_stego_sums(plane, sums, counts)
        scattered = _studentised(sums[0].sum(axis=0), counts[0].sum(axis=0))
        return np.array([scattered, _studentised(_prefixes(sums), _prefixes(counts)).max()], np.float32)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return Filters.plain(*(Test(name, LSB_REPLACEMENT, 0.05, 1.0) for name in ("scattered", "sequential")))
