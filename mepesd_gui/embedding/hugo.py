"""HUGO with bounding distortion (Filler and Fridrich, 2010)."""

from typing import Any

import numpy as np

from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit


@njit(cache=True, fastmath=True, inline="always", error_model="numpy")
def _potential(before: np.float32, left: np.float32, right: np.float32, after: np.float32, far: tuple[Any, Any]) -> Any:
    """Of the four cliques of a line that hold a pixel. `left` and `right` are the differences that it takes part in."""
    one, left, right = np.float32(1), left * left, right * right
    return (
        one / (one + np.sqrt(far[0] + left))
        + one / (one + np.sqrt(before + left + right))
        + one / (one + np.sqrt(left + right + after))
        + one / (one + np.sqrt(right + far[1]))
    )


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_line(line: tuple[Array, ...], up: Array, down: Array) -> None:
    """`line` holds seven flat planes: each pixel's neighbours along one direction, with itself in the middle."""
    a, b, c, d, e, f, g = line
    one = np.float32(1)
    for n in range(len(up)):
        left, right, before, after = c[n] - d[n], d[n] - e[n], (b[n] - c[n]) ** 2, (e[n] - f[n]) ** 2
        far = before + (a[n] - b[n]) ** 2, after + (f[n] - g[n]) ** 2
        unchanged = _potential(before, left, right, after, far)
        up[n] += unchanged + _potential(before, left - one, right + one, after, far)
        down[n] += unchanged + _potential(before, left + one, right - one, after, far)


def costs(pixels: Array) -> tuple[Array, Array]:
    """The costs of +1 and of -1: the potential of every four-pixel clique that the change touches."""
    height, width = pixels.shape
    padded, stride = np.pad(pixels.astype(np.float32), 3, "symmetric").ravel(), width + 6
    both, first, length = np.zeros((2, height * stride), np.float32), 3 * stride + 3, height * stride - 6
    for step in (1, stride, stride + 1, stride - 1):
        _add_line(tuple(padded[first + k * step :][:length] for k in range(-3, 4)), both[0, :length], both[1, :length])
    up, down = both.reshape(2, height, stride)[..., :width].copy()
    return up, down


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_costs(pixels, payload * pixels.size, *costs(pixels))
