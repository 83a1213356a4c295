"""Pool the structural tests over a user's images."""

import numpy as np
from scipy.special import log_ndtr

from mepesd_gui.records.arrays import Array

TEST_RANGE = (-2.0, 7.0)  # no single image may outweigh several
_SOURCE_SPREAD = 0.55  # a camera or an editor can bias every one of a user's images


def pooled_error(images: int) -> float:
    return float(np.sqrt(1.5 / images + 3 / images**2 + _SOURCE_SPREAD**2))


def structural_log_chance(tests: Array) -> Array:
    """`tests` is [image, test]."""
    return np.asarray(log_ndtr(-np.clip(tests, *TEST_RANGE).mean(axis=0) / pooled_error(len(tests))))
