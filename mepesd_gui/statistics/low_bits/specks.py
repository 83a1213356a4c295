"""Lone pixels that differ faintly from flat surroundings, and fall as a key would scatter them.

Innocent specks come from compression, dither or a pattern. They are grey or regular, or spare the plainest areas.
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.statistics.low_bits.gates import at_least, at_most

_TILE, _NEIGHBOURS, _FAINT = 8, 24, 3  # pixels; pixels; grey levels
_SPECKS_A_CELL, _MOST_CELLS = 4, 64
_MOST_RINGS = 2000
_ONE_CHANNEL = 0.15  # what such a speck counts for


@njit(cache=True, nogil=True)
def _mark_changes(planes: Array, y: int, sideways: Array, upwards: Array) -> None:
    """Not zero where a pixel of a row differs from the next one, and from the one above."""
    sideways[:], upwards[:] = 0, 0
    for channel in range(len(planes)):
        row, above = planes[channel, y], planes[channel, max(y - 1, 0)]
        for x in range(len(row) - 1):
            sideways[x] |= row[x] ^ row[x + 1]
        for x in range(len(row)):
            upwards[x] |= row[x] ^ above[x]


@njit(cache=True, nogil=True)
def _sites(planes: Array) -> tuple[Array, Array]:
    """A site is a pixel whose 24 neighbours are identical. Returns those that differ from them, and each tile's count.

    The neighbours are identical if the four whole rows are flat, the two outer columns too, and so each end of the
    middle row.
    """
    _, height, width = planes.shape
    sites, inner = np.zeros((height // _TILE + 1, width // _TILE + 1), np.int32), max(width - 4, 0)
    sideways, upwards = np.zeros((5, width), np.uint8), np.zeros((5, width), np.uint8)  # of the last five rows
    across, down = np.empty(width, np.uint8), np.empty(width, np.uint8)
    is_site, by_column = np.empty(inner, np.uint8), np.zeros(inner, np.uint8)
    lone = [0][:0]
    for last in range(height):
        _mark_changes(planes, last, sideways[last % 5], upwards[last % 5])
        y = last - 2
        if y < 2:
            continue
        a, b, middle = sideways[(y - 2) % 5], sideways[(y - 1) % 5], sideways[y % 5]
        c, d = sideways[(y + 1) % 5], sideways[last % 5]
        for x in range(width):
            across[x] = a[x] | b[x] | c[x] | d[x]
        a, b, c, d = upwards[(y - 1) % 5], upwards[y % 5], upwards[(y + 1) % 5], upwards[last % 5]
        for x in range(width):
            down[x] = a[x] | b[x] | c[x] | d[x]
        for x in range(inner):
            rows = across[x] | across[x + 1] | across[x + 2] | across[x + 3]
            is_site[x] = (rows | down[x] | down[x + 4] | middle[x] | middle[x + 3]) == 0
        differing = np.uint8(0)
        for x in range(inner):
            by_column[x] += is_site[x]
            differing = max(differing, middle[x + 1] if is_site[x] else np.uint8(0))
        for x in range(inner if differing else 0):
            if is_site[x] and middle[x + 1]:
                lone.append(y * width + x + 2)
        if y % _TILE == _TILE - 1 or last == height - 1:
            for x in range(inner):
                sites[y // _TILE, (x + 2) // _TILE] += by_column[x]
            by_column[:] = 0
    return np.array(lone), sites


def _unevenness(sites: Array, specks: Array) -> float:
    """Tiles are dealt, in the order given, into cells with equally many sites.

    Returns how far the poorer cells fall short beyond counting noise, as a share of the mean. The richer ones
    are not asked, since a photograph in a screenshot adds specks of its own.
    """
    cells = max(min(int(specks.sum()) // _SPECKS_A_CELL, int(np.count_nonzero(sites)) // 4, _MOST_CELLS), 1)
    places = np.minimum((np.cumsum(sites) - sites / 2) * cells // sites.sum(), cells - 1).astype(int)
    size = np.bincount(places, sites, cells)
    rates = np.bincount(places, specks, cells)[size > 0] * sites.sum() / cells / size[size > 0]
    roots = 2 * np.sqrt(rates + 3 / 8)  # Anscombe's transform gives counts a variance of 1
    shortfall = 2 * np.mean(np.minimum(roots - np.quantile(roots, 0.6), 0) ** 2)
    return float(2 * np.sqrt(max(shortfall - 1.5 - 6 / np.sqrt(cells), 0)) / np.quantile(roots, 0.6))


def _spread(sites: Array, rows: Array, columns: Array) -> float:
    """Between 0 and 1. It asks only the rows that hold specks, since a short message may use only the first of them."""
    first = rows.min() // _TILE
    sites = sites[first : rows.max() // _TILE + 1]
    specks = np.bincount((rows // _TILE - first) * sites.shape[1] + columns // _TILE, minlength=sites.size)
    by_columns = specks.reshape(sites.shape).T.ravel()
    uneven = max(_unevenness(sites.ravel(), specks), _unevenness(sites.T.ravel(), by_columns))
    # Of the flat pixels, the share that no speck keeps from being sites.
    spared = (1 - len(rows) / sites.sum()) ** _NEIGHBOURS
    flat_share = sites.mean() / _TILE**2 / max(spared, 1e-9)
    return at_most(uneven, 0.05, 0.35) * at_least(flat_share, 0.3, 0.1)


def _irregularity(rows: Array, columns: Array, shape: tuple[int, ...]) -> float:
    """Between 0 and 1. A pattern repeats one distance between its dots."""
    routes = (rows * shape[1] + columns, np.sort(columns * shape[0] + rows))
    commonest = max(np.unique(np.diff(each), return_counts=True)[1].max() for each in routes)
    return at_most((commonest - 1) / len(rows), 0.05, 0.2)


def _loneliness(planes: Array, rows: Array, columns: Array, rate: float) -> float:
    """Between 0 and 1. Noise leaves a speck where it happens to be faint, so the next ring out is seldom flat."""
    down, across = np.array([(y, x) for y in range(-3, 4) for x in range(-3, 4) if 3 in (abs(y), abs(x))]).T
    rows, columns = (each[:: len(each) // _MOST_RINGS + 1, None] for each in (rows, columns))
    ring = planes[:, np.clip(rows + down, 0, planes.shape[1] - 1), np.clip(columns + across, 0, planes.shape[2] - 1)]
    flat = (ring == planes[:, rows, columns - 1]).all(axis=(0, 2)).mean()
    return at_least(flat / max((1 - rate) ** len(down), 0.05), 0.7, 0.3)


def _colourfulness(changed: Array) -> float:
    """Between 0 and 1, from [channel, speck]. Most tools use three channels alike, and most innocent specks do not."""
    return at_least(float(changed.sum(axis=1).min() / changed.sum()), 0.2, 0.05) if len(changed) > 1 else 0.0


def scattered_specks(planes: Array) -> float:
    """The number of specks in uint8 [channel, height, width], less what speaks for an innocent cause."""
    lone, sites = _sites(planes)
    flat = planes.reshape(len(planes), -1)
    steps = flat.take(lone, axis=1).astype(np.int16) - flat.take(lone - 1, axis=1)
    faint = (abs(steps) <= _FAINT).all(axis=0)
    (rows, columns), steps = np.divmod(lone[faint], planes.shape[2]), steps[:, faint]
    if len(rows) < 2:
        return float(len(rows))
    grey_share = float((steps == steps[0]).all(axis=0).mean()) if len(planes) > 1 else 0.0
    count = len(rows) * max(_colourfulness(steps != 0), _ONE_CHANNEL) * at_most(grey_share, 0.3, 0.6)
    # Once a factor is zero, the costlier ones are not needed.
    count = count and count * _irregularity(rows, columns, planes.shape[1:])
    count = count and count * _loneliness(planes, rows, columns, len(rows) / sites.sum())
    return count and count * max(_spread(sites, rows, columns), _spread(sites.T, columns, rows))
