"""MiPOD (Sedighi, Cogranne and Fridrich, 2016)."""

from mepesd_gui.embedding.filters import box_mean
from mepesd_gui.embedding.gaussian_model import changes_from_information, local_variance
from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.records.arrays import Array


def fisher_information(pixels: Array) -> Array:
    return box_mean(1 / local_variance(pixels, block=9, degree=9) ** 2, 7)


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_information(fisher_information(pixels), payload)
