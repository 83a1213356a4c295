"""Load the networks, and compute the features that the default detector reads from one view of an image."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from mepesd_gui.execution import device_link
from mepesd_gui.features.blocks import joined_blocks
from mepesd_gui.features.matched_evidence import matched_features, method_maps
from mepesd_gui.features.pixel_evidence import Likelihoods, pixel_features
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.boundary_model import CONSTANTS, inputs, likelihoods_on_cpu, prepared, steps_of
from mepesd_gui.networks.colour_layers import log_odds_on_cpu
from mepesd_gui.networks.compiled_pixel_model import CompiledPixelModel
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.models import BOUNDARY_MODEL, COLOUR_MODEL, MODELS, PIXEL_MODEL

_COPY = "pixel_model"  # the attribute under which another network keeps one


class Describer:
    """Loads each network when it is first needed. On the CPU, the default detector needs no torch.

    In a pool's worker the networks stay on the CPU, and do only what the pool's device process does not.
    """

    def __init__(self, models: ModelSet, device: str = "cpu") -> None:
        self.models = models
        self._device = "cpu" if device_link.in_pool() else device
        self._networks: dict[str, Any] = {}
        self._pixel_models: dict[str, Likelihoods] = {}

    def network(self, name: str) -> Any:
        if name not in self._networks:
            import torch

            from mepesd_gui.networks.runtime import pick_device, restore, share

            torch.set_flush_denormal(True)
            model = MODELS[name]
            assert model.loader
            self._networks[name] = restore(model.loader, self.models.load(name), pick_device(self._device))
            if device_link.has_device():
                share(self._networks[name], partial(_network_on, self.models, name))
        return self._networks[name]

    def pixel_model(self, owner: str = PIXEL_MODEL) -> Likelihoods:
        """On the CPU. `owner` is the pixel model, or a network that keeps its own copy of it."""
        if owner not in self._pixel_models:
            state = {name.removeprefix(f"{_COPY}."): each for name, each in self.models.load(owner).arrays.items()}
            self._pixel_models[owner] = CompiledPixelModel(state)
        return self._pixel_models[owner]

    @cached_property
    def _boundary_weights(self) -> dict[str, Array]:
        return prepared(np, CONSTANTS | self.models.load(BOUNDARY_MODEL).arrays)

    def boundary_model(self, luminance: Component, places: Array) -> Array:
        sent = luminance.coefficients[None], steps_of(luminance.table)[None], places[None]
        if (found := device_link.in_a_batch(_boundary_model_on, self.models, inputs=sent, axis=0)) is not None:
            return found[0]
        return likelihoods_on_cpu(self._boundary_weights, *inputs(luminance.coefficients, luminance.table, places))

    @cached_property
    def _colour_weights(self) -> dict[str, Array]:
        return self.models.load(COLOUR_MODEL).arrays

    def colour_model(self, patches: Array) -> Array:
        found = device_link.in_a_batch(_colour_model_on, self.models, inputs=(patches,), axis=0)
        if found is not None:
            return found
        if self._device == "cpu":
            return log_odds_on_cpu(self._colour_weights, patches)
        return _colour_model_on(self._device, self.models, patches)

    def pixel_features(self, planes: Array, maps: Array, matched: bool = False, owner: str = PIXEL_MODEL) -> Array:
        """[plane, feature], weighted by each plane's map. `matched` adds those that other methods' maps weigh."""
        if device_link.has_device():
            others = [np.stack([method_maps(each, np.arange(each.size)) for each in planes])] if matched else []
            found = device_link.in_a_batch(
                _pixel_features_on, self.models, owner, inputs=(planes, maps, *others), axis=0
            )
            if found is not None:
                return found
        of_plane = partial(matched_features if matched else pixel_features, self.pixel_model(owner))
        return np.stack(list(map(of_plane, planes, maps)))

    def combined(self, view: Picture, blocks: Sequence[str] | None = None) -> Array:
        """The default detector's features: the named blocks, or those that a new detector is trained on."""
        return joined_blocks(view, blocks or DOMAINS[view.domain].blocks, self)


def _network_on(models: ModelSet, name: str, device: str) -> Any:
    return describer_for(models, device).network(name)


def _colour_model_on(device: str, models: ModelSet, patches: Array) -> Array:
    from mepesd_gui.networks.runtime import run_batched

    return run_batched(_network_on(models, COLOUR_MODEL, device), patches, batch=4)


def _boundary_model_on(device: str, models: ModelSet, *arrays: Array) -> Array:
    from mepesd_gui.features.jpeg_on_device import block_likelihoods

    return block_likelihoods(_network_on(models, BOUNDARY_MODEL, device), *arrays)


def _pixel_features_on(device: str, models: ModelSet, owner: str, *arrays: Array) -> Array:
    from mepesd_gui.features.on_device import features

    network = _network_on(models, owner, device)
    return features(getattr(network, _COPY, network), *arrays)


@lru_cache(maxsize=4)
def describer_for(models: ModelSet, device: str = "cpu") -> Describer:
    """One for each worker process."""
    return Describer(models, device)
