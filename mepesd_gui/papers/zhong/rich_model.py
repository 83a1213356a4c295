"""SRMQ1, the spatial rich model with one quantisation step (Fridrich and Kodovský, 2012), as a baseline.

A submodel counts runs of four quantised residuals. Each is given here by one set of filters and one direction of
the run; it also counts every rotation and mirror image of those.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
import scipy

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_LIMIT, _RUN, _SIDE = 2, 4, 5
_LEVELS = 2 * _LIMIT + 1
_ALONG, _ACROSS, _BOTH = (False,), (True,), (False, True)  # whether a run goes down the columns

Filter = tuple[int, ...]  # 5x5, flattened; its centre is minus the quantisation step
Scan = tuple[frozenset[Filter], bool]

_SQUARE_3 = np.pad([[-1, 2, -1], [2, -4, 2], [-1, 2, -1]], 1)
_SQUARE_5 = np.array(
    [[-1, 2, -2, 2, -1], [2, -6, 8, -6, 2], [-2, 8, -12, 8, -2], [2, -6, 8, -6, 2], [-1, 2, -2, 2, -1]]
)
_COMPASS = {"N": (-1, 0), "NE": (-1, 1), "E": (0, 1), "SE": (1, 1), "S": (1, 0), "W": (0, -1), "NW": (-1, -1)}

# The minmax submodels, as the directions of their filters.
_ODD_ORDER = [
    *(("E W", runs) for runs in (_ALONG, _ACROSS)),  # 22h, 22v
    *(("E N W", runs) for runs in (_ALONG, _ACROSS)),  # 34h, 34v
    *(("E NE N NW", runs) for runs in (_ALONG, _ACROSS)),  # 48h, 48v
    *((compass, _BOTH) for compass in ("E N", "E N W S", "E NE N", "SE E NE N NW")),  # 24, 41, 34, 54
]
_SECOND_ORDER = [
    *(("E NE", runs) for runs in (_ALONG, _ACROSS)),  # 24h, 24v
    *((compass, _BOTH) for compass in ("E N", "E N NE", "E N NE NW")),  # 21, 32, 41
]
_EDGE = [("N S", _ALONG), ("N S", _ACROSS), ("N W", _BOTH), ("N W S E", _BOTH)]  # 22h, 22v, 24, 41


def _line(taps: dict[int, int]) -> Callable[[str], Array]:
    def towards(direction: str) -> Array:
        kernel, (down, across) = np.zeros((_SIDE, _SIDE), int), _COMPASS[direction]
        for step, tap in taps.items():
            kernel[2 + step * down, 2 + step * across] = tap
        return kernel

    return towards


def _edge(square: Array) -> Callable[[str], Array]:
    return lambda direction: np.rot90(square * (np.arange(_SIDE) <= 2)[:, None], "NWSE".index(direction))


def _symmetries(kernels: list[Array], runs: tuple[bool, ...]) -> frozenset[Scan]:
    def moved(kernel: Array, turns: int, mirrored: bool) -> Filter:
        return tuple(np.rot90(kernel[::-1] if mirrored else kernel, turns).ravel().tolist())

    return frozenset(
        (frozenset(moved(kernel, turns, mirrored) for kernel in kernels), down != bool(turns % 2))
        for turns, mirrored, down in product(range(4), (False, True), runs)
    )


@cache
def _submodels() -> list[frozenset[Scan]]:
    families = [
        (_line({0: -1, 1: 1}), "E", _ODD_ORDER),
        (_line({-1: 1, 0: -2, 1: 1}), "E", _SECOND_ORDER),
        (_line({-1: 1, 0: -3, 1: 3, 2: -1}), "E", _ODD_ORDER),
        (_edge(_SQUARE_3), "N", _EDGE),
        (_edge(_SQUARE_5), "N", _EDGE),
    ]
    return [
        _symmetries([kernel(direction) for direction in compass.split()], runs)
        for kernel, linear, minmax in families
        for compass, runs in [(linear, _ALONG), (linear, _ACROSS), *minmax]
    ] + [_symmetries([square], _BOTH) for square in (_SQUARE_3, _SQUARE_5)]


@cache
def _merged_bins(signs_alike: bool) -> Array:
    """Each run's bin. A run is merged with its reverse, and for a linear residual with its negative too."""
    bins = np.arange(_LEVELS**_RUN).reshape((_LEVELS,) * _RUN)
    lowest = np.minimum(bins, bins.T)
    if signs_alike:
        lowest = np.minimum(lowest, np.flip(lowest))
    return np.unique(lowest.ravel(), return_inverse=True)[1]


@njit(cache=True, nogil=True)
def _count_runs(levels: Array, down: bool, counts: Array) -> None:
    rows, columns = (1, 0) if down else (0, 1)
    for y in range(levels.shape[0] - (_RUN - 1) * rows):
        for x in range(levels.shape[1] - (_RUN - 1) * columns):
            run = 0
            for step in range(_RUN):
                run = run * _LEVELS + levels[y + step * rows, x + step * columns] + _LIMIT
            counts[run] += 1


def srmq1_features(pixels: Array) -> Array:
    """12,753 of them. Each submodel's bins sum to 1."""

    @cache
    def quantised(taps: Filter) -> Array:
        kernel = np.reshape(taps, (_SIDE, _SIDE))
        reach, step = int(np.abs(np.argwhere(kernel) - 2).max()), int(-kernel[2, 2])
        residual = scipy.ndimage.correlate(pixels.astype(np.int16), kernel)[reach:-reach, reach:-reach]
        return (np.sign(residual) * np.minimum((2 * np.abs(residual) + step) // (2 * step), _LIMIT)).astype(np.int8)

    features = []
    for scans in _submodels():
        counts, linear = np.zeros(_LEVELS**_RUN), all(len(filters) == 1 for filters, _ in scans)
        for filters, down in scans:
            levels = [quantised(taps) for taps in filters]
            for plane in levels if linear else (np.minimum.reduce(levels), -np.maximum.reduce(levels)):
                _count_runs(plane, down, counts)
        features.append(np.bincount(_merged_bins(linear), counts) / max(counts.sum(), 1))
    return np.concatenate(features).astype(np.float32)
