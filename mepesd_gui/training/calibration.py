"""Fit the calibration of every statistic to a corpus of innocent images, and try it on sources that it left out."""

import shutil
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from mepesd_gui.execution.device_process import DeviceProcess
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.networks.weights import ModelSet, save_model
from mepesd_gui.records.analysis import DEFAULT_SEED
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.scoring.calibration import Calibration, Cell, Cells, as_weights, cells_of, signature
from mepesd_gui.scoring.null import FEWEST_POOLED, Pool
from mepesd_gui.scoring.parts import Part, parts_of
from mepesd_gui.statistics.measure import FIRST_PASS, Request
from mepesd_gui.statistics.registry import STATISTICS
from mepesd_gui.training.corpus import measured_sources
from mepesd_gui.training.null_fitting import FEWEST_SOURCES, fit_nulls

_FOLDS, _LEVELS = 3, (0.01, 0.001)

Corpus = Mapping[str, Sequence[Part]]  # by source


def fit_cells(corpus: Corpus, models: ModelSet, monitor: Monitor) -> Cells:
    strata, cells = defaultdict(list), defaultdict[str, dict[str, Cell]](dict)
    for part in (part for parts in corpus.values() for part in parts):
        strata[part.stratum].append(part)

    @cache
    def fitted(name: str, *together: str) -> Cell:
        statistic, parts = STATISTICS[name], [part for stratum in together for part in strata[stratum]]
        filters = cache(lambda table: statistic.filters(models, parts[0].domain, together[0], table))
        nulls = fit_nulls(filters(""), [filters(part.table)(part.readings[name]) for part in parts])
        return Cell(signature(statistic, models, parts[0].domain), len(parts), nulls)

    for name, statistic in monitor.each("Fitting", list(STATISTICS.items())):
        own = [stratum for stratum in sorted(strata) if name in strata[stratum][0].images[0].readings]
        for stratum in own:
            if (cell := fitted(name, *(own if statistic.one_null else [stratum]))).nulls:
                cells[stratum][name] = cell
    return dict(cells)


def _left_out(corpus: Corpus, models: ModelSet, monitor: Monitor) -> str:
    """How often a p-value falls below each level, when its source had no part in the fit."""
    found = defaultdict[str, list[float]](list)
    for fold in range(_FOLDS):
        rest = {source: parts for source, parts in corpus.items() if stable_number(source) % _FOLDS != fold}
        calibration = Calibration(models, fit_cells(rest, models, monitor))
        for part in (part for source in corpus.keys() - rest for part in corpus[source]):
            if battery := calibration.battery(part.domain, part.stratum, part.table):
                scores = battery.scores(part.readings)
                pooled = [test.pooled_weight > 0 for test in battery.tests]
                found["sources"] += battery.null.pooled(Pool.of(scores, battery.null.within))[pooled].tolist()
                found["files"] += battery.null.files(scores).ravel().tolist()
    tested = {name: np.exp([each for each in log_p if each < np.inf]) for name, log_p in found.items()}
    return (
        "; ".join(
            f"of {len(p):,} tests of {name}, "
            + " and ".join(f"{(p < each).sum():,} fell below p = {each}" for each in _LEVELS)
            for name, p in tested.items()
        )
        or "too few sources to leave any out"
    )


def train_calibration(settings: TrainingSettings, monitor: Monitor) -> str:
    """A stratum of which the corpus holds too few sources keeps the calibration that it has."""
    started, models = time.monotonic(), ModelSet(settings.base)
    request, kept = Request.of(FIRST_PASS, DEFAULT_SEED, models, settings.device), settings.out / "features"
    with DeviceProcess(settings.device) as gpu, WorkerPool(settings.workers, device=gpu) as pool:
        sources = measured_sources(settings.covers, request, kept, pool, monitor, settings.limit)
    corpus = {source: parts_of(held) for source, held in sources.items()}
    with threadpool_limits(1):
        if not (cells := fit_cells(corpus, models, monitor)):
            raise MepesdError(
                f"A calibration needs at least {FEWEST_SOURCES} sub-folders with {FEWEST_POOLED} or more photographs "
                "of one kind each."
            )
        figures = _left_out(corpus, models, monitor)
    images = sum(len(part.images) for parts in corpus.values() for part in parts)
    card = {
        "Data": f"{images:,} measured images among the files of {len(corpus):,} sources. {settings.credit}",
        "Sources in each stratum": ", ".join(
            f"{stratum} {min(cell.sources for cell in row.values())}" for stratum, row in cells.items()
        ),
        "Command": f"`{settings.command}`",
        "Training": f"{time.monotonic() - started:,.0f} seconds, without images that an earlier run had measured",
        "On the held-back images": f"{figures}. The saved calibration was then fitted on all sources.",
    }
    save_model(settings.out, CALIBRATION, as_weights(cells_of(models) | cells), card)
    shutil.rmtree(kept)
    return figures
