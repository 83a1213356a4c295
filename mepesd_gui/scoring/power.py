"""What would have been caught, from what re-embedding did to a sample of the user's own images."""

import numpy as np
from scipy.special import ndtr, ndtri_exp

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import FAMILY_PAYLOADS
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.scoring.null_mixture import Evidence
from mepesd_gui.scoring.scalar_null import TEST_RANGE, pooled_error

WANTED = 0.8
_STEPS = np.array(POWER_STEPS)
# Only the family's own payload is measured. Both exponents err towards claiming less.
_EFFECTS = np.where(_STEPS < 1, _STEPS**1.3, _STEPS**0.7)
_MULTIPLES = np.geomspace(0.03, 4, 22)
_MODEL_ERROR = 0.1


def _curve(needed: float, gains: Array, images: int) -> list[float]:
    """The chance that embedding in all the images gives `needed` times the sample's mean gain."""
    mean = gains.mean()
    if mean <= 0:
        return [0.0] * len(_STEPS)
    # The sample's error, and the luck of new keys, which does not shrink as fast as the payload does.
    variation = max(float(gains.std(ddof=1) / mean), 0.4)
    error = np.sqrt(
        _EFFECTS**2 * (variation**2 / len(gains) + _MODEL_ERROR**2) + _EFFECTS * variation**2 / (2 * images)
    )
    return ndtr((_EFFECTS - needed) / error).tolist()


def learned_power(evidence: Evidence, target: int, shifts: Array, images: int, log_limit: float) -> list[float]:
    """A user who already scores high gets no credit for it: they may be hiding something now."""
    gains = evidence.directions[:, target] @ shifts.T
    start = np.minimum(evidence.z[:, target], 0)
    chances = evidence.log_chance(start[:, None] + gains.mean(axis=1, keepdims=True) * _MULTIPLES)
    needed = np.interp(-log_limit, np.maximum.accumulate(-chances), _MULTIPLES, right=np.inf)
    return _curve(float(needed), np.exp(evidence.log_weights) @ gains, images)


def structural_power(tests: Array, shifts: Array, log_limit: float) -> list[float]:
    start = min(float(np.clip(tests[:, 0], *TEST_RANGE).mean()), 0)
    gains = np.minimum(shifts[:, 0], TEST_RANGE[1])
    needed = -ndtri_exp(log_limit) * pooled_error(len(tests)) - start
    return _curve(needed / max(gains.mean(), 1e-9) if needed < 0.9 * TEST_RANGE[1] else np.inf, gains, len(tests))


def smallest_caught(method: str, curve: list[float]) -> float | None:
    return next(
        (
            round(step * FAMILY_PAYLOADS[method], 4)
            for step, chance in zip(POWER_STEPS, curve, strict=True)
            if chance >= WANTED
        ),
        None,
    )
