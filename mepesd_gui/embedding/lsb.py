"""Lowest-bit methods as common tools use them: no coding, so one sample a message bit."""

import numpy as np

from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.records.arrays import Array


def _flips(pixels: Array, probability: Array | float) -> ChangeMap:
    odd = (pixels & 1).astype(np.float32)
    return ChangeMap(probability * (1 - odd), probability * odd)


def replacement(pixels: Array, payload: float) -> ChangeMap:
    return _flips(pixels, payload / 2)


def replacement_from_top(pixels: Array, payload: float) -> ChangeMap:
    used = np.arange(pixels.size).reshape(pixels.shape) < payload * pixels.size
    return _flips(pixels, used.astype(np.float32) / 2)


def matching(pixels: Array, payload: float) -> ChangeMap:
    rate = np.full(pixels.shape, payload / 4, np.float32)
    return ChangeMap(rate, rate)
