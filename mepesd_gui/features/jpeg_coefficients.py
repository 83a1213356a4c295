"""Statistics of the stored coefficients: where Steghide and F5 show, and where a second save shows."""

import numpy as np

from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_ACTIVITY_LEVELS, _ZONES = 10, 6
_ZONE = np.minimum(
    np.array([0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 5, 5, 5, 5])[np.add.outer(np.arange(8), np.arange(8))], _ZONES - 1
)
_LEVEL = np.searchsorted([1, 2, 3, 5, 7, 10, 14, 20, 30], np.arange(128), side="right")
_HISTORY_MODES = ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2), (2, 1), (0, 3), (3, 0))
_HISTORY_SIZES = 12
HISTORY_SHAPE = (len(_HISTORY_MODES), _HISTORY_SIZES)


@njit(cache=True, nogil=True)
def _conditional_counts(sizes: Array, zones: Array, levels: Array) -> Array:
    """Count each magnitude by the activity around it: in its block, at its frequency next door, and both."""
    counts = np.zeros((3, _ZONES, _ACTIVITY_LEVELS, 5), np.int32)
    for y in range(1, sizes.shape[0] - 1):
        for x in range(1, sizes.shape[1] - 1):
            block = sizes[y, x]
            for v in range(1, 9):
                for u in range(1 + (v == 1), 9):
                    inside = 2 * (block[v - 1, u] + block[v + 1, u] + block[v, u - 1] + block[v, u + 1])
                    inside += block[v - 1, u - 1] + block[v - 1, u + 1] + block[v + 1, u - 1] + block[v + 1, u + 1]
                    beside = (
                        sizes[y - 1, x, v, u] + sizes[y + 1, x, v, u] + sizes[y, x - 1, v, u] + sizes[y, x + 1, v, u]
                    )
                    zone, size = zones[v - 1, u - 1], min(block[v, u], 4)
                    counts[0, zone, levels[inside], size] += 1
                    counts[1, zone, levels[2 * beside], size] += 1
                    counts[2, zone, levels[(inside + 2 * beside + 1) // 2], size] += 1
    return counts.astype(np.float32)


def _conditional_shares(coefficients: Array) -> Array:
    sizes = np.zeros((*coefficients.shape[:2], 10, 10), np.int8)
    sizes[..., 1:9, 1:9] = np.minimum(np.abs(coefficients), 8)
    sizes[..., 1, 1] = 0
    return _conditional_counts(sizes, _ZONE, _LEVEL)


def _roots(counts: Array) -> Array:
    return np.sqrt(counts / (counts.sum(axis=-1, keepdims=True) + 30)).ravel()


def _step_pairs(coefficients: Array) -> Array:
    """Joint counts of neighbouring DC steps, and of each step with the slope that the blocks store."""
    counts = np.zeros((2, 49))
    for blocks in (coefficients, coefficients.transpose(1, 0, 3, 2)):
        steps = np.clip(np.diff(blocks[..., 0, 0], axis=1), -3, 3) + 3
        slopes = np.clip(blocks[:, 1:, 0, 1] + blocks[:, :-1, 0, 1], -3, 3) + 3
        for total, cells in zip(counts, (steps[:, 1:] * 7 + steps[:, :-1], steps * 7 + slopes), strict=True):
            total += np.bincount(cells.ravel(), minlength=49)
    return (counts + counts[:, ::-1])[:, :25]


def coefficient_features(picture: Jpeg) -> Array:
    """A grey JPEG's chrominance counts as flat."""
    luminance = picture.luminance.coefficients
    chrominance = [part.coefficients for part in picture.components[1:]] or [np.zeros((16, 16, 8, 8), np.int16)]
    parts = [
        _conditional_shares(luminance),
        np.sum([_conditional_shares(part)[2, :3] for part in chrominance], axis=0),
        _step_pairs(luminance),
        np.sum([_step_pairs(part) for part in chrominance], axis=0),
    ]
    return np.concatenate([_roots(part) for part in parts]).astype(np.float32)


def magnitude_histograms(picture: Jpeg) -> Array:
    """Counts of the magnitudes 1 to 12 at nine low frequencies."""
    sizes = [np.abs(picture.luminance.coefficients[..., v, u]).ravel() for v, u in _HISTORY_MODES]
    return np.array(
        [np.bincount(each, minlength=_HISTORY_SIZES + 1)[1 : _HISTORY_SIZES + 1] for each in sizes], np.float32
    )
