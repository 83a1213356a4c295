"""HUGO with bounding distortion (Filler and Fridrich, 2010)."""

import numpy as np

from mepesd_gui.embedding.simulator import ChangeMap, changes_from_costs
from mepesd_gui.records.arrays import Array


def costs(pixels: Array) -> tuple[Array, Array]:
    """The costs of +1 and of -1: the potential of every four-pixel clique that the change touches."""
    height, width = pixels.shape
    padded = np.pad(pixels.astype(np.float32), 3, "symmetric")

    def potential(differences: list[Array]) -> Array:
        squares = [difference * difference for difference in differences]
        return np.sum([1 / (1 + np.sqrt(squares[k] + squares[k + 1] + squares[k + 2])) for k in range(4)], axis=0)

    up, down = np.zeros((2, height, width), np.float32)
    for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
        line = [padded[3 + k * dy :, 3 + k * dx :][:height, :width] for k in range(-3, 4)]
        steps = [line[k] - line[k + 1] for k in range(6)]
        unchanged = potential(steps)
        for total, change in ((up, 1), (down, -1)):
            total += unchanged + potential([*steps[:2], steps[2] - change, steps[3] + change, *steps[4:]])
    return up, down


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_costs(pixels, payload * pixels.size, *costs(pixels))
