"""What the pixel model sees of each pixel: its 48 neighbours and a summary of the wider image."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.embedding.filters import box_mean
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

REACH = 3


def fit_stride(pixels: int) -> int:
    """The linear filter is fitted on every so many rows."""
    return 2 if pixels < 2**17 else 4


@njit(cache=True, fastmath=True, nogil=True)
def _pair_sums(padded: Array, y: int, out: Array) -> None:
    """For one row, the 24 sums of opposite neighbours, less twice the mean of the nearest four."""
    width = out.shape[1]
    for k in range(24):
        first, second = padded[y + k // 7, k % 7 :], padded[y + 6 - k // 7, 6 - k % 7 :]
        for x in range(width):
            out[k, x] = first[x] + second[x]
    nearest = (out[17] + out[23]) * np.float32(0.5)
    for k in range(24):
        for x in range(width):
            out[k, x] -= nearest[x]


@njit(cache=True, fastmath=True, nogil=True)
def _fit_rows(padded: Array, stride: int) -> Array:
    """Every few rows' pair sums with the target last, each pixel divided by its local activity."""
    height, width = padded.shape[0] - 6, padded.shape[1] - 6
    rows = np.empty((25, (height + stride - 1) // stride, width), np.float32)
    sums = np.empty((25, width), np.float32)
    for y in range(0, height, stride):
        _pair_sums(padded, y, sums)
        activity = np.full(width, 24, np.float32)
        for k in range(24):
            for x in range(width):
                activity[x] += abs(sums[k, x])
        for x in range(width):
            sums[24, x] = padded[y + 3, x + 3] - _nearest_mean(padded, y, x)
        scale = np.float32(24) / activity
        for k in range(25):
            row = rows[k, y // stride]
            for x in range(width):
                row[x] = sums[k, x] * scale[x]
    return rows.reshape(25, -1)


@njit(cache=True, fastmath=True, nogil=True, inline="always")
def _nearest_mean(padded: Array, y: int, x: int) -> float:
    return (padded[y + 2, x + 3] + padded[y + 4, x + 3] + padded[y + 3, x + 2] + padded[y + 3, x + 4]) * np.float32(
        0.25
    )


@njit(cache=True, fastmath=True, nogil=True)
def _predict(padded: Array, weights: Array) -> Array:
    out = np.empty((padded.shape[0] - 6, padded.shape[1] - 6), np.float32)
    sums = np.empty((24, out.shape[1]), np.float32)
    for y in range(out.shape[0]):
        _pair_sums(padded, y, sums)
        row = out[y]
        for x in range(len(row)):
            row[x] = _nearest_mean(padded, y, x)
        for k in range(24):
            for x in range(len(row)):
                row[x] += weights[k] * sums[k, x]
    return out


@njit(cache=True, fastmath=True, nogil=True)
def _gather(padded: Array, prediction: Array, ring: Array, summary: Array, positions: Array) -> tuple[Array, Array]:
    """[input, position], and the offsets. The indices are unsigned, so that none is tested for wrapping around."""
    columns, width = np.empty((54, len(positions)), np.float32), np.uint32(prediction.shape[1])
    centres, corners = np.empty(len(positions), np.float32), np.empty(len(positions), np.uint64)
    for n in range(len(positions)):
        y, x = divmod(np.uint32(positions[n]), width)
        centres[n], corners[n] = prediction[y, x], y * padded.shape[1] + x
        columns[48, n], columns[49, n] = centres[n] / 64 - 2, ring[y, x]
    for k in range(49):  # the last neighbour takes the place of the pixel itself
        column = columns[53 if k == 24 else 24 if k == 48 else k]
        values = padded.ravel()[k // 7 * padded.shape[1] + k % 7 :]
        for n in range(len(positions)):
            column[n] = np.float32(values[corners[n]]) - centres[n]
    for k in range(3):
        columns[50 + k] = summary[k]
    return columns[:53], columns[53]


@dataclass(frozen=True)
class Neighbourhoods:
    padded: Array
    prediction: Array  # by the linear filter that suits this image best
    ring: Array  # log of the filter's mean error around each pixel, out of that pixel's reach
    summary: Array  # how predictable the whole image is

    @classmethod
    def of(cls, pixels: Array) -> "Neighbourhoods":
        padded = np.ascontiguousarray(np.pad(pixels, REACH, "reflect"))
        values = padded.astype(np.float32)
        rows = _fit_rows(values, fit_stride(pixels.size))
        moments = (rows @ rows.T).astype(np.float64) / rows.shape[1]
        weights = np.linalg.solve(moments[:24, :24] + 1e-4 * np.eye(24), moments[:24, 24])
        prediction = _predict(values, weights.astype(np.float32))
        error = np.abs(pixels - prediction)
        ring = np.log(np.maximum(225 * box_mean(error, 15) - 49 * box_mean(error, 7), 0) / 176 + 0.1)
        unexplained = max(moments[24, 24] - weights @ moments[:24, 24], 0)
        summary = np.array(
            [np.log(unexplained + 1e-3) + 3, ring.mean(), 4 * (weights[17] + weights[23] - weights.sum())], np.float32
        )
        return cls(padded, prediction, ring, summary)

    def rows(self, positions: Array) -> tuple[Array, Array]:
        """The model's inputs at these flat positions, and each pixel's offset from its prediction."""
        columns, offsets = _gather(self.padded, self.prediction, self.ring, self.summary, positions)
        return columns.T, offsets
