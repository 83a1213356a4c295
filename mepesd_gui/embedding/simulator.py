"""The payload solver and the sampler that every adaptive method shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from mepesd_gui.embedding.vector_math import exp, log, vectorised
from mepesd_gui.records.arrays import Array

WET = 1e10  # the cost of a change that must not happen
_COARSE_SIZE = 4096
_LOG_MULTIPLIER_RANGE = (-30.0, 30.0)


@vectorised
def _entropy(p: np.float32) -> np.float32:
    return -p * log(max(p, np.float32(1e-30)))


@vectorised
def _nats(up: Array, down: Array) -> float:
    total = 0.0
    for start in range(0, len(up), _COARSE_SIZE):  # float32 cannot sum many more
        ups, downs, part = up[start : start + _COARSE_SIZE], down[start : start + _COARSE_SIZE], np.float32(0)
        for at in range(len(ups)):
            part += _entropy(ups[at]) + _entropy(downs[at]) + _entropy(np.float32(1) - ups[at] - downs[at])
        total += float(part)
    return total


def _flat(array: Array) -> Array:
    return np.asarray(array, np.float32).ravel()


@dataclass(frozen=True)
class ChangeMap:
    """The probability that each element moves by +1 and by -1."""

    up: Array
    down: Array

    def bits(self) -> float:
        """The payload that an optimal code carries with these probabilities."""
        return _nats(_flat(self.up), _flat(self.down)) / math.log(2)

    def sample(self, cover: Array, rng: np.random.Generator) -> Array:
        """Draw one stego object. Pixels at the end of their range move inwards instead."""
        draw = rng.random(cover.shape, dtype=np.float32)
        stego = cover.astype(np.int16) + (draw < self.up) - (draw >= 1 - self.down)
        if cover.dtype == np.uint8:
            stego = 255 - np.abs(255 - np.abs(stego))
        return stego.astype(cover.dtype)


Rule = Callable[..., ChangeMap]  # (Lagrange multiplier, *arrays) -> probabilities


def _excess(log_multiplier: float, rule: Rule, arrays: tuple[Array, ...], rate: float) -> tuple[float, ChangeMap]:
    """The log of the payload over the wanted one, which is `rate` bits an element."""
    changes = rule(np.float32(math.exp(log_multiplier)), *arrays)
    return math.log(changes.bits() / arrays[0].size / rate + 1e-9), changes


def _root(rule: Rule, arrays: tuple[Array, ...], rate: float, tolerance: float) -> float:
    low, high = _LOG_MULTIPLIER_RANGE
    if _excess(low, rule, arrays, rate)[0] <= 0:
        return low
    return float(scipy.optimize.brentq(lambda at: _excess(at, rule, arrays, rate)[0], low, high, xtol=tolerance))


def _subsample(arrays: tuple[Array, ...]) -> tuple[Array, ...]:
    stride = arrays[0].size // _COARSE_SIZE | 1
    return tuple(array.ravel()[::stride].copy() for array in arrays)


def rough_multiplier(rule: Rule, arrays: tuple[Array, ...], bits: float) -> np.float32:
    """From a subsample alone, which is close enough for a map that only weighs evidence."""
    return np.float32(np.exp(_root(rule, _subsample(arrays), bits / arrays[0].size, 1e-2)))


def solve_payload(rule: Rule, arrays: tuple[Array, ...], bits: float) -> ChangeMap:
    """Find the multiplier at which the rule carries `bits`, or its capacity if that is less.

    The root is found on a subsample, then corrected on all elements to 0.1%.
    """
    if bits <= 0:
        nothing = np.zeros(arrays[0].shape, np.float32)
        return ChangeMap(nothing, nothing)
    rate, coarse = bits / arrays[0].size, _subsample(arrays)
    at = _root(rule, coarse, rate, 1e-2)
    slope = (_excess(at + 0.05, rule, coarse, rate)[0] - _excess(at - 0.05, rule, coarse, rate)[0]) / 0.1
    for _ in range(4 if slope < -0.05 else 0):
        error, changes = _excess(at, rule, arrays, rate)
        if abs(error) < 1e-3:
            return changes
        at = float(np.clip(at - error / slope, *_LOG_MULTIPLIER_RANGE))
    return _excess(_root(rule, arrays, rate, 1e-3), rule, arrays, rate)[1]


@vectorised
def _gibbs(multiplier: np.float32, cost_up: Array, cost_down: Array) -> tuple[Array, Array]:
    up, down = np.empty_like(cost_up), np.empty_like(cost_up)
    most = np.float32(50)  # keeps float32 clear of denormal numbers, which are slow
    for at in range(len(up)):
        above, below = exp(-min(multiplier * cost_up[at], most)), exp(-min(multiplier * cost_down[at], most))
        stay = np.float32(1) / (np.float32(1) + above + below)
        up[at], down[at] = above * stay, below * stay
    return up, down


def gibbs(multiplier: float | np.float32, cost_up: Array, cost_down: Array | None = None) -> ChangeMap:
    both = _gibbs(np.float32(multiplier), _flat(cost_up), _flat(cost_up if cost_down is None else cost_down))
    up, down = (each.reshape(cost_up.shape) for each in both)
    return ChangeMap(up, up if cost_down is None else down)


def value_range(of_pixels: bool) -> tuple[int, int]:
    """The lowest and highest value of a pixel, or else of a JPEG's coefficient."""
    return (0, 255) if of_pixels else (-1023, 1023)


def changes_from_costs(cover: Array, bits: float, cost_up: Array, cost_down: Array | None = None) -> ChangeMap:
    """The probabilities of least total cost. No pixel or coefficient leaves its range."""
    lowest, highest = value_range(of_pixels=cover.dtype == np.uint8)
    if cost_down is None and lowest < cover.min() and cover.max() < highest:
        return solve_payload(gibbs, (cost_up.astype(np.float32),), bits)
    up = np.where(cover >= highest, np.inf, cost_up).astype(np.float32)
    down = np.where(cover <= lowest, np.inf, cost_up if cost_down is None else cost_down).astype(np.float32)
    return solve_payload(gibbs, (up, down), bits)
