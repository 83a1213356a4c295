"""The JPEG filter banks in torch, for a GPU. They equal the compiled CPU code's."""

import numpy as np
import torch

from mepesd_gui.networks.runtime import halving
from mepesd_gui.records.arrays import Array

_WINDOWS = 4096  # at once: each takes about 100 kB on the device


def capped_sums(
    device: str, pixels: Array, even: Array, odd: Array, corners: Array, weights: Array, caps: Array
) -> Array:
    """As `jpeg_residuals._capped_sums`."""
    filters = np.hstack([np.vstack([even, even[::-1]]), np.vstack([odd, -odd[::-1]])])
    plane, taps, shares = (
        torch.tensor(each, dtype=torch.float32, device=device) for each in (pixels, filters, weights)
    )
    steps = torch.arange(8, device=device)
    square = (steps[:, None] * pixels.shape[1] + steps).flatten()  # a block's phases, and a filter's taps
    starts = torch.tensor(corners @ (pixels.shape[1], 1), device=device)

    def work(windows: int) -> Array:
        sums = plane.new_zeros(len(caps), 64 * filters.shape[1])
        for first in range(0, len(starts), windows):
            part = slice(first, first + windows)
            sizes = (plane.flatten()[starts[part, None, None] + square[:, None] + square] @ taps).abs_().flatten(1)
            sums += torch.stack([shares[part] @ sizes.clamp(max=cap) for cap in caps.tolist()])
        return sums.view(len(caps), 64, -1).cpu().numpy() / (weights.sum() + 1e-9)

    return halving(work, _WINDOWS)
