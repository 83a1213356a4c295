"""Estimate the share of a JPEG's ones that were exchanged for twos, as Steghide does.

Steghide takes no notice of a coefficient's surroundings. Where the coefficient model expects almost no twos, it
therefore leaves a floor of them, equally high at every frequency and in every part of the picture.
"""

from functools import lru_cache

import numpy as np
from scipy.special import expit

from mepesd_gui.features.coefficient_model import MODES, CoefficientModel, small_coefficients
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import JPEG, Domain
from mepesd_gui.records.methods import STEGHIDE
from mepesd_gui.records.models import COEFFICIENT_MODEL
from mepesd_gui.statistics.interface import Filters, Statistic, Test

# Coefficients are counted in bins of the model's log odds. Where a 2 is likelier than 1 in 11, they say too little.
_LOWEST_LOGIT, _BINS_A_LOGIT, _BINS = -8, 3, 17
_LOGITS = _LOWEST_LOGIT + (np.arange(_BINS) + 0.5) / _BINS_A_LOGIT
_EXPECTED = expit(_LOGITS)
_BERNOULLI = _EXPECTED * (1 - _EXPECTED)
_ONES_AND_TWOS_A_TWO = 3.5  # as many twos become ones, so a 2 changes more often than a 1 by about this, less one
# How the share of twos in each bin moves with the rate, and with an error in the model's level and in its slope.
_EFFECTS = np.stack([1 - _ONES_AND_TWOS_A_TWO * _EXPECTED, _BERNOULLI, _BERNOULLI * (_LOGITS + 2.5)])
_PRODUCTS = (_EFFECTS[:, None] * _EFFECTS).reshape(9, _BINS).T
_PRIOR_PRECISION = np.diag(np.array([1.0, 0.3, 0.15]) ** -2)
_MODE_SPREAD = 0.25  # of the model's level between frequencies
_NATURAL_FLOOR = 0.003  # no bin counts as surer than this share of twos makes it
_MODE_RATE_SPREAD, _OUTLYING = 0.01, 3.0  # frequencies that stray by so many deviations lose their say
_IMPOSSIBLE_RATE = 0.2  # Steghide at full capacity changes 0.11 of the ones
_MODEL_ERROR = 0.002  # of the rate, however large the file
_GROUP_ALLOWANCE = 1.5  # standard errors by which one part of the file may fall short of the whole
_UNEVEN = 4.0  # times the rate of the whole
_GAP_DEPTH, _WIDEST_GAP, _FEWEST_SIGNS = 0.4, 48, 2  # of a coarser first save

_FREQUENCY = np.add.outer(np.arange(8), np.arange(8)).ravel()
_LOWEST_MODES = np.flatnonzero((_FREQUENCY > 0) & (_FREQUENCY <= 3))
_MODE_GROUPS = np.r_[_FREQUENCY > 4, [2] * (MODES - 64)] == np.arange(3)[:, None]  # low, high and chrominance


@lru_cache(maxsize=4)
def _model(models: ModelSet) -> CoefficientModel:
    return CoefficientModel(**models.load(COEFFICIENT_MODEL).arrays)


def _counts(picture: Jpeg, model: CoefficientModel) -> Array:
    """[upper or lower half, left or right half, mode, bin, ones or twos]"""
    shape = (2, 2, MODES, _BINS + 1, 2)
    counts = np.zeros(np.prod(shape))
    for band in small_coefficients(picture):
        bins = np.clip((model.logits(band) - _LOWEST_LOGIT) * _BINS_A_LOGIT, 0, _BINS).astype(np.intp)
        modes = band.quarters * MODES + band.frequencies + 64 * band.chrominance
        counts += np.bincount((modes * (_BINS + 1) + bins) * 2 + band.twos, minlength=len(counts))
    return counts.reshape(shape)[..., :_BINS, :]


def _normal_equations(totals: Array, surplus: Array, rates: Array) -> tuple[Array, Array]:
    """Of weighted least squares in each [part, mode], with the mode's own level integrated out."""
    weights = 1 / (_BERNOULLI + np.maximum(rates, 0)[:, None] + _NATURAL_FLOOR)[..., None]
    matrices, sides = (
        (totals @ (weights * _PRODUCTS)).reshape(*totals.shape[:2], 3, 3),
        surplus @ (weights * _EFFECTS.T),
    )
    level = matrices[..., 1, :] / (matrices[..., 1, 1:2] + _MODE_SPREAD**-2)
    return matrices - level[..., None] * matrices[..., None, 1, :], sides - level * sides[..., 1:2]


def _overfull(counts: Array, share: float) -> Array:
    """The modes that surely hold more than this share of twos."""
    ones, twos = np.moveaxis(np.ones(_BINS) @ counts, -1, 0)
    expected = share * (ones + twos)
    return np.asarray(twos > expected + 2 * np.sqrt(expected))


def estimate_rates(counts: Array) -> tuple[Array, Array]:
    """From [part, mode, bin, ones or twos]: each part's rate, and its standard error if the file is innocent."""
    counts = counts[:, counts.any(axis=(0, 2, 3))]
    counts = counts * ~_overfull(counts, _IMPOSSIBLE_RATE)[..., None, None]
    totals, parts = counts[..., 0] + counts[..., 1], len(counts)
    surplus, weights = counts[..., 1] - totals * _EXPECTED, np.ones(totals.shape[:2])
    fit: Array = np.zeros((parts, 3, 1))

    def precision(matrices: Array) -> Array:
        return (weights[:, None] @ matrices.reshape(*weights.shape, 9)).reshape(parts, 3, 3) + _PRIOR_PRECISION

    for round_number in range(4):
        matrices, sides = _normal_equations(totals, surplus, fit[:, 0, 0])
        if round_number:
            own = matrices[..., 0, 0] + 1e-30  # a mode may be empty in this part
            strays = (sides[..., 0] - (matrices[..., 0, :] @ fit)[..., 0]) / own
            weights = (1 + strays**2 / (1 / own + _MODE_RATE_SPREAD**2) / _OUTLYING**2) ** -2
        fit = np.linalg.solve(precision(matrices), (weights[:, None] @ sides).swapaxes(1, 2))
    variances = np.linalg.inv(precision(_normal_equations(totals, surplus, np.zeros(parts))[0]))[:, 0, 0]
    return fit[:, 0, 0], np.sqrt(variances)


def _was_coarser(picture: Jpeg, counts: Array) -> bool:
    """A first save with larger steps leaves gaps in the histograms, and itself turns ones into twos."""
    lowest = picture.luminance.coefficients.reshape(-1, 64)[:, _LOWEST_MODES]
    sizes = np.array([np.bincount(each, minlength=_WIDEST_GAP)[1:_WIDEST_GAP] for each in np.abs(lowest.T.astype(int))])
    before, after = np.maximum.accumulate(sizes, axis=1), np.maximum.accumulate(sizes[:, ::-1], axis=1)[:, ::-1]
    shallowest = _GAP_DEPTH * np.minimum(before, after)
    shallowest[:, 0] = 2 * _GAP_DEPTH * sizes[:, 1]  # ones outnumber twos
    gaps = (sizes + 2 * np.sqrt(shallowest) < shallowest).any(axis=1)
    return bool(max(gaps.sum(), _overfull(counts, 1.5 * _IMPOSSIBLE_RATE).sum()) >= _FEWEST_SIGNS)


class ExchangeRate(Statistic):
    """Reads one score: the rate in standard errors."""

    name, label, domains, whole_file = "exchange-rate", "ones exchanged for twos", (JPEG,), True
    models = (COEFFICIENT_MODEL,)

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Jpeg)
        quarters = _counts(picture, _model(describer.models))
        whole = quarters.sum(axis=(0, 1))
        # A caption, a pasted patch or chrominance that was saved twice raises only a part.
        parts = [whole[None], whole * _MODE_GROUPS[..., None, None], quarters.sum(axis=0), quarters.sum(axis=1)]
        rates, errors = estimate_rates(np.concatenate(parts))
        rate, error, rates, errors = float(rates[0]), errors[0], rates[1:], errors[1:]
        rate = min(rate, float((rates + _GROUP_ALLOWANCE * errors).min()))
        # Where one part is far above the whole, something else made twos, and may have made the rest.
        uneven = (rates - _OUTLYING * errors).max() > _UNEVEN * max(rate, 0) + _MODE_RATE_SPREAD
        doubt = max(rate, 0) if uneven or _was_coarser(picture, whole) else 0
        return np.array([rate / np.linalg.norm([error, _MODEL_ERROR, doubt])], np.float32)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return Filters.plain(Test("steghide", STEGHIDE, 0.1, 2.0))
