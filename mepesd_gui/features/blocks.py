"""The named blocks of features that the default detector is built from.

A trained model names those that it reads, so a released block never changes: add another.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features.boundary_evidence import boundary_features
from mepesd_gui.features.jpeg_coefficients import coefficient_features
from mepesd_gui.features.jpeg_residuals import edge_alternation, phase_features
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD, Likelihoods
from mepesd_gui.features.residuals import channel_difference_features, residual_features
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import ModelError

_PHASE_PAYLOAD = 0.4  # of the map that weighs the phases


class Reader(Protocol):
    """The networks that some blocks need."""

    @property
    def boundary_model(self) -> Likelihoods: ...

    def pixel_features_and_map(self, plane: Array, matched: bool) -> tuple[Array, Array]: ...


class _View:
    """What several blocks share. The maps are computed, which is quicker than estimating them."""

    def __init__(self, picture: Any, reader: Reader) -> None:
        self.picture, self.reader = picture, reader
        self._maps: dict[int, Array] = {}

    def evidence(self, plane: int, matched: bool = False) -> Array:
        features, self._maps[plane] = self.reader.pixel_features_and_map(self.picture.planes[plane], matched)
        return features

    def map(self, plane: int) -> Array:
        """S-UNIWARD's."""
        if plane not in self._maps:
            self._maps[plane] = suniward.changes(self.picture.planes[plane], WEIGHTING_PAYLOAD).up
        return self._maps[plane]

    @cached_property
    def _jpeg_costs(self) -> Array:
        return juniward.costs(self.picture.luminance)

    def jpeg_map(self, payload: float) -> Array:
        luminance = self.picture.luminance
        return changes_from_costs(luminance.coefficients, payload * luminance.nonzero_ac(), self._jpeg_costs).up


def _pixel_evidence(view: _View) -> Array:
    return np.mean([view.evidence(plane) for plane in range(len(view.picture.planes))], axis=0)


def _weighted_residuals(view: _View) -> Array:
    return residual_features(view.picture.planes[0], view.map(0), extremes=False)


def _channel_differences(view: _View) -> Array:
    return channel_difference_features(view.picture.planes, np.sqrt(view.map(1) + 1e-4))


def _jpeg_phases(view: _View) -> Array:
    return phase_features(view.picture.luminance, view.jpeg_map(_PHASE_PAYLOAD))


def _jpeg_boundaries(view: _View) -> Array:
    return boundary_features(view.reader.boundary_model, view.picture.luminance, view.jpeg_map(WEIGHTING_PAYLOAD))


# Each with its weight beside the blocks that it joins, chosen by cross-validation. That of the edges makes them
# one of the principal components, so that a source in which they alternate counts as strange.
_BLOCKS: dict[str, tuple[float, Callable[[_View], Array]]] = {
    "pixel-evidence": (1.0, _pixel_evidence),
    "matched-evidence": (1.0, lambda view: view.evidence(0, matched=True)),
    "weighted-residuals": (35.0, _weighted_residuals),
    "channel-differences": (6.0, _channel_differences),
    "jpeg-phases": (1.0, _jpeg_phases),
    "jpeg-coefficients": (0.1, lambda view: coefficient_features(view.picture)),
    "jpeg-edges": (35.0, lambda view: edge_alternation(view.picture.luminance)),
    "jpeg-boundaries": (0.2, _jpeg_boundaries),
}


def joined_blocks(picture: Picture, names: Sequence[str], reader: Reader) -> Array:
    if unknown := [name for name in names if name not in _BLOCKS]:
        raise ModelError(f"The detector reads the features “{unknown[0]}”, which need a newer version of MEPESD.")
    view = _View(picture, reader)
    return np.concatenate([weight * block(view) for weight, block in map(_BLOCKS.__getitem__, names)])
