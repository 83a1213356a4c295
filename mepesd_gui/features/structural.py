"""Tests for lowest-bit replacement that need no training. Each result is at most about standard normal on covers.

They are cheap, so they read the whole file however large it is.
"""

import numpy as np
from numba import njit

from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.records.arrays import Array

_BANDS = 256
_SHARES = (1, 4, 12, 26, 64, 128)  # of _BANDS: how much of the image a sequential message may fill
_CONTEXTS = 24
TEST_COUNT = 2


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


def _lossless_tests(planes: Array) -> tuple[float, float]:
    sums = np.zeros((2, _BANDS, 128))
    for plane in planes:
        _weighted_stego_sums(plane, sums)
    # Tools start at the top or at the left; a BMP is stored from the bottom.
    starts = np.stack([sums[0], sums[0, ::-1], sums[1]]).cumsum(axis=1)[:, np.array(_SHARES) - 1]
    sequential = (_studentised(starts).max() - 1.5) / 0.7  # the largest of these on covers, standardised
    return float(_studentised(sums[0].sum(axis=0))), float(sequential)


@njit(cache=True, nogil=True)
def _counts_by_activity(blocks: Array, counts: Array) -> None:
    """Count the values -3..3 by the size of the coefficients around them, which no sign affects."""
    sizes = np.zeros((10, 10), np.int32)
    for block in blocks:
        for v in range(8):
            for u in range(8):
                sizes[v + 1, u + 1] = min(abs(block[v, u]), 6)
        for v in range(8):
            for u in range(max(0, 2 - v), 8):  # the lowest frequencies follow the lighting, and are lopsided
                value = block[v, u]
                if value != 0 and -3 <= value <= 3:
                    near = sizes[v, u + 1] + sizes[v + 2, u + 1] + sizes[v + 1, u] + sizes[v + 1, u + 2]
                    far = sizes[v, u] + sizes[v, u + 2] + sizes[v + 2, u] + sizes[v + 2, u + 2]
                    counts[v * 8 + u, min(near + far // 2, _CONTEXTS - 1) // 3, value + 3] += 1


def _jpeg_tests(picture: Jpeg) -> tuple[float, float]:
    """Saving twice treats +c and -c alike. Replacing lowest bits pairs -1 with -2 but 2 with 3."""
    counts: Array = np.zeros((len(picture.components), 64, _CONTEXTS // 3, 7))
    for part, part_counts in zip(picture.components, counts, strict=True):
        _counts_by_activity(part.coefficients.reshape(-1, 8, 8), part_counts)
    counts = counts.reshape(-1, 7)
    sizes, surplus = counts[:, 4:] + counts[:, 2::-1], counts[:, 2::-1] - counts[:, 4:]  # of magnitudes 1, 2, 3

    # Many cameras round towards one sign. Replacement never changes a sign, so any imbalance of signs
    # measures that bias, and widens the tests by as much.
    imbalance = surplus.sum() ** 2 / (sizes.sum() + 1)

    def test(weights: Array) -> float:
        return float((weights * surplus).sum() / np.sqrt(((weights**2 * sizes).sum() + 1) * max(1, imbalance - 1)))

    # OutGuess keeps the totals, but moves -2 to where ones are common and -1 to where twos are.
    twos = (sizes[:, 1].sum() + 1) / (sizes[:, 0].sum() + 1)
    odds = twos * (sizes[:, 0] + 2) / (sizes[:, 1] + 2 * twos)
    outguess = np.stack(
        [np.log1p(0.3 * min(twos, 1) * (1 / odds - 1)), np.log1p(0.3 * (odds - 1)), np.zeros_like(odds)], axis=1
    )
    return test(outguess), test(np.array([-min(twos, 1), 1.0, -0.5]))


def structural_tests(picture: Picture) -> Array:
    """Lossless: scattered and sequential replacement. JPEG: OutGuess and JSteg."""
    return np.array(_jpeg_tests(picture) if isinstance(picture, Jpeg) else _lossless_tests(picture.planes), np.float32)
