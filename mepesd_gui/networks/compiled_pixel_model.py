"""The pixel model's forward pass for the CPU: quicker than torch's, and it spares a worker loading torch.

Each array is [unit, pixel], so that every step between the matrix products runs along a row.
"""

from collections.abc import Mapping

import numpy as np

from mepesd_gui.embedding.dense import LANES, dense, layer_of
from mepesd_gui.embedding.vector_math import exp, log, vectorised
from mepesd_gui.records.arrays import Array

_BATCH = 15 * LANES  # whose layers stay in the cache
_single = np.float32


@vectorised
def _normalised(residuals: Array, context: Array) -> tuple[Array, Array]:
    """The first layer's inputs, and each pixel's scale."""
    count, pixels = residuals.shape
    inputs, scale = np.empty((2 * count + len(context) + 1, pixels), np.float32), np.zeros(pixels, np.float32)
    for unit in range(count):
        for at in range(pixels):
            scale[at] += abs(residuals[unit, at])
    for at in range(pixels):
        scale[at] = scale[at] / _single(count) + _single(0.1)
        inputs[2 * count, at] = log(scale[at])
    reciprocal = _single(1) / scale
    for unit in range(count):
        for at in range(pixels):
            inputs[unit, at] = residuals[unit, at] * reciprocal[at]
        for at in range(pixels):
            inputs[count + unit, at] = abs(residuals[unit, at] * reciprocal[at])
    for unit in range(len(context)):
        for at in range(pixels):
            inputs[2 * count + 1 + unit, at] = context[unit, at]
    return inputs, scale


@vectorised
def _copy(source: Array, target: Array) -> None:
    """To the target's start. numba's own assignment of slices is slow."""
    for at in range(len(source)):
        target[at] = source[at]


@vectorised
def _sigmoid(value: np.float32) -> np.float32:
    return _single(1) / (_single(1) + exp(-value))


@vectorised
def _mixture(parameters: Array, scale: Array, distances: Array) -> Array:
    components, pixels = len(parameters) // 3, len(scale)
    below, here, above, total = np.zeros((4, pixels), np.float32)
    shares, steps, misses = np.empty(pixels, np.float32), np.empty(pixels, np.float32), np.empty(pixels, np.float32)
    cumulative = np.empty((4, pixels), np.float32)
    for component in range(components):
        log_shares, shifts = parameters[component], parameters[components + component]
        log_widths = parameters[2 * components + component]
        for at in range(pixels):
            width = exp(min(max(log_widths[at], _single(-6)), _single(4))) * scale[at] + _single(0.02)
            distance = distances[at] - shifts[at] * width
            # Mirrored into the lower tail, where differences of sigmoids stay accurate.
            steps[at], misses[at] = np.copysign(_single(1) / width, -distance), distance
        for at in range(pixels):
            share = exp(log_shares[at])
            total[at] += share
            shares[at] = np.copysign(share, steps[at])
        for edge in range(4):
            row, offset = cumulative[edge], _single(edge - 1.5)
            for at in range(pixels):
                row[at] = _sigmoid((misses[at] + offset) * steps[at]) * shares[at]
        below += cumulative[1] - cumulative[0]
        here += cumulative[2] - cumulative[1]
        above += cumulative[3] - cumulative[2]
    return np.stack((below, here, above)) / total + _single(1e-7)


@vectorised
def _forward(columns: Array, offsets: Array, layers: tuple[Array, ...], count: int, parameters: int) -> Array:
    """`count` is that of the residuals, and `parameters` that of the mixture's."""
    filters, first, second, heads = layers
    found = np.empty((3, len(offsets)), np.float32)
    batch, distances = np.zeros((len(columns), _BATCH), np.float32), np.zeros(_BATCH, np.float32)
    for start in range(0, len(offsets), _BATCH):
        size = min(_BATCH, len(offsets) - start)  # the rest of the last batch is read, and ignored
        for unit in range(len(batch)):
            _copy(columns[unit, start : start + size], batch[unit])
        _copy(offsets[start : start + size], distances)
        residuals = dense(filters, batch, -np.inf)[:count]
        inputs, scale = _normalised(residuals, batch[filters.shape[1] - 1 :])
        outputs = dense(heads, dense(second, dense(first, inputs, 0.0), 0.0), -np.inf)
        for unit in range(count):
            for at in range(size):
                distances[at] -= _single(0.25) * outputs[unit, at] * residuals[unit, at]
        mixed = _mixture(outputs[count : count + parameters], scale, distances)
        for value in range(3):
            _copy(mixed[value, :size], found[value, start:])
    return found


class CompiledPixelModel:
    """Called with arrays as `PixelModel` is with tensors."""

    def __init__(self, state: Mapping[str, Array]) -> None:
        def layer(*names: str) -> Array:
            return layer_of(
                *(np.concatenate([state[f"{each}.{part}"] for each in names]) for part in ("weight", "bias"))
            )

        self._layers = layer_of(state["filters.weight"]), layer("first"), layer("second"), layer("gates", "mixture")
        self._sizes = len(state["gates.bias"]), len(state["mixture.bias"])

    def __call__(self, rows: Array, offsets: Array) -> Array:
        return _forward(np.ascontiguousarray(rows.T), offsets, self._layers, *self._sizes)
