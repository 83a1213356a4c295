"""What the discriminant backbone reads: noise statistics, each weighted by a map of where changes are likely."""

import numpy as np

from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features.description import Describer
from mepesd_gui.features.jpeg_residuals import phase_features
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD
from mepesd_gui.features.residuals import residual_features
from mepesd_gui.imaging.blocks import plane_to_blocks
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.papers.zhong.maps import PROBABILITY_RANGE, costs_of
from mepesd_gui.records.arrays import Array

_RESIDUAL_WEIGHT = 35.0  # beside the pixel model's features, which are in units of their noise


def map_weighted_features(picture: Picture, probabilities: Array, describer: Describer, owner: str) -> Array:
    """A map of zeros weights every place alike. `owner` names the network whose pixel model is used."""
    if isinstance(picture, Jpeg):
        return phase_features(picture.luminance, plane_to_blocks(np.maximum(probabilities, PROBABILITY_RANGE[0])))
    plane = picture.main_plane()
    weights = changes_from_costs(plane, WEIGHTING_PAYLOAD * plane.size, costs_of(probabilities)).up
    residuals = residual_features(plane, weights, extremes=False)
    evidence = describer.pixel_features(plane[None], weights[None], owner=owner)[0]
    return np.concatenate([evidence, _RESIDUAL_WEIGHT * residuals])
