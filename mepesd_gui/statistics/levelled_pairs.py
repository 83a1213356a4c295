"""A test for lowest bits of magnitudes above 1 that were overwritten from the start on, as the Go jsteg does.

There, 2 and 3 are equally likely at every frequency and in every context, and so are 4 and 5. A second save can level
some of these pairs, but not all alike, so a prefix counts only if it fits fair coins throughout.
"""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.statistics.coefficient_counts import CONTEXTS, Counts

_MISFIT = 3.5  # standard deviations of a chi-square
_PRIOR_COUNT = 10  # the worth of a smooth histogram's odds, beside those counted in the rest of the picture
_DECAY_PRIOR_COUNT = 3  # and of the decay from ones to twos, beside that from twos to fours
_SLOPES = (1, 8)  # no evidence: a sky's even gradient levels these frequencies, and skies come first
_DRIFTS = (0.05, 0.3)  # how far towards fair an innocent prefix may lie from the rest of its picture


@njit(cache=True, nogil=True)
def _fits(surplus: Array, sizes: Array) -> bool:
    square, freedom = 0.0, 0
    for group in range(len(sizes)):
        if sizes[group]:
            square, freedom = square + surplus[group] ** 2 / sizes[group], freedom + 1
    return bool(square <= freedom + _MISFIT * np.sqrt(2.0 * freedom))


@njit(cache=True, nogil=True)
def _is_fair(prefix: Array) -> bool:
    """By frequency and pair, and by context."""
    surplus, sizes = np.zeros(128 + CONTEXTS), np.zeros(128 + CONTEXTS)
    for frequency in range(64):
        for context in range(CONTEXTS):
            for pair in range(2):
                even, odd = prefix[frequency, context, 2 * pair], prefix[frequency, context, 2 * pair + 1]
                for group in (2 * frequency + pair, 128 + context):
                    surplus[group] += odd - even
                    sizes[group] += odd + even
    whole = abs(surplus[128:].sum()) <= _MISFIT * np.sqrt(sizes[128:].sum())
    return bool(whole and _fits(surplus[:128], sizes[:128]) and _fits(surplus[128:], sizes[128:]))


@njit(cache=True, nogil=True)
def _log_ratio(prefix: Array, totals: Array, drift: float) -> float:
    """Of fair coins, against the odds of an innocent picture."""
    log_ratio = 0.0
    for frequency in range(64):
        for context in range(0 if frequency in _SLOPES else CONTEXTS):
            total, seen = totals[frequency, context], prefix[frequency, context]
            if not (seen[0] or seen[1] or seen[2] or seen[3]):
                continue
            from_four = total[3] + total[4] + total[5]  # overwriting changes neither of these
            from_two = from_four + total[1] + total[2]
            first_decay = (from_two + 0.3) / (from_two + total[0] + 1)
            decay = np.sqrt((from_four + _DECAY_PRIOR_COUNT * first_decay**2) / (from_two + _DECAY_PRIOR_COUNT))
            for pair in range(0, 4, 2):
                even, odd = seen[pair], seen[pair + 1]
                later_even, later_odd = total[pair + 1] - even, total[pair + 2] - odd
                chance = (later_odd + _PRIOR_COUNT * decay / (1 + decay)) / (later_even + later_odd + _PRIOR_COUNT)
                chance += drift * (0.5 - chance)
                log_ratio -= odd * np.log(2 * chance) + even * np.log(2 - 2 * chance)
    return log_ratio


def levelled_score(counts: Counts) -> float:
    """The root of twice the largest log-likelihood ratio of any prefix, or 0."""
    totals = counts.signed[0, ..., 0] + counts.signed[0, ..., 1]
    prefix, best = np.zeros_like(counts.stretches[0]), 0.0
    for stretch in counts.stretches:
        prefix += stretch
        if _is_fair(prefix):
            best = max(best, min(_log_ratio(prefix, totals, drift) for drift in _DRIFTS))
    return float(np.sqrt(2 * best))
