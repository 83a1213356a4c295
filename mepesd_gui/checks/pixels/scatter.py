"""Measure how evenly some odd pixels are spread.

A hiding tool picks pixels by a key, with no regard to the picture. Edits and decoders act by place or by colour, so
what they disturb comes in clumps, or keeps to some areas or tones.
"""

from math import exp, sqrt
from typing import NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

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

    @property
    def chance(self) -> float:
        """That a filter or a decoder would leave so many odd pixels so evenly."""
        return exp(-_NATS_A_PIXEL * len(self.positions))


@njit(cache=True, nogil=True)
def _tile_counts(marks: Array) -> Array:
    height, width = marks.shape
    counts = np.zeros((-(-height // _TILE), -(-width // _TILE)), np.uint8)
    by_column = np.zeros(counts.shape[1] * _TILE, np.uint8)
    for y in range(height):
        for x in range(width):
            by_column[x] += marks[y, x]
        if y % _TILE == _TILE - 1 or y == height - 1:
            for tile in range(counts.shape[1]):
                for x in range(_TILE):
                    counts[y // _TILE, tile] += by_column[tile * _TILE + x]
            by_column[:] = 0
    return counts


def _sums(counts: Array, rows: int, columns: int) -> Array:
    """Over blocks of the given size."""
    down: Array = np.add.reduceat(counts, np.arange(0, counts.shape[0], rows), axis=0, dtype=np.int64)
    return np.add.reduceat(down, np.arange(0, counts.shape[1], columns), axis=1, dtype=np.int64)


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
    around = np.pad(crowded, 1)
    around = around[:-2] | around[1:-1] | around[2:]
    edited: Array = around[:, :-2] | around[:, 1:-1] | around[:, 2:]
    return edited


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


def _ignores_surroundings(values: Array, positions: Array, sample: Array) -> bool:
    """Whether the rate is the same at every tone and level of detail, and in calm places, which filters spare."""
    most = _MOST_VARIATION + _DEVIATIONS * sqrt(len(_BAND_SHARES)) / len(positions)
    positions = positions[:: len(positions) // _MOST_POSITIONS + 1]
    (*odd_levels, odd_activity), (*levels, activity) = (_surroundings(values, each) for each in (positions, sample))
    for pair in zip(odd_levels, levels, strict=True):
        if _variation(*(_BAND_SHARES @ np.bincount(each, minlength=256) for each in pair)) > most:
            return False
    limit = np.quantile(activity, np.clip(_CALM_COUNT / len(positions), *_CALM_SHARES), method="lower")
    expected = len(positions) * float((activity <= limit).mean())
    return int((odd_activity <= limit).sum()) >= _LEAST_CALM * expected - sqrt(expected)


def _is_even_by_area(odd_tiles: Array, known_tiles: Array, count: int, rate: float) -> bool:
    side = max(1, round(sqrt(_CELL_COUNT / rate) / _TILE))
    variation = _variation(_sums(odd_tiles, side, side), _sums(known_tiles, side, side))
    return variation <= _MOST_VARIATION + _DEVIATIONS * sqrt(2 / (_CELL_COUNT * count))


def _is_unclumped(odd: Array, known: Array, positions: Array, rate: float) -> bool:
    """By the correlation between neighbours."""
    neighbours = np.concatenate([positions + 1, positions + odd.shape[1]])
    neighbours = neighbours[neighbours < odd.size]
    beside = int(odd.ravel()[neighbours].sum()) / max(1, int(known.ravel()[neighbours].sum()))
    by_chance = _DEVIATIONS * sqrt(rate / (2 * len(positions))) + _CHANCE_PAIRS / (2 * len(positions))
    return (beside - rate) / max(1 - rate, 1e-9) <= _MOST_CLUMPING + _CLUMPING_BY_RATE * rate + by_chance


def even_scatter(odd: Array, known: Array, values: Array) -> Scatter | None:
    """None unless the odd pixels lie as a key would put them. `known` marks the pixels that could show a change.

    In grey, `values` must be the picture before the changes, which would otherwise pass for detail.
    """
    odd_tiles, known_tiles = (_tile_counts(each.view(np.uint8)) for each in (odd, known))
    if (edited := _edited_tiles(odd_tiles, known_tiles)) is None:
        return None
    everywhere, odd_tiles, known_tiles = int(known_tiles.sum()), odd_tiles * ~edited, known_tiles * ~edited
    count, exposure = int(odd_tiles.sum()), int(known_tiles.sum())
    if not count or 1 - exposure / everywhere > _MOST_EDITED:
        return None
    if not _is_even_by_area(odd_tiles, known_tiles, count, count / exposure):
        return None

    def unedited(places: Array) -> Array:
        rows, columns = np.divmod(places, odd.shape[1])
        kept: Array = places[~edited[rows // _TILE, columns // _TILE]]
        return kept

    positions = unedited(np.flatnonzero(odd))
    if not _is_unclumped(odd, known, positions, count / exposure):
        return None
    sample = np.random.default_rng(0).integers(odd.size, size=_SAMPLE)
    sample = unedited(sample[known.ravel()[sample]])
    return Scatter(positions) if len(sample) and _ignores_surroundings(values, positions, sample) else None
