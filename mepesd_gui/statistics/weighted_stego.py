"""Ker and Böhme's weighted stego, which finds replaced lowest bits without training."""

import numpy as np
from numba import njit

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import LOSSLESS, Domain
from mepesd_gui.records.methods import LSB_REPLACEMENT
from mepesd_gui.records.nulls import ScalarNull, Tail, Test
from mepesd_gui.statistics.interface import Statistic

_BANDS = 256
_SHARES = (1, 4, 12, 26, 64, 128)  # of _BANDS: how much of the image a sequential message may fill
_LARGEST_MEAN, _LARGEST_SPREAD = 1.5, 0.7  # of the largest sequential score on covers
_TAIL = Tail(1.0, 30)  # studentising leaves it nearly normal


@njit(cache=True, nogil=True, fastmath=True)
def _weighted_stego_sums(plane: Array, sums: Array) -> None:
    """Add each pixel's weighted-stego term to [0, band of rows, value pair] and [1, band of columns, value pair]."""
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
        by_row = sums[0, y * _BANDS // height]
        for x in range(width - 2):
            pair = row[x + 1] >> 1
            by_row[pair] += terms[x]
            sums[1, column_bands[x + 1], pair] += terms[x]


def _studentised(by_pair: Array) -> Array:
    """Replacement pushes every pair of grey values the same way; a stretched histogram pushes each its own way."""
    by_pair = by_pair[..., 1:-1]  # clipped black and white are lopsided by nature
    by_pair = np.sign(by_pair) * np.sqrt(np.abs(by_pair))
    return by_pair.sum(axis=-1) / np.sqrt((by_pair**2).sum(axis=-1) + 1)


class WeightedStego(Statistic):
    """Reads two scores: of bits scattered over the image, and of bits filled in from one edge."""

    name, label, domains, whole_file = "weighted-stego", "replaced lowest bits", LOSSLESS, True

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        sums = np.zeros((2, _BANDS, 128))
        for plane in picture.planes:
            _weighted_stego_sums(plane, sums)
        # Tools start at the top or at the left; a BMP is stored from the bottom.
        starts = np.stack([sums[0], sums[0, ::-1], sums[1]]).cumsum(axis=1)[:, np.array(_SHARES) - 1]
        sequential = (_studentised(starts).max() - _LARGEST_MEAN) / _LARGEST_SPREAD
        return np.array([_studentised(sums[0].sum(axis=0)), sequential], np.float32)

    def null(self, models: ModelSet, domain: Domain, stratum: str) -> ScalarNull:
        return ScalarNull((Test(LSB_REPLACEMENT, 0.05, 1.0, _TAIL, _TAIL),) * 2)
