"""The default detector as a teacher: a graded score of each image says more than its one label."""

from collections.abc import Callable, Iterable

import numpy as np

from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.statistics.learned.statistic import Learned

Teacher = Callable[[Picture], float]  # the log odds that a picture is stego

_SHRINKAGE = 0.1  # of the covariance towards its diagonal, since few twins estimate it


def default_teacher(models: ModelSet, device: str, twins: Iterable[tuple[Picture, Picture]]) -> Teacher:
    """Fisher's discriminant of the default detector's vector, which these twins put on the scale of log odds."""
    describer = describer_for(models, device)

    def vector(picture: Picture) -> Array:
        return Learned().read(picture, describer, None)

    vectors = np.array([[vector(picture) for picture in pair] for pair in twins], np.float64)
    means = vectors.mean(axis=0)
    covariance = np.cov((vectors - means).reshape(-1, means.shape[1]).T)
    direction = np.linalg.lstsq(covariance + _SHRINKAGE * np.diag(covariance.diagonal()), means[1] - means[0])[0]
    return lambda picture: float((vector(picture) - means.mean(axis=0)) @ direction)
