"""The scale of user scores.

A user is tested once for each stratum of their images and each target. The tests share one budget
of false alarms, so the score is the smallest chance divided by that test's share, as -log10.
"""

from collections.abc import Sequence

import numpy as np

from mepesd_gui.detectors.learned.model import DetectorModel, is_adaptive, parse_target
from mepesd_gui.features.structural import TEST_COUNT
from mepesd_gui.records.arrays import Array
from mepesd_gui.scoring.null_mixture import Scale, pool, shipped_candidates, whitener_of
from mepesd_gui.scoring.scalar_null import structural_log_chance

STRUCTURAL_SHARE = np.log(0.2 / TEST_COUNT)  # of each structural test, as a log
_FAINTEST_SHARE, _OTHER_ADAPTIVE_SHARE, _CRUDE_SHARE = 0.55, 0.08, 0.07


def threshold(users: int, false_alarm: float) -> float:
    """The score that any of so many innocent users passes at most `false_alarm` of the time (Bonferroni)."""
    return float(np.log10(max(users, 1) / false_alarm))


def target_shares(targets: Sequence[str]) -> Array:
    """The log of each learned target's share of the false alarms.

    The faintest adaptive target is the hardest to find and gets most. The other adaptive tests nearly
    coincide with it, so they cost little on top.
    """
    adaptive = is_adaptive(targets)
    shares = np.where(adaptive, _OTHER_ADAPTIVE_SHARE, _CRUDE_SHARE / max((~adaptive).sum(), 1))
    shares[min(np.flatnonzero(adaptive).tolist(), key=lambda number: parse_target(targets[number])[1])] = (
        _FAINTEST_SHARE
    )
    return np.log(shares)


class UncalibratedScorer:
    """The score of a user of one stratum against the shipped references alone."""

    def __init__(self, model: DetectorModel, stratum: str) -> None:
        references = model.references_for(stratum)
        self._scale, self._whitener = Scale(shipped_candidates(references)), whitener_of(references[0].within)
        self._shares = target_shares(model.targets)

    def __call__(self, vectors: Array, tests: Array) -> float:
        evidence = self._scale.weigh(pool(vectors, self._whitener))
        learned = self._shares - evidence.log_chance(evidence.z)
        return float(max(learned.max(), (STRUCTURAL_SHARE - structural_log_chance(tests)).max()) / np.log(10))
