"""Load the networks, and compute the features that the default detector reads from one view of an image."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from mepesd_gui.embedding import suniward
from mepesd_gui.execution import device_link
from mepesd_gui.features.blocks import joined_blocks
from mepesd_gui.features.matched_evidence import matched_features, method_maps
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD, Likelihoods, pixel_features
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.boundary_model import likelihoods_on_cpu
from mepesd_gui.networks.compiled_pixel_model import CompiledPixelModel
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.models import BOUNDARY_MODEL, MODELS


class Describer:
    """Loads each network when it is first needed, so the default detector loads torch only for colour pixels.

    In a pool's worker the networks stay on the CPU, and do only what the pool's device process does not.
    That process serves one small call at a time, and eight workers outrun it on all but the colour model. So it gets
    the other networks only if the device was named.
    """

    def __init__(self, models: ModelSet, device: str = "cpu") -> None:
        self.models = models
        self._device = "cpu" if device_link.in_pool() else device
        self._shares_heavy = device != "cpu" and device_link.has_device()
        self._shares = self._shares_heavy and device != "auto"
        self._networks: dict[str, Any] = {}

    def network(self, name: str) -> Any:
        if name not in self._networks:
            import torch

            from mepesd_gui.networks.runtime import pick_device, restore, share

            torch.set_flush_denormal(True)
            model = MODELS[name]
            assert model.loader
            self._networks[name] = restore(model.loader, self.models.load(name), pick_device(self._device))
            if self._shares_heavy if model.heavy else self._shares:
                share(self._networks[name], partial(_network_on, self.models, name))
        return self._networks[name]

    @cached_property
    def pixel_model(self) -> Likelihoods:
        """On the CPU."""
        return CompiledPixelModel(self.models.load("pixel-model").arrays)

    @cached_property
    def _boundary_weights(self) -> dict[str, Array]:
        return self.models.load(BOUNDARY_MODEL).arrays

    def boundary_model(self, windows: Array, steps: Array) -> Array:
        inputs = windows, steps
        found = device_link.in_a_batch(_boundary_model_on, self.models, inputs=inputs, axis=1) if self._shares else None
        return likelihoods_on_cpu(self._boundary_weights, windows, steps) if found is None else found

    def pixel_features_and_map(self, plane: Array, matched: bool) -> tuple[Array, Array]:
        """The pixel model's features and the S-UNIWARD map. `matched` adds those that other methods' maps weigh."""
        if self._shares:
            maps = method_maps(plane, np.arange(plane.size)) if matched else None
            if found := device_link.on_device(_pixel_features_on, self.models, plane, maps):
                return found
        chances = suniward.changes(plane, WEIGHTING_PAYLOAD).up
        return (matched_features if matched else pixel_features)(self.pixel_model, plane, chances), chances

    def combined(self, view: Picture, blocks: Sequence[str] | None = None) -> Array:
        """The default detector's features: the named blocks, or those that a new detector is trained on."""
        return joined_blocks(view, blocks or DOMAINS[view.domain].blocks, self)


def _network_on(models: ModelSet, name: str, device: str) -> Any:
    return describer_for(models, device).network(name)


def _boundary_model_on(device: str, models: ModelSet, windows: Array, steps: Array) -> Array:
    from mepesd_gui.networks.runtime import run_batched

    return run_batched(_network_on(models, BOUNDARY_MODEL, device), windows, steps, batch=128, axis=1)


def _pixel_features_on(device: str, models: ModelSet, plane: Array, maps: Array | None) -> tuple[Array, Array]:
    from mepesd_gui.features.on_device import features_and_map

    return features_and_map(_network_on(models, "pixel-model", device), plane, maps)


@lru_cache(maxsize=4)
def describer_for(models: ModelSet, device: str = "cpu") -> Describer:
    """One for each worker process."""
    return Describer(models, device)
