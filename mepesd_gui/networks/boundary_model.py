"""A model of each low-frequency coefficient of a JPEG given all the others, trained on covers alone.

Adaptive methods put nearly all of a small payload in these frequencies. A change there is a step along the block's
boundary, and shows where the picture is otherwise smooth. So the model weighs each of the boundary's 32 places by how
smooth it is, finds the value that would join the block best, and a small network turns that into probabilities.

Nothing that it predicts from may depend on the coefficient itself, or training learns to read it off.
One function serves numpy and torch; `xp` is the library.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mepesd_gui.imaging.blocks import BLOCK_BASIS
from mepesd_gui.records.arrays import Array

MODES = np.array([8 * v + u for v in range(5) for u in range(5 - v)])
FILTERS, PATCH = 2, 24  # at each place, of 8 pixels across the boundary by 3 along it
CROSS = [1, 3, 4, 5, 7]  # of a window's 3x3 blocks, the middle one and those that share a side with it
TABLE_FACTS = 3
_PLACES, _SIDES = 32, 4
_BATCH = 416  # windows, whose arrays stay in the cache


def _constants() -> dict[str, Array]:
    grid = np.arange(9 * 64).reshape(3, 3, 8, 8).swapaxes(1, 2).reshape(24, 24)
    sides = (grid, grid[::-1], grid.T, grid.T[::-1])
    patches = np.array([side[4:12, along - 1 : along + 2].ravel() for side in sides for along in range(8, 16)]).T
    masks = np.ones((len(MODES), 1, len(CROSS) * 64))
    masks[range(len(MODES)), 0, CROSS.index(4) * 64 + MODES] = 0
    reals = {
        "basis": BLOCK_BASIS,
        "patterns": np.pad(BLOCK_BASIS[MODES], ((0, 0), (4 * 64, 4 * 64)))[:, patches],  # [mode, pixel, place]
        "without_means": np.eye(PATCH) - np.kron(np.eye(2), np.full((PATCH // 2,) * 2, 2 / PATCH)),  # of each block's
        "by_side": np.kron(np.eye(_SIDES).repeat(_PLACES // _SIDES, axis=1)[:, None], np.eye(FILTERS)[..., None]),
        "masks": masks,
        "edges": np.array([-1.5, -0.5, 0.5, 1.5])[:, None, None, None],
    }
    places = {"patches": patches, "modes": MODES, "around": np.mgrid[-1:2, -1:2].reshape(2, 9)}
    return {name: each.astype(np.float32) for name, each in reals.items()} | places


CONSTANTS = _constants()


def steps_of(table: Array) -> Array:
    """[65]: the table's steps in units of the low frequencies' mean step, and then that unit in grey levels."""
    unit = table.ravel()[MODES].mean()
    return np.append(table.ravel() / unit, unit).astype(np.float32)


def gathered(xp: Any, around: Any, coefficients: Any, steps: Any, places: Any) -> tuple[Any, Any]:
    """For blocks that have eight neighbours, at [block, (row, column)], each with its `steps_of`.

    Returns their windows [block, 9, 64] and their steps [block, 64], of which the last is replaced by the unit.
    """
    windows = coefficients[places[:, :1] + around[0], places[:, 1:] + around[1]].reshape(len(places), 9, 64)
    windows = windows * steps[:, None, :64]
    windows[..., 0] -= windows[:, 1::2, 0].mean(axis=1, keepdims=True)
    return windows, xp.concatenate([steps[:, :63], steps[:, 64:]], axis=1)


def inputs(coefficients: Array, table: Array, places: Array) -> tuple[Array, Array]:
    return gathered(np, CONSTANTS["around"], coefficients, np.tile(steps_of(table), (len(places), 1)), places)


def prepared(xp: Any, weights: Mapping[str, Any]) -> dict[str, Any]:
    """The weights and CONSTANTS, with the matrices that follow from those alone."""
    filters, tails = weights["filters"] - weights["filters"].mean(axis=1, keepdims=True), xp.exp(weights["log_tails"])
    responses = (filters @ weights["patterns"]).reshape(len(MODES), -1)  # [mode, filter and place]
    pulls = responses[:, None] * (weights["by_side"] / tails[:, None]).reshape(_SIDES * FILTERS, -1)

    def from_others(sums: Any) -> Any:
        """[sum and mode, coefficient]: no mode's sums hold its own coefficient."""
        masked = sums.reshape(len(MODES), -1, sums.shape[1]) * weights["masks"]
        return masked.swapaxes(0, 1).reshape(sums.shape)

    return dict(
        weights,
        filters=filters,
        tails=tails[:, None],
        responses=responses,
        pulls=pulls,
        precisions=pulls * responses[:, None],
        patterns=weights["patterns"].reshape(len(MODES), -1).T,
        probes=weights["probes"] @ weights["without_means"],
        predictors=from_others(weights["predictors"]),
        activities=from_others(xp.exp(weights["log_activities"])),
    )


def _layer(weights: Mapping[str, Any], name: str, values: Any) -> Any:
    found = weights[f"{name}.weight"] @ values.reshape(len(values), -1)
    found += weights[f"{name}.bias"][:, None]
    return found.reshape(-1, *values.shape[1:])


def _best_join(xp: Any, weights: Mapping[str, Any], windows: Any, own: Any) -> tuple[Any, Any, Any, Any]:
    """By weighted least squares, and then again with less weight for the places that disagree.

    For each [mode, block]: how far the value lies from the first estimate; for each side and filter its pull on that
    estimate and its precision; and the mean misfit.
    """
    count, responses = len(windows), weights["responses"]
    pixels = (weights["basis"].T @ xp.moveaxis(windows, 0, 2)).reshape(-1, count)
    patches = pixels[weights["patches"]].reshape(PATCH, -1)
    detail = patches - (weights["patterns"] @ own).reshape(PATCH, -1)
    roughness = xp.log(abs(weights["probes"] @ detail) + 0.2)
    trust = _layer(weights, "trust", xp.clip(_layer(weights, "smoothness", roughness), 0, np.inf))
    trust = xp.exp(xp.clip(trust, -9, 5))
    residuals, trust, slack = (
        each.reshape(-1, count) for each in (weights["filters"] @ patches, trust, 1 / (trust * weights["tails"]))
    )
    offsets = (responses @ (trust * residuals)) / ((responses * responses) @ trust)
    left = residuals - offsets[:, None] * responses[..., None]
    squares = left * left
    robust = 1 / (squares + slack)  # the trust over 1 + its misfit in the tails' units; `prepared` divides by those
    pulls, precisions = weights["pulls"] @ (robust * left), weights["precisions"] @ robust
    misfit = xp.einsum("mpb,pb->mb", squares, trust) / len(trust)
    return offsets, pulls.swapaxes(0, 1), precisions.swapaxes(0, 1), misfit


def likelihoods(xp: Any, weights: Mapping[str, Any], windows: Any, steps: Any) -> Any:
    """[one less, as it is or one more; block, mode]. `weights` are `prepared`.

    Inside, arrays are [unit, mode, block], since numpy is slow along a short last axis.
    """
    own, own_steps = windows[:, 4].T[weights["modes"]], steps.T[weights["modes"]]
    offsets, pulls, precisions, misfit = _best_join(xp, weights, windows, own)
    precision = precisions.sum(axis=0)
    correction, scale = pulls.sum(axis=0) / precision, 1 / xp.sqrt(precision)
    offsets = offsets + correction
    estimates, cross = own - offsets, windows[:, CROSS].reshape(len(windows), -1).T
    predictions = (weights["predictors"] @ cross).reshape(-1, *own.shape)
    activity = (weights["activities"] @ abs(cross)).reshape(-1, *own.shape)
    doubts = xp.concatenate(
        [
            2 * (pulls - precisions * correction) / precision,
            xp.stack([correction, 0.3 * estimates]),
            0.3 * (predictions - estimates),
        ]
    )
    sizes = xp.log(1 + abs(doubts) / scale)
    levels = xp.concatenate([activity + 0.1, xp.stack([scale, misfit + 0.01, own_steps])])
    seen = [xp.copysign(sizes, doubts), sizes, xp.sqrt(precisions / precision + 1e-4), xp.log(levels)]
    table = _layer(weights, "table", xp.log(xp.stack([steps[:, 0], steps[:, 45], steps[:, -1]])))
    hidden = _layer(weights, "first", xp.concatenate(seen)) + weights["by_mode"].T[..., None] + table[:, None]
    hidden = xp.clip(_layer(weights, "second", xp.clip(hidden, 0, np.inf)), 0, np.inf)
    offsets = offsets - (_layer(weights, "gates", hidden) * doubts).sum(axis=0)

    # A mixture of two logistics, in quantisation steps.
    mixture = _layer(weights, "mixture", hidden)
    shares, widths = xp.exp(xp.clip(mixture[:2], -20, 20)), xp.exp(xp.clip(mixture[4:], -6, 4))
    widths = widths * (scale / own_steps) + 0.05
    distances = offsets / own_steps - mixture[2:4] * widths
    sides = xp.where(distances > 0, -xp.ones_like(widths), 1)  # into the lower tail, where differences stay accurate
    cumulative = 1 / (1 + xp.exp(-xp.clip((distances + weights["edges"]) * (sides / widths), -40, 40)))
    found = ((cumulative[1:] - cumulative[:-1]) * (sides * shares / shares.sum(axis=0))).sum(axis=1) + 1e-7
    return found.swapaxes(1, 2)


def likelihoods_on_cpu(weights: Mapping[str, Array], windows: Array, steps: Array) -> Array:
    starts = range(0, len(windows), _BATCH)
    parts = [likelihoods(np, weights, windows[at : at + _BATCH], steps[at : at + _BATCH]) for at in starts]
    return np.concatenate(parts, axis=1)
