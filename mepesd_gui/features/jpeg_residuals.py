"""Phase-aware statistics of a decompressed JPEG, in the manner of GFR and DCTR, weighted by the map."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mepesd_gui.embedding.dense import LANES, dense, layer_of
from mepesd_gui.embedding.vector_math import vectorised
from mepesd_gui.execution import device_link
from mepesd_gui.imaging.blocks import COSINES, Component
from mepesd_gui.imaging.tiles import TILE
from mepesd_gui.records.arrays import Array

_SCALES, _ORIENTATIONS, _COSINE_REACH = (0.75, 1.0, 1.35), 8, 5
_AT_ONCE = 10 * LANES  # blocks
CAPS = np.array([0.25, 0.6, 1.3, 2.6], np.float32)  # in units of the table's coarseness


class Bank(NamedTuple):
    """8x8 filters."""

    taps: Array  # [filter, 8, 8]
    classes: Array  # of each [filter, phase]: cells which flips and transposition exchange


@cache
def filter_bank() -> Bank:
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
    bank = (bank / np.linalg.norm(bank, axis=1, keepdims=True)).astype(np.float32)
    return Bank(bank.reshape(-1, 8, 8), classes)


@cache
def _parts() -> tuple[tuple[Array, ...], Array]:
    """Each filter is the sum of two parts, which each flip leaves as they are or negates. So 16 taps give a part, and
    a filter shares its parts with its mirror image.

    Returns a layer for each of the four symmetries, and [filter, part, (symmetry, unit, sign)]. The sign of
    a part that is lacking is 0.
    """
    taps, layers, found = filter_bank().taps, [], []
    quarters = [taps[:, ::down, ::across][:, :4, :4].reshape(-1, 16) for down in (1, -1) for across in (1, -1)]
    for symmetry, parts in enumerate(np.tensordot(np.kron(*[[[1, 1], [1, -1]]] * 2) / 4, quarters, 1)):
        signs = np.sign((parts @ np.exp2(np.arange(16) / 4)).round(5))  # any weights serve that no part cancels
        parts, units = (parts * signs[:, None])[signs != 0], np.zeros(len(taps))
        _, distinct, units[signs != 0] = np.unique(parts.round(6), axis=0, return_index=True, return_inverse=True)
        layers.append(layer_of(parts[distinct]))
        found.append(np.column_stack([np.full(len(taps), symmetry), units, signs]))
    by_filter = [sorted(each, key=lambda part: not part[2])[:2] for each in zip(*found, strict=True)]
    return tuple(layers), np.array(by_filter, int)


@vectorised
def _fold(windows: Array, phase: int, folded: Array) -> None:
    """From [place, block] to [symmetry, tap, block]."""
    for tap in range(16):
        top, left = phase // 8 + tap // 4, phase % 8 + tap % 4
        bottom, right = phase // 8 + 7 - tap // 4, phase % 8 + 7 - tap % 4
        a, b, c, d = windows[top, left], windows[top, right], windows[bottom, left], windows[bottom, right]
        for symmetry in range(4):
            target, across, down = (
                folded[symmetry, tap],
                np.float32(1 - symmetry % 2 * 2),
                np.float32(1 - symmetry // 2 * 2),
            )
            for n in range(_AT_ONCE):
                target[n] = a[n] + across * b[n] + down * (c[n] + across * d[n])


@vectorised
def _capped_sums(pixels: Array, layers: tuple[Array, ...], parts: Array, corners: Array, weights: Array) -> Array:
    """For each cap, phase and filter, the weighted sum of min(|residual|, cap) over the chosen blocks."""
    sums, waiting = np.zeros((len(CAPS), 64, len(parts)), np.float32), np.empty(_AT_ONCE, np.float32)
    windows, folded = np.zeros((15, 15, _AT_ONCE), np.float32), np.empty((4, 16, _AT_ONCE), np.float32)
    for start in range(0, len(corners), _AT_ONCE):
        waiting[:] = 0
        for n, (top, left) in enumerate(corners[start : start + _AT_ONCE]):
            waiting[n] = weights[start + n]
            for y in range(15):
                line = pixels[top + y, left:]
                for x in range(15):
                    windows[y, x, np.uint64(n)] = line[x]
        for phase in range(64):
            _fold(windows, phase, folded)
            outputs = [dense(layers[symmetry], folded[symmetry], -np.inf) for symmetry in range(4)]
            for k in range(len(parts)):
                one, other = outputs[parts[k, 0, 0]][parts[k, 0, 1]], outputs[parts[k, 1, 0]][parts[k, 1, 1]]
                sign = np.float32(parts[k, 0, 2] * parts[k, 1, 2])
                first = second = third = fourth = np.float32(0)
                for n in range(_AT_ONCE):
                    size = abs(one[n] + sign * other[n])
                    first += waiting[n] * min(size, CAPS[0])
                    second += waiting[n] * min(size, CAPS[1])
                    third += waiting[n] * min(size, CAPS[2])
                    fourth += waiting[n] * min(size, CAPS[3])
                for level, total in enumerate((first, second, third, fourth)):
                    sums[level, phase, k] += total
    return sums


def _capped_sums_on(device: str, *arrays: Array) -> Array:
    from mepesd_gui.features.jpeg_on_device import capped_sums

    return capped_sums(device, *arrays)


def coarseness(table: Array) -> np.float32:
    """The size of the residuals that this table leaves, in grey levels."""
    return np.float32(0.6 * table[:4, :4].mean() ** 0.8)


def _window_weights(probabilities: Array) -> Array:
    """Of each window, which spans four blocks. Those that hardly count get none."""
    changes = probabilities.sum(axis=(2, 3), dtype=np.float32)
    weights = np.sqrt(changes[1:, 1:] + changes[1:, :-1] + changes[:-1, 1:] + changes[:-1, :-1])
    return weights * (weights > 0.5 * weights.mean())


def phase_features(luminance: Component, probabilities: Array) -> Array:
    """By cap, filter and phase, the smoothed share of residuals above the cap: a difference of capped means.

    `probabilities` is the chance that each coefficient changes.
    """
    pixels, weights = (luminance.pixels() - 128) / coarseness(luminance.table), _window_weights(probabilities)
    classes, chosen = filter_bank().classes, weights > 0
    found = (
        device_link.in_a_batch(_capped_sums_on, inputs=(pixels[None], weights[None]), axis=0) if chosen.any() else None
    )
    sums = _capped_sums(pixels, *_parts(), np.argwhere(chosen) * 8, weights[chosen]) if found is None else found[0]
    above = np.diff(sums / (weights.sum(dtype=float) + 1e-9), axis=0, prepend=0)
    above /= np.diff(CAPS, prepend=0)[:, None, None]
    merged = [np.bincount(classes, level.T.ravel()) / np.bincount(classes) for level in above]
    return np.concatenate(merged).astype(np.float32)


def edge_alternation(luminance: Component) -> Array:
    """How much stronger every second block edge is. An earlier save in larger blocks, or at half the size, does that.

    Such blockiness passes for embedding's in the other features, but embedding treats all blocks alike.
    """
    pixels, excess = luminance.pixels(), []
    for plane in (pixels, pixels.T):
        even = np.arange(16, plane.shape[1], 16)
        even = even[even % TILE > 0]  # a view's tiles meet there
        odd_edges, even_edges = (
            np.minimum(np.abs(plane[:, at] - plane[:, at - 1]), 8).sum() for at in (even - 8, even)
        )
        excess.append(2 * (even_edges - odd_edges) / (even_edges + odd_edges + 1))
    return np.array([np.mean(excess)], np.float32)
