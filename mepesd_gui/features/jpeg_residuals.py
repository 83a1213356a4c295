"""Phase-aware statistics of a decompressed JPEG, in the manner of GFR and DCTR, weighted by the map."""

from functools import cache

import numpy as np
from numba import njit

from mepesd_gui.imaging.blocks import COSINES, Component
from mepesd_gui.records.arrays import Array

_SCALES, _ORIENTATIONS, _COSINE_REACH = (0.75, 1.0, 1.35), 8, 5
_CAPS = np.array([0.25, 0.6, 1.3, 2.6], np.float32)  # in units of the table's coarseness


@cache
def _bank() -> tuple[Array, Array]:
    """The 8x8 filters, and the matrix that merges [filter, phase] cells which flips and transposition exchange."""
    filters, kinds = [], []
    y, x = np.mgrid[-3.5:4, -3.5:4]
    for scale in _SCALES:
        for phase in (0, np.pi / 2):
            for turn in range(_ORIENTATIONS):
                angle = np.pi * turn / _ORIENTATIONS
                along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
                gabor = np.exp(-(along**2 + 0.25 * across**2) / (2 * scale**2)) * np.cos(
                    2 * np.pi * 0.56 * along / scale + phase
                )
                filters.append(gabor - gabor.mean())
                folded = min(turn, _ORIENTATIONS - turn)
                kinds.append(((scale, phase), folded, _ORIENTATIONS // 2 - folded))
    for v in range(_COSINE_REACH):
        for u in range(v == 0, _COSINE_REACH):
            filters.append(np.outer(COSINES[v], COSINES[u]))
            kinds.append(((0, 0), v, u))
    folds = [min(shift, 8 - shift) for shift in range(8)]
    keys = [(*kind, *min((v, u, a, b), (u, v, b, a))) for kind, v, u in kinds for a in folds for b in folds]
    classes = np.unique(np.array(keys), axis=0, return_inverse=True)[1].ravel()
    bank = np.array(filters).reshape(-1, 64)
    return (bank / np.linalg.norm(bank, axis=1, keepdims=True)).T.astype(np.float32, order="C"), classes


@njit(cache=True, nogil=True, fastmath=True)
def _capped_sums(pixels: Array, bank: Array, corners: Array, weights: Array, caps: Array) -> Array:
    """For each cap, phase and filter, the weighted mean of min(|residual|, cap) over the chosen blocks."""
    sums = np.zeros((len(caps), 64 * bank.shape[1]), np.float32)
    patches = np.empty((64, 64), np.float32)
    for n in range(len(corners)):
        top, left, weight = corners[n, 0], corners[n, 1], weights[n]
        for down in range(8):
            for dy in range(8):
                line = pixels[top + down + dy, left:]
                for across in range(8):
                    for dx in range(8):
                        patches[down * 8 + across, dy * 8 + dx] = line[across + dx]
        residuals = (patches @ bank).ravel()
        for level in range(len(caps)):
            target, cap = sums[level], caps[level]
            for k in range(len(residuals)):
                target[k] += weight * min(abs(residuals[k]), cap)
    return sums.reshape(len(caps), 64, -1) / (weights.sum() + 1e-9)


def _weighted_blocks(luminance: Component, probabilities: Array) -> tuple[Array, Array, Array]:
    """The pixels in units of the table's coarseness, and the corners and weights of the blocks that count."""
    coarseness = np.float32(0.6 * luminance.table[:4, :4].mean() ** 0.8)
    changes = probabilities.sum(axis=(2, 3), dtype=np.float32)
    weights = np.sqrt(
        changes[1:, 1:] + changes[1:, :-1] + changes[:-1, 1:] + changes[:-1, :-1]
    )  # a window spans four blocks
    chosen = weights > 0.5 * weights.mean()
    return (luminance.pixels() - 128) / coarseness, np.argwhere(chosen) * 8, weights[chosen]


def _features(pixels: Array, corners: Array, weights: Array) -> Array:
    bank, classes = _bank()
    # Differences of capped means are smoothed shares of residuals above each cap.
    above = (
        np.diff(_capped_sums(pixels, bank, corners, weights, _CAPS), axis=0, prepend=0)
        / np.diff(_CAPS, prepend=0)[:, None, None]
    )
    merged = [np.bincount(classes, level.T.ravel()) / np.bincount(classes) for level in above]
    return np.concatenate(merged).astype(np.float32)


def phase_features(luminance: Component, probabilities: Array) -> Array:
    """`probabilities` is the chance that each coefficient changes."""
    return _features(*_weighted_blocks(luminance, probabilities))


def phase_evidence(luminance: Component, probabilities: Array, centre: Array, direction: Array) -> Array:
    """What each 16x16 cell adds to a linear score of the features, drawn at the size of the image."""
    pixels, corners, weights = _weighted_blocks(luminance, probabilities)
    evidence = np.zeros(pixels.shape, np.float32)
    cells = corners[:, 0] // 16 * pixels.shape[1] + corners[:, 1] // 16
    order = np.argsort(cells, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1) if len(order) else ():
        features = _features(pixels, corners[members], weights[members])
        top, left = corners[members[0]] // 16 * 16 + 4
        evidence[top : top + 16, left : left + 16] = (
            weights[members].sum() * (features - centre[: len(features)]) @ direction[: len(features)]
        )
    return evidence
