"""MG, the multivariate Gaussian method, after section 4 of Progonov's paper.

The paper gives no block size. This uses 5x5 blocks and six cosines, and unlike MiPOD
does not smooth the Fisher information.
"""

from mepesd_gui.embedding.gaussian_model import changes_from_information, local_variance
from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.records.arrays import Array


def fisher_information(pixels: Array) -> Array:
    return 1 / local_variance(pixels, block=5, degree=3) ** 2


def changes(pixels: Array, payload: float) -> ChangeMap:
    return changes_from_information(fisher_information(pixels), payload)
