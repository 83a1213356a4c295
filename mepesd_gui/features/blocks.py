"""The named blocks of features that the default detector is built from.

A trained model names those that it reads, so a released block never changes: add another.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features.boundary_evidence import BlockLikelihoods, boundary_features
from mepesd_gui.features.jpeg_coefficients import coefficient_features
from mepesd_gui.features.jpeg_residuals import edge_alternation, phase_features
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD
from mepesd_gui.features.residuals import channel_difference_features, residual_features
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import ModelError

_PHASE_PAYLOAD = 0.4  # of the map that weighs the phases


class Reader(Protocol):
    """The networks that some blocks need."""

    @property
    def boundary_model(self) -> BlockLikelihoods: ...

    def pixel_features(self, planes: Array, maps: Array, matched: bool = False) -> Array: ...


class _View:
    """What several blocks share. The maps are computed, which is quicker than estimating them."""

    def __init__(self, picture: Any, reader: Reader) -> None:
        self.picture, self.reader = picture, reader

    @cached_property
    def maps(self) -> Array:
        """S-UNIWARD's, of each plane."""
        return np.stack([suniward.changes(plane, WEIGHTING_PAYLOAD).up for plane in self.picture.planes])

    @cached_property
    def _jpeg_costs(self) -> Array:
        return juniward.costs(self.picture.luminance)

    def jpeg_map(self, payload: float) -> Array:
        luminance = self.picture.luminance
        return changes_from_costs(luminance.coefficients, payload * luminance.nonzero_ac(), self._jpeg_costs).up


def _pixel_evidence(view: _View) -> Array:
    return np.mean(view.reader.pixel_features(view.picture.planes, view.maps), axis=0)


def _matched_evidence(view: _View) -> Array:
    return view.reader.pixel_features(view.picture.planes[:1], view.maps[:1], matched=True)[0]


def _weighted_residuals(view: _View) -> Array:
    return residual_features(view.picture.planes[0], view.maps[0], extremes=False)


def _channel_differences(view: _View) -> Array:
    return channel_difference_features(view.picture.planes, np.sqrt(view.maps[1] + 1e-4))


def _jpeg_phases(view: _View) -> Array:
    return phase_features(view.picture.luminance, view.jpeg_map(_PHASE_PAYLOAD))


def _jpeg_boundaries(view: _View) -> Array:
    return boundary_features(view.reader.boundary_model, view.picture.luminance, view.jpeg_map(WEIGHTING_PAYLOAD))


# Each with its weight beside the blocks that it joins, chosen by cross-validation. That of the edges makes them
# one of the principal components, so that a source in which they alternate counts as strange.
_BLOCKS: dict[str, tuple[float, Callable[[_View], Array]]] = {
    "pixel-evidence": (1.0, _pixel_evidence),
    "matched-evidence": (1.0, _matched_evidence),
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
