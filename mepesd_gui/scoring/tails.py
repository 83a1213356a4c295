"""From scores to p-values and back. All p-values are kept as natural logs."""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from mepesd_gui.records.arrays import Array


def log_t_tail(t: Array, freedom: Array | float) -> Array:
    """Wallace's approximation to the upper tail of Student's t, which is many times quicker than the exact one."""
    return np.asarray(log_ndtr(-np.sign(t) * np.sqrt((freedom - 0.5) * np.log1p(t * t / freedom))))


def as_deviations(log_p: Array | float) -> Array:
    """The normal score with this tail. A p-value that was divided by a share may exceed 1, so p / (1 + p) is used."""
    return np.asarray(-ndtri_exp(-np.logaddexp(0, -np.asarray(log_p))))
