"""Find the stretch with the highest sum: the greatest rise of the running sum above its lowest point so far.

All lines are first summarised side by side, which vectorises. Only a line that holds a better end is then walked.
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_LEAST_SUM = 1.0  # in nats
# Of a line's own running sum: its end, its extremes, the pieces up to its last lowest point, and its greatest rise.
_SUM, _HIGH, _LOW, _LOW_AT, _RISE = range(5)


@njit(cache=True, nogil=True)
def _summarise(ratios: Array, summary: Array) -> None:
    """From [piece, line] to [measure, line]."""
    summary[:] = 0
    sums, highs, lows, lows_at, rises = summary[_SUM], summary[_HIGH], summary[_LOW], summary[_LOW_AT], summary[_RISE]
    for piece in range(len(ratios)):
        values, passed = ratios[piece], float(piece + 1)
        for line in range(len(values)):
            total, high, low, low_at, rise = (
                sums[line] + values[line],
                highs[line],
                lows[line],
                lows_at[line],
                rises[line],
            )
            sums[line], highs[line] = total, total if total > high else high
            lows[line], lows_at[line] = total if total < low else low, passed if total <= low else low_at
            rises[line] = total - low if total - low > rise else rise


@njit(cache=True, nogil=True)
def _best_stretch(ratios: Array, summary: Array, latest_start: int, backwards: bool) -> tuple[int, int]:
    """The first piece, and the one past the last; zeros if no stretch has the least sum."""
    (pieces, lines), best, best_start, best_stop = ratios.shape, _LEAST_SUM, 0, 0
    total, low, start = 0.0, 0.0, 0
    for visit in range(lines):
        line, first = lines - 1 - visit if backwards else visit, visit * pieces
        may_start = first < latest_start
        is_open = may_start and (latest_start < first + pieces or summary[_RISE, line] > best)
        if is_open or total + summary[_HIGH, line] - low > best:
            for piece in range(pieces):
                total += ratios[piece, line]
                if total <= low and first + piece < latest_start:
                    low, start = total, first + piece + 1
                elif total - low > best:
                    best, best_start, best_stop = total - low, start, first + piece + 1
        else:
            if may_start and total + summary[_LOW, line] <= low:
                low, start = total + summary[_LOW, line], first + int(summary[_LOW_AT, line])
            total += summary[_SUM, line]
    return best_start, best_stop


@njit(cache=True, nogil=True)
def best_stretches(ratios: Array, header: int) -> Array:
    """Rows of (choice, bit, backwards, first piece, the one past the last), for [choice, bit, piece, line].

    Each series has three: the best anywhere, and the best that starts within `header` pieces of either end line.
    """
    choices, bits, pieces, lines = ratios.shape
    found, summary = np.empty((choices, bits, 3, 5), np.int64), np.empty((_RISE + 1, lines))
    for choice in range(choices):
        for bit in range(bits):
            _summarise(ratios[choice, bit], summary)
            for search in range(3):
                row, backwards = found[choice, bit, search], search == 2
                row[0], row[1], row[2] = choice, bit, backwards
                latest_start = header if search else lines * pieces
                row[3], row[4] = _best_stretch(ratios[choice, bit], summary, latest_start, backwards)
    return found.reshape(-1, 5)
