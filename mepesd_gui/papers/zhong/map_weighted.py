"""What the discriminant backbone reads: noise statistics, each weighted by a map of where changes are likely."""

import numpy as np

from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features.jpeg_residuals import phase_features
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD, Likelihoods, pixel_features
from mepesd_gui.features.residuals import residual_features
from mepesd_gui.imaging.blocks import plane_to_blocks
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.records.arrays import Array

_RESIDUAL_WEIGHT = 35.0  # beside the pixel model's features, which are in units of their noise
_PROBABILITY_RANGE = (1e-6, 0.33)  # inside which a ternary change has a finite, positive cost


def _at_small_payload(plane: Array, probabilities: Array) -> Array:
    """The map of the same costs at a smaller payload. A probability p stands for the cost ln(1/p - 2)."""
    costs = np.log(1 / np.clip(probabilities, *_PROBABILITY_RANGE) - 2)
    return changes_from_costs(plane, WEIGHTING_PAYLOAD * plane.size, costs).up


def map_weighted_features(picture: Picture, probabilities: Array, pixel_model: Likelihoods | None) -> Array:
    """A map of zeros weights every place alike. Only a lossless picture needs the pixel model."""
    if isinstance(picture, Jpeg):
        return phase_features(picture.luminance, plane_to_blocks(np.maximum(probabilities, _PROBABILITY_RANGE[0])))
    assert pixel_model is not None
    plane = picture.main_plane()
    weights = _at_small_payload(plane, probabilities)
    residuals = residual_features(plane, weights, extremes=False)
    return np.concatenate([pixel_features(pixel_model, plane, weights), _RESIDUAL_WEIGHT * residuals])
