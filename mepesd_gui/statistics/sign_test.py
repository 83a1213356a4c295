"""Tests for OutGuess and JSteg that need no training.

Saving twice treats +c and -c alike. Replacing lowest bits pairs -1 with -2 and -3 with -4, but 2 with 3, so the
surplus of negative values alternates with the magnitude. A quantiser that favours one sign leaves a surplus too: that
is fitted by generalised least squares, and only the pattern that it cannot explain is scored.
"""

import numpy as np

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.domains import JPEG, Domain
from mepesd_gui.records.methods import OUTGUESS
from mepesd_gui.statistics.coefficient_counts import CONTEXTS, count_coefficients
from mepesd_gui.statistics.interface import Filters, Statistic, Test
from mepesd_gui.statistics.levelled_pairs import levelled_score

_FREQUENCIES = np.setdiff1d(np.arange(64), (0, 1, 8))  # the lowest follow the lighting, and are lopsided
_TESTED = 4  # magnitudes
_USUAL_RATE = 0.2  # the patterns are the likelihood ratios for about this rate of changes

# The columns of the fit. The first three are shifts, in steps, of the quantiser's thresholds below 2, 3 and 4.
_ONES, _TWOS, _GROWING, _SURPLUS, _OUTGUESS, _JSTEG = range(3, 9)
_BIASES, _COLUMNS = _SURPLUS, _JSTEG + 1
# The prior spread of each bias: at one frequency, and in a whole component.
_FREQUENCY_SPREADS = np.array([0.05, 0.05, 0.05, 0.05, 0.01, 0.02])
_COMPONENT_SPREADS = np.array([0.3, 0.3, 0.3, 0.3, 0.1, 0.1])
_CELL_MISFIT = 0.02  # of one count, however large
_BIAS_MISFIT = 0.025  # the share of a measured imbalance that the fit may leave
_ONES_DISTRUST = 0.05  # a dead zone moves ones in ways that nothing else shows, so they fade as the imbalance grows
_CHANCE_IMBALANCE = 2.5  # standard deviations of a chi-square
_MOST_DISPERSION = 1.5  # from repeated blocks; what lies above it is a bias
_RATE_SPREAD, _OUTLYING = 0.3, 3.0  # of the rate between frequencies; and the deviations at which one counts a quarter


def _imbalance(sizes: Array, surplus: Array) -> tuple[float, float]:
    """How far signs are from even, which replacement never changes: a chi-square's excess, and the cells' variance."""
    sizes, surplus, excess = sizes @ np.ones(sizes.shape[-1]), surplus @ np.ones(sizes.shape[-1]), 0.0
    for pooled in ((1, 2), (1,), (2,), ()):  # by component, context, frequency and cell
        totals = sizes.sum(pooled)
        square = (surplus.sum(pooled) ** 2 / np.maximum(totals, 1)).sum()
        freedom = max(int(np.count_nonzero(totals)), 1)
        excess = max(excess, square - freedom - _CHANCE_IMBALANCE * np.sqrt(2 * freedom))
    return float(excess), float(np.clip(square / freedom, 1, _MOST_DISPERSION))


@njit(cache=True, nogil=True)
def _absorb(products: Array) -> None:
    """Integrate the biases out, each with a normal prior. Their columns stay, to be fitted again more widely."""
    pivot = np.empty(_COLUMNS)
    for bias in range(_BIASES):
        scale = 1 / (products[bias, bias] + _FREQUENCY_SPREADS[bias] ** -2)
        for row in range(_COLUMNS):
            pivot[row] = products[bias, row]
        for row in range(_COLUMNS):
            for column in range(_COLUMNS):
                products[row, column] -= pivot[row] * pivot[column] * scale


@njit(cache=True, nogil=True, inline="always")
def _add_cell(products: Array, sizes: Array, surplus: Array, decays: Array, trust_in_ones: float, terms: Array) -> None:
    """Add the weighted products of the columns, for one frequency in one context. `terms` is room to work in."""
    density = outguess = jsteg = 0.0  # at the threshold below this magnitude
    for at in range(_TESTED):
        sign, larger = 2 * (at % 2) - 1, sizes[at + 1]
        ratio = (sizes[at] + 0.5) / (larger + 0.5 * decays[at])
        terms[:] = 0
        terms[max(at - 1, 0)], terms[_OUTGUESS], terms[_JSTEG] = density, sign * outguess, sign * jsteg
        density = outguess = jsteg = 0.0
        if larger:
            density = larger * (np.log(ratio) / (1 - 1 / ratio) if abs(ratio - 1) > 1e-3 else 1.0)  # if Laplacian
            # OutGuess keeps the totals, so it moves values only towards the cells where they are rare.
            outguess = larger * np.log1p(_USUAL_RATE * (decays[at] * ratio - 1))
            jsteg = larger * np.log1p(_USUAL_RATE * decays[at] * (ratio - 1))
        if not sizes[at]:
            continue
        if at < _TESTED - 1:
            terms[at] = -density
        if at < 2:
            terms[_ONES + at] = sizes[at]
        terms[_GROWING], terms[_SURPLUS] = sizes[at] * (at + 1), surplus[at]
        terms[_OUTGUESS] += sign * outguess
        terms[_JSTEG] += sign * jsteg
        weight = (1.0 if at else trust_in_ones) / (sizes[at] + (_CELL_MISFIT * sizes[at]) ** 2)
        for row in range(_COLUMNS):
            for column in range(_COLUMNS if terms[row] else 0):
                products[row, column] += weight * terms[row] * terms[column]


@njit(cache=True, nogil=True)
def _by_frequency(sizes: Array, surplus: Array, decays: Array, trust_in_ones: float, products: Array) -> None:
    terms = np.empty(_COLUMNS)
    for part in range(len(sizes)):
        for frequency in range(sizes.shape[1]):
            for context in range(CONTEXTS):
                cell, own = sizes[part, frequency, context], products[part, frequency]
                if cell[0] or cell[1] or cell[2] or cell[3]:
                    _add_cell(own, cell, surplus[part, frequency, context], decays, trust_in_ones, terms)
            if products[part, frequency, _GROWING, _GROWING]:
                _absorb(products[part, frequency])


def _shares_of_frequencies(products: Array) -> tuple[Array, Array]:
    """From [component, frequency, column, column]: each frequency's evidence and its variance, as [test, frequency],
    once the biases of whole components are fitted."""
    whole = products.sum(axis=1)
    biases = np.linalg.solve(whole[:, :_BIASES, :_BIASES] + np.diag(_COMPONENT_SPREADS**-2), whole[:, :_BIASES])
    patterns = (np.eye(_COLUMNS) - np.pad(biases, ((0, 0), (0, _COLUMNS - _BIASES), (0, 0))))[:, None, :, _OUTGUESS:]
    weighted = products @ patterns
    return weighted[:, :, _SURPLUS].reshape(-1, 2).T, (weighted * patterns).sum(axis=2).reshape(-1, 2).T + 1e-9


def _robust_scores(evidence: Array, variance: Array) -> Array:
    """Replacement treats all frequencies alike, so one that strays from the rest loses its say.

    A second save does that where an old step falls on a new threshold, and the least sharpening tips it one way.
    """
    weights = np.ones_like(variance)
    for _ in range(4):
        precision = (weights * variance).sum(axis=1, keepdims=True) + 0.1
        rate = (weights * evidence).sum(axis=1, keepdims=True) / precision
        strays = (evidence - rate * variance) ** 2 / (variance + (_RATE_SPREAD * rate * variance) ** 2)
        weights = (1 + strays / _OUTLYING**2) ** -2
    return np.asarray(rate * np.sqrt(precision))[:, 0]


def sign_scores(signed: Array) -> Array:
    """For OutGuess and for the classic JSteg, from `Counts.signed`."""
    counts = signed.take(_FREQUENCIES, axis=1).astype(float)
    sizes, surplus = counts[..., 1] + counts[..., 0], counts[..., 1] - counts[..., 0]
    excess, dispersion = _imbalance(sizes, surplus)
    totals = sizes.sum(axis=1).sum(axis=(0, 1)) + 1
    products = np.zeros((*sizes.shape[:2], _COLUMNS, _COLUMNS))
    _by_frequency(sizes, surplus, np.minimum(totals[1:] / totals[:-1], 1), 1 / (1 + _ONES_DISTRUST * excess), products)
    return _robust_scores(*_shares_of_frequencies(products)) / np.sqrt(dispersion + _BIAS_MISFIT**2 * excess)


class SignTest(Statistic):
    """Reads three scores: for OutGuess, the classic JSteg and the Go jsteg."""

    name, label, domains, whole_file = "sign-test", "replaced lowest bits of coefficients", (JPEG,), True
    version = 5

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Jpeg)
        counts = count_coefficients(picture)
        return np.array([*sign_scores(counts.signed), levelled_score(counts)], np.float32)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        """The last score is 0 in nearly every innocent file, so a mean of it says little that its files do not."""
        weights = {"outguess": (0.06, 0.5), "classic-jsteg": (0.02, 0.25), "go-jsteg": (0.0, 0.25)}
        return Filters.plain(*(Test(name, OUTGUESS, *each) for name, each in weights.items()))
