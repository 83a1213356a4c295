"""Co-occurrences of noise residuals, weighted by the embedding map, in the manner of maxSRMd2."""

from functools import cache

import numpy as np

from mepesd_gui.embedding.filters import separable
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_MARGIN = 2
_AXES, _DIAGONALS = ((0, 1), (0, -1), (1, 0), (-1, 0)), ((1, 1), (-1, -1), (1, -1), (-1, 1))


@njit(cache=True, nogil=True, fastmath=True)
def _count(residual: Array, step: int, width: int, down: bool, positions: Array, weights: Array) -> Array:
    """Quantise to -2..2, and count the samples at offsets (0,0), (0,1), (1,2), (1,3) or their transposes."""
    low, high = np.int16((step + 1) // 2), np.int16((3 * step + 1) // 2)
    levels = np.empty(len(residual), np.uint16)
    for n in range(len(residual)):
        value = residual[n]
        levels[n] = (
            2 + np.int16(value >= low) + np.int16(value >= high) - np.int16(value <= -low) - np.int16(value <= -high)
        )
    along, aside = (width, 1) if down else (1, width)
    second, third, fourth = levels[along:], levels[2 * along + aside :], levels[3 * along + aside :]
    cells = np.empty(len(fourth), np.uint16)
    for n in range(len(cells)):
        cells[n] = levels[n] * np.uint16(125) + second[n] * np.uint16(25) + third[n] * np.uint16(5) + fourth[n]
    counts = np.zeros(625, np.float32)
    for n in range(len(positions)):
        counts[cells[positions[n]]] += weights[n]
    return counts


@cache
def _classes(merge_signs: bool) -> Array:
    """The class of each of the 625 cells once reversed, and perhaps negated, cells are merged."""
    cells = np.arange(625).reshape(5, 5, 5, 5)
    lowest = np.minimum(cells, cells.T)
    if merge_signs:
        lowest = np.minimum(lowest, np.flip(lowest))
    return np.unique(lowest.ravel(), return_inverse=True)[1]


class _Counter:
    def __init__(self, probabilities: Array) -> None:
        inner = probabilities[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        self._width = inner.shape[1]
        self._scans = []
        for down in (False, True):
            p = inner.T if down else inner
            strongest = np.zeros(p.shape, np.float32)
            strongest[:-1, :-3] = np.maximum(np.maximum(p[:-1, :-3], p[:-1, 1:-2]), np.maximum(p[1:, 2:-1], p[1:, 3:]))
            weights = (strongest.T if down else strongest).ravel()
            positions = np.flatnonzero(weights > 0.4 * weights.mean()).astype(np.uint32)  # the rest hardly count
            self._scans.append((down, positions, weights[positions]))

    def count(self, residual: Array, step: int, down: int) -> Array:
        return _count(residual.ravel(), step, self._width, *self._scans[down])

    def linear(self, across: Array, down: Array, step: int) -> Array:
        return _merge(self.count(across, step, 0) + self.count(down, step, 1), merge_signs=True)

    def extremes(self, residuals: list[Array], steps: tuple[int, ...]) -> list[Array]:
        least, most = np.minimum.reduce(residuals), np.maximum.reduce(residuals)
        return [
            _merge(
                np.sum([self.count(least, step, down) + self.count(most, step, down)[::-1] for down in (0, 1)], axis=0),
                merge_signs=False,
            )
            for step in steps
        ]


def _merge(counts: Array, merge_signs: bool) -> Array:
    merged = np.bincount(_classes(merge_signs), counts)
    return np.sqrt(merged / max(merged.sum(), 1e-9)).astype(np.float32)


def residual_features(pixels: Array, probabilities: Array, extremes: bool = True) -> Array:
    """Without `extremes`, only the linear residuals: a third of the time, and most of the power."""
    height, width = (side - 2 * _MARGIN for side in pixels.shape)
    image, counter = pixels.astype(np.int16), _Counter(probabilities)

    def at(dy: int, dx: int, plane: Array = image) -> Array:
        return plane[_MARGIN + dy :, _MARGIN + dx :][:height, :width]

    first = [at(y, x) - at(0, 0) for y, x in _AXES + _DIAGONALS]
    second = [first[k] + first[k + 1] for k in (0, 2, 4, 6)]
    third = [3 * at(y, x) - at(2 * y, 2 * x) - 3 * at(0, 0) + at(-y, -x) for y, x in _AXES]
    across = np.roll(image, 1, 1) + np.roll(image, -1, 1) - 2 * image
    down = np.roll(image, 1, 0) + np.roll(image, -1, 0) - 2 * image
    edges = [
        2 * at(0, 0, plane) - at(y, x, plane) for (y, x), plane in zip(_AXES, (down, down, across, across), strict=True)
    ]
    square3 = edges[2] + edges[3] - 2 * second[0]
    fourth = np.array([1, -4, 6, -4, 1])
    square5 = -separable(image, fourth, fourth)

    features = []
    for h, v, centre in (
        (first[0], first[2], 1),
        (second[0], second[1], 2),
        (third[0], third[2], 3),
        (edges[2], edges[0], 4),
    ):
        for step in (centre, 2 * centre):
            features += [counter.linear(h, v, step), counter.linear(v, h, step)]
    for square, centre in ((square3, 4), (square5, 36)):
        features += [counter.linear(square, square, step) for step in (centre, 2 * centre)]
    if not extremes:
        return np.concatenate(features)
    for group, centre in ((first[:4], 1), (first, 1), (second[:2], 2), (second, 2), (third, 3), (edges, 4)):
        features += counter.extremes(group, (centre, 2 * centre))
    return np.concatenate(features)


def channel_difference_features(planes: Array, probabilities: Array) -> Array:
    """The noise of a photograph's channels is alike; changes made to each channel are not."""
    counter, features = _Counter(probabilities), []
    rows, columns = slice(_MARGIN, -_MARGIN), slice(_MARGIN, -_MARGIN)
    for order in (1, 2):
        residuals = [
            [
                np.roll(
                    np.diff(difference, order, axis, append=np.take(difference, [-1] * order, axis)), order // 2, axis
                )[rows, columns]
                for axis in (1, 0)
            ]
            for difference in (planes[channel].astype(np.int16) - planes[1] for channel in (0, 2))
        ]
        for step in (1, 2 * order):
            features += [
                np.mean([counter.linear(pair[first], pair[1 - first], step) for pair in residuals], axis=0)
                for first in (0, 1)
            ]
    return np.concatenate(features)
