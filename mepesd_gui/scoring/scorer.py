"""Test one user's photographs of one stratum: each file, a few that stand out, and all of them pooled.

Every result is the log of a p-value divided by its share. Verdicts, power and the experiments all come through here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.measurements import Readings
from mepesd_gui.records.nulls import Tail
from mepesd_gui.scoring.budget import FEW_SHARE, POOLED_SHARE, Budget, log_shares
from mepesd_gui.scoring.engines import Engine
from mepesd_gui.scoring.null_mixture import median_along
from mepesd_gui.scoring.tails import log_t_tail

FEWEST_SIBLINGS = 5  # with fewer, one or two carriers would move the median
_FEW = (2, 3, 6)  # how many files are asked to stand out together
_FOLDERS_SHARE = 0.5  # of the pooled tests, for a user's folders taken apart


def _log_tails(scores: Array, tails: Sequence[Tail]) -> Array:
    return log_t_tail(scores / np.array([tail.scale for tail in tails]), np.array([tail.freedom for tail in tails]))


@dataclass(frozen=True)
class Grouping:
    """How a user's images belong together, as arrays of their places."""

    siblings: Sequence[Array] = ()  # from one source
    folders: Sequence[Array] = ()  # tested apart, besides all together
    log_share: float = 0.0  # of all the user's photographs, and so of their false alarms


@dataclass(frozen=True)
class Tested:
    """Each array may have the readings' leading axes."""

    files: Array  # [image, test], over the test's share of one file's budget
    few: Array  # over its share of the user's
    pooled: Array  # [group, test], likewise; the first group is all the images, and the rest are the folders


class Scorer:
    def __init__(self, engines: Mapping[str, Engine], grouping: Grouping, budget: Budget) -> None:
        self.engines, self.grouping, self.budget = engines, grouping, budget
        self.tests = [test for engine in engines.values() for test in engine.tests]
        self.owners = np.array([name for name, engine in engines.items() for _ in engine.tests])
        self.file_shares = log_shares([test.file_weight for test in self.tests])
        self.pooled_shares = log_shares([test.pooled_weight for test in self.tests])

    def _by_test(self, parts: Mapping[str, Array]) -> Array:
        """Join along the last axis. A statistic that is left out never speaks."""
        shape = next(iter(parts.values())).shape[:-1]
        silent = {name: np.full((*shape, len(engine.tests)), np.inf) for name, engine in self.engines.items()}
        return np.concatenate(list((silent | dict(parts)).values()), axis=-1)

    def pooled(self, readings: Readings) -> Array:
        images, folders = next(iter(readings.values())).shape[-2], self.grouping.folders
        apart = [_FOLDERS_SHARE * len(folder) / images for folder in folders]
        log_p = [
            self._by_test({name: self.engines[name].pooled(each[..., group, :]) for name, each in readings.items()})
            for group in (np.arange(images), *folders)
        ]
        shares = np.log(POOLED_SHARE * np.array([1 - sum(apart), *apart]))[:, None] + self.pooled_shares
        return np.stack(log_p, axis=-2) - shares - self.grouping.log_share

    def files(self, readings: Readings, surroundings: Readings) -> tuple[Array, Array]:
        """Each file alone or among its siblings, and the latter apart. Siblings are read from `surroundings`."""
        alone, among = {}, {}
        for name, each in readings.items():
            engine = self.engines[name]
            alone[name] = _log_tails(engine.alone(each), [test.alone for test in engine.tests])
            among[name] = np.full_like(alone[name], np.inf)
            for group in self.grouping.siblings:
                centre = median_along(surroundings[name][..., group, :], -2)
                scores = engine.among_siblings(each[..., group, :] - centre)
                among[name][..., group, :] = _log_tails(scores, [test.among_siblings for test in engine.tests])
        by_itself, relative = self._by_test(alone) - self.file_shares, self._by_test(among) - self.file_shares
        return np.where(np.isinf(relative), by_itself, np.minimum(by_itself, relative) + np.log(2)), relative

    def few(self, relative: Array) -> Array:
        """The chance that k files stand out as far as the k-th does. Similar photos err alike, so those after the
        first count half."""
        images, ordered = sum(map(len, self.grouping.siblings)), np.sort(relative, axis=-2)
        log_p = np.full(relative.shape[:-2], np.inf)
        for count in (each for each in _FEW if 2 * each <= images):
            expected, independent = np.log(images) + ordered[..., count - 1, :].min(axis=-1), (count + 1) / 2
            log_p = np.minimum(log_p, independent * expected - gammaln(independent + 1))
        return log_p - np.log(FEW_SHARE / len(_FEW)) - self.grouping.log_share

    def test(self, readings: Readings) -> Tested:
        files, relative = self.files(readings, readings)
        return Tested(files, self.few(relative), self.pooled(readings))

    def least(self, tested: Tested) -> Array:
        """The strongest of the three, over its share of the user's budget."""
        one_file = tested.files.min(axis=(-2, -1)) - self.budget.log_file_share
        return np.minimum(np.minimum(one_file, tested.few), tested.pooled.min(axis=(-2, -1)))
