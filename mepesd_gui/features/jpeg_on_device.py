"""The JPEG filter banks and the boundary model's reading in torch, for a GPU. They equal the CPU code's."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from mepesd_gui.features.jpeg_residuals import CAPS, filter_bank
from mepesd_gui.networks.boundary_model import gathered
from mepesd_gui.networks.boundary_network import BoundaryNetwork
from mepesd_gui.networks.runtime import device_of, in_parts
from mepesd_gui.records.arrays import Array

_BLOCKS_AT_ONCE = 1 << 15  # each takes about 50 kB on the device


@cache
def _taps(device: str) -> Tensor:
    """[tap, filter]"""
    return torch.tensor(filter_bank().taps.reshape(-1, 64).T, device=device)


def capped_sums(device: str, *inputs: Array) -> Array:
    """As `jpeg_residuals._capped_sums`, from pixels [view, height, width] and weights [view, row, column]."""

    def work(*part: Array) -> Array:
        pixels, weights = (torch.from_numpy(each).to(device) for each in part)
        windows = pixels.unfold(1, 15, 8).unfold(2, 15, 8).unfold(3, 8, 1).unfold(4, 8, 1)
        sizes = (windows.reshape(-1, 64) @ _taps(device)).abs_().view(*weights.shape, -1)  # by phase and filter
        sums = [(weights[:, :, None] @ sizes.clamp_(max=cap)).sum(dim=(1, 2)) for cap in CAPS[::-1].tolist()]
        return torch.stack(sums[::-1], dim=1).view(len(pixels), len(CAPS), 64, -1).cpu().numpy()

    return in_parts(work, inputs, _BLOCKS_AT_ONCE // inputs[1][0].size)


def block_likelihoods(network: BoundaryNetwork, *inputs: Array) -> Array:
    """[view, 3, block, mode], from each view's coefficients, steps and places. Its windows would be six times as large
    to send."""

    def work(coefficients: Array, steps: Array, places: Array) -> Array:
        views, blocks, _ = places.shape
        stacked = places + np.arange(views)[:, None, None] * (coefficients.shape[1], 0)
        given = np.concatenate(coefficients), steps.repeat(blocks, axis=0), np.concatenate(stacked)
        tensors = (torch.from_numpy(each).to(device_of(network)) for each in given)
        found = network(*gathered(torch, network.around, *tensors))
        return np.asarray(found.unflatten(1, (views, blocks)).movedim(1, 0).cpu())

    return in_parts(work, inputs, _BLOCKS_AT_ONCE // inputs[2].shape[1])
