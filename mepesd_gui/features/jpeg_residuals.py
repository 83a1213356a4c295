"""Phase-aware statistics of a decompressed JPEG, in the manner of GFR and DCTR, weighted by the map."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mepesd_gui.execution import device_link
from mepesd_gui.imaging.blocks import COSINES, Component
from mepesd_gui.imaging.tiles import TILE
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_SCALES, _ORIENTATIONS, _COSINE_REACH = (0.75, 1.0, 1.35), 8, 5
_AT_ONCE = 4  # blocks
CAPS = np.array([0.25, 0.6, 1.3, 2.6], np.float32)  # in units of the table's coarseness


class Bank(NamedTuple):
    """8x8 filters. Half a turn leaves each as it is or negates it, so 32 of its taps are enough."""

    even: Array  # [tap, filter]
    odd: Array
    classes: Array  # of each [filter, phase], the even filters first: cells which flips and transposition exchange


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
    odd = (bank * bank[:, ::-1]).sum(axis=1) < 0
    in_order = classes.reshape(-1, 64)[np.argsort(odd, kind="stable")].ravel()
    return Bank(bank[~odd, :32].T.copy(), bank[odd, :32].T.copy(), in_order)


@njit(cache=True, nogil=True, fastmath=True)
def _add_capped(sums: Array, residuals: Array, weights: Array, caps: Array) -> None:
    """`residuals` is [block, cell]. Several blocks go in one pass, since loads and stores set the pace."""
    for level in range(len(caps)):
        target, cap = sums[level], caps[level]
        for k in range(len(target)):
            total = target[k]
            for block in range(_AT_ONCE):
                total += weights[block] * min(abs(residuals[block, k]), cap)
            target[k] = total


@njit(cache=True, nogil=True, fastmath=True)
def _capped_sums(pixels: Array, even: Array, odd: Array, corners: Array, weights: Array, caps: Array) -> Array:
    """For each cap, phase and filter, the weighted sum of min(|residual|, cap) over the chosen blocks."""
    even_sums = np.zeros((len(caps), 64 * even.shape[1]), np.float32)
    odd_sums = np.zeros((len(caps), 64 * odd.shape[1]), np.float32)
    added, subtracted = np.zeros((_AT_ONCE * 64, 32), np.float32), np.zeros((_AT_ONCE * 64, 32), np.float32)
    window, turned, waiting = np.empty(256, np.float32), np.empty(256, np.float32), np.zeros(_AT_ONCE, np.float32)
    for n in range(len(corners)):
        slot = n % _AT_ONCE
        for y in range(15):
            line = pixels[corners[n, 0] + y, corners[n, 1] :]
            for x in range(15):
                window[16 * y + x] = turned[238 - 16 * y - x] = line[x]
        for phase in range(64):
            start, row = 16 * (phase // 8) + phase % 8, 64 * slot + phase
            ahead, back, plus, minus = window[start:], turned[119 - start :], added[row], subtracted[row]
            for dy in range(4):
                for dx in range(8):
                    plus[8 * dy + dx] = ahead[16 * dy + dx] + back[16 * dy + dx]
                    minus[8 * dy + dx] = ahead[16 * dy + dx] - back[16 * dy + dx]
        waiting[slot] = weights[n]
        if slot == _AT_ONCE - 1 or n == len(corners) - 1:
            _add_capped(even_sums, (added @ even).reshape(_AT_ONCE, -1), waiting, caps)
            _add_capped(odd_sums, (subtracted @ odd).reshape(_AT_ONCE, -1), waiting, caps)
            waiting[:] = 0
    return np.concatenate((even_sums.reshape(len(caps), 64, -1), odd_sums.reshape(len(caps), 64, -1)), axis=2)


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
    (even, odd, classes), chosen = filter_bank(), weights > 0
    found = (
        device_link.in_a_batch(_capped_sums_on, inputs=(pixels[None], weights[None]), axis=0) if chosen.any() else None
    )
    sums = (
        _capped_sums(pixels, even, odd, np.argwhere(chosen) * 8, weights[chosen], CAPS) if found is None else found[0]
    )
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
