"""Recognise processing that moves a JPEG's statistics as much as hiding does, from all of a user's images.

One save leaves each frequency's histogram smooth. A second save with other steps fills some bins
from more of the old bins than others, and the ripple is the same in all of a user's images.

Earlier compression in larger blocks, or at half the size, leaves stronger edges every 16 pixels. To a
detector that is blockiness like embedding's, but embedding treats all 8x8 blocks alike.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mepesd_gui.features.jpeg_coefficients import HISTORY_SHAPE
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS, EARLIER_GRID, SAVED_TWICE
from mepesd_gui.records.measurements import Measurement

# Each sign must be large enough to matter, and so many standard errors.
_RIPPLE_LIMIT, _SIGNIFICANCE = 0.055, 6.0
_GRID_LIMIT, _GRID_SIGNIFICANCE = 0.02, 5.0
_FEWEST_IMAGES, _LEAST_GRID_SPREAD = 3, 0.015  # a few alike images must not make a faint grid look sure
_FEWEST_COUNTS, _MOST_COUNTS = 8, 2000  # in a bin: fewer have no usable log, and more outweigh the curve's own error


def ripple(histograms: Array) -> tuple[float, float]:
    """The relative departure from a smooth curve beyond counting noise, and that excess in standard errors."""
    positions = np.log(np.arange(histograms.shape[1]) + 2.0)
    design = np.vander(positions - positions.mean(), 4)
    counts = histograms.astype(np.float64)
    # Weigh by the neighbours too: an empty bin between full ones is the strongest sign.
    padded = np.pad(counts, ((0, 0), (1, 1)), "edge")
    weights = np.maximum(counts, np.minimum(padded[:, :-2], padded[:, 2:]))
    weights = np.where(weights >= _FEWEST_COUNTS, np.minimum(weights, _MOST_COUNTS), 0) + 1e-6
    logs = np.log(counts + 1)
    weighted = design.T * weights[:, None, :]
    fitted = (design @ np.linalg.solve(weighted @ design, weighted @ logs[..., None]))[..., 0]
    freedom = np.maximum((weights > 1).sum(axis=1) - 4, 0).sum()
    excess = (weights * (logs - fitted) ** 2).sum() - freedom
    return float(np.sqrt(max(excess, 0) / weights.sum())), float(excess / np.sqrt(2 * freedom + 8))


def _rippled(histograms: Array) -> bool:
    size, significance = ripple(histograms)
    return size > _RIPPLE_LIMIT and significance > _SIGNIFICANCE


def _has_coarse_grid(strengths: Array) -> bool:
    mean = abs(float(strengths.mean()))
    return (
        len(strengths) >= _FEWEST_IMAGES
        and mean > _GRID_LIMIT
        and mean > _GRID_SIGNIFICANCE * max(float(strengths.std()), _LEAST_GRID_SPREAD) / len(strengths) ** 0.5
    )


def strata_of(images: Sequence[Measurement]) -> list[str]:
    """The stratum of each of one user's photographs. Those that share a table are taken to share a history."""
    by_table = defaultdict(list)
    for image in images:
        if image.history is not None:
            by_table[image.table].append(image.history)
    histories = {}
    for table, rows in by_table.items():
        traces = np.stack(rows)
        if _has_coarse_grid(traces[:, -1]):
            histories[table] = EARLIER_GRID
        elif _rippled(traces[:, :-1].sum(axis=0).reshape(HISTORY_SHAPE)):
            histories[table] = SAVED_TWICE
    return [histories.get(image.table) or DOMAINS[image.domain].stratum(image.quality) for image in images]
