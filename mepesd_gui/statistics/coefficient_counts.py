"""Count a JPEG's small AC coefficients by frequency and by how busy their block is, which no sign affects."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array

MAGNITUDES = 6  # the last stands for all larger ones too
_CONTEXT_EDGES = (1, 2, 4, 6, 9, 13, 19, 28, 42)
_CONTEXT_OF = np.searchsorted(_CONTEXT_EDGES, np.arange(_CONTEXT_EDGES[-1] + 1), "right")
CONTEXTS = len(_CONTEXT_EDGES) + 1
# The luminance is cut into stretches, in the encoder's order, by its number of magnitudes above 1.
_STRETCHES, _FIRST_STRETCH, _GROWTH = 24, 128.0, 1.5
_ROW = 10  # of a block with a border of zeros


class Counts(NamedTuple):
    signed: Array  # [component, frequency, context, magnitude - 1, 1 if negative]
    stretches: Array  # of the luminance: [stretch, frequency, context, magnitude - 2], for magnitudes 2 to 5


@njit(cache=True, nogil=True)
def _count(blocks: Array, side: int, signed: Array, stretches: Array) -> int:
    """`side` is that of the squares of blocks in which the encoder goes. Returns the number of stretches."""
    sizes, places = np.zeros(_ROW * _ROW, np.int32), np.zeros(64, np.int32)
    rows, columns = blocks.shape[:2]
    stretch, used, limit = 0, 0, _FIRST_STRETCH
    for top in range(0, rows, side):
        for step in range(columns * min(side, rows - top)):
            column, down = divmod(step, min(side, rows - top))
            block, found, total = blocks[top + down, column], 0, 0
            for frequency in range(1, 64):
                places[found] = frequency
                found += block[frequency] != 0
            sizes[:] = 0
            for frequency in places[:found]:
                size = min(abs(int(block[frequency])), MAGNITUDES)
                sizes[_ROW + 1 + frequency + 2 * (frequency >> 3)] = size
                total += size
            sizes[_ROW + 1] = max(sizes[_ROW + 2], sizes[2 * _ROW + 1])  # the DC says nothing of detail
            if used >= limit and stretch < len(stretches) - 1:
                stretch, limit = stretch + 1, limit * _GROWTH
            for frequency in places[:found]:
                at = _ROW + 1 + frequency + 2 * (frequency >> 3)
                size, near = sizes[at], sizes[at - 1] + sizes[at + 1] + sizes[at - _ROW] + sizes[at + _ROW]
                if frequency in (1, 8):  # no coefficient may choose its own context
                    near -= sizes[_ROW + 1]
                far = sizes[at - _ROW - 1] + sizes[at - _ROW + 1] + sizes[at + _ROW - 1] + sizes[at + _ROW + 1]
                context = _CONTEXT_OF[min(2 * near + far + (total - size) // 3, len(_CONTEXT_OF) - 1)]
                signed[frequency, context, size - 1, int(block[frequency] < 0)] += 1
                used += size > 1
                if len(stretches) and 1 < size < MAGNITUDES:
                    stretches[stretch, frequency, context, size - 2] += 1
    return stretch + 1


def count_coefficients(picture: Jpeg) -> Counts:
    signed = np.zeros((len(picture.components), 64, CONTEXTS, MAGNITUDES, 2), np.int32)
    stretches = np.zeros((_STRETCHES, 64, CONTEXTS, MAGNITUDES - 2), np.int32)
    side = 2 if len(picture.components[-1].coefficients) < len(picture.luminance.coefficients) else 1
    planes = [
        np.ascontiguousarray(each.coefficients).reshape(len(each.coefficients), -1, 64) for each in picture.components
    ]
    for plane, counts in zip(planes[1:], signed[1:], strict=True):
        _count(plane, 1, counts, stretches[:0])
    return Counts(signed, stretches[: _count(planes[0], side, signed[0], stretches)])
