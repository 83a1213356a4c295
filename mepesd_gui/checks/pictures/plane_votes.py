"""Does a bit plane hold a picture of its own, which the planes above it do not explain?

In an ordinary picture all bits of a sample are one number. Where the upper bits change between two neighbours, a
lower bit changes too at least half of the time. A second picture takes no notice of the first one's edges.

Neighbours are grouped by the upper bits of both, and each group has one vote however large it is, so that repeated
shapes and enlarged pixels count once. A group votes only if it shows the bit both as 0 and as 1, so a bit that
follows from the upper ones, as in a posterised picture, gets no votes. Slopes are left out, because a
gradient that rises by 2 keeps its lowest bit.
"""

from typing import NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

PLANES = 4  # a higher one would show
_CELLS, _SMALLEST_CELL = 12, 16  # along a side; pixels
_SURVEYED, _COUNTED = 100_000, 1_000_000  # pixels, in evenly spread rows
_CLEAR_SHARE, _CLEAR_DEVIATIONS = 0.3, 4.0  # by which kept bits outnumber flipped ones in a cell
_VOTING_SHARE = 0.7  # of a group's pairs that must agree
_CARRYING_SHARE = 0.3  # the lead that carries a vote, as a share of all groups

Region = tuple[slice, slice]

_CHANGES = np.arange(256)[:, None] >> np.arange(PLANES)  # [exclusive or of two samples, plane]
_AT_EDGE = (_CHANGES > 1).astype(np.float32)
_KEPT_LESS_FLIPPED = _AT_EDGE * (1 - 2 * (_CHANGES & 1)).astype(np.float32)


class Votes(NamedTuple):
    """Counts of groups, by the height of the edge in the upper bits."""

    kept: Array  # both values of the bit cross the edge unchanged
    flipped: Array  # both change; in an innocent picture these are at least as many
    groups: Array  # all that show both values

    @property
    def lead(self) -> int:
        return int(self.kept.sum() - self.flipped.sum())

    @property
    def carried(self) -> bool:
        return self.lead > 0 and self.lead >= _CARRYING_SHARE * int(self.groups.sum())

    @property
    def deviations(self) -> float:
        """The lead, in standard deviations of a fair vote."""
        return self.lead / max(1, int(self.kept.sum() + self.flipped.sum())) ** 0.5

    def without_commonest_edge(self) -> "Votes":
        """A tint or a shadow of constant depth makes many groups with edges of one height."""
        return Votes(*np.delete(self, (self.kept - self.flipped).argmax(), axis=1))


@njit(cache=True, nogil=True)
def _changes_by_cell(values: Array, step: int, cell_height: int, cell_width: int) -> Array:
    """Counts of the exclusive or with the next sample right and down: [cell row, cell column, channel, 256]."""
    height, width, channels = values.shape
    counts = np.zeros((-(-height // cell_height), -(-width // cell_width), channels, 256), np.int32)
    for row in range(0, height - 1, step):
        for left in range(0, width - 1, cell_width):
            cell = counts[row // cell_height, left // cell_width]
            for column in range(left, min(left + cell_width, width - 1)):
                for channel in range(channels):
                    here = values[row, column, channel]
                    beside, below = here ^ values[row, column + 1, channel], here ^ values[row + 1, column, channel]
                    if beside | below > 1:  # otherwise no plane has an edge
                        cell[channel, beside] += 1
                        cell[channel, below] += 1
    return counts


def likely_regions(values: Array) -> dict[tuple[int, int], Region]:
    """By channel and plane, the rectangle around all cells where the bit tends to cross edges unchanged.

    `values` is uint8, [row, column, channel]. A photograph has no such cell, and so needs no vote.
    """
    height, width = values.shape[:2]
    down, across = (max(_SMALLEST_CELL, -(-side // _CELLS)) for side in (height, width))
    counts = _changes_by_cell(values, -(-height * width // _SURVEYED), down, across)
    flat, shape = counts.reshape(-1, 256).astype(np.float32), (*counts.shape[:3], PLANES)
    edges, lead = (flat @ _AT_EDGE).reshape(shape), (flat @ _KEPT_LESS_FLIPPED).reshape(shape)
    clear = lead > np.maximum(_CLEAR_SHARE * edges, _CLEAR_DEVIATIONS * np.sqrt(edges))
    regions = {}
    for channel, plane in np.argwhere(clear.any(axis=(0, 1))).tolist():
        rows, columns = (each.tolist() for each in np.nonzero(clear[..., channel, plane]))
        regions[channel, plane] = (
            slice(min(rows) * down, (max(rows) + 1) * down),
            slice(min(columns) * across, (max(columns) + 1) * across),
        )
    return regions


@njit(cache=True, nogil=True)
def _count_steps(samples: Array, firsts: Array, count: int, apart: int, step: int, plane: int, pairs: Array) -> None:
    """Add each pair whose upper bits differ to `pairs`, darker first, unless it is part of a slope.

    A pair lies `apart` in flat `samples`. From each of `firsts`, every `step`th of `count` pairs is taken.
    """
    upper, marks = np.uint8(0xFE << plane & 0xFF), np.zeros(count // 8 * 8 + 8, np.uint8)
    words, places, taken = marks.view(np.uint64), np.empty(len(marks), np.uint64), np.arange(count) % step == 0
    for first in firsts:
        before, one = np.uint64(first - apart), np.uint64(first)
        other, after = np.uint64(first + apart), np.uint64(first + 2 * apart)
        for at in range(np.uint64(count)):
            a, b = np.uint8(samples[before + at] & upper), np.uint8(samples[one + at] & upper)
            c, d = np.uint8(samples[other + at] & upper), np.uint8(samples[after + at] & upper)
            marks[at] = ((b < c) & (a >= b) & (c >= d) | (b > c) & (a <= b) & (c <= d)) & taken[at]
        found = 0
        for word in range(len(words)):
            if words[word]:
                for bit in range(8):
                    places[np.uint64(found)] = 8 * word + bit
                    found += marks[8 * word + bit]
        for index in range(found):
            a, b = samples[one + places[index]], samples[other + places[index]]
            pairs[np.uint8(min(a, b) >> plane), np.uint8(max(a, b) >> plane)] += 1


@njit(cache=True, nogil=True)
def _ballots(pairs: Array) -> Array:
    ballots = np.zeros((3, 128), np.int64)
    for darker in range(0, len(pairs), 2):
        for lighter in range(darker + 2, len(pairs), 2):
            zeros = pairs[darker, lighter] + pairs[darker, lighter + 1]
            ones = pairs[darker + 1, lighter] + pairs[darker + 1, lighter + 1]
            if zeros and ones:
                kept, rise = (pairs[darker, lighter] / zeros, pairs[darker + 1, lighter + 1] / ones), lighter - darker
                ballots[0, rise // 2] += min(kept) > 0.5 and kept[0] + kept[1] > 2 * _VOTING_SHARE
                ballots[1, rise // 2] += max(kept) < 0.5 and kept[0] + kept[1] < 2 - 2 * _VOTING_SHARE
                ballots[2, rise // 2] += 1
    return ballots


def votes(samples: Array, region: Region, plane: int) -> Votes:
    """`samples` is one channel: uint8, [row, column]."""
    (top, bottom, _), (left, right, _) = map(slice.indices, region, samples.shape)
    pairs, width = np.zeros((256 >> plane, 256 >> plane), np.int32), samples.shape[1]
    step, starts = -(-(bottom - top) * (right - left) // _COUNTED), np.arange(top, bottom) * width + left
    _count_steps(samples.ravel(), starts[::step] + 1, max(right - left - 3, 0), 1, 1, plane, pairs)
    _count_steps(samples.ravel(), starts[1:-2], right - left, width, step, plane, pairs)
    return Votes(*_ballots(pairs))
