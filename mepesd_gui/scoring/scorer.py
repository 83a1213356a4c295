"""Test one part of a user's photographs: each file alone, and all of them pooled.

Every result is the log of a p-value divided by its share. Verdicts, power and the experiments all come through here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import Domain
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.calibration import Battery, Calibration
from mepesd_gui.scoring.null import FEWEST_PEERS, Null, Pool, t_at_tail
from mepesd_gui.scoring.parts import Part
from mepesd_gui.statistics.interface import Scores

_FOLDERS_SHARE = 0.5  # of the pooled tests, for a user's folders taken apart
_ONE_SOURCE = 0.4  # the squared distance of controls within which people count as sharing a source
_SUSPECT = np.log(0.002)  # users this unlikely by the corpus alone are not used as peers
_ROUNDING = 50  # so far below the log of a limit, a term cannot move a p-value across it
_FILES_AT_ONCE = 1000  # of a cohort, so that its simulations stay in the processor's cache


@dataclass(frozen=True)
class Scorer:
    measured: Null  # on the corpus
    null: Null  # the same, after the user's peers
    file_shares: Array  # [test], as logs
    pooled_shares: Array
    budget: Budget
    weights: Array  # [person, file]: of its writer
    share: Array  # [person]: of their photographs
    folders: Sequence[Array] = ()
    negligible: float = -np.inf  # a log p-value that is lost in rounding

    @classmethod
    def of(cls, battery: Battery, budget: Budget) -> "Scorer":
        """With no peers, for files of weight 1."""
        weights = zip(*((test.file_weight, test.pooled_weight) for test in battery.tests), strict=True)
        with np.errstate(divide="ignore"):  # a test with no share can make no lead
            file_shares, pooled_shares = (np.log(np.divide(each, sum(each) or 1)) for each in weights)
        return cls(battery.null, battery.null, file_shares, pooled_shares, budget, np.ones(1), np.ones(()))

    def among(self, people: Pool) -> tuple[Array, "Scorer"]:
        """Which of the people have one source, and their scorer. The first axis of `people` is the person."""
        alike = people.distance(np.median(people.controls, axis=0))[:, 0] < _ONE_SOURCE
        least = self.measured.pooled(people)[:, self.pooled_shares > -np.inf].min(axis=-1, initial=np.inf)
        peers = people.of_people(alike & np.isfinite(least) & (least > _SUSPECT))
        return alike, replace(self, null=self.measured.among(peers))

    def only(self, tests: Array) -> "Scorer":
        """The chosen tests keep their shares. It serves only to tell whether they pass."""
        measured, null = self.measured.only(tests), self.null.only(tests)
        tested = replace(self, measured=measured, null=null, negligible=self.budget.log_limit - _ROUNDING)
        return replace(tested, file_shares=self.file_shares[tests], pooled_shares=self.pooled_shares[tests])

    def files(self, scores: Scores) -> Array:
        """[file, test], over the test's share of the budget of a file of weight 1. Peers play no part."""
        return self.measured.files(scores) - self.file_shares - np.log(self.weights)[..., None]

    def blatant_from(self, scores: Scores) -> Array:
        """[file, test]: the score at which each would make a lead by itself. Simulations compare theirs with it."""
        log_p = self.budget.log_limit + self.budget.log_file_share + self.file_shares + np.log(self.weights)[..., None]
        deviations = t_at_tail(log_p, self.measured.file_freedom) * self.measured.file_scale
        return self.measured.centre + deviations * self.measured.spread(scores)

    def of_pool(self, pool: Pool, weight: Array | float) -> Array:
        """[test], over the test's share of the average user's budget."""
        return (
            self.null.pooled(pool, self.negligible)
            - self.pooled_shares
            - self.budget.log_pooled_share(weight)[..., None]
        )

    @cached_property
    def group_weights(self) -> list[Array]:
        """Of all the files, and then of each folder."""
        weights = self.share[..., None] * self.weights / self.weights.shape[-1]
        apart = [_FOLDERS_SHARE * weights[..., folder].sum(axis=-1) for folder in self.folders]
        return [weights.sum(axis=-1) - sum(apart), *apart]

    def pooled(self, scores: Scores) -> Array:
        """[group, test]. The first group is all the files, and the rest are the folders."""
        pools = (Pool.of(each, self.measured.within) for each in (scores, *map(scores.of_files, self.folders)))
        return np.stack(list(map(self.of_pool, pools, self.group_weights)), axis=-2)

    def least(self, files: Array, pooled: Array) -> Array:
        """The stronger of the two, over its share of the average user's budget."""
        return np.minimum(files.min(axis=(-2, -1)) - self.budget.log_file_share, pooled.min(axis=(-2, -1)))


@dataclass(frozen=True)
class Cohort:
    """Parts that are tested in one go, since their arrays have one shape. None affects another's results."""

    places: Array  # [person]: among the case's parts
    battery: Battery
    scorer: Scorer
    scores: Scores  # [person, file, test]

    @classmethod
    def of(cls, parts: Sequence[Part], places: Sequence[int], battery: Battery, scorer: Scorer) -> "Cohort":
        own = [parts[place] for place in places]
        readings = {name: [[image.readings[name] for image in each.images] for each in own] for name in battery.filters}
        weights, share = np.array([each.weights for each in own]), np.array([each.share for each in own])
        scorer = replace(scorer, weights=weights, share=share, folders=list(map(np.array, own[0].folders)))
        return cls(
            np.array(places), battery, scorer, battery.scores({name: np.array(it) for name, it in readings.items()})
        )

    def of_people(self, chosen: Array | list[int], null: Null | None = None) -> "Cohort":
        weights, share = self.scorer.weights[chosen], self.scorer.share[chosen]
        scorer = replace(self.scorer, null=null or self.scorer.null, weights=weights, share=share)
        scores = Scores(self.scores.values[chosen], self.scores.controls[chosen])
        return Cohort(self.places[chosen], self.battery, scorer, scores)


def cohorts(parts: Sequence[Part], calibration: Calibration, budget: Budget) -> Iterator[Cohort]:
    """Peers share a stratum and a table. A part in which every statistic abstains is left out."""
    services: dict[tuple[Domain, str, str], dict[tuple[int, object], list[int]]] = defaultdict(dict)
    for place, part in enumerate(parts):
        services[part.domain, part.stratum, part.table].setdefault((len(part.held), part.folders), []).append(place)
    for (domain, stratum, table), shapes in services.items():
        if not (battery := calibration.battery(domain, stratum, table)):
            continue
        scorer, found = Scorer.of(battery, budget), list[Cohort]()
        for (files, _), places in shapes.items():
            most = max(_FILES_AT_ONCE // files, 1)
            found += [Cohort.of(parts, places[at : at + most], battery, scorer) for at in range(0, len(places), most)]
        ends = np.cumsum([len(each.places) for each in found])
        alike, among_peers = np.zeros(ends[-1], bool), scorer
        # JPEGs of many tables vouch for nobody.
        if len(alike) >= FEWEST_PEERS and (table or not parts[found[0].places[0]].images[0].table):
            pools = [Pool.of(each.scores, battery.null.within) for each in found]
            alike, among_peers = scorer.among(Pool.stacked(pools, np.concatenate))
        for cohort, has_peers in zip(found, np.split(alike, ends[:-1]), strict=True):
            sides = (has_peers, among_peers.null), (~has_peers, scorer.null)
            yield from (cohort.of_people(chosen, null) for chosen, null in sides if chosen.any())
