"""The colour model's steps. They serve numpy, which spares a worker loading torch, and torch; `xp` is the library."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mepesd_gui.records.arrays import Array

Layer = Callable[[str, Any], Any]  # applies the named convolution or linear layer

_WINDOW = 5  # pixels across, in which the channels' covariance is taken
_ROUNDING_VARIANCE = 0.15  # about what rounding alone leaves in a residual
_LEAST_MEAN = 0.01  # keeps the logarithm of a silent channel finite


def _compressed(xp: Any, values: Any) -> Any:
    """Nearly linear up to a few levels, and like a square root beyond."""
    return values / xp.sqrt(1 + 0.5 * abs(values))


def _mean_around(xp: Any, values: Any) -> Any:
    """Over each pixel's window, without the pixel. The outermost pixels are repeated."""
    sums, reach = values, _WINDOW // 2
    for _ in ("down", "across"):
        padded = xp.concatenate([*[sums[:, :, :1]] * reach, sums, *[sums[:, :, -1:]] * reach], axis=2)
        first, *others = (padded[:, :, step : step + sums.shape[2]] for step in range(_WINDOW))
        sums = sum(others, first).swapaxes(2, 3)
    return (sums - values) / (_WINDOW**2 - 1)


def _given_other_channels(xp: Any, residuals: Any) -> list[Any]:
    """Under a local Gaussian: how far each sample strays from what the other channels predict, and how surely."""

    def rolled(values: Any) -> tuple[Any, Any]:
        return values[:, [1, 2, 0]], values[:, [2, 0, 1]]

    variances = _mean_around(xp, residuals * residuals) * 1.001 + _ROUNDING_VARIANCE  # never singular in float32
    following, preceding = rolled(residuals)
    opposite = _mean_around(xp, following * preceding)  # the covariance of the other two channels
    with_preceding, with_following = rolled(opposite)
    diagonal = xp.multiply(*rolled(variances)) - opposite * opposite
    to_preceding, to_following = rolled(with_following * with_preceding - variances * opposite)
    strays = residuals + (to_following * following + to_preceding * preceding) / diagonal
    left_over = variances + (to_following * with_following + to_preceding * with_preceding) / diagonal
    left_over = left_over.clip(_ROUNDING_VARIANCE)
    return [_compressed(xp, strays / xp.sqrt(left_over)), 0.5 * xp.log(left_over)]


def inputs(xp: Any, pixels: Any) -> Any:
    """From [patch, RGB, height, width] to high-pass planes without the outermost pixels."""
    down = pixels[:, :, 2:] + pixels[:, :, :-2] - 2 * pixels[:, :, 1:-1]
    residuals = (down[..., 2:] + down[..., :-2] - 2 * down[..., 1:-1]) / 4
    differences = pixels - pixels[:, 1:2]
    differences[:, 1] = pixels[:, 1] / 2
    centre = differences[:, :, 1:-1, 1:-1]
    steps = [centre - differences[:, :, 1:-1, :-2], centre - differences[:, :, :-2, 1:-1]]
    clipped = (xp.amax(abs(pixels[:, :, 1:-1, 1:-1] - 127.5), 1)[:, None] - 125.5).clip(0)
    planes = [_compressed(xp, each) for each in (residuals, *steps)]
    return xp.concatenate([*planes, *_given_other_channels(xp, residuals), clipped], axis=1)


def _rectified(xp: Any, values: Any) -> Any:
    """In place. numpy is quicker with two limits than with one."""
    return values.clip(0, np.inf, out=values) if xp is np else values.relu_()


def _log_mean(xp: Any, units: Any) -> Any:
    """Over the pixels. The logarithm lets a linear layer take ratios."""
    return xp.log(units.mean(axis=1, dtype=xp.float32) + _LEAST_MEAN) + 1


def hidden_units(xp: Any, layer: Layer, planes: Any) -> Any:
    """[patch, pixel, unit]"""
    local = _rectified(xp, layer("body.2", _rectified(xp, layer("body.0", planes))))
    local = local.reshape(*local.shape[:2], -1).swapaxes(1, 2)
    return _rectified(xp, layer("mixing", local) + 0.3 * layer("context", _log_mean(xp, local))[:, None])


def log_odds(xp: Any, layer: Layer, hidden: Any) -> Any:
    """[patch, 2]: of LSB matching, and of adaptive embedding, each against a cover."""
    return layer("head.2", _rectified(xp, layer("head.0", _log_mean(xp, hidden))))


def _layer_on_cpu(state: Mapping[str, Array], name: str, values: Array) -> Array:
    """Of one patch. Each unit's values stay together in memory, since numpy is slow along a short axis."""
    weight, bias = state[f"{name}.weight"], state[f"{name}.bias"][:, None]
    if weight.ndim == 2:
        return (weight @ values.mT + bias).mT
    (_, _, height, width), reach = values.shape, weight.shape[2] - 1
    # One product for each row of the kernel, with the planes side by side at each of its columns.
    beside = np.stack([values[0, ..., x : width - reach + x] for x in range(reach + 1)], axis=1)
    beside, found = beside.reshape(-1, height, width - reach), bias
    for y in range(reach + 1):
        rows = beside[:, y : height - reach + y].reshape(len(beside), -1)
        product = weight[:, :, y].reshape(len(weight), -1) @ rows
        found = np.add(product, found, out=product)
    return found.reshape(1, -1, height - reach, width - reach)


def log_odds_on_cpu(state: Mapping[str, Array], patches: Array) -> Array:
    layer = partial(_layer_on_cpu, state)
    planes = inputs(np, patches.astype(np.float32))
    return np.concatenate([log_odds(np, layer, hidden_units(np, layer, each[None])) for each in planes])
