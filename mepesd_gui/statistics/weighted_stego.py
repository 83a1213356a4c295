"""Ker and Böhme's weighted stego, which finds replaced lowest bits without training."""

import numpy as np

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.domains import LOSSLESS, Domain
from mepesd_gui.records.methods import LSB_REPLACEMENT
from mepesd_gui.statistics.interface import Filters, Statistic, Test

_BANDS = 256
_SHARES = np.array([1, 4, 12, 26, 64, 128])  # of _BANDS: how much of the image a sequential message may fill
# The bands at which zones start. No pixel needs to be placed more finely.
_COLUMN_ZONES, _ROW_ZONES = np.r_[0, _SHARES], np.r_[0, _SHARES, _BANDS - _SHARES[-2::-1]]
_COPIES = 4  # of each table, so that neighbours of one value do not wait for each other
_MOST_IMBALANCE = 0.2  # of a pair of values, beyond counting noise
_HALF_ALLOWANCE = 2.0  # by so much one half of the values may fall short of the whole


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _terms(above: Array, row: Array, below: Array, terms: Array) -> None:
    """Each inner pixel's weighted-stego term."""
    quarter = np.float32(0.25)
    for x in range(len(terms)):
        north, south = np.float32(above[x + 1]), np.float32(below[x + 1])
        west, east = np.float32(row[x]), np.float32(row[x + 2])
        corners = np.float32(above[x]) + np.float32(above[x + 2]) + np.float32(below[x]) + np.float32(below[x + 2])
        mean = (north + south + west + east) * quarter
        up, down, left, right = north - mean, south - mean, west - mean, east - mean
        variance = (up * up + down * down + left * left + right * right) * quarter
        error = np.float32(row[x + 1]) - (np.float32(2) * mean - corners * quarter)
        terms[x] = (error if row[x + 1] & 1 else -error) / (np.float32(5) + variance)


@njit(cache=True, nogil=True)
def _zone_totals(planes: Array, tops: Array, lefts: Array) -> Array:
    """[zone of rows, zone of columns, value]: the sum of the terms, plus i times the number of pixels.

    `tops` and `lefts` hold each zone's first inner pixel, and then the end of the last.
    """
    totals = np.zeros((len(tops) - 1, len(lefts) - 1, 256), np.complex128)
    tables, terms = np.empty((len(lefts) - 1, _COPIES, 256), np.complex128), np.empty(lefts[-1], np.float32)
    for down in range(len(totals)):
        tables[:] = 0
        for channel in range(len(planes)):
            for y in range(tops[down], tops[down + 1]):
                _terms(planes[channel, y], planes[channel, y + 1], planes[channel, y + 2], terms)
                values = planes[channel, y + 1, 1:]
                for across in range(len(tables)):
                    table = tables[across]
                    for x in range(np.uint64(lefts[across]), np.uint64(lefts[across + 1])):
                        table[x % np.uint64(_COPIES), values[x]] += complex(terms[x], 1.0)
        for across in range(len(tables)):
            for copy in range(_COPIES):
                for value in range(256):
                    totals[down, across, value] += tables[across, copy, value]
    return totals


def _starts(zones: Array, side: int) -> Array:
    starts: Array = (-(np.append(zones, _BANDS) * side // -_BANDS) - 1).clip(0, max(side - 2, 0))
    return starts


def _t(terms: Array, chosen: Array) -> Array:
    total, squares = (terms * chosen).sum(axis=-1), (terms**2 * chosen).sum(axis=-1)
    return total / np.sqrt(squares - total**2 / np.maximum(chosen.sum(axis=-1), 1) + 1)


def _studentised(totals: Array) -> Array:
    """Student's t across the pairs of grey values, from totals [..., value].

    Replacement pushes every pair the same way, dark or bright, and makes its two values more alike in number.
    A stretched histogram pushes each pair its own way, and rounding or dither leaves some lopsided or unmoved.
    """
    by_pair, counts = totals.real[..., ::2] + totals.real[..., 1::2], totals.imag
    even, odd = counts[..., 2:-2:2], counts[..., 3:-2:2]  # clipped black and white are lopsided by nature
    sizes = np.sqrt(np.abs(by_pair[..., 1:-1]))
    lopsided = np.abs(even - odd) > _MOST_IMBALANCE * (even + odd) + 2 * np.sqrt(even + odd)
    terms, weights = np.where(lopsided, -1, np.sign(by_pair[..., 1:-1])) * sizes, (even + odd) ** 0.25
    dark = weights.cumsum(axis=-1) <= weights.sum(axis=-1, keepdims=True) / 2
    weaker_half = np.minimum(_t(terms, dark), _t(terms, ~dark))
    return np.minimum(_t(terms, dark | ~dark), np.sqrt(2) * weaker_half + _HALF_ALLOWANCE)


def _prefixes(totals: Array) -> Array:
    """Tools start at the top or at the left; a BMP is stored from the bottom."""
    rows, columns = totals.sum(axis=1), totals.sum(axis=0)
    return np.stack([each[: len(_SHARES)] for each in (rows, rows[::-1], columns)]).cumsum(axis=1)


class WeightedStego(Statistic):
    """Reads two scores: of bits scattered over the image, and of bits filled in from one edge."""

    name, label, domains, whole_file = "weighted-stego", "replaced lowest bits", LOSSLESS, True
    version = 2

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        height, width = picture.shape
        totals = _zone_totals(picture.planes, _starts(_ROW_ZONES, height), _starts(_COLUMN_ZONES, width))
        return np.array([_studentised(totals.sum(axis=(0, 1))), _studentised(_prefixes(totals)).max()], np.float32)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return Filters.plain(*(Test(name, LSB_REPLACEMENT, 0.05, 1.0) for name in ("scattered", "sequential")))
