"""Fit each test's null to the scores of innocent sources. docs/method.md gives the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import minimize

from mepesd_gui.records.arrays import Array
from mepesd_gui.scoring.null import FEWEST_POOLED, LEAST_SPREAD, USUAL_SOURCE, Null, Pool, log_t_tail
from mepesd_gui.statistics.interface import Filters, Scores

FEWEST_SOURCES = 12  # of a stratum, with files enough to pool. With fewer, the statistics abstain there.
# Only high scores accuse, so only their shape is fitted. The rest count as lying below them (censoring).
_TOP_SOURCES, _TOP_FILES = 0.4, 0.05
_FREEDOMS = (2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 15.0, 30.0)
# A heavier tail is taken unless its log-likelihood is lower by so much. The files of one source err alike.
_SOURCES_DOUBT, _FILES_DOUBT = 0.5, 2.0
_WILD_COST = 3.0  # in log-likelihood: a tail with no finite variance is taken only where the sources demand it
_LEAST_BETWEEN = 0.15  # of the spread within a source: a dozen files a source cannot show that sources differ less
_STEP = 1e-3  # over which a tail is differenced to give its density


def _censored(log_tail: Callable[[Array], Array], values: Array, top: float) -> float:
    """Minus the log-likelihood of the highest values, and of the others' lying below them."""
    limit = np.quantile(values, 1 - top)
    at, past = log_tail(np.maximum(values, limit) + np.array([[0], [_STEP]]))
    density = at + np.log(np.maximum(-np.expm1(past - at), 1e-300))
    return float(-np.where(values > limit, density, np.log1p(-np.exp(at) + 1e-12)).sum())


def _likeliest(cost: Callable[[Array, float], float], start: Array, doubt: float) -> tuple[Array, float]:
    """The scales, which are searched as logs, and the degrees of freedom."""

    def penalised(logs: Array, freedom: float) -> float:
        return cost(np.exp(logs), freedom) + _WILD_COST * (freedom <= 2)

    search = partial(minimize, penalised, np.log(start), method="Powell", bounds=[(-5, 4)] * len(start), tol=1e-3)
    fits = {each: search(args=(each,)) for each in _FREEDOMS}
    best = min(fit.fun for fit in fits.values())
    return next((np.exp(fit.x), each) for each, fit in fits.items() if fit.fun <= best + doubt)


def _fit_null(sources: Sequence[Scores], one_source: bool) -> list[float] | None:
    """From scores of one test: the seven measured fields of a Null, or None if the sources are too few."""
    pooled = [each for each in sources if np.isfinite(each.values).sum() >= FEWEST_POOLED]
    if len(pooled) < FEWEST_SOURCES:
        return None
    # Filters for one source were scaled on that source. The other sources show only how far strangers drift.
    scatter = [np.nanstd(each.values, ddof=1) for each in pooled]
    within = 1.0 if one_source else max(float(np.quantile(scatter, USUAL_SOURCE)), LEAST_SPREAD)
    pools = Pool.stacked([Pool.of(each, np.array([within])) for each in pooled])
    centre, controlled = 0.0 if one_source else float(np.median(pools.mean)), bool(pools.controls.size)

    def null(spreads: Array, freedom: float, file_scale: float = 1, file_freedom: float = 1) -> list[float]:
        between = LEAST_SPREAD if one_source else max(float(spreads[0]), _LEAST_BETWEEN * within, LEAST_SPREAD)
        drift = float(spreads[1]) if controlled else 0.0
        return [centre, within, between, drift, freedom, file_scale, file_freedom]

    def sources_cost(spreads: Array, freedom: float) -> float:
        tried = Null.of(np.array([null(spreads, freedom)]))
        return _censored(
            lambda means: tried.pooled(replace(pools, mean=means[..., None]))[..., 0], pools.mean[:, 0], _TOP_SOURCES
        )

    spreads, freedom = _likeliest(sources_cost, np.full(1 + controlled, within / 2), _SOURCES_DOUBT)
    files = Scores(*(np.concatenate(each) for each in zip(*(vars(one).values() for one in sources), strict=True)))
    deviations = Null.of(np.array([null(spreads, freedom)])).deviations(files)
    deviations = deviations[np.isfinite(deviations)]

    def files_cost(scale: Array, freedom: float) -> float:
        return _censored(lambda values: log_t_tail(values / scale, freedom), deviations, _TOP_FILES)

    [file_scale], file_freedom = _likeliest(files_cost, np.ones(1), _FILES_DOUBT)
    return [round(each, 4) for each in null(spreads, freedom, float(file_scale), file_freedom)]


def fit_nulls(filters: Filters, sources: Sequence[Scores]) -> dict[str, list[float]]:
    """By the name of each of one statistic's tests. Empty if the sources are too few."""
    found = {
        test.name: _fit_null([replace(each, values=each.values[:, [place]]) for each in sources], filters.one_source)
        for place, test in enumerate(filters.tests)
    }
    return {name: null for name, null in found.items() if null}
