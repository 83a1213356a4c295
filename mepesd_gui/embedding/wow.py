"""WOW (Holub and Fridrich, 2012)."""

import numpy as np

from mepesd_gui.embedding.filters import spread_over_pixels, wavelet_residuals
from mepesd_gui.embedding.simulator import WET, ChangeMap, changes_from_costs
from mepesd_gui.records.arrays import Array


def costs(pixels: Array) -> Array:
    suitability = spread_over_pixels(wavelet_residuals(pixels, np.float64))
    return np.minimum(sum(1 / np.maximum(band, 1e-16) for band in suitability), WET)


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_costs(pixels, payload * pixels.size, costs(pixels))
