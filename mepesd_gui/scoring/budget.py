"""The one budget of false alarms, and the scale of scores.

Every test's p-value is divided by its share of the budget, and the shares sum to 1 (weighted Bonferroni).
"""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array

# Pooling gets most, since it alone finds faint embedding, where a little more budget buys the most power.
POOLED_SHARE, FILE_SHARE, FEW_SHARE, WEAK_TRACE_SHARE = 0.75, 0.15, 0.05, 0.05
CONFIRMING_CHANCE = 0.001  # that any innocent file of the case gives such a trace
LOWEST_SCORE = -2.0  # for a user whom no test could read


def threshold(users: int, false_alarm: float) -> float:
    """The score that any of so many innocent users passes at most `false_alarm` of the time."""
    return float(np.log10(max(users, 1) / false_alarm))


def log_shares(weights: list[float]) -> Array:
    return np.log(np.divide(weights, sum(weights)))


def as_score(log_p: Array | float) -> Array:
    return np.asarray(-log_p / np.log(10))


@dataclass(frozen=True)
class Budget:
    users: int
    files: int  # that the statistics read
    false_alarm: float

    @property
    def threshold(self) -> float:
        return threshold(self.users, self.false_alarm)

    @property
    def log_file_share(self) -> float:
        """One file's share of one user's budget. Every file of the case has the same, whoever holds it."""
        return float(np.log(FILE_SHARE * max(self.users, 1) / max(self.files, 1)))

    @property
    def log_limit(self) -> float:
        """A p-value over its share makes a lead if it is at most this."""
        return float(-self.threshold * np.log(10))
