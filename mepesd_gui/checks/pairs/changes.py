"""What coefficients and pixels have in common: where two arrays differ, and the tests that a key's changes pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log2, sqrt
from typing import Self

import numpy as np

from mepesd_gui.records.arrays import Array

FEWEST_CHANGES = 24  # the best codes carry 40 bytes in so many
DEVIATIONS = 3.5  # allowed for chance, on each measure
CUE_DEVIATIONS = 2.5  # on the steps' signs, where a few dozen must tell
MOST_AGREEMENT = 0.15  # between the steps and their neighbours, or a cue
MOST_UNEVEN = 0.45
ZONES = 4  # along each side of a picture
_MOST_JUDGED = 4000
_STRETCH = 1 << 20  # values compared at a time, so that an edit is turned down at its first large step


@dataclass(frozen=True)
class Changes:
    """An even sample of the values that differ."""

    count: int  # of them all
    places: Array  # in the flattened arrays
    first: Array
    second: Array

    @classmethod
    def between(cls, first: Array, second: Array, largest_step: int) -> Self | None:
        """None if any step is larger."""
        first, second, counts = first.ravel(), second.ravel(), []
        stretches = [np.s_[start : start + _STRETCH] for start in range(0, len(first), _STRETCH)]
        for each in stretches:
            steps = second[each].astype(np.int16) - first[each]
            if abs(steps).max() > largest_step:
                return None
            counts.append(np.count_nonzero(steps))
        count, starts = int(sum(counts)), np.cumsum([0, *counts])
        chosen = np.sort(np.random.default_rng(0).choice(count, min(count, _MOST_JUDGED), replace=False))
        places = np.concatenate(
            [
                each.start + np.flatnonzero(first[each] != second[each])[numbers - start]
                for each, start, numbers in zip(
                    stretches, starts, np.split(chosen, np.searchsorted(chosen, starts[1:-1])), strict=False
                )
            ]
        )
        return cls(count, places, first[places].astype(int), second[places].astype(int))

    @property
    def steps(self) -> Array:
        return self.second - self.first


def leaning(signs: Array, deviations: float = DEVIATIONS) -> float:
    """How far these signs favour one side, less what chance allows: from 0 or less, to nearly 1 if all agree."""
    count = np.count_nonzero(signs)
    return float((abs(np.sign(signs).sum()) - deviations * sqrt(count)) / count) if count else 0.0


def is_balanced(signs: Array) -> bool:
    """Strict enough for a few dozen changes, at the cost of one carrier in some hundreds."""
    return leaning(signs, 2) <= 0.1


def follows_any(steps: Array, cues: Iterable[Array]) -> bool:
    """Whether the steps' signs go with, or against, those of some cue. A cue is 0 where it says nothing."""
    return any(leaning(steps * cue, CUE_DEVIATIONS) > MOST_AGREEMENT for cue in cues)


def occurrences(wanted: Array, among: Array) -> Array:
    among = np.sort(among, axis=None)
    return np.searchsorted(among, wanted, "right") - np.searchsorted(among, wanted)


def mean_rank(chosen: Array, population: Array, weights: Array | None = None) -> float:
    """Of some values in a population: a half if they are drawn from it by the weights, and 1 if they top it."""
    order = np.argsort(population)
    below = np.r_[0, np.cumsum(np.ones(len(order)) if weights is None else weights[order])]
    ends = [below[np.searchsorted(population[order], chosen, side)] for side in ("left", "right")]
    return float(np.mean(ends) / max(below[-1], 1e-9))


def rank_error(count: int) -> float:
    """The standard error of a mean rank."""
    return 1 / sqrt(12 * count)


def amount(changes: int, room: float, bits_a_change: float | None = None) -> str:
    """In words. With no coding a change carries two bits; the best code carries the entropy of `room` values."""

    def rounded(bits: float) -> str:
        return f"{float(f'{bits / 8:.2g}'):,.0f}"

    if bits_a_change:
        return f"about {rounded(changes * bits_a_change)} bytes"
    most = changes * (log2(max(room / changes, 1)) + 2.44)  # the ternary entropy, where changes are rare
    return f"about {rounded(2 * changes)} to {rounded(most)} bytes, depending on the coding"


def unevenness(chosen: Array, population: Array) -> float:
    """The share of some places that would have to move for them to fill the zones as the population does.

    Both hold zone numbers. What chance leaves is taken off.
    """
    own, usual = (np.bincount(each, minlength=ZONES**2) / max(len(each), 1) for each in (chosen, population))
    by_chance = np.sqrt(usual * (1 / max(len(chosen), 1) + 1 / max(len(population), 1))).sum() * 0.4
    return float(abs(own - usual).sum() / 2 - by_chance)


def zones(rows: Array, columns: Array, shape: tuple[int, ...]) -> Array:
    return rows * ZONES // shape[0] * ZONES + columns * ZONES // shape[1]
