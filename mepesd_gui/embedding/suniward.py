"""S-UNIWARD (Holub, Fridrich and Denemark, 2014)."""

from mepesd_gui.embedding.filters import spread_over_pixels, wavelet_residuals
from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.records.arrays import Array


def costs(pixels: Array) -> Array:
    first, second, third = spread_over_pixels([1 / (band + 1) for band in wavelet_residuals(pixels)])
    return first + second + third


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_costs(pixels, payload * pixels.size, costs(pixels))
