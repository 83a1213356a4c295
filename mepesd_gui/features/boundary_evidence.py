"""Statistics of the boundary model's evidence for a change of one step, binned as the pixel model's are."""

from collections.abc import Callable

import numpy as np

from mepesd_gui.features.pixel_evidence import capped_evidence
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.tiles import TILE
from mepesd_gui.networks.boundary_model import MODES
from mepesd_gui.records.arrays import Array

# From the blocks at [block, (row, column)] to the probabilities [x - 1, x or x + 1; block, mode].
BlockLikelihoods = Callable[[Component, Array], Array]

_READ_SHARE = 0.3  # of the blocks: at a small payload the others hardly change
_CONFIDENCE_BINS, _PROBABILITY_BINS = 7, 5
_BANDS = np.eye(5, dtype=np.float32)[MODES // 8 + MODES % 8]  # of frequency
_TILE_BLOCKS = TILE // 8


def likely_blocks(probabilities: Array) -> tuple[Array, Array]:
    """The blocks worth the model's time as [block, (row, column)], and the probabilities of their modes."""
    chances = probabilities.reshape(*probabilities.shape[:2], 64)[..., MODES]
    worth, rows = (chances * chances).sum(axis=2), np.arange(len(chances))
    worth[(rows + 1) % _TILE_BLOCKS < 2] = worth[-1] = worth[:, 0] = worth[:, -1] = 0  # a view's tiles meet there
    count = min(int(_READ_SHARE * worth.size), int(np.count_nonzero(worth)))
    places = np.column_stack(np.divmod(np.sort(np.argsort(-worth, axis=None)[:count]), worth.shape[1]))
    return places, chances[tuple(places.T)]


def _soft_bins(position: Array, count: int) -> Array:
    return np.maximum(1 - abs(np.clip(position.ravel(), 0, count - 1) - np.arange(count, dtype=np.float32)[:, None]), 0)


def boundary_features(model: BlockLikelihoods, luminance: Component, probabilities: Array) -> Array:
    """By the model's confidence: first in bins of embedding probability, then in bands of frequency."""
    places, chances = likely_blocks(probabilities)
    found = model(luminance, places) if len(places) else np.ones((3, 0, len(MODES)), np.float32)
    below, here, above = np.log(found)
    pull, evidence = np.tanh((above - below) / 2), [capped_evidence(np, found, each) for each in (0.02, 0.15, 0.45)]
    terms = np.stack(
        [np.ones_like(pull), *evidence, pull * pull, abs(pull), np.tanh(2 * here - below - above), 0.3 * here]
    )
    confidence = _soft_bins(2 * (np.log(found.max(axis=0)) + 3.6), _CONFIDENCE_BINS)
    # Coefficients that embedding avoids show the source's own bias.
    levels = _soft_bins(np.log(chances + 1e-9) + 5.5, _PROBABILITY_BINS) * np.sqrt(chances + 0.002).ravel()
    columns = np.concatenate([levels, (4 * _BANDS.T[:, None] * chances).reshape(len(_BANDS.T), -1)])
    sums = np.stack([(columns * row) @ terms.reshape(len(terms), -1).T for row in confidence])
    sums *= _TILE_BLOCKS**2 / probabilities[..., 0, 0].size
    mass = sums[..., :1]
    return np.concatenate([0.3 * np.sqrt(mass), np.arcsinh(sums[..., 1:] / np.sqrt(mass + 10))], axis=-1).ravel()
