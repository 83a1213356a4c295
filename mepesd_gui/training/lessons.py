"""What the courses of all networks share."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mepesd_gui.imaging import tiles
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array


@dataclass(frozen=True)
class Course:
    """A lesson, and the final examination whose figures go on the card."""

    lesson: Lesson
    examine: Callable[[], str]
    facts: dict[str, float] = field(default_factory=dict)  # found by the examination, and saved with the weights


def turned(array: Array, turn: int) -> Array:
    """One of the eight rotations and mirror images."""
    return np.rot90(array.swapaxes(-1, -2) if turn >= 4 else array, turn, axes=(-2, -1))


def first_tile(plane: Array) -> Array:
    return tiles.split(plane[None])[0]
