"""How much each short piece of a row or column speaks for replaced bits.

Ker and Böhme's weighted stego, for each bit: a replaced bit of weight 2m moves its sample from the prediction by m
on average, towards the bit's own side, and an innocent bit does not. With the local variance v, the residual r and the
side s = ±1, a sample's log-likelihood ratio is (m r s - m²/2) / v.
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

PIECE = 16  # pixels along a line that are summed before the search
_BITS = 4
_LEAST_VARIANCE = 0.4  # in grey levels squared


@njit(cache=True, nogil=True, fastmath=True)
def _differences(planes: Array, channel: int, y: int, out: Array) -> None:
    """A row of one channel less the mean of the others, which share most of its detail. Its ends are mirrored."""
    own, width = planes[channel, y], planes.shape[2]
    if len(planes) == 3:
        second, third = planes[channel - 1, y], planes[channel - 2, y]
        for x in range(width):
            out[x + 1] = np.float32(own[x]) - np.float32(0.5) * (np.float32(second[x]) + np.float32(third[x]))
    else:
        for x in range(width):
            out[x + 1] = own[x]
    out[0], out[width + 1] = out[2], out[width - 1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _predict(above: Array, row: Array, below: Array, residuals: Array, variances: Array) -> None:
    """From how the three rows bend, so that a straight border or a gradient leaves no residual."""
    half = np.float32(0.5)
    for x in range(len(residuals)):
        upper, lower = above[x + 1] - half * (above[x] + above[x + 2]), below[x + 1] - half * (below[x] + below[x + 2])
        residual, slope = (
            row[x + 1] - half * (row[x] + row[x + 2]) - np.float32(0.35) * (upper + lower),
            row[x] - row[x + 2],
        )
        squares = upper * upper + lower * lower + slope * slope + half * residual * residual
        residuals[x], variances[x] = residual, np.float32(_LEAST_VARIANCE) + np.float32(0.3) * squares


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _weigh(own: Array, residuals: Array, variances: Array, ratios: Array) -> None:
    """Fill `ratios`, which is [bit, pixel]."""
    for bit in range(_BITS):
        move, mask = np.float32(0.5 * (1 << bit)), np.uint8(1 << bit)
        for x in range(len(own)):
            pull = move * residuals[x] if np.uint8(own[x] & mask) else -move * residuals[x]
            ratios[bit, x] = (pull - np.float32(0.5) * move * move) / (variances[x] + move * move)


@njit(cache=True, nogil=True, fastmath=True)
def _sum_fours(values: Array, out: Array) -> None:
    for at in range(len(values) // 4):
        out[at] = values[4 * at] + values[4 * at + 1] + values[4 * at + 2] + values[4 * at + 3]


@njit(cache=True, nogil=True)
def _repeated_rows(planes: Array) -> Array:
    """Whether a row and both its neighbours equal the rows above them, as much of a screenshot does."""
    channels, height, width = planes.shape
    repeated, equal = np.zeros(height, np.bool_), 0
    for y in range(1, height):
        changes = np.uint8(0)
        for channel in range(channels):
            row, above = planes[channel, y], planes[channel, y - 1]
            for x in range(0 if changes else width):
                changes = np.uint8(changes | row[x] ^ above[x])
        equal = 0 if changes else equal + 1
        repeated[y - 1] = equal >= 3
    return repeated


@njit(cache=True, nogil=True)
def _fill(planes: Array, by_rows: Array, by_columns: Array) -> None:
    """Both are [channel, bit, piece, line]."""
    channels, height, width = planes.shape
    across, repeated = by_rows.shape[2], _repeated_rows(planes)
    lines = np.empty((3, width + 2), np.float32)
    residuals, variances = np.empty(width, np.float32), np.empty(width, np.float32)
    ratios, fours = np.zeros((_BITS, across * PIECE), np.float32), np.empty(_BITS * across * PIECE // 4, np.float32)
    band = np.empty((PIECE, _BITS * across), np.float32)  # rows wait here, to be stored side by side
    for channel in range(channels):
        _differences(planes, channel, 1, lines[2])
        _differences(planes, channel, 0, lines[0])
        for y in range(height):
            if not repeated[y]:  # otherwise the three lines, and all that follows from them, stay as they are
                _differences(planes, channel, y + 1 if y + 1 < height else y - 1, lines[(y + 1) % 3])
                _predict(lines[(y + 2) % 3], lines[y % 3], lines[(y + 1) % 3], residuals, variances)
                _weigh(planes[channel, y], residuals, variances, ratios)
                _sum_fours(ratios.ravel(), fours)
            down, row = divmod(y, PIECE)
            _sum_fours(fours, band[row])
            for bit in range(_BITS):
                for x in range(width):
                    by_columns[channel, bit, down, x] += ratios[bit, x]
            for bit in range(_BITS if row == PIECE - 1 or y == height - 1 else 0):
                for piece in range(across):
                    for each in range(row + 1):
                        by_rows[channel, bit, piece, np.uint64(y - row + each)] = band[
                            each, np.uint64(bit * across + piece)
                        ]


def piece_ratios(planes: Array) -> tuple[Array, Array]:
    """Along rows and along columns: float32 [choice, bit, piece, line], for uint8 [1 or 3, height, width].

    The first choice is all channels together. If there are three, each follows alone.
    """
    channels, height, width = planes.shape
    choices = channels + (channels > 1)
    by_rows = np.empty((choices, _BITS, -(-width // PIECE), height), np.float32)
    by_columns = np.zeros((choices, _BITS, -(-height // PIECE), width), np.float32)
    _fill(planes, by_rows[-channels:], by_columns[-channels:])
    for each in (by_rows, by_columns) if channels > 1 else ():
        np.add(each[1], each[2], out=each[0])
        each[0] += each[3]
    return by_rows, by_columns
