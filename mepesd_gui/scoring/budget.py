"""The one budget of false alarms, and the scale of scores.

Every test's p-value is divided by its share of the budget, and the shares sum to 1 (weighted Bonferroni).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.scoring.parts import Part

# Pooling gets most, since it alone finds faint embedding, where a little more budget buys the most power.
POOLED_SHARE, FILE_SHARE, WEAK_TRACE_SHARE = 0.75, 0.2, 0.05
CONFIRMING_CHANCE = 0.001  # that any check gives such a trace in any innocent file of the case
LOWEST_SCORE = -2.0  # for a user whom no test could read


def threshold(users: int, false_alarm: float) -> float:
    """The score that any of so many innocent users passes at most `false_alarm` of the time."""
    return float(np.log10(max(users, 1) / false_alarm))


def as_score(log_p: Array | float) -> Array:
    return np.asarray(-log_p / np.log(10))


@dataclass(frozen=True)
class Budget:
    """Shares are given as parts of the average user's."""

    users: int
    false_alarm: float
    user_weights: float  # summed over the users: the mean weight of each one's photographs
    file_weights: float  # summed over all measured images

    @classmethod
    def of(cls, parts: Sequence[Part], users: int, false_alarm: float) -> "Budget":
        user_weights = sum(part.share * sum(part.weights) / len(part.weights) for part in parts)
        return cls(users, false_alarm, user_weights, sum(sum(part.weights) for part in parts))

    @cached_property
    def threshold(self) -> float:
        return threshold(self.users, self.false_alarm)

    def log_pooled_share(self, weight: Array | float) -> Array:
        with np.errstate(divide="ignore"):  # a weight of 0 can make no lead
            return np.asarray(np.log(POOLED_SHARE * self.users * weight / (self.user_weights or 1)))

    @property
    def log_file_share(self) -> float:
        """That of a file of weight 1, whoever holds it."""
        return float(np.log(FILE_SHARE * max(self.users, 1) / (self.file_weights or 1)))

    @property
    def log_limit(self) -> float:
        """A p-value over its share makes a lead if it is at most this."""
        return float(-self.threshold * np.log(10))
