"""What MG and MiPOD share: local variances, and the change rates of least deflection."""

import numpy as np
from scipy.fft import dct

from mepesd_gui.embedding.filters import filter_across, filter_down, separable
from mepesd_gui.embedding.simulator import ChangeMap, solve_payload
from mepesd_gui.records.arrays import Array

_VARIANCE_FLOOR = 0.01

# Optimal rates satisfy ln(1/b - 2) / b = multiplier * information. This table inverts the left side.
_ODDS = np.geomspace(1e-6, 45, 6000)
_TABLE_KEYS = np.arange(-12, 48, 1 / 256)
_TABLE_RATES = (1 / (np.exp(np.interp(_TABLE_KEYS, np.log(_ODDS * (np.exp(_ODDS) + 2)), _ODDS)) + 2)).astype(np.float32)


def _wiener_residual(pixels: Array) -> Array:
    """What a 2x2 Wiener filter removes."""
    image = pixels.astype(np.float64)
    padded, half = np.pad(image, ((0, 1), (0, 1))), np.array([0.5, 0.5])
    mean = separable(padded, half, half)
    variance = separable(padded * padded, half, half) - mean * mean
    noise = max(variance.mean(), 1e-12)
    return (image - mean) * noise / np.maximum(variance, noise)


def local_variance(pixels: Array, block: int, degree: int) -> Array:
    """The residual energy in each block that cosines below `degree` do not explain (Progonov, Eq. 6)."""
    padded = np.pad(_wiener_residual(pixels).astype(np.float32), block // 2, "symmetric")
    cosines = dct(np.eye(block), norm="ortho", axis=0)
    energy = np.zeros(pixels.shape, np.float32)
    for vertical in range(max(0, degree - block + 1), block):
        rows = filter_down(padded, cosines[vertical])
        for horizontal in range(max(0, degree - vertical), block):
            energy += filter_across(rows, cosines[horizontal]) ** 2
    return np.maximum(energy / (block * block - degree * (degree + 1) // 2), _VARIANCE_FLOOR)


def least_deflection(multiplier: float, log_information: Array) -> ChangeMap:
    position = np.clip((log_information + (np.log(multiplier) + 12)) * 256, 0, len(_TABLE_RATES) - 2)
    below = position.astype(np.int32)
    rates = _TABLE_RATES[below]
    rates += (position - below).astype(np.float32) * (_TABLE_RATES[below + 1] - rates)
    return ChangeMap(rates, rates)


def changes_from_information(information: Array, payload: float) -> ChangeMap:
    return solve_payload(least_deflection, (np.log(information),), payload * information.size)
