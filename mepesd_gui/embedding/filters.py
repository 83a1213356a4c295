"""Separable filters, compiled. Every cost function is built from these."""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

# Daubechies-8 decomposition filters, as the UNIWARD family and WOW use them.
HIGH_PASS = np.array([
    -0.0544158422, 0.3128715909, -0.6756307363, 0.5853546837, 0.0158291053, -0.2840155430,
    -0.0004724846, 0.1287474266, 0.0173693010, -0.0440882539, -0.0139810279, 0.0087460940,
    0.0048703530, -0.0003917404, -0.0006754494, -0.0001174768,
])  # fmt: skip
LOW_PASS = (-1.0) ** np.arange(16) * HIGH_PASS[::-1]
WAVELET_BANDS = ((LOW_PASS, HIGH_PASS), (HIGH_PASS, LOW_PASS), (HIGH_PASS, HIGH_PASS))


@njit(cache=True, fastmath=True, nogil=True)
def _slide(image: Array, taps: Array, row_step: int, column_step: int) -> Array:
    reach = len(taps) - 1
    out = np.zeros((image.shape[0] - reach * row_step, image.shape[1] - reach * column_step), image.dtype)
    for y in range(out.shape[0]):
        target = out[y]
        for k in range(0, len(taps) - 3, 4):  # four taps a pass, since loads and stores set the pace
            a, b = image[y + k * row_step, k * column_step :], image[y + (k + 1) * row_step, (k + 1) * column_step :]
            c = image[y + (k + 2) * row_step, (k + 2) * column_step :]
            d = image[y + (k + 3) * row_step, (k + 3) * column_step :]
            p, q, r, s = taps[k], taps[k + 1], taps[k + 2], taps[k + 3]
            for x in range(len(target)):
                target[x] += p * a[x] + q * b[x] + r * c[x] + s * d[x]
        for k in range(len(taps) // 4 * 4, len(taps)):
            source, tap = image[y + k * row_step, k * column_step :], taps[k]
            for x in range(len(target)):
                target[x] += tap * source[x]
    return out


def filter_down(image: Array, taps: Array) -> Array:
    """Correlate each column with the taps, keeping only fully covered positions."""
    return _slide(np.ascontiguousarray(image), taps.astype(image.dtype), 1, 0)


def filter_across(image: Array, taps: Array) -> Array:
    return _slide(np.ascontiguousarray(image), taps.astype(image.dtype), 0, 1)


def separable(image: Array, down: Array, across: Array) -> Array:
    return filter_across(filter_down(image, down), across)


def box_mean(image: Array, size: int) -> Array:
    """The mean over a square of odd size around each pixel, mirrored at the border."""
    taps = np.full(size, 1 / size)
    return separable(np.pad(image, size // 2, "symmetric"), taps, taps)


def wavelet_residuals(pixels: Array, dtype: type = np.float32) -> list[Array]:
    """The magnitudes of the three bands, at every position that some pixel touches."""
    padded: Array = np.pad(pixels.astype(dtype) - 128, 15, "symmetric")
    return [np.abs(separable(padded, down[::-1], across[::-1])) for down, across in WAVELET_BANDS]


def spread_over_pixels(bands: list[Array]) -> list[Array]:
    """For each pixel, the sum of the band values it touches, weighted by the wavelet's magnitude."""
    return [
        separable(band, np.abs(down), np.abs(across)) for band, (down, across) in zip(bands, WAVELET_BANDS, strict=True)
    ]
