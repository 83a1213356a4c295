"""Test whether changes that run from the first pixel stop exactly where a stated length says.

A length in front of encrypted bytes is weak evidence alone, since any few bytes are some number. But nothing innocent
disturbs a picture up to one given pixel, in the middle of a row, and no further.
"""

import numpy as np
import scipy  # which imports its parts when they are first used

from mepesd_gui.checks.pixels.jpeg_colours import Colours
from mepesd_gui.checks.pixels.streams import channels_of, pixels_at
from mepesd_gui.imaging.image_file import Samples
from mepesd_gui.records.arrays import Array

_WINDOW = 600  # pixels on each side of the end
_FEWEST_PIXELS = 40
_NEAR = 48  # pixels on each side, among which the change must show as well
_NEAR_CHANCE = 0.01
_PIXELS_A_TRIAL = 2  # neighbours are alike, so each counts for half
_WITNESSES = 2
_LEAST_NOISY_SHARE = 0.3  # of neighbours whose lowest bits differ: a half in encrypted bytes


def _fisher(before: Array, after: Array) -> float:
    """The chance that so many of the true values fall before, by Fisher's exact test."""
    size, total, true = len(before), len(before) + len(after), int(before.sum() + after.sum())
    counts = np.arange(before.sum(), min(size, true) + 1)

    def log_choose(n: int, k: Array | int) -> Array:
        return scipy.special.gammaln(n + 1) - scipy.special.gammaln(k + 1) - scipy.special.gammaln(n - k + 1)

    return float(
        np.exp(
            scipy.special.logsumexp(log_choose(true, counts) + log_choose(total - true, size - counts))
            - log_choose(total, size)
        )
    )


def _step_chance(disturbed: Array, known: Array, end: int) -> float:
    """That disturbed pixels are so much commoner before `end` than after it, both nearby and over the window."""
    before, after = disturbed[:end][known[:end]], disturbed[end:][known[end:]]
    if before.sum() <= len(before) * after.mean() if len(after) else True:
        return 1.0
    if _fisher(before[-_NEAR:], after[:_NEAR]) > _NEAR_CHANCE:
        return 1.0
    return _fisher(before, after) ** (1 / _PIXELS_A_TRIAL)


def _roughness(pixels: Array) -> Array:
    """How far each pixel is from the one before, in the differences between channels, which are smooth in photos."""
    values = pixels.astype(int)
    if values.shape[1] > 1:
        values = values - np.roll(values, 1, axis=1)
    return abs(np.diff(values, axis=0, prepend=values[:1])).sum(axis=1)


def chance_of_end(samples: Samples, pixel_count: int) -> float:
    """The chance that an innocent image looks disturbed in just its first `pixel_count` pixels, row by row."""
    height, width, channels = samples.values.shape
    positions = np.arange(max(0, pixel_count - _WINDOW), min(pixel_count + _WINDOW, height * width))
    end = pixel_count - positions[0] if len(positions) else 0
    if min(end, len(positions) - end) < _FEWEST_PIXELS:
        return 1.0
    pixels = pixels_at(samples, positions)
    if (np.diff(pixels[:end, :channels], axis=0) & 1).mean(axis=0).max() < _LEAST_NOISY_SHARE:
        return 1.0
    chances = [1.0]
    if channels_of(samples).startswith("RGB"):
        colours = Colours(pixels)
        impossible = colours.impossible(Colours(pixels[end:]).decoder)
        if not impossible[end:].any():
            chances.append(_step_chance(impossible, colours.unclipped, end))
    # Each pixel is compared with the first one below it that the payload does not reach, to take out the scene.
    below = positions + width * np.maximum(1, -((pixel_count - positions) // -width))
    if below.max() < height * width and width >= _NEAR:  # in narrower pictures, any level edge looks like an end
        excess = _roughness(pixels[:, :channels]) - _roughness(pixels_at(samples, below)[:, :channels])
        chances.append(_step_chance(excess > 0, np.ones(len(excess), bool), end))
    return min(1.0, _WITNESSES * min(chances))
