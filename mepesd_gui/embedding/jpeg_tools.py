"""Imitations of Steghide and OutGuess, for re-embedding on machines that lack the tools.

Both tools keep the histogram of all coefficients, so each is modelled as equal flows between
neighbouring values, at the rates that the real tools show. A payload of 1 is the tool's capacity.
"""

import numpy as np

from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.records.arrays import Array

_ZERO = 2048  # the histogram's index of value 0


def _histogram(coefficients: Array) -> tuple[Array, Array]:
    index = np.clip(coefficients.astype(np.int32) + _ZERO, 0, 2 * _ZERO - 1)
    return index, np.bincount(index.ravel(), minlength=2 * _ZERO).astype(np.float32)


def _exchange(index: Array, counts: Array, flows: Array) -> ChangeMap:
    """`flows[v]` coefficients move from v to v + 1, and as many move back."""
    flows = np.minimum(flows, 0.5 * np.minimum(counts[:-1], counts[1:]))
    divisor = np.maximum(counts, 1)
    return ChangeMap((np.append(flows, 0) / divisor)[index], (np.append(0, flows) / divisor)[index])


def steghide(coefficients: Array, payload: float) -> ChangeMap:
    """Swaps non-zero coefficients that differ by one, most of them between magnitudes 1 and 2."""
    index, counts = _histogram(coefficients)
    flows = 0.11 * payload * np.minimum(counts[:-1], counts[1:])
    flows[[_ZERO - 1, _ZERO]] = 0
    flows[[_ZERO - 2, _ZERO + 1]] = 0.11 * payload * counts[[_ZERO - 1, _ZERO + 1]]
    flows[[_ZERO - 3, _ZERO + 2]] *= 0.45
    return _exchange(index, counts, flows)


def outguess(coefficients: Array, payload: float) -> ChangeMap:
    """Replaces the lowest bit of coefficients other than 0 and 1, then flips others to mend the histogram."""
    index, counts = _histogram(coefficients)
    capacity = counts[_ZERO - 2] / max(counts[_ZERO - 2] + counts[_ZERO - 1], 1)
    flows = capacity * payload * np.maximum(counts[:-1], counts[1:])
    flows[1::2] = flows[_ZERO] = 0
    return _exchange(index, counts, flows)


def _steghide_bits(components: list[Array]) -> float:
    """Three non-zero coefficients hold one bit."""
    return sum(map(np.count_nonzero, components)) / 3


def _outguess_bits(components: list[Array]) -> float:
    """As many as leave enough unused coefficients to mend the histogram."""
    zeros, ones, minus_ones, minus_twos = (
        sum(np.count_nonzero(part == value) for part in components) for value in (0, 1, -1, -2)
    )
    return (sum(part.size for part in components) - zeros - ones) * 2 * minus_twos / max(minus_ones + minus_twos, 1)


CAPACITY_BITS = {"steghide": _steghide_bits, "outguess": _outguess_bits}
