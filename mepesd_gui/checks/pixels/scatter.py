"""Measure how evenly some odd pixels are spread.

A hiding tool picks pixels by a key, with no regard to the picture. Edits and decoders act by place or by colour, so
what they disturb comes in clumps, or keeps to some areas or tones.
"""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation

from mepesd_gui.records.arrays import Array

_TILE = 8
_ZONES = 5  # along each side: the median zone gives the rate away from any caption
_EDIT_DEVIATIONS, _EDIT_PIXELS = 5, 2  # a tile so far over that rate was edited, and is set aside with its neighbours
_CELL_COUNT = 6  # odd pixels expected in each cell of the test of areas
_BAND = 16  # levels; each pixel is shared between two bands, so that a step of one hardly moves it
_DETAIL_SCALE = 24  # levels for each doubling of the Laplacian
_SAMPLE = _MOST_POSITIONS = 20_000  # pixels that stand for all of their kind
_CALM_COUNT, _CALM_SHARES = (
    300,
    (0.02, 0.25),
)  # the calmest surroundings: so many odd pixels' worth, within these shares
_BAND_SHARES = np.maximum(0, 1 - abs(np.arange(256) / _BAND - np.arange(256 // _BAND + 1)[:, None]))


# What a key's scatter stays within. It is not quite even, since some tints hide more changes than others.
_MOST_EDITED = 0.25
_MOST_CLUMPING, _CLUMPING_BY_RATE, _CHANCE_PAIRS = 0.003, 0.02, 3
_MOST_VARIATION = 0.09
_MOST_BY_LEVEL = 1.0  # moving every pixel of half the levels gives 1, and of fewer levels more
_LEAST_CALM = 0.68
_DEVIATIONS = 3  # allowed for chance, on each measure
# An edit's odd pixels differ from a key's by about this much evidence each, over the five measures.
_NATS_A_PIXEL = 0.12


class Scatter(NamedTuple):
    positions: Array  # of the odd pixels outside edited areas
    rate: float  # their share of the pixels that could show a change
    edited: float  # the share of such pixels that was set aside
    clumping: float  # the correlation between neighbours
    by_area: float  # the squared coefficient of variation of the rate, beyond chance
    by_tone: float
    by_detail: float
    calm: int  # odd pixels in the calmest surroundings, where filters change nothing
    calm_expected: float  # from a key

    @property
    def chance(self) -> float:
        """That a filter or a decoder would leave so many odd pixels so evenly; 1 if they are not even."""
        count = len(self.positions)
        by_chance = _DEVIATIONS * sqrt(self.rate / (2 * count)) + _CHANCE_PAIRS / (2 * count)
        even = (
            self.edited <= _MOST_EDITED
            and self.clumping <= _MOST_CLUMPING + _CLUMPING_BY_RATE * self.rate + by_chance
            and self.by_area <= _MOST_VARIATION + _DEVIATIONS * sqrt(2 / (_CELL_COUNT * count))
            and max(self.by_tone, self.by_detail) <= _MOST_VARIATION + _DEVIATIONS * sqrt(len(_BAND_SHARES)) / count
            and self.calm >= _LEAST_CALM * self.calm_expected - sqrt(self.calm_expected)
        )
        return exp(-_NATS_A_PIXEL * count) if even else 1.0


def _sums(counts: Array, rows: int, columns: int, dtype: type = np.int64) -> Array:
    """Over blocks of the given size."""
    down: Array = np.add.reduceat(counts, np.arange(0, counts.shape[0], rows), axis=0, dtype=dtype)
    return np.add.reduceat(down, np.arange(0, counts.shape[1], columns), axis=1, dtype=dtype)


def _variation(observed: Array, exposure: Array) -> float:
    """Pearson's statistic less its degrees of freedom, for each odd pixel. Nearly empty classes count as one pixel."""
    expected = exposure * (observed.sum() / exposure.sum())
    return float((((observed - expected) ** 2 - expected) / np.maximum(expected, 1)).sum() / observed.sum())


def keeps_to_levels(odd_levels: Array, all_levels: Array) -> bool:
    """A round trip through a curve moves all pixels of some levels, which may be spread over every tone."""
    return _variation(*(np.bincount(each, minlength=256) for each in (odd_levels, all_levels))) > _MOST_BY_LEVEL


def _edited_tiles(odd_tiles: Array, known_tiles: Array) -> Array | None:
    zone = [-(side // -_ZONES) for side in odd_tiles.shape]
    odd_zones, known_zones = _sums(odd_tiles, *zone), _sums(known_tiles, *zone)
    usable = known_zones > known_zones.mean() / 2
    if not usable.any() or not (usual := np.median(odd_zones[usable] / known_zones[usable])):
        return None
    expected = usual * known_tiles
    crowded = odd_tiles > expected + _EDIT_DEVIATIONS * np.sqrt(expected) + _EDIT_PIXELS
    return binary_dilation(crowded, np.ones((3, 3)))


def _surroundings(values: Array, positions: Array) -> tuple[Array, Array, Array]:
    """For some pixels: their tone, their detail (both 0 to 255), and how much the four around each differ.

    The last is in tint where there is colour, since filters leave a flat tint alone.
    """
    width, pixels = values.shape[1], values.reshape(-1, values.shape[2])
    steps = np.array([[0], [-1], [-width], [1], [width]])
    near = pixels.take(positions + steps, axis=0, mode="clip").astype(np.int16)
    own, around = near[0], near[1:]
    if values.shape[2] >= 3:
        red, green, blue = (4 * own - around.sum(axis=0, dtype=np.int16)).T[:3]
        detail = np.clip(green, np.minimum(red, blue), np.maximum(red, blue))  # the median, which one change spares
        tone, around = own[:, 1], around[..., [0, 2]] - around[..., 1:2]
    else:
        tone, detail, around = own[:, 0], (4 * own - around.sum(axis=0))[:, 0], around[..., :1]
    activity = abs(around - np.roll(around, 1, axis=0)).sum(axis=(0, 2))
    return tone, (_DETAIL_SCALE * np.log2(1 + abs(detail) / 2)).astype(np.uint8), activity


def _by_surroundings(values: Array, positions: Array, sample: Array) -> tuple[float, float, int, float]:
    positions = positions[:: len(positions) // _MOST_POSITIONS + 1]
    (*odd_levels, odd_activity), (*levels, activity) = (_surroundings(values, each) for each in (positions, sample))
    by_tone, by_detail = (
        _variation(*(_BAND_SHARES @ np.bincount(each, minlength=256) for each in pair))
        for pair in zip(odd_levels, levels, strict=True)
    )
    limit = np.quantile(activity, np.clip(_CALM_COUNT / len(positions), *_CALM_SHARES), method="lower")
    return by_tone, by_detail, int((odd_activity <= limit).sum()), len(positions) * float((activity <= limit).mean())


def measure_scatter(odd: Array, known: Array, values: Array) -> Scatter | None:
    """`known` marks the pixels that could show a change. None if most zones have no odd pixel.

    In grey, `values` must be the picture before the changes, which would otherwise pass for detail.
    """
    odd_tiles, known_tiles = (_sums(each.view(np.uint8), _TILE, _TILE, np.uint8) for each in (odd, known))
    if (edited := _edited_tiles(odd_tiles, known_tiles)) is None:
        return None
    width = odd.shape[1]
    sample = np.random.default_rng(0).integers(odd.size, size=_SAMPLE)
    positions, sample = (
        each[~edited[each // width // _TILE, each % width // _TILE]]
        for each in (np.flatnonzero(odd), sample[known.ravel()[sample]])
    )
    if not len(positions) or not len(sample):
        return None
    exposure = int(known_tiles[~edited].sum(dtype=np.int64))
    rate = len(positions) / exposure
    neighbours = np.concatenate([positions + 1, positions + width])
    neighbours = neighbours[neighbours < odd.size]
    beside = int(odd.ravel()[neighbours].sum()) / max(1, int(known.ravel()[neighbours].sum()))
    side = max(1, round(sqrt(_CELL_COUNT / rate) / _TILE))
    return Scatter(
        positions,
        rate,
        1 - exposure / int(known_tiles.sum(dtype=np.int64)),
        (beside - rate) / max(1 - rate, 1e-9),
        _variation(_sums(odd_tiles * ~edited, side, side), _sums(known_tiles * ~edited, side, side)),
        *_by_surroundings(values, positions, sample),
    )
