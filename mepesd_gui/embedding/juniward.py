"""J-UNIWARD (Holub, Fridrich and Denemark, 2014), with the original code's off-by-one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mepesd_gui.embedding.filters import WAVELET_BANDS, separable
from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.imaging.blocks import COSINES, Component
from mepesd_gui.records.arrays import Array

_STABILISER = 2.0**-6


def _impact(taps: Array) -> Array:
    """How far each of the eight cosines moves each of the 23 wavelet coefficients it touches."""
    return np.abs([np.correlate(cosine, taps, "full") for cosine in COSINES]).astype(np.float32)


_IMPACTS = [(_impact(down), _impact(across)) for down, across in WAVELET_BANDS]


def costs(component: Component) -> Array:
    # Both the wavelets and the cosines are separable, so a block's 64 costs are two small products.
    padded = np.pad(component.rounded_pixels().astype(np.float32) - 128, (14, 16), "symmetric")
    total = np.zeros(component.coefficients.shape, np.float32)
    for (down, across), (impact_down, impact_across) in zip(WAVELET_BANDS, _IMPACTS, strict=True):
        reciprocal = 1 / (np.abs(separable(padded, down, across)) + _STABILISER)
        rows = impact_down @ sliding_window_view(reciprocal, 23, axis=0)[::8].transpose(0, 2, 1)
        windows = np.ascontiguousarray(sliding_window_view(rows, 23, axis=2)[:, :, ::8].transpose(0, 2, 1, 3))
        total += (windows.reshape(-1, 23) @ impact_across.T).reshape(total.shape)
    return total * component.table.astype(np.float32)


def changes(component: Component, payload: float) -> ChangeMap:
    return changes_from_costs(component.coefficients, payload * component.nonzero_ac(), costs(component))
