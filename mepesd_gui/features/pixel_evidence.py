"""Statistics of the pixel model's evidence for a change of one level.

With p the model's probabilities, r = (p(x+1) + p(x-1)) / p(x) - 2 is the first-order evidence. Summing
it fails, because each image has its own bias. So it is summed in bins of model confidence and embedding
probability, beside terms that reveal the bias, and a linear fit learns to cancel it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mepesd_gui.features.neighbourhood import REACH, Neighbourhoods
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

# From the pixel model's inputs to the probabilities [x - 1, x or x + 1; pixel].
Likelihoods = Callable[[Array, Array], Array]

WEIGHTING_PAYLOAD = 0.2
CONFIDENCE_BINS, PROBABILITY_BINS = 7, 6
# Pixels that adaptive methods avoid, or that are too noisy to tell anything, are not worth the model's time.
LEAST_PROBABILITY, MOST_NOISE = 0.005, 2.3
_STRIP_PERIOD, _STRIP_ROWS = 80, 6  # rows that are read whole, for methods that change pixels anywhere
STRIP_WEIGHT = 0.15
NEIGHBOUR_GROUPS = (
    ((0, 1), (1, 0)),
    ((1, 1), (1, -1)),
    ((0, 2), (2, 0)),
    ((1, 2), (2, 1), (1, -2), (2, -1)),
    ((0, 3), (3, 0)),
    ((2, 2), (2, -2)),
)
_PAIRS, _GROUP_STARTS = np.concatenate(NEIGHBOUR_GROUPS), np.cumsum([0, *map(len, NEIGHBOUR_GROUPS)])
_AT_ONCE = 1200  # pixels, whose inputs to the model stay in the cache


@njit(cache=True, nogil=True, fastmath=True)
def _with_neighbours(own: tuple[Array, ...], pulls: Array, width: int, positions: Array) -> Array:
    """From [term, pixel] to [pixel, term], adding the products of each pixel's pull with its neighbours'."""
    terms = np.empty((len(positions), len(own) + len(NEIGHBOUR_GROUPS)), np.float32)
    steps = (_PAIRS[:, 0] * width + _PAIRS[:, 1]).astype(np.uint64)
    for n in range(len(positions)):
        at = np.uint64(positions[n])
        for k in range(len(own)):
            terms[n, k] = own[k][n]
        for group in range(len(NEIGHBOUR_GROUPS)):
            total = np.float32(0)
            for pair in range(_GROUP_STARTS[group], _GROUP_STARTS[group + 1]):
                total += pulls[at - steps[pair]] + pulls[at + steps[pair]]
            terms[n, len(own) + group] = pulls[at] * total
    return terms


@njit(cache=True, nogil=True, fastmath=True)
def _binned_sums(terms: Array, confidence: Array, level: Array, weights: Array, in_strip: Array) -> Array:
    """Sum each term into soft two-way bins."""
    sums = np.zeros((CONFIDENCE_BINS, PROBABILITY_BINS + 1, terms.shape[1]), np.float32)
    for n in range(len(terms)):
        row, column = int(confidence[n]), int(level[n])
        down, across = confidence[n] - np.float32(row), level[n] - np.float32(column)
        for dy in range(2):
            share = down if dy else np.float32(1) - down
            left, right = weights[n] * share * (np.float32(1) - across), weights[n] * share * across
            for k in range(terms.shape[1]):
                sums[row + dy, column, k] += left * terms[n, k]
                sums[row + dy, column + 1, k] += right * terms[n, k]
            if in_strip[n]:
                for k in range(terms.shape[1]):
                    sums[row + dy, PROBABILITY_BINS, k] += STRIP_WEIGHT * share * terms[n, k]
    return sums


def _likelihoods(model: Likelihoods, around: Neighbourhoods, positions: Array) -> Array:
    found = np.empty((3, len(positions)), np.float32)
    for at in range(0, len(positions), _AT_ONCE):
        found[:, at : at + _AT_ONCE] = model(*around.rows(positions[at : at + _AT_ONCE]))
    return found


def strip_rows(height: int) -> Array:
    return (np.arange(height) - 20) % _STRIP_PERIOD < _STRIP_ROWS


# The next three work on numpy arrays or on torch tensors; `xp` is the library.


def capped_evidence(xp: Any, likelihoods: Any, softness: float) -> Any:
    """numpy's log1p would take several times as long."""
    return xp.log(1 + softness * ((likelihoods[0] + likelihoods[2]) / likelihoods[1] - 2)) / softness


def pixel_terms(xp: Any, likelihoods: Any, ring: Any) -> list[Any]:
    below, here, above = xp.log(likelihoods)
    pull = xp.tanh((above - below) / 2)
    evidence = [capped_evidence(xp, likelihoods, softness) for softness in (0.02, 0.15, 0.45)]
    sharpness = xp.tanh(2 * here - below - above)
    return [xp.ones_like(pull), *evidence, pull * pull, xp.abs(pull), sharpness, 0.3 * here, 0.3 * ring]


def bin_positions(xp: Any, likelihoods: Any, chances: Any) -> tuple[Any, Any, Any]:
    """Each pixel's place along the confidence bins and the probability bins, and its weight."""
    confidence = xp.clip(2 * (xp.log(xp.amax(likelihoods, 0)) + 3.1), 0, CONFIDENCE_BINS - 1.001)
    level = xp.clip(1.4 * (xp.log(chances + 1e-9) + 5), 0, PROBABILITY_BINS - 1.001)
    return confidence, level, xp.sqrt(chances) * (chances > LEAST_PROBABILITY)


def scaled(sums: Array, pixels: int) -> Array:
    """Each bin's sums in units of their noise, softly capped, as if the image were 256x256."""
    sums = sums * np.float32(256 * 256 / pixels)
    mass = sums[..., :1]
    return np.concatenate([np.sqrt(mass), np.arcsinh(sums[..., 1:] / np.sqrt(mass + 40))], axis=-1).ravel()


@dataclass(frozen=True)
class PixelEvidence:
    """What the model says of each pixel that is worth its time."""

    pixels: int  # in the whole plane
    positions: Array
    terms: Array  # [pixel, term]
    pull: Array  # towards the next value up
    confidence: Array
    level: Array
    weights: Array
    in_strip: Array

    @classmethod
    def of(cls, model: Likelihoods, pixels: Array, probabilities: Array) -> Self:
        around, in_strip, width = Neighbourhoods.of(pixels), strip_rows(len(pixels)), pixels.shape[1]
        usable = np.zeros(pixels.shape, bool)
        usable[REACH:-REACH, REACH:-REACH] = True
        usable &= (pixels > 0) & (pixels < 255) & (around.ring < MOST_NOISE)
        positions = np.flatnonzero(usable & ((probabilities > LEAST_PROBABILITY) | in_strip[:, None]))
        likelihoods = _likelihoods(model, around, positions)
        own = tuple(pixel_terms(np, likelihoods, around.ring.ravel()[positions]))
        pulls = np.zeros(pixels.size, np.float32)
        pulls[positions] = pull = np.tanh(np.log(likelihoods[2] / likelihoods[0]) / 2)
        confidence, level, weights = bin_positions(np, likelihoods, probabilities.ravel()[positions])
        terms = _with_neighbours(own, pulls, width, positions)
        return cls(pixels.size, positions, terms, pull, confidence, level, weights, in_strip[positions // width])

    def binned(self) -> Array:
        return scaled(_binned_sums(self.terms, self.confidence, self.level, self.weights, self.in_strip), self.pixels)


def pixel_features(model: Likelihoods, pixels: Array, probabilities: Array) -> Array:
    return PixelEvidence.of(model, pixels, probabilities).binned()
