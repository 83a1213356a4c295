"""Test one part of a user's photographs: each file alone, and all of them pooled.

Every result is the log of a p-value divided by its share. Verdicts, power and the experiments all come through here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.calibration import Battery, Calibration
from mepesd_gui.scoring.null import FEWEST_PEERS, Null, Pool, t_at_tail
from mepesd_gui.scoring.parts import Part
from mepesd_gui.statistics.interface import Scores

_FOLDERS_SHARE = 0.5  # of the pooled tests, for a user's folders taken apart
_ONE_SOURCE = 0.4  # the squared distance of controls within which people count as sharing a source
_SUSPECT = np.log(0.002)  # users this unlikely by the corpus alone are not used as peers


@dataclass(frozen=True)
class Scorer:
    measured: Null  # on the corpus
    null: Null  # the same, after the user's peers
    file_shares: Array  # [test], as logs
    pooled_shares: Array
    budget: Budget
    weights: Array  # of each file's writer
    share: float = 1.0  # of the user's photographs
    folders: Sequence[Array] = ()

    @classmethod
    def of(cls, battery: Battery, budget: Budget) -> "Scorer":
        """With no peers, for files of weight 1."""
        weights = zip(*((test.file_weight, test.pooled_weight) for test in battery.tests), strict=True)
        with np.errstate(divide="ignore"):  # a test with no share can make no lead
            file_shares, pooled_shares = (np.log(np.divide(each, sum(each) or 1)) for each in weights)
        return cls(battery.null, battery.null, file_shares, pooled_shares, budget, np.ones(1))

    def among(self, people: Pool) -> tuple[Array, "Scorer"]:
        """Which of the people have one source, and their scorer. The first axis of `people` is the person."""
        alike = people.distance(np.median(people.controls, axis=0))[:, 0] < _ONE_SOURCE
        least = self.measured.pooled(people)[:, self.pooled_shares > -np.inf].min(axis=-1, initial=np.inf)
        peers = people.of_people(alike & np.isfinite(least) & (least > _SUSPECT))
        return alike, replace(self, null=self.measured.among(peers))

    def only(self, tests: Array) -> "Scorer":
        """The chosen tests keep their shares."""
        shares = self.file_shares[tests], self.pooled_shares[tests]
        return Scorer(
            self.measured.only(tests),
            self.null.only(tests),
            *shares,
            self.budget,
            self.weights,
            self.share,
            self.folders,
        )

    def files(self, scores: Scores) -> Array:
        """[file, test], over the test's share of the budget of a file of weight 1. Peers play no part."""
        return self.measured.files(scores) - self.file_shares - np.log(self.weights)[:, None]

    @cached_property
    def _blatant_from(self) -> Array:
        """[file, test], in deviations."""
        log_p = self.budget.log_limit + self.budget.log_file_share + self.file_shares + np.log(self.weights)[:, None]
        return t_at_tail(log_p, self.measured.file_freedom) * self.measured.file_scale

    def blatant(self, scores: Scores) -> Array:
        """[file]: whether each makes a lead by itself. It is much quicker than `files`, for simulations."""
        return np.asarray((self.measured.deviations(scores) >= self._blatant_from).any(axis=-1))

    def of_pool(self, pool: Pool, weight: float) -> Array:
        """[test], over the test's share of the average user's budget."""
        return self.null.pooled(pool) - self.pooled_shares - self.budget.log_pooled_share(weight)

    @cached_property
    def group_weights(self) -> list[float]:
        """Of all the files, and then of each folder."""
        weights = self.share * self.weights / len(self.weights)
        apart = [_FOLDERS_SHARE * weights[folder].sum() for folder in self.folders]
        return [weights.sum() - sum(apart), *apart]

    def pooled(self, scores: Scores) -> Array:
        """[group, test]. The first group is all the files, and the rest are the folders."""
        pools = (Pool.of(each, self.measured.within) for each in (scores, *map(scores.of_files, self.folders)))
        return np.stack(list(map(self.of_pool, pools, self.group_weights)), axis=-2)

    def least(self, files: Array, pooled: Array) -> Array:
        """The stronger of the two, over its share of the average user's budget."""
        return np.minimum(files.min(axis=(-2, -1)) - self.budget.log_file_share, pooled.min(axis=(-2, -1)))


def scorers(
    parts: Sequence[Part], calibration: Calibration, budget: Budget
) -> Iterator[tuple[int, Battery, Scorer, Scores]]:
    """By place in `parts`. Peers share a stratum and a table. A part in which every statistic abstains is left out."""
    services = defaultdict(list)
    for place, part in enumerate(parts):
        services[part.domain, part.stratum, part.table].append(place)
    for (domain, stratum, table), places in services.items():
        if battery := calibration.battery(domain, stratum, table):
            scores, scorer = [battery.scores(parts[place].readings) for place in places], Scorer.of(battery, budget)
            alike, among_peers = np.zeros(len(places), bool), scorer
            # JPEGs of many tables vouch for nobody.
            if len(places) >= FEWEST_PEERS and (table or not parts[places[0]].images[0].table):
                alike, among_peers = scorer.among(Pool.stacked([Pool.of(each, battery.null.within) for each in scores]))
            for place, own, has_peers in zip(places, scores, alike, strict=True):
                part, chosen = parts[place], among_peers if has_peers else scorer
                yield place, battery, replace(chosen, weights=part.weights, share=part.share, folders=part.folders), own
