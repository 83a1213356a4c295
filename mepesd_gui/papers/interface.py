"""What every second opinion offers. The list of them is in `registry`."""

from functools import lru_cache

import numpy as np

from mepesd_gui.networks.weights import ModelSet, Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.statistics.interface import Measure
from mepesd_gui.statistics.measure import Request

SCORE, VOTES, FEATURES = 0, 1, slice(2, None)  # the columns of a reading


class SecondOpinion(Measure):
    """A measure that ranks users but gives no verdicts. Its reading is a `row`."""

    def request(self, seed: int, models: ModelSet, device: str = "auto") -> Request:
        return Request.of(self.name, seed, models, device, [self])


def row(score: float, votes: float, features: Array) -> Array:
    return np.concatenate([[score, votes], features]).astype(np.float32)


@lru_cache(maxsize=4)
def cached_weights(models: ModelSet, name: str) -> Weights:
    return models.load(name)
