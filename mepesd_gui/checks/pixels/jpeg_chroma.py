"""Rebuild the colours of a JPEG whose chroma FFmpeg has interpolated, as it does if width and height are both odd.

It keeps the fractions of the interpolated Cb and Cr, so any tint can arise. But the samples that it interpolated
were whole numbers, and fewer than the pixels. Least squares and rounding give them back, and with them what each
pixel's R, G and B must be, up to its whole Y.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
import scipy  # which imports its parts when they are first used

from mepesd_gui.records.arrays import Array

BRIGHTNESS = np.array([0.299, 0.587, 0.114], np.float32)
_BLUE_BY_CB, _RED_BY_CR = 1.772, 1.402
_GREEN_BY_CB, _GREEN_BY_CR = -0.344136, -0.714136
_SMALLEST_SIDE = 65
_MOST_PIXELS = 16_000_000  # each takes some 70 bytes of memory
_SAMPLE, _FEWEST_COLOURS = 4000, 50  # pixels that show whether the brightness is whole
_LEAST_WHOLENESS = 0.15  # the mean cosine of its phase: 0.44 after rounding R, G and B, and 0 in other pictures
_SHARPNESS = 0.6  # of FFmpeg's bicubic kernel
_FIXED_POINT = 1 << 16  # of its step through the samples
_ROUNDS = 2  # of correcting the samples: in flat areas, all pixels are rounded the same way
_REACH = 5  # pixels, over which a clipped one spoils the fit
_DOUBTFUL = 0.4  # a sample so far from a whole number may have been rounded to the wrong one
_CHANGED = 0.56  # rounding leaves a half, and FFmpeg's short weights a little more
_NEAR_WHOLE = 0.25  # by chance, both Cb and Cr are so near a whole number one time in four


class Rebuilt(NamedTuple):
    odd: Array  # pixels that no whole Y explains
    known: Array  # those that could show it
    chance: float  # of such whole samples in a picture that was not made so
    halved_rows: bool
    misfit: Array  # [channel, row, column]: how far each value lies above the rebuilt one

    def fit_after(self, positions: Array, steps: Array) -> Array:
        """Whether a whole Y explains some pixels after each of the steps: [pixel, attempt, channel]."""
        moved = self.misfit.reshape(3, -1)[:, positions].T[:, None] + steps
        fits: Array = abs(moved - moved.mean(axis=2, keepdims=True).round()).max(axis=2) <= _CHANGED
        return fits


def _interpolation(size: int, count: int) -> "scipy.sparse.csr_array":
    """The weights [pixel, sample] with which FFmpeg stretches `count` samples over `size` pixels."""
    step = (count * _FIXED_POINT + size // 2) // size / _FIXED_POINT
    centres = (np.arange(size)[:, None] + 0.5) * step - 0.5
    samples = np.floor(centres).astype(int) + np.arange(-1, 3)
    far = abs(samples - centres)
    weights = np.where(
        far < 1, ((2 - _SHARPNESS) * far + _SHARPNESS - 3) * far**2 + 1, -_SHARPNESS * (far - 1) * (far - 2) ** 2
    )
    places = np.arange(size).repeat(4), samples.clip(0, count - 1).ravel()
    return scipy.sparse.csr_array((weights.ravel().astype(np.float32), places), (size, count))


class _Stretch:
    """Between Cb and Cr, [2, sample row, sample column], and what they add to Y, [3, row, column]."""

    def __init__(self, shape: tuple[int, ...], rows: int) -> None:
        height, width = shape
        self._weights = _interpolation(height, rows), _interpolation(width, (width + 1) // 2)
        self._normal = [scipy.sparse.linalg.splu((each.T @ each).tocsc(), "NATURAL") for each in self._weights]

    def spread(self, plane: Array) -> Array:
        down, across = self._weights
        pixels: Array = down @ (across @ plane.T).T
        return pixels

    def offsets(self, samples: Array) -> Array:
        cb, cr = map(self.spread, samples)
        return np.stack([_RED_BY_CR * cr, _GREEN_BY_CB * cb + _GREEN_BY_CR * cr, _BLUE_BY_CB * cb])

    def samples(self, rgb: Array) -> Array:
        """By least squares."""
        brightness = np.tensordot(BRIGHTNESS, rgb, 1)
        planes = [(rgb[2] - brightness) / _BLUE_BY_CB, (rgb[0] - brightness) / _RED_BY_CR]
        for weights, normal in zip(self._weights, self._normal, strict=True):
            planes = [normal.solve(weights.T @ each).T for each in planes]
        return np.stack(planes)


def may_be_interpolated(values: Array) -> bool:
    """Whether the size fits, and the brightness is whole. `values` is [row, column, channel], with R, G and B first.

    Greys are left out and each colour counts once, so that screenshots seldom get the costly rebuilding.
    """
    height, width, channels = values.shape
    if not height % 2 or not width % 2 or min(height, width) < _SMALLEST_SIDE or height * width > _MOST_PIXELS:
        return False
    places = np.random.default_rng(0).integers(height * width, size=_SAMPLE)
    colours = values.reshape(-1, channels).take(places, axis=0)[:, :3]
    lowest, highest = (reduce(each, colours.T) for each in (np.minimum, np.maximum))
    brightness = np.unique(colours[(lowest > 0) & (lowest < highest) & (highest < 255)] @ BRIGHTNESS)
    return len(brightness) >= _FEWEST_COLOURS and np.cos(2 * np.pi * brightness).mean() > _LEAST_WHOLENESS


def _chance_of_whole(cb: Array, cr: Array) -> float:
    """Each pair of whole numbers counts once, since flat areas repeat theirs."""
    pairs = np.stack([cb, cr])[:, :: len(cb) // (10 * _SAMPLE) + 1]
    pairs = pairs[:, np.unique([1000, 1] @ pairs.round(), return_index=True)[1]]
    near = (abs(pairs - pairs.round()) < _NEAR_WHOLE).all(axis=0)
    return float(scipy.special.bdtrc(near.sum() - 1, len(near), (2 * _NEAR_WHOLE) ** 2))


def _rebuild(rgb: Array, unclipped: Array, rows: int) -> Rebuilt:
    stretch, halved_rows = _Stretch(unclipped.shape, rows), rows < len(unclipped)
    samples = stretch.samples(rgb)
    chance = _chance_of_whole(*samples[:, unclipped[:: 1 + halved_rows, ::2]])

    def misfit(whole: Array) -> Array:
        luma = rgb - stretch.offsets(whole)
        left: Array = (luma - luma.mean(axis=0).round()) * unclipped
        return left

    for _ in range(_ROUNDS):
        samples = samples.round() + stretch.samples(misfit(samples.round()).round())
    doubtful = (abs(samples - samples.round()).max(axis=0) > _DOUBTFUL).astype(np.float32)
    known = ~scipy.ndimage.maximum_filter(~unclipped, 2 * _REACH + 1) & (stretch.spread(doubtful) <= 0)
    left = misfit(samples.round())
    return Rebuilt(known & (abs(left).max(axis=0) > _CHANGED), known, chance, halved_rows, left)


def rebuild_chroma(values: Array, unclipped: Array) -> Rebuilt:
    """Of a picture that `may_be_interpolated`."""
    height = len(unclipped)
    rgb = np.moveaxis(values[..., :3], 2, 0).astype(np.float32, order="C")
    attempts = (_rebuild(rgb, unclipped, rows) for rows in ((height + 1) // 2, height))  # 4:2:0 and 4:2:2
    return min(attempts, key=lambda each: np.count_nonzero(each.odd | ~each.known))


def chroma_command(rebuilt: Rebuilt) -> str:
    """Draws the odd pixels, with no correction of the samples."""
    rows = "(h + 1) // 2" if rebuilt.halved_rows else "h"
    return (
        'python -c "import sys, numpy as n; from PIL import Image; from scipy.ndimage import maximum_filter as m; '
        "a = n.float64(Image.open(sys.argv[1]).convert('RGB')); h, w, _ = a.shape; "
        "k = lambda d: n.where(d < 1, (1.4 * d - 2.4) * d * d + 1, -0.6 * (d - 1) * (d - 2) ** 2 * (d < 2)); "
        "s = lambda p, q: k(abs((n.c_[:p] + 0.5) * round(q / p * 65536) / 65536 - 0.5 - n.r_[-2 : q + 2])) "
        "@ n.eye(q)[n.r_[-2 : q + 2].clip(0, q - 1)]; "
        f"y, x = s(h, {rows}), s(w, (w + 1) // 2); "
        "u, v = (y @ n.round(n.linalg.pinv(y) @ (a[..., c] - a @ [0.299, 0.587, 0.114]) @ n.linalg.pinv(x).T / f) "
        f"@ x.T for c, f in ((2, {_BLUE_BY_CB}), (0, {_RED_BY_CR}))); "
        f"e = a - n.dstack([{_RED_BY_CR} * v, {_GREEN_BY_CB} * u + {_GREEN_BY_CR} * v, {_BLUE_BY_CB} * u]); "
        f"odd = abs(e - e.mean(2, keepdims=True).round()).max(2) > {_CHANGED}; "
        f"Image.fromarray(odd & ~m((a % 255 == 0).any(2), {2 * _REACH + 1})).save('changes.png')\" FILE"
    )
