"""The pixel model's forward pass for the CPU: quicker than torch's, and it spares a worker loading torch.

Each array is [unit, pixel], so that every step between the matrix products runs along a row.
"""

from collections.abc import Mapping

import numpy as np

from mepesd_gui.embedding.vector_math import exp, log, vectorised
from mepesd_gui.records.arrays import Array

_BATCH = 384  # whose layers stay in the cache
_single = np.float32


@vectorised
def _normalised(residuals: Array, context: Array) -> tuple[Array, Array]:
    """The first layer's inputs, and each pixel's scale."""
    count, pixels = residuals.shape
    inputs, scale = np.empty((2 * count + len(context) + 2, pixels), np.float32), np.zeros(pixels, np.float32)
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
    inputs[-1] = 1
    return inputs, scale


@vectorised
def _hidden(weights: Array, inputs: Array) -> Array:
    """With a last row of ones, for the next layer's bias."""
    outputs = np.empty((len(weights) + 1, inputs.shape[1]), np.float32)
    np.dot(weights, inputs, outputs[:-1])
    flat = outputs.reshape(-1)
    for at in range(len(flat)):
        flat[at] = (flat[at] + abs(flat[at])) * _single(0.5)  # max would compile to a masked store, which is slow
    outputs[-1] = 1
    return outputs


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
def _forward(rows: Array, offsets: Array, neighbours: int, layers: tuple[Array, Array, Array, Array]) -> Array:
    filters, first, second, heads = layers
    found = np.empty((3, len(rows)), np.float32)
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        residuals = filters @ batch.T
        inputs, scale = _normalised(residuals, batch[:, neighbours:].T)
        outputs, distances = heads @ _hidden(second, _hidden(first, inputs)), offsets[start : start + _BATCH].copy()
        for unit in range(len(residuals)):
            for at in range(len(batch)):
                distances[at] -= _single(0.25) * outputs[unit, at] * residuals[unit, at]
        found[:, start : start + _BATCH] = _mixture(outputs[len(residuals) :], scale, distances)
    return found


class CompiledPixelModel:
    """Called with arrays as `PixelModel` is with tensors."""

    def __init__(self, state: Mapping[str, Array]) -> None:
        def layer(name: str) -> Array:
            return np.column_stack([state[f"{name}.weight"], state[f"{name}.bias"]])

        filters, first = state["filters.weight"], layer("first")
        self._neighbours, context = filters.shape[1], first.shape[1] - 2 * len(filters) - 2
        heads = np.concatenate([layer("gates"), layer("mixture")])
        self._layers = np.pad(filters, ((0, 0), (0, context))), first, layer("second"), heads

    def __call__(self, rows: Array, offsets: Array) -> Array:
        return _forward(rows, offsets, self._neighbours, self._layers)
