"""What MG and MiPOD share: local variances, and the change rates of least deflection."""

import numpy as np
import scipy

from mepesd_gui.embedding.simulator import ChangeMap, solve_payload
from mepesd_gui.embedding.vector_math import vectorised
from mepesd_gui.records.arrays import Array

_VARIANCE_FLOOR = 0.01

# Optimal rates satisfy ln(1/b - 2) / b = multiplier * information. This table inverts the left side.
_ODDS = np.geomspace(1e-6, 45, 6000)
_TABLE_KEYS = np.arange(-12, 48, 1 / 256)
_TABLE_RATES = (1 / (np.exp(np.interp(_TABLE_KEYS, np.log(_ODDS * (np.exp(_ODDS) + 2)), _ODDS)) + 2)).astype(np.float32)


@vectorised
def _wiener_residual(padded: Array) -> Array:
    """What a 2x2 Wiener filter removes. `padded` has a last row and column of zeros."""
    height, width = padded.shape[0] - 1, padded.shape[1] - 1
    residuals, variances = np.empty((height, width), np.float32), np.empty((height, width), np.float32)
    total = 0.0
    for y in range(height):
        above, below, row_total = padded[y], padded[y + 1], np.float32(0)
        for x in range(width):  # these sums are whole numbers that float32 holds exactly
            a, b, c, d = above[x], above[x + 1], below[x], below[x + 1]
            residuals[y, x] = a - (a + b + c + d) * np.float32(0.25)
            variances[y, x] = np.float32(4) * (a * a + b * b + c * c + d * d) - (a + b + c + d) * (a + b + c + d)
            row_total += variances[y, x]
        total += float(row_total)
    noise = np.float32(max(total / variances.size, 1e-12))
    for y in range(height):
        for x in range(width):
            residuals[y, x] *= noise / max(variances[y, x], noise)
    return residuals


@vectorised
def _unexplained_energy(padded: Array, cosines: Array, steps: tuple[int, ...], degree: int) -> Array:
    """Row by row, to stay in the cache. `steps` has the block's length, which makes that known to the compiler."""
    block = len(steps)
    energy = np.zeros((padded.shape[0] - block + 1, padded.shape[1] - block + 1), np.float32)
    down = np.empty(padded.shape[1], np.float32)
    for y in range(len(energy)):
        rows, target = padded[y : y + block], energy[y]
        for vertical in range(max(0, degree - block + 1), block):
            for x in range(len(down)):
                total = np.float32(0)
                for step in range(block):
                    total += cosines[vertical, step] * rows[step, x]
                down[x] = total
            for horizontal in range(max(0, degree - vertical), block):
                taps = cosines[horizontal]
                for x in range(len(target)):
                    total = np.float32(0)
                    for step in range(block):
                        total += taps[step] * down[x + step]
                    target[x] += total * total
    return energy


def local_variance(pixels: Array, block: int, degree: int) -> Array:
    """The residual energy in each block that cosines below `degree` do not explain (Progonov, Eq. 6)."""
    residuals = _wiener_residual(np.pad(pixels, ((0, 1), (0, 1))).astype(np.float32))
    cosines = scipy.fft.dct(np.eye(block, dtype=np.float32), norm="ortho", axis=0)
    energy = _unexplained_energy(np.pad(residuals, block // 2, "symmetric"), cosines, tuple(range(block)), degree)
    return np.maximum(energy / (block * block - degree * (degree + 1) // 2), _VARIANCE_FLOOR)


@vectorised
def _looked_up(keys: Array, shift: np.float32, table: Array) -> Array:
    rates = np.empty_like(keys)
    for at in range(len(keys)):
        position = min(max((keys[at] + shift) * np.float32(256), np.float32(0)), np.float32(len(table) - 2))
        below = np.uint32(position)
        rates[at] = table[below] + (position - np.float32(below)) * (table[below + np.uint32(1)] - table[below])
    return rates


def least_deflection(multiplier: float, log_information: Array) -> ChangeMap:
    shift = np.float32(np.log(multiplier) - _TABLE_KEYS[0])
    rates = _looked_up(log_information.ravel(), shift, _TABLE_RATES).reshape(log_information.shape)
    return ChangeMap(rates, rates)


def changes_from_information(information: Array, payload: float) -> ChangeMap:
    return solve_payload(least_deflection, (np.log(information),), payload * information.size)
