"""Recognise a second save, which moves a JPEG's statistics as much as hiding does, from all of a user's images.

One save leaves each frequency's histogram smooth. A second save with other steps fills some bins
from more of the old bins than others, and the ripple is the same in all of a user's images.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mepesd_gui.features.jpeg_coefficients import HISTORY_SHAPE
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import AS_TAKEN, EVERY_DOMAIN, FINE, JPEG, JPEG_STRATA, SAVED_TWICE
from mepesd_gui.records.measurements import Measurement

# The ripple must be large enough to matter, and so many standard errors.
_RIPPLE_LIMIT, _SIGNIFICANCE = 0.055, 6.0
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


def histories_of(images: Sequence[Measurement]) -> list[str]:
    """How each of one user's photographs was saved. Those that share a table are taken to share a history."""
    by_table = defaultdict(list)
    for image in images:
        if image.history is not None:
            by_table[image.table].append(np.resize(image.history, HISTORY_SHAPE))  # older cases store one number more
    twice = {table for table, histograms in by_table.items() if _rippled(np.sum(histograms, axis=0))}
    return [
        SAVED_TWICE if image.table in twice else EVERY_DOMAIN[image.domain].history(image.quality) for image in images
    ]


def stratum_of(history: str, quality: int) -> str:
    """A second save matters only where the compression is fine enough to keep much of the first."""
    if history in EVERY_DOMAIN:
        return history
    by_quality = max((least, name) for name, least in JPEG_STRATA.items() if least <= quality)[1]
    return history if by_quality == FINE else by_quality


def strata_of(images: Sequence[Measurement]) -> list[str]:
    """The stratum of each of one user's photographs. Like is compared only with like."""
    histories = zip(images, histories_of(images), strict=True)
    return [AS_TAKEN if image.as_taken else stratum_of(history, image.quality) for image, history in histories]


def history_of(stratum: str) -> str:
    """The nearest of those that the trained detector knows."""
    return JPEG.history(JPEG_STRATA[stratum]) if stratum in JPEG_STRATA else stratum
