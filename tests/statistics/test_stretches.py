"""The search that passes over most lines gives what the plain one gives."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mepesd_gui.statistics.low_bits.stretches import best_stretches


def highest_sum(series, latest_start):
    sums = np.r_[0, series.cumsum()]
    return max((sums[start:] - sums[start]).max() for start in range(min(latest_start, len(series)) + 1))


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 12), st.integers(3, 9))
def test_no_stretch_has_a_higher_sum(seed, pieces, lines, top):
    ratios = np.random.default_rng(seed).integers(-6, top, size=(1, 1, pieces, lines)).astype(np.float32)
    for latest_start, found in zip((ratios.size, 8, 8), best_stretches(ratios, 8), strict=True):
        *_, backwards, first, last = found
        series = ratios[0, 0].T[:: -1 if backwards else 1].ravel()
        best = highest_sum(series, latest_start)
        assert first <= latest_start
        assert series[first:last].sum() == (best if best > 1 else 0)
