"""Transparency that holds data: an opaque picture, but for a busy run from its first pixel."""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.statistics.low_bits.gates import at_least, at_most
from mepesd_gui.statistics.low_bits.runs import Run

_OPAQUE, _WHOLE_BYTE = 255, 8


def _likeness(values: Array, width: int) -> float:
    """Cohen's kappa between each line and the next. Shapes, such as letters, go on downwards, and data does not."""
    by_chance = float(((np.bincount(values) / len(values)) ** 2).sum())
    if len(values) < 2 * width or by_chance == 1:
        return 0.0
    return (float((values[width:] == values[:-width]).mean()) - by_chance) / (1 - by_chance)


def _along_rows(alpha: Array, by_columns: bool) -> Run:
    if alpha[-1].min() < _OPAQUE:
        return Run()
    last_line = int(np.flatnonzero(alpha.min(axis=1) < _OPAQUE).max())
    width = alpha.shape[1]
    stop = last_line * width + int(np.flatnonzero(alpha[last_line] != _OPAQUE).max()) + 1
    if stop < 2:
        return Run()
    values = alpha[: last_line + 1].ravel()[:stop]
    steps = np.sign(np.diff(values.astype(np.int16)))
    turns = np.count_nonzero(np.diff(steps[steps != 0]))  # a shadow or a soft edge seldom turns
    ragged = at_least(min(stop % width, -stop % width), 16, 4)
    evidence = turns * at_least(turns / stop, 0.25, 0.1) * ragged * at_most(_likeness(values, width), 0.1, 0.3)
    return Run(evidence, by_columns, bits=_WHOLE_BYTE, stop=stop)


def busy_start(alpha: Array) -> Run:
    """For uint8 [height, width] that is not all opaque. Each change of direction counts as a nat."""
    return max(_along_rows(alpha, False), _along_rows(alpha.T, True))
