"""Recover the blocks and table of a JPEG from its decoded grey values, and with them what each pixel should be.

A decoded block is a point of the quantisation lattice, rounded to whole values. Rounding the block's coefficients to
the lattice and transforming back leaves at most a half in each pixel, and about one more in a changed pixel
(Fridrich, Goljan and Du's JPEG compatibility).
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct
from scipy.special import bdtrc

from mepesd_gui.records.arrays import Array

_BLOCK = 8
_BASIS = np.kron(*[dct(np.eye(_BLOCK), norm="ortho")] * 2).astype(np.float32)  # [pixel, coefficient]
_LEVEL_SHIFT = 128
_SMALLEST_SIDE = 64
_GRID_PATCHES, _GRID_DRAWS = 16, 48  # the busiest of those drawn, since flat blocks fit any grid
_ZERO = 1.0  # a coefficient within this of zero counts towards a grid
_LEAST_GRID_DEVIATIONS = 3.5  # of the best of 64 grids above the rest
_TABLE_BLOCKS, _FEWEST_BLOCKS = 1500, 48
_NOT_ZERO = 2.5  # noise, even of dense changes, stays under this
_FEWEST_VALUES, _MOST_VALUES = 5, 200  # that are not zero, to tell a step
_STEPS = np.arange(2, 256, dtype=np.float32)
_LEAST_FIT, _FIT_DEVIATIONS = 0.35, 3.0  # the mean cosine of the values' phases on the step
_MOSTLY_ZERO = 0.9
_MOST_FREE = 6  # coefficients with no known step: each lets the changes blur
_PROVING_STEP = 4  # a smaller one leaves too little room between lattice points
_NOISIEST_BLOCK = 0.75  # root mean square of what is left: more means that the block is off the lattice
_MOST_OFF = 0.2  # such blocks for each that fits, as a caption may leave
_CHANGED, _SURELY_CHANGED, _BEYOND_ONE = 0.85, 1.15, 1.75
# One step makes what is left uniform from a half to one and a half, where a decoder's errors tail off.
_LEAST_SURE_SHARE, _MOST_BEYOND_SHARE = 0.3, 0.05
_MOST_DRIFT = 1.6  # times a key's variance: some editors decode with a dither, which knows its place in the block
_ROWS_AT_ONCE = 64  # of blocks


class Lattice(NamedTuple):
    top: int
    left: int
    steps: Array  # 0 where a coefficient is nearly always zero, and 1 where nothing is known
    chance: float  # of so good a fit in a picture that never was a JPEG
    variance: float  # of what is left in the median block: a twelfth from rounding alone


def _grid(grey: Array) -> tuple[int, int] | None:
    """The offset at which most coefficients vanish."""
    windows = sliding_window_view(grey, (2 * _BLOCK - 1,) * 2)[::_BLOCK, ::_BLOCK]
    patches = windows[tuple(np.random.default_rng(0).integers(windows.shape[:2], size=(_GRID_DRAWS, 2)).T)]
    patches = patches[np.argsort(np.ptp(patches, axis=(1, 2)))[-_GRID_PATCHES:]].astype(np.float32)
    blocks = sliding_window_view(patches, (_BLOCK, _BLOCK), axis=(1, 2)).reshape(-1, _BLOCK**2)
    zeros = (abs(blocks @ _BASIS) < _ZERO).reshape(_GRID_PATCHES, _BLOCK**2, -1).sum(axis=(0, 2))
    if zeros.max() <= zeros.mean() + _LEAST_GRID_DEVIATIONS * zeros.std():
        return None
    return divmod(int(zeros.argmax()), _BLOCK)


def _blocks(image: Array, top: int, left: int) -> Array:
    """A view: [block row, block column, row, column]."""
    return sliding_window_view(image[top:, left:], (_BLOCK, _BLOCK), writeable=image.flags.writeable)[
        ::_BLOCK, ::_BLOCK
    ]


def _step(values: Array) -> int:
    """One coefficient's entry in `Lattice.steps`."""
    large = values[abs(values) > _NOT_ZERO]
    if len(large) >= _FEWEST_VALUES:
        large = large[:: len(large) // _MOST_VALUES + 1]
        steps = _STEPS[: int(abs(large).min() * 1.3) + 2 * int(np.median(abs(large)))]
        fits = np.cos(2 * np.pi * large / steps[:, None]).mean(axis=1)
        fits[steps > 1.3 * np.median(abs(large))] = 0  # all small values are near zero on a large step
        if fits.max() > max(_LEAST_FIT, min(0.9, _FIT_DEVIATIONS / np.sqrt(2 * len(large)))):
            return int(steps[fits.argmax()])
    return 0 if (abs(values) < _NOT_ZERO / 2).mean() > _MOSTLY_ZERO else 1


def _off_lattice(coefficients: Array, steps: Array) -> Array:
    left = coefficients - steps * np.round(coefficients / np.maximum(steps, 1))
    left[(steps == 1) | ((steps == 0) & (abs(coefficients) > _NOT_ZERO))] = 0
    return left


def recover_lattice(grey: Array) -> Lattice | None:
    """Blocks that hold a 0 or a 255 may be clipped, and are left out."""
    if min(grey.shape) < _SMALLEST_SIDE or not (grid := _grid(grey)):
        return None
    blocks = _blocks(grey, *grid)
    count = blocks.shape[0] * blocks.shape[1]
    chosen = np.random.default_rng(0).choice(count, min(count, _TABLE_BLOCKS), replace=False)
    pixels = blocks[np.divmod(chosen, blocks.shape[1])].reshape(-1, _BLOCK**2)
    pixels = np.unique(pixels[(pixels.min(axis=1) > 0) & (pixels.max(axis=1) < 255)], axis=0)  # repeats prove nothing
    if len(pixels) < _FEWEST_BLOCKS:
        return None
    coefficients = (pixels.astype(np.float32) - _LEVEL_SHIFT) @ _BASIS
    steps = np.array([_step(each) for each in coefficients.T], np.float32)
    # The values that are not zero would lie within a quarter of a step of the lattice half of the time.
    proving = steps >= _PROVING_STEP
    multiples = coefficients[:, proving] / steps[proving]
    misses = abs(multiples - multiples.round())[abs(multiples) > 0.5]
    tail = float(bdtrc((misses < 0.25).sum() - 1, len(misses), 0.5))
    chance = min(1.0, tail * float(len(_STEPS)) ** int(proving.sum()) * _BLOCK**2)
    telling = (proving | (steps == 0))[1:]  # not the mean, which some decoders shift
    left = _off_lattice(coefficients, steps)[:, 1:][:, telling]
    return Lattice(*grid, steps, chance, float(np.median((left**2).mean(axis=1))) if telling.any() else 0.0)


def changed_pixels(grey: Array, lattice: Lattice) -> tuple[Array, Array] | None:
    """The pixels one step from the JPEG's, and those that could show it. None if the misfit is of another kind."""
    steps = lattice.steps
    if (steps == 1).sum() > _MOST_FREE:
        return None
    changed, known = np.zeros(grey.shape, bool), np.zeros(grey.shape, bool)
    blocks, changed_blocks, known_blocks = (_blocks(each, lattice.top, lattice.left) for each in (grey, changed, known))
    sure = beyond = off = 0
    drifts = np.zeros(_BLOCK**2)  # steps up less steps down, at each place in a block
    for first in range(0, len(blocks), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        pixels = blocks[rows].reshape(-1, _BLOCK**2).astype(np.float32)
        signed = _off_lattice((pixels - _LEVEL_SHIFT) @ _BASIS, steps) @ _BASIS.T
        misfit = abs(signed)
        unclipped = (pixels.min(axis=1) > 0) & (pixels.max(axis=1) < 255)
        usable = unclipped & ((misfit**2).mean(axis=1) < _NOISIEST_BLOCK**2)
        off += int(unclipped.sum() - usable.sum())
        misfit[~usable] = 0
        drifts += (np.sign(signed) * (misfit > _CHANGED)).sum(axis=0)
        changed_blocks[rows] = (misfit > _CHANGED).reshape(blocks[rows].shape)
        known_blocks[rows] = usable.reshape(*blocks[rows].shape[:2], 1, 1)
        sure, beyond = sure + int((misfit > _SURELY_CHANGED).sum()), beyond + int((misfit > _BEYOND_ONE).sum())
    count = np.count_nonzero(changed)
    if not count or sure < _LEAST_SURE_SHARE * count or beyond > _MOST_BEYOND_SHARE * count:
        return None
    if drifts.var() > _MOST_DRIFT * count / _BLOCK**2:
        return None
    return (changed, known) if off * _BLOCK**2 <= _MOST_OFF * np.count_nonzero(known) else None
