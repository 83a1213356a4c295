"""The verdicts' scorer for simulated users, who have one source each and no peers."""

import numpy as np

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import Domain
from mepesd_gui.records.measurements import Readings
from mepesd_gui.scoring.budget import Budget, as_score
from mepesd_gui.scoring.scorer import FEWEST_SIBLINGS, Grouping, Scorer
from mepesd_gui.scoring.stratum import shipped_engines


class UncalibratedScorer:
    def __init__(self, models: ModelSet, domain: Domain, stratum: str, budget: Budget) -> None:
        self._engines, self._budget = shipped_engines(models, domain, stratum), budget

    def split(self, rows: Array) -> Readings:
        """Each row holds an image's readings, in the order of the statistics' names."""
        names = sorted(self._engines)
        ends = np.cumsum([self._engines[name].width for name in names])
        return dict(zip(names, np.split(rows, ends[:-1], axis=1), strict=True))

    def __call__(self, readings: Readings) -> float:
        images = len(next(iter(readings.values())))
        siblings = [np.arange(images)] if images >= FEWEST_SIBLINGS else []
        scorer = Scorer(self._engines, Grouping(siblings), self._budget)
        return float(as_score(scorer.least(scorer.test(readings))))
