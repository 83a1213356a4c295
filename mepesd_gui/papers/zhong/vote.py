"""The Gaussian vote (Zhong et al., Eqs. 7 to 9).

The Gaussians are fitted to *stego* training images. A feature votes when it lies near their centre, so stego
images collect more votes than covers.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array


def _density(features: Array, mean: Array, deviation: Array) -> Array:
    safe = np.where(deviation > 0, deviation, 1)
    density = np.exp(-0.5 * ((features - mean) / safe) ** 2) / (safe * np.sqrt(2 * np.pi))
    return np.where(deviation > 0, density, 0)  # a constant feature never votes


@dataclass(frozen=True)
class GaussianVote:
    mean: Array
    deviation: Array
    mean_density: Array

    @classmethod
    def fit(cls, features: Array) -> "GaussianVote":
        mean, deviation = features.mean(axis=0), features.std(axis=0)
        return cls(mean, deviation, _density(features, mean, deviation).mean(axis=0))

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "GaussianVote":
        """From an extractor's model file."""
        return cls(arrays["vote_mean"], arrays["vote_deviation"], arrays["vote_density"])

    def votes(self, features: Array) -> Array:
        """The number of votes of each image. A user's vote is their sum."""
        return np.asarray((_density(features, self.mean, self.deviation) > self.mean_density).sum(axis=-1))


def vote_threshold(cover_votes: float, deviation: float, images: int) -> float:
    """MEPESD_u's V, as votes an image: three standard errors above what validation covers collect."""
    return cover_votes + 3 * deviation * (1 / images + 1 / 128) ** 0.5
