"""nsF5 (Fridrich, Pevný and Kodovský, 2007) with optimal coding: AC coefficients shrink towards zero."""

import numpy as np
import scipy

from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.imaging.blocks import Component


def changes(component: Component, payload: float) -> ChangeMap:
    def excess(rate: float) -> float:
        return float(-rate * np.log2(rate) - (1 - rate) * np.log2(1 - rate) - np.clip(payload, 1e-9, 1))

    rates = np.full((8, 8), scipy.optimize.brentq(excess, 1e-15, 0.5), np.float32)
    rates[0, 0] = 0
    return ChangeMap(rates * (component.coefficients < 0), rates * (component.coefficients > 0))
