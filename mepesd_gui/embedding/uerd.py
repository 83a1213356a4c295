"""UERD (Guo, Ni, Su, Tang and Shi, 2015)."""

import numpy as np

from mepesd_gui.embedding.filters import box_mean
from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.records.arrays import Array


def costs(component: Component) -> Array:
    """Infinite in blocks that are flat and have flat neighbours."""
    steps = component.table.astype(np.float64)
    steps[0, 0] = 0
    energy = (np.abs(component.coefficients) * steps).sum(axis=(2, 3))
    energy = 0.75 * energy + 0.25 * 9 * box_mean(energy, 3)
    steps[0, 0] = (steps[0, 1] + steps[1, 0]) / 2
    with np.errstate(divide="ignore"):
        return steps / energy[:, :, None, None]


def changes(component: Component, payload: float) -> ChangeMap:
    return changes_from_costs(component.coefficients, payload * component.nonzero_ac(), costs(component))
