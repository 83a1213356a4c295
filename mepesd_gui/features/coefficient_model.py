"""A small network that predicts whether a coefficient of size 1 or 2 is a 2, from the sizes around it.

It runs in numpy, so that JPEG work never loads torch.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

NEIGHBOURHOODS, MODE_FACTS = 9, 8
INPUTS = NEIGHBOURHOODS + MODE_FACTS
MODES = 128  # the 64 frequencies of luminance, then those of chrominance
_LARGEST_SIZE = 8  # a larger neighbour says no more
_BAND_BLOCKS = 4096  # read at once, which bounds the memory
_LOG_1P = np.log1p(np.arange(4 * 63 * _LARGEST_SIZE + 1)).astype(np.float32)


@njit(cache=True, nogil=True)
def _neighbourhoods(sizes: Array, totals: Array, logs: Array, sums: Array, facts: Array) -> int:
    """`sizes` has a border of one block, and of two frequencies in each. `facts` gets size, frequency and block."""
    count, beside, flat = 0, np.empty((12, 12), np.uint8), sizes.reshape(sizes.shape[0], sizes.shape[1], 144)
    beside_flat, places = beside.reshape(144), np.empty(65, np.uint8)
    for y in range(1, sizes.shape[0] - 1):
        for x in range(1, sizes.shape[1] - 1):
            own = sizes[y, x]
            if totals[y, x] == 0:
                continue
            small, own_flat = np.uint64(0), flat[y, x]
            for k in range(64):  # listed first, since a branch on each would be guessed wrong
                places[small] = k
                small += np.uint64(np.uint8(own_flat[26 + k + 4 * (k >> 3)] - 1) < 2)
            for k in range(144):
                beside_flat[k] = flat[y - 1, x, k] + flat[y + 1, x, k] + flat[y, x - 1, k] + flat[y, x + 1, k]
            around = logs[totals[y - 1, x] + totals[y + 1, x] + totals[y, x - 1] + totals[y, x + 1]]
            for place in places[:small]:
                v, u = (place >> 3) + 2, (place & 7) + 2
                size = own[v, u]
                row = sums[count]
                row[0] = logs[own[v - 1, u] + own[v, u - 1]]
                row[1] = logs[own[v + 1, u] + own[v, u + 1]]
                row[2] = logs[own[v - 1, u - 1] + own[v - 1, u + 1] + own[v + 1, u - 1] + own[v + 1, u + 1]]
                row[3] = logs[own[v - 2, u] + own[v, u - 2] + own[v + 2, u] + own[v, u + 2]]
                row[4] = logs[totals[y, x] - size]
                row[5] = logs[beside[v, u]]
                row[6] = logs[beside[v - 1, u] + beside[v + 1, u] + beside[v, u - 1] + beside[v, u + 1]]
                above = sizes[y - 1, x - 1, v, u] + sizes[y - 1, x + 1, v, u]
                row[7] = logs[above + sizes[y + 1, x - 1, v, u] + sizes[y + 1, x + 1, v, u]]
                row[8] = around
                facts[0, count], facts[1, count] = size - 1, place
                facts[2, count], facts[3, count] = y - 1, x - 1
                count += 1
    return count


@njit(cache=True, nogil=True)
def _bordered_sizes(blocks: Array) -> tuple[Array, Array, Array, Array]:
    """The AC sizes with their border, the total of each block, and counts by frequency of sizes over 0 and over 2."""
    sizes = np.zeros((blocks.shape[0] + 2, blocks.shape[1] + 2, 12, 12), np.uint8)
    totals, used, large = np.zeros(sizes.shape[:2], np.int32), np.zeros(64, np.int32), np.zeros(64, np.int32)
    own, flat = np.empty(64, np.uint8), sizes.reshape(sizes.shape[0], sizes.shape[1], 144)
    for y in range(blocks.shape[0]):
        for x in range(blocks.shape[1]):
            block, bordered, total = blocks[y, x], flat[y + 1, x + 1], 0
            for k in range(64):  # with no branches, so that it runs on vectors
                own[k] = size = min(abs(block[k]), _LARGEST_SIZE) * (k > 0)
                total += size
                used[k] += size > 0
                large[k] += size > 2
            totals[y + 1, x + 1] = total
            for v in range(8 if total else 0):
                for u in range(8):
                    bordered[26 + 12 * v + u] = own[8 * v + u]
    sizes[0], sizes[-1] = sizes[2], sizes[-3]  # mirrored
    sizes[:, 0], sizes[:, -1] = sizes[:, 2], sizes[:, -3]
    totals[0], totals[-1] = totals[2], totals[-3]
    totals[:, 0], totals[:, -1] = totals[:, 2], totals[:, -3]
    return sizes, totals, used, large


def _mode_facts(part: Component, chrominance: bool, used: Array, large: Array) -> Array:
    """[frequency, fact]. None of them tells ones from twos, so exchanging those leaves them alone."""
    blocks, (v, u) = part.coefficients.size // 64, np.divmod(np.arange(64), 8)
    steps = np.pad(np.log(np.maximum(part.table, 1)), 1, "edge")
    neighbours = (steps[:-2, 1:-1] + steps[2:, 1:-1] + steps[1:-1, :-2] + steps[1:-1, 2:]) / 4
    facts = [
        np.log((used + 1) / (blocks - used + 1)) / 2,
        np.log((large + 0.5) / (used + 10)) / 2,
        (u + v) / 6,
        (u == 0) | (v == 0),
        u + v == 1,
        np.full(64, chrominance),
        3 * (steps[1:-1, 1:-1] - neighbours).ravel(),
        steps[1:-1, 1:-1].ravel() / 2,
    ]
    return np.stack(facts, axis=1).astype(np.float32)


@dataclass(frozen=True)
class SmallCoefficients:
    """The coefficients of size 1 or 2 in one band of one component."""

    neighbourhoods: Array  # [coefficient, NEIGHBOURHOODS]
    frequencies: Array
    twos: Array  # 1 for a size of 2
    quarters: Array  # of the picture, 0 to 3 in reading order
    mode_facts: Array  # [frequency, MODE_FACTS]
    chrominance: bool

    def inputs(self) -> Array:
        return np.hstack([self.neighbourhoods, self.mode_facts[self.frequencies]])


def small_coefficients(picture: Jpeg) -> Iterator[SmallCoefficients]:
    for number, part in enumerate(picture.components):
        sizes, totals, used, large = _bordered_sizes(
            np.ascontiguousarray(part.coefficients).reshape(*part.coefficients.shape[:2], 64)
        )
        facts, rows = _mode_facts(part, number > 0, used, large), max(1, _BAND_BLOCKS // sizes.shape[1])
        height, width = part.coefficients.shape[:2]
        for top in range(0, height, rows):
            band = slice(top, top + rows + 2)
            room = int(np.minimum(totals[band], 63).sum())
            sums, found = np.empty((room, NEIGHBOURHOODS), np.float32), np.empty((4, room), np.int16)
            count = _neighbourhoods(sizes[band], totals[band], _LOG_1P, sums, found)
            twos, frequencies, y, x = found[:, :count]
            quarters = 2 * (y + top >= height // 2) + (x >= width // 2)
            yield SmallCoefficients(sums[:count], frequencies, twos, quarters, facts, number > 0)


@njit(cache=True, nogil=True, fastmath=True)
def _outputs(inputs: Array, frequencies: Array, by_frequency: Array, weights: Array, output: Array) -> Array:
    """One coefficient at a time, so that the hidden layer never leaves the cache."""
    results = np.empty(len(inputs), np.float32)
    for number in range(len(inputs)):
        row, start, total = inputs[number], by_frequency[frequencies[number]], np.float32(0)
        for unit in range(len(output)):
            hidden = start[unit]
            for place in range(NEIGHBOURHOODS):
                hidden += row[place] * weights[place, unit]
            total += max(hidden, np.float32(0)) * output[unit]
        results[number] = total
    return results


@dataclass(frozen=True)
class CoefficientModel:
    hidden_weights: Array  # [INPUTS, unit]
    hidden_bias: Array
    output_weights: Array
    output_bias: Array

    def logits(self, band: SmallCoefficients) -> Array:
        """The log odds of a 2 against a 1."""
        by_frequency = band.mode_facts @ self.hidden_weights[NEIGHBOURHOODS:] + self.hidden_bias
        sums = _outputs(band.neighbourhoods, band.frequencies, by_frequency, self.hidden_weights, self.output_weights)
        return sums + self.output_bias
