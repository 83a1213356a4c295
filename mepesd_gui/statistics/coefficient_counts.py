"""Count a JPEG's small AC coefficients by frequency and by how busy their block is, which no sign affects."""

from typing import NamedTuple

import numpy as np

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

MAGNITUDES = 6  # the last stands for all larger ones too
_CONTEXT_EDGES = (1, 2, 4, 6, 9, 13, 19, 28, 42)
_CONTEXT_OF = np.searchsorted(_CONTEXT_EDGES, np.arange(100 * MAGNITUDES) // 3, "right").astype(np.uint8)  # by thirds
CONTEXTS = len(_CONTEXT_EDGES) + 1
# The luminance is cut into stretches, in the encoder's order, by its number of magnitudes above 1.
_STRETCHES, _FIRST_STRETCH, _GROWTH = 24, 128.0, 1.5
_ROW = 10  # of a block with a border of zeros
_PLACE = (
    (_ROW + 1 + np.add.outer(_ROW * np.arange(8), np.arange(8))).ravel().astype(np.uint8)
)  # of each frequency there


class Counts(NamedTuple):
    signed: Array  # [component, frequency, context, magnitude - 1, 1 if negative]
    stretches: Array  # of the luminance: [stretch, frequency, context, magnitude - 2], for magnitudes 2 to 5


@njit(cache=True, nogil=True)
def _count(blocks: Array, side: int, counts: Array) -> int:
    """Fills [stretch, all of one component's `Counts.signed`], and returns the number of stretches.

    `side` is that of the squares of blocks in which the encoder goes. The loops have no branches, for speed.
    """
    sizes, around, places = np.zeros(_ROW * _ROW, np.int16), np.zeros(_ROW * _ROW, np.int16), np.zeros(64, np.uint8)
    rows, columns = blocks.shape[:2]
    stretch, used, limit = 0, 0, _FIRST_STRETCH
    for top in range(0, rows, side):
        for step in range(columns * min(side, rows - top)):
            column, down = divmod(step, min(side, rows - top))
            block, found, total = blocks[top + down, column], np.uint64(0), 0
            if used >= limit and stretch < len(counts) - 1:
                stretch, limit = stretch + 1, limit * _GROWTH
            for frequency in range(1, 64):
                places[found] = frequency
                found += np.uint64(block[frequency] != 0)
            if not found:
                continue
            sizes[:] = 0
            for frequency in places[:found]:
                sizes[_PLACE[frequency]] = size = min(abs(int(block[frequency])), MAGNITUDES)
                total, used = total + size, used + (size > 1)
            sizes[_ROW + 1] = corner = max(sizes[_ROW + 2], sizes[2 * _ROW + 1])  # the DC says nothing of detail
            for at in range(_ROW + 1, _ROW * _ROW - _ROW - 1):
                near = sizes[at - 1] + sizes[at + 1] + sizes[at - _ROW] + sizes[at + _ROW]
                far = sizes[at - _ROW - 1] + sizes[at - _ROW + 1] + sizes[at + _ROW - 1] + sizes[at + _ROW + 1]
                around[at] = 6 * near + 3 * far - sizes[at]  # three times its share of the context
            around[_ROW + 2] -= 6 * corner  # no coefficient may choose its own context
            around[2 * _ROW + 1] -= 6 * corner
            own = counts[stretch]
            for frequency in places[:found]:
                place = _PLACE[frequency]
                cell = (CONTEXTS * int(frequency) + _CONTEXT_OF[np.uint64(around[place] + total)]) * MAGNITUDES
                own[np.uint64(2 * (cell + sizes[place] - 1) + (block[frequency] < 0))] += 1
    return stretch + 1


def _by_stretch(part: Component, side: int, stretches: int) -> Array:
    counts = np.zeros((stretches, 64, CONTEXTS, MAGNITUDES, 2), np.int32)
    blocks = np.ascontiguousarray(part.coefficients).reshape(len(part.coefficients), -1, 64)
    return counts[: _count(blocks, side, counts.reshape(stretches, -1))]


def count_coefficients(picture: Jpeg) -> Counts:
    side = 2 if len(picture.components[-1].coefficients) < len(picture.luminance.coefficients) else 1
    luminance = _by_stretch(picture.luminance, side, _STRETCHES)
    signed = [luminance.sum(axis=0, dtype=np.int32), *(_by_stretch(each, 1, 1)[0] for each in picture.components[1:])]
    return Counts(np.stack(signed), luminance[..., 1:-1, 0] + luminance[..., 1:-1, 1])
