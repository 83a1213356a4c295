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
_BATCH = 128  # windows, whose arrays stay in the cache


def _constants() -> dict[str, Array]:
    grid = np.arange(9 * 64).reshape(3, 3, 8, 8).swapaxes(1, 2).reshape(24, 24)
    sides = (grid, grid[::-1], grid.T, grid.T[::-1])
    patches = np.array([side[4:12, along - 1 : along + 2].ravel() for side in sides for along in range(8, 16)])
    masks = np.ones((len(MODES), 1, len(CROSS) * 64))
    masks[range(len(MODES)), 0, CROSS.index(4) * 64 + MODES] = 0
    reals = {
        "basis": BLOCK_BASIS,
        "patterns": np.pad(BLOCK_BASIS[MODES], ((0, 0), (4 * 64, 4 * 64)))[:, patches],  # [mode, place, pixel]
        "without_means": np.eye(PATCH) - np.kron(np.eye(2), np.full((PATCH // 2,) * 2, 2 / PATCH)),  # of each block's
        "by_side": np.kron(np.kron(np.eye(_SIDES), np.ones((_PLACES // _SIDES, 1))), np.eye(FILTERS)),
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


def _layer(weights: Mapping[str, Any], name: str, values: Any) -> Any:
    found = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
    return found.reshape(*values.shape[:-1], -1)


def _best_join(xp: Any, weights: Mapping[str, Any], windows: Any, own: Any) -> tuple[Any, Any, Any, Any]:
    """By weighted least squares, and then again with less weight for the places that disagree.

    For each [block, mode]: how far the value lies from the first estimate; for each side and filter its pull on that
    estimate and its precision; and the mean misfit.
    """
    count, patterns = len(windows), weights["patterns"]
    patches = (windows.reshape(-1, 64) @ weights["basis"]).reshape(count, -1)[:, weights["patches"]].reshape(-1, PATCH)
    filters = (weights["filters"] - weights["filters"].mean(axis=1, keepdims=True)).T
    residuals, responses = (patches @ filters).reshape(count, -1), (patterns @ filters).reshape(len(MODES), -1)
    detail = patches - (own @ patterns.reshape(len(MODES), -1)).reshape(-1, PATCH)
    roughness = xp.log(abs(detail @ (weights["without_means"] @ weights["probes"].T)) + 0.2)
    trust = _layer(weights, "trust", xp.clip(_layer(weights, "smoothness", roughness), 0, None))
    trust = xp.exp(xp.clip(trust, -9, 5)).reshape(count, -1)
    offsets = ((trust * residuals) @ responses.T) / (trust @ (responses * responses).T)
    left = residuals[:, None] - offsets[..., None] * responses
    misfits = trust[:, None] * left * left
    robust = trust[:, None] * responses / (1 + misfits * xp.tile(xp.exp(weights["log_tails"]), (_PLACES,)))
    pulls, precisions = (
        ((robust * each).reshape(-1, _PLACES * FILTERS) @ weights["by_side"]).reshape(count, len(MODES), -1)
        for each in (left, responses)
    )
    return offsets, pulls, precisions, misfits.mean(axis=2, keepdims=True)


def _from_others(values: Any, weights: Any, masks: Any) -> Any:
    """[block, mode, sum]: each mode's own sums of the other coefficients."""
    masked = (weights.reshape(len(MODES), -1, values.shape[1]) * masks).reshape(weights.shape)
    return (values @ masked.T).reshape(len(values), len(MODES), -1)


def likelihoods(xp: Any, weights: Mapping[str, Any], windows: Any, steps: Any) -> Any:
    """[one less, as it is or one more; block, mode]. `weights` holds CONSTANTS too."""
    own, own_steps = windows[:, 4][:, weights["modes"]], steps[:, weights["modes"]]
    offsets, pulls, precisions, misfit = _best_join(xp, weights, windows, own)
    precision = precisions.sum(axis=2, keepdims=True)
    correction, scale = pulls.sum(axis=2, keepdims=True) / precision, precision**-0.5
    offsets = offsets + correction[..., 0]
    estimates, cross = (own - offsets)[..., None], windows[:, CROSS].reshape(len(windows), -1)
    predictions = _from_others(cross, weights["predictors"], weights["masks"])
    activity = _from_others(abs(cross), xp.exp(weights["log_activities"]), weights["masks"])
    doubts = xp.concatenate(
        [
            2 * (pulls - precisions * correction) / precision,
            correction,
            0.3 * estimates,
            0.3 * (predictions - estimates),
        ],
        axis=2,
    )
    sizes = xp.log(1 + abs(doubts) / scale)
    levels = xp.concatenate([activity + 0.1, scale, misfit + 0.01, own_steps[..., None]], axis=2)
    seen = [xp.copysign(sizes, doubts), sizes, (precisions / precision + 1e-4) ** 0.5, xp.log(levels)]
    table = _layer(weights, "table", xp.log(xp.stack([steps[:, 0], steps[:, 45], steps[:, -1]], axis=1)))
    hidden = _layer(weights, "first", xp.concatenate(seen, axis=2)) + weights["by_mode"] + table[:, None]
    hidden = xp.clip(_layer(weights, "second", xp.clip(hidden, 0, None)), 0, None)
    offsets = offsets - (_layer(weights, "gates", hidden) * doubts).sum(axis=2)

    # A mixture of two logistics, in quantisation steps.
    mixture = xp.stack([*xp.moveaxis(_layer(weights, "mixture", hidden), 2, 0)])
    shares, widths = xp.exp(xp.clip(mixture[:2], -20, 20)), xp.exp(xp.clip(mixture[4:], -6, 4))
    widths = widths * (scale[..., 0] / own_steps) + 0.05
    distances = offsets / own_steps - mixture[2:4] * widths
    sides = xp.where(distances > 0, -xp.ones_like(widths), 1)  # into the lower tail, where differences stay accurate
    cumulative = 1 / (1 + xp.exp(-xp.clip((distances + weights["edges"]) * (sides / widths), -40, 40)))
    return ((cumulative[1:] - cumulative[:-1]) * (sides * shares / shares.sum(axis=0))).sum(axis=1) + 1e-7


def likelihoods_on_cpu(state: Mapping[str, Array], windows: Array, steps: Array) -> Array:
    weights, starts = {**CONSTANTS, **state}, range(0, len(windows), _BATCH)
    parts = [likelihoods(np, weights, windows[at : at + _BATCH], steps[at : at + _BATCH]) for at in starts]
    return np.concatenate(parts, axis=1)
