"""The verdicts' scorer for simulated cases, whose users share one source and are each other's peers.

Nothing is re-embedded, so the response to embedding stays the shipped references'.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import Domain
from mepesd_gui.records.measurements import Readings
from mepesd_gui.scoring.budget import Budget, as_score
from mepesd_gui.scoring.engines import Engine
from mepesd_gui.scoring.null_mixture import sample_of
from mepesd_gui.scoring.peers import Peer
from mepesd_gui.scoring.scorer import FEWEST_SIBLINGS, Grouping, Scorer, Tested
from mepesd_gui.scoring.stratum import engines_by_fold, is_suspect, mixtures_of, shipped_engines


@dataclass(frozen=True, eq=False)
class SimulatedUser:
    readings: Readings
    grouping: Grouping
    files: Array  # these two tests need no peers
    few: Array
    as_peer: dict[str, Peer]  # for each statistic that takes peers, and does not suspect this user


class SimulatedCases:
    def __init__(self, models: ModelSet, domain: Domain, stratum: str, table: str, budget: Budget) -> None:
        self._engines, self._table, self._budget = shipped_engines(models, domain, stratum, table), table, budget
        self._others: Sequence[SimulatedUser] | None = None
        self._folds: list[dict[str, Engine]] = []
        self._others_scores: list[float] = []

    def user(self, rows: Array) -> SimulatedUser:
        """Each row holds an image's readings, in the order of the statistics' names."""
        names = sorted(self._engines)
        ends = np.cumsum([self._engines[name].width for name in names])
        readings = dict(zip(names, np.split(rows, ends[:-1], axis=1), strict=True))
        grouping = Grouping([np.arange(len(rows))] if len(rows) >= FEWEST_SIBLINGS else [])
        as_peer = {
            name: Peer(sample_of(readings[name], engine.whitener), {})
            for name, engine in mixtures_of(self._engines).items()
            if not is_suspect(engine, readings[name])
        }
        scorer = Scorer(self._engines, grouping, self._budget)
        files, relative = scorer.files(readings, readings)
        return SimulatedUser(readings, grouping, files, scorer.few(relative), as_peer)

    def _score(self, user: SimulatedUser, place: int) -> float:
        scorer = Scorer(self._folds[place % len(self._folds)], user.grouping, self._budget)
        return float(as_score(scorer.least(Tested(user.files, user.few, scorer.pooled(user.readings)))))

    def scores(self, users: Sequence[SimulatedUser]) -> Array:
        """The first user is nobody's peer, so that cases which differ only in that user share the rest of the work."""
        if users[1:] != self._others:
            self._others, placed = users[1:], list(enumerate(users))[1:]
            peers = {
                name: {place: user.as_peer[name] for place, user in placed if name in user.as_peer}
                for name in mixtures_of(self._engines)
            }
            self._folds = list(engines_by_fold(self._engines, peers, len(users), self._table))
            self._others_scores = [self._score(user, place) for place, user in placed]
        return np.array([self._score(users[0], 0), *self._others_scores])
