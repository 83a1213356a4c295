"""How well scores tell covers from stego images."""

import numpy as np

from mepesd_gui.records.arrays import Array


def total_error(cover_scores: Array, stego_scores: Array) -> float:
    """P_E: the least mean of the false-alarm and missed-detection rates over all thresholds."""
    thresholds = np.concatenate([cover_scores, stego_scores])
    passed, missed = (
        np.searchsorted(np.sort(scores), thresholds, "right") / len(scores) for scores in (cover_scores, stego_scores)
    )
    return float(min(0.5, ((1 - passed + missed) / 2).min()))
