"""The verdicts' scorer for simulated cases, whose users share one source and are each other's peers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.measurements import Readings
from mepesd_gui.scoring.budget import Budget, as_score
from mepesd_gui.scoring.calibration import Battery
from mepesd_gui.scoring.null import Pool
from mepesd_gui.scoring.scorer import Scorer


@dataclass(frozen=True)
class SimulatedUser:
    readings: Readings
    pool: Pool
    files: Array  # [1, test]: the strongest file's result, which needs no peers


class SimulatedCases:
    def __init__(self, battery: Battery, budget: Budget) -> None:
        self._scorer = Scorer.of(battery, budget)
        self._battery = battery

    def user(self, readings: Readings) -> SimulatedUser:
        scores = self._battery.scores(readings)
        files = self._scorer.files(scores).min(axis=0, keepdims=True)
        return SimulatedUser(readings, Pool.of(scores, self._battery.null.within), files)

    def scores(self, users: Sequence[SimulatedUser]) -> Array:
        pools = Pool.stacked([user.pool for user in users])
        alike, among_peers = self._scorer.among(pools)
        pooled = np.where(alike[:, None], among_peers.of_pool(pools, 1), self._scorer.of_pool(pools, 1))
        return as_score(self._scorer.least(np.stack([user.files for user in users]), pooled[:, None]))
