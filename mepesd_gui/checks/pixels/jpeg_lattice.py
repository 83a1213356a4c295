"""Recover the blocks and table of a JPEG from its decoded grey values, and with them what each pixel should be.

A decoded block is a point of the quantisation lattice, rounded to whole values. Rounding the block's coefficients to
the lattice and transforming back leaves at most a half in each pixel, and about one more in a changed pixel
(Fridrich, Goljan and Du's JPEG compatibility).
"""

from typing import NamedTuple

import numpy as np
import scipy  # which imports its parts when they are first used
from numpy.lib.stride_tricks import sliding_window_view

from mepesd_gui.records.arrays import Array

_BLOCK = 8
_COSINES = np.cos(np.outer(np.arange(_BLOCK) + 0.5, np.arange(_BLOCK)) * np.pi / _BLOCK)  # of the DCT
_BASIS = np.kron(*[_COSINES / np.linalg.norm(_COSINES, axis=0)] * 2).astype(np.float32)  # [pixel, coefficient]
_LEVEL_SHIFT = 128
_SMALLEST_SIDE = 64
_GRID_PATCHES, _GRID_DRAWS = 16, 48  # the busiest of those drawn, since flat blocks fit any grid
_ZERO = 1.0  # a coefficient within this of zero counts towards a grid
_LEAST_GRID_DEVIATIONS = 3.5  # of the best of 64 grids above the rest
_UNCROPPED_DEVIATIONS = 1.3  # in favour of the grid that starts at the corner, as most do
_TABLE_BLOCKS, _FEWEST_BLOCKS = 1500, 48
_NOT_ZERO = 2.5  # noise, even of dense changes, stays under this
_MOST_VALUES = 200  # that are not zero, to tell a step
_STEPS = np.arange(2, 256, dtype=np.float32)
_NOISE, _OUTLIERS = 0.5, 0.01  # a coefficient's deviation from its step's multiple, and the share that lie anywhere
_LEAST_STEP_NATS = 5.0
_MOSTLY_ZERO = 0.9
_MOST_FINE = 24  # coefficients with a step of one: each is rounded wrongly now and then
_PROVING_STEP = 4  # a smaller one leaves too little room between lattice points
_NOISIEST_BLOCK = 0.75  # root mean square of what is left: more means that the block is off the lattice
_MOST_OFF = 0.2  # such blocks for each that fits, as a caption may leave
# A rebuilt value this near a whole number is rounded to it by every decoder. Fine coefficients make it less sure.
_CLEAR, _CLEAR_BY_FINE = 0.3, 0.005
_CHANGED, _SURELY_CHANGED, _BEYOND_ONE = 0.8, 1.0, 1.75
# One step makes what is left uniform from a half to one and a half, where a decoder's errors tail off.
_LEAST_SURE_SHARE, _MOST_BEYOND_SHARE = 0.4, 0.05
_MOST_DRIFT = 1.6  # times a key's variance: some editors decode with a dither, which knows its place in the block
_ROWS_AT_ONCE = 64  # of blocks


class Lattice(NamedTuple):
    top: int
    left: int
    steps: Array  # 0 where a coefficient is nearly always zero, and 1 where no larger step fits
    chance: float  # of so good a fit in a picture that never was a JPEG
    variance: float  # of what is left in the median block: a twelfth from rounding alone

    @property
    def fine(self) -> int:
        return int((self.steps == 1).sum())

    @property
    def tolerance(self) -> float:
        """How far a pixel may be from its rebuilt value, or from one step beside it, to tell which it is."""
        return round(_CLEAR - _CLEAR_BY_FINE * self.fine, 3)


class Changes(NamedTuple):
    changed: Array  # pixels one step from the JPEG's
    known: Array  # those that could show it
    original: Array  # the picture as the JPEG had it


def _grid(grey: Array) -> tuple[int, int] | None:
    """The offset at which most coefficients vanish."""
    windows = sliding_window_view(grey, (2 * _BLOCK - 1,) * 2)[::_BLOCK, ::_BLOCK]
    patches = windows[tuple(np.random.default_rng(0).integers(windows.shape[:2], size=(_GRID_DRAWS, 2)).T)]
    patches = patches[np.argsort(np.ptp(patches, axis=(1, 2)))[-_GRID_PATCHES:]].astype(np.float32)
    blocks = sliding_window_view(patches, (_BLOCK, _BLOCK), axis=(1, 2)).reshape(-1, _BLOCK**2)
    zeros = (abs(blocks @ _BASIS) < _ZERO).reshape(_GRID_PATCHES, _BLOCK**2, -1).sum(axis=(0, 2))
    margins = zeros - zeros.mean() - _LEAST_GRID_DEVIATIONS * zeros.std()
    margins[0] += _UNCROPPED_DEVIATIONS * zeros.std()
    return divmod(int(margins.argmax()), _BLOCK) if margins.max() > 0 else None


def _blocks(image: Array, top: int, left: int) -> Array:
    """A view: [block row, block column, row, column]."""
    return sliding_window_view(image[top:, left:], (_BLOCK, _BLOCK), writeable=image.flags.writeable)[
        ::_BLOCK, ::_BLOCK
    ]


def _step(values: Array) -> int:
    """One coefficient's entry in `Lattice.steps`."""
    large = values[abs(values) > _NOT_ZERO]
    if len(large):
        large = large[:: len(large) // _MOST_VALUES + 1]
        steps = _STEPS[: 2 * int(np.median(abs(large))), None]
        misses = large - steps * np.round(large / steps)
        densities = steps * np.exp(-0.5 * np.minimum(abs(misses) / _NOISE, 9) ** 2) / (_NOISE * np.sqrt(2 * np.pi))
        nats = np.log(_OUTLIERS + densities).sum(axis=1)  # against values that lie anywhere
        if nats.max() > _LEAST_STEP_NATS:
            return int(steps[nats.argmax(), 0])
    return 0 if (abs(values) < _NOT_ZERO / 2).sum() > _MOSTLY_ZERO * len(values) else 1


def _off_lattice(coefficients: Array, steps: Array) -> Array:
    """Every step is a multiple of one, so that serves for a value whose step is unknown."""
    left: Array = coefficients - np.maximum(steps, 1) * np.round(coefficients / np.maximum(steps, 1))
    return np.where((steps == 0) & (abs(coefficients) <= _NOT_ZERO), coefficients, left)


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
    busy = (abs(coefficients[:, 1:]) > _NOT_ZERO).any(axis=1)  # rounding puts a flat block's mean on a step of 8
    steps = np.array([_step(coefficients[busy, 0]) or 1, *map(_step, coefficients.T[1:])], np.float32)
    # The values that are not zero would lie within a quarter of a step of the lattice half of the time.
    proving = steps >= _PROVING_STEP
    multiples = coefficients[:, proving] / steps[proving]
    misses = abs(multiples - multiples.round())[abs(multiples) > 0.5]
    tail = float(scipy.special.bdtrc((misses < 0.25).sum() - 1, len(misses), 0.5))
    chance = min(1.0, tail * float(len(_STEPS)) ** int(proving.sum()) * _BLOCK**2)
    telling = (proving | (steps == 0))[1:]  # not the mean, which some decoders shift
    left = _off_lattice(coefficients, steps)[:, 1:][:, telling]
    return Lattice(*grid, steps, chance, float(np.median((left**2).mean(axis=1))) if telling.any() else 0.0)


def changed_pixels(grey: Array, lattice: Lattice) -> Changes | None:
    """None if the misfit is of another kind than steps of one."""
    if lattice.fine > _MOST_FINE:
        return None
    changes = changed, known, _ = Changes(np.zeros(grey.shape, bool), np.zeros(grey.shape, bool), grey.copy())
    changed_blocks, known_blocks, blocks = (_blocks(each, lattice.top, lattice.left) for each in changes)
    count = sure = beyond = off = fitting = 0
    drifts = np.zeros(_BLOCK**2)  # steps up less steps down, at each place in a block
    for first in range(0, len(blocks), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        pixels = blocks[rows].reshape(-1, _BLOCK**2).astype(np.float32)
        signed = _off_lattice((pixels - _LEVEL_SHIFT) @ _BASIS, lattice.steps) @ _BASIS.T
        misfit = abs(signed)
        unclipped = (pixels.min(axis=1) > 0) & (pixels.max(axis=1) < 255)
        usable = unclipped & ((misfit**2).mean(axis=1) < _NOISIEST_BLOCK**2)
        off, fitting = off + int(unclipped.sum() - usable.sum()), fitting + int(usable.sum())
        misfit[~usable] = 0
        drifts += (np.sign(signed) * (misfit > _CHANGED)).sum(axis=0)
        clear = usable[:, None] & (abs(misfit - misfit.round()) < lattice.tolerance)
        changed_blocks[rows] = (clear & (misfit.round() > 0)).reshape(blocks[rows].shape)
        known_blocks[rows] = clear.reshape(blocks[rows].shape)
        blocks[rows] = (pixels - signed).round().clip(0, 255).reshape(blocks[rows].shape)
        sure, beyond = sure + int((misfit > _SURELY_CHANGED).sum()), beyond + int((misfit > _BEYOND_ONE).sum())
        count += int((misfit > _CHANGED).sum())
    if not count or sure < _LEAST_SURE_SHARE * count or beyond > _MOST_BEYOND_SHARE * count:
        return None
    if drifts.var() > _MOST_DRIFT * count / _BLOCK**2:
        return None
    return changes if off <= _MOST_OFF * fitting else None
