"""What cameras, codecs and editors do to the colours of a photograph.

Each step takes and returns float32 values, [height, width, RGB], on the scale of 0 to 255. Rounding is left to the
caller, since an editor may work in 8 bits or in more.
"""

import io

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from mepesd_gui.records.arrays import Array
from mepesd_gui.training.history.steps import with_gamma

_TO_YCC = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]], np.float32)  # BT.709
_VIDEO_RANGE = np.array([219, 224, 224], np.float32) / 255
_DISPLAY_GAMMA = 2.2
_TENT, _CROSS = np.outer([1, 2, 1], [1, 2, 1]) / 4, np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
_OWN_DETAIL = np.array([-1, 0, 2, 0, -1]) / 8  # among the samples of one colour (Malvar, He and Cutler, 2004)


def as_bytes(values: Array) -> Array:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def _luminance(values: Array) -> Array:
    return (values @ _TO_YCC[0])[..., None]


def _linear(values: Array) -> Array:
    return (np.maximum(values, 0) / 255) ** _DISPLAY_GAMMA


def _encoded(light: Array) -> Array:
    return 255 * np.clip(light, 0, 1) ** (1 / _DISPLAY_GAMMA)


def _smooth(values: Array, radius: float) -> Array:
    return np.asarray(ndimage.gaussian_filter(values, (radius, radius, 0), truncate=3))


def resized(values: Array, size: tuple[int, int], resampler: Image.Resampling) -> Array:
    planes = [Image.fromarray(values[..., channel]).resize(size, resampler) for channel in range(3)]
    return np.dstack([np.asarray(plane) for plane in planes])


def levels(values: Array, gamma: float, gains: Array, offset: float) -> Array:
    return with_gamma(np.maximum(values, 0), gamma) * gains + offset


def saturated(values: Array, amount: float) -> Array:
    return amount * values + (1 - amount) * _luminance(values)


def in_another_profile(values: Array, matrix: Array) -> Array:
    return _encoded(_linear(values) @ matrix.T)


def sharpened(values: Array, radius: float, amount: float, threshold: float) -> Array:
    """An unsharp mask. An amount of -1 blurs."""
    detail = values - _smooth(values, radius)
    return values + amount * detail * (np.abs(detail) >= threshold)


def without_colour_noise(values: Array, radius: float) -> Array:
    return _luminance(values) + _smooth(values - _luminance(values), radius)


def median_filtered(values: Array) -> Array:
    return np.asarray(Image.fromarray(as_bytes(values)).filter(ImageFilter.MedianFilter(3)), np.float32)


def shaded(values: Array, slope: float) -> Array:
    """A vignette, or a graduated filter."""
    return values * (1 - slope * np.linspace(0, 1, len(values), dtype=np.float32))[:, None, None]


def with_noise(values: Array, deviation: float, channels: int, grain: float, rng: np.random.Generator) -> Array:
    noise = _smooth(rng.standard_normal((*values.shape[:2], channels), np.float32), grain)
    return values + noise * (deviation / noise.std())


def dithered(values: Array, draws: int, rng: np.random.Generator) -> Array:
    """One draw gives rectangular dither, and two give triangular."""
    return values + (rng.random((draws, *values.shape), np.float32) - 0.5).sum(axis=0)


def through_codec(values: Array, kind: str, quality: int, subsampling: int) -> Array:
    buffer = io.BytesIO()
    Image.fromarray(as_bytes(values)).save(buffer, kind, quality=quality, subsampling=subsampling, method=0)
    return np.asarray(Image.open(buffer), np.float32)


def as_video(values: Array, resampler: Image.Resampling) -> Array:
    """An uncompressed frame: limited range, and the colours at half the size."""
    height, width = values.shape[:2]
    stored = values @ _TO_YCC.T * _VIDEO_RANGE
    halved = np.rint(resized(stored, (width // 2, height // 2), Image.Resampling.BOX))
    colours = resized(halved, (width, height), resampler)[..., 1:]
    return np.dstack([np.rint(stored[..., 0]), colours]) / _VIDEO_RANGE @ np.linalg.inv(_TO_YCC).T


def _demosaiced(mosaic: Array, sites: Array, guidance: float) -> Array:
    """A guidance of 0 is bilinear; towards 1, each colour borrows the others' detail."""

    def spread(plane: Array, channel: int) -> Array:
        return np.asarray(ndimage.convolve(plane * sites[channel], _CROSS if channel == 1 else _TENT, mode="mirror"))

    detail = sum(ndimage.convolve1d(mosaic, _OWN_DETAIL, axis, mode="mirror") for axis in (0, 1))
    green = spread(mosaic, 1) + guidance * detail * ~sites[1]
    red, blue = (guidance * green + spread(mosaic - guidance * green, channel) for channel in (0, 2))
    return np.dstack([red, green, blue])


def through_sensor(
    values: Array, noise: float, guidance: float, matrix: Array | None, rng: np.random.Generator
) -> Array:
    """Photograph the scene through a Bayer filter, with shot noise of this deviation at mid-grey.

    With a colour matrix it is a raw file that is developed; without, a webcam that interpolates 8-bit samples.
    """
    rows, columns = np.indices(values.shape[:2]) % 2
    sites = rows + columns == np.arange(3)[:, None, None]
    scene = values if matrix is None else np.maximum(_linear(values) @ np.linalg.inv(matrix).T, 0)
    mosaic = (scene.transpose(2, 0, 1) * sites).sum(axis=0)
    draws = noise * rng.standard_normal(mosaic.shape, np.float32)
    if matrix is None:
        return _demosaiced(as_bytes(mosaic + draws).astype(np.float32), sites, guidance)
    return _encoded(_demosaiced(mosaic + draws * np.sqrt(mosaic + 0.002) / 125, sites, guidance) @ matrix.T)
