"""HILL (Li, Wang, Huang and Li, 2014)."""

import numpy as np

from mepesd_gui.embedding.filters import box_mean, separable
from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.records.arrays import Array

_SECOND_DIFFERENCE = np.array([-0.5, 1.0, -0.5])


def costs(pixels: Array) -> Array:
    padded = np.pad(pixels.astype(np.float32), 1, "symmetric")
    activity = box_mean(np.abs(separable(padded, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)), 3)
    return box_mean(1 / np.maximum(activity, np.finfo(np.float32).eps), 15)


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_costs(pixels, payload * pixels.size, costs(pixels))
