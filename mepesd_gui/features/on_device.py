"""The lossless features computed wholly in torch, for a GPU. They equal the compiled CPU code's.

Only planes go to the device, and only the binned sums and the map come back.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mepesd_gui.embedding.filters import WAVELET_BANDS
from mepesd_gui.features import pixel_evidence as shared
from mepesd_gui.features.matched_evidence import terms_and_weights
from mepesd_gui.features.neighbourhood import REACH, fit_stride
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import halving, tensor_for
from mepesd_gui.records.arrays import Array


def _mirrored(plane: Tensor, margin: int) -> Tensor:
    """numpy's "symmetric" padding, which torch lacks."""
    for axis in (0, 1):
        size = plane.shape[axis]
        index = torch.arange(-margin, size + margin, device=plane.device) % (2 * size)
        plane = plane.index_select(axis, torch.minimum(index, 2 * size - 1 - index))
    return plane


def _separable(plane: Tensor, down: Tensor, across: Tensor) -> Tensor:
    return functional.conv2d(functional.conv2d(plane[None], down.view(1, 1, -1, 1)), across.view(1, 1, 1, -1))[0]


def _suniward_map(pixels: Tensor, payload: float) -> Tensor:
    padded, costs = _mirrored(pixels - 128, 15), torch.zeros_like(pixels)
    for band in WAVELET_BANDS:
        down, across = (pixels.new_tensor(taps.tolist()) for taps in band)
        costs += _separable(1 / (_separable(padded, down.flip(0), across.flip(0)).abs() + 1), down.abs(), across.abs())
    allowed, log_multiplier = torch.stack([pixels < 255, pixels > 0]), pixels.new_zeros(())
    for step in range(20):  # bisection, with no wait for the device
        weights = torch.exp(-log_multiplier.exp() * costs) * allowed
        chances = weights / (1 + weights.sum(dim=0))
        nats = torch.special.entr(chances).sum() + torch.special.entr(1 - chances.sum(dim=0)).sum()
        log_multiplier = log_multiplier + torch.sign(nats / 0.693147 - payload * pixels.numel()) * 8 / 2**step
    return chances[0]


def _box_sum(plane: Tensor, size: int) -> Tensor:
    return _separable(_mirrored(plane, size // 2), plane.new_ones(size), plane.new_ones(size))


def _model_inputs(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Every pixel's row and offset, and the ring plane; see features.neighbourhood."""
    patches = functional.unfold(functional.pad(pixels[None, None], [REACH] * 4, "reflect"), 7)[0]
    nearest = (patches[17] + patches[23] + patches[25] + patches[31]) / 4
    sums = patches[:24] + patches[25:].flip(0) - 2 * nearest
    fitted = torch.cat([sums, patches[24:25] - nearest]) * 24 / (24 + sums.abs().sum(dim=0))
    fitted = fitted.view(25, *pixels.shape)[:, :: fit_stride(pixels.numel())].flatten(1)
    moments = (fitted @ fitted.T).cpu().double() / fitted.shape[1]  # not every device has doubles
    weights = torch.linalg.solve(moments[:24, :24] + 1e-4 * torch.eye(24), moments[:24, 24])
    prediction = nearest + weights.to(pixels) @ sums
    error = (pixels - prediction.view_as(pixels)).abs()
    ring = ((_box_sum(error, 15) - _box_sum(error, 7)).clamp(min=0) / 176 + 0.1).log()
    unexplained = (moments[24, 24] - weights @ moments[:24, 24]).clamp(min=0)
    summary = [
        float((unexplained + 1e-3).log()) + 3,
        float(ring.mean()),
        float(4 * (weights[17] + weights[23] - weights.sum())),
    ]
    around = patches - prediction
    context = [
        prediction[None] / 64 - 2,
        ring.view(1, -1),
        pixels.new_tensor(summary)[:, None].expand(3, pixels.numel()),
    ]
    return torch.cat([around[:24], around[48:], around[25:48], *context]).T, around[24], ring


def _soft_bins(position: Tensor, count: int) -> Tensor:
    centres = torch.arange(count, device=position.device)
    return (1 - (position.clamp(0, count - 1.001)[:, None] - centres).abs()).clamp(min=0)


def _features(model: PixelModel, plane: Array, method_maps: Array | None, batch: int) -> tuple[Array, Array]:
    pixels = tensor_for(model, plane)
    chances = _suniward_map(pixels, shared.WEIGHTING_PAYLOAD)
    rows, offsets, ring = _model_inputs(pixels)
    usable = functional.pad(torch.ones_like(pixels[REACH:-REACH, REACH:-REACH]), [REACH] * 4).bool()
    usable &= (pixels > 0) & (pixels < 255) & (ring < shared.MOST_NOISE)
    in_strip = tensor_for(model, shared.strip_rows(len(plane))).bool()[:, None].expand_as(usable)
    at = (usable & ((chances > shared.LEAST_PROBABILITY) | in_strip)).flatten().nonzero()[:, 0]
    likelihoods = torch.cat([model(rows[part], offsets[part]) for part in torch.split(at, batch)], dim=1)
    terms = shared.pixel_terms(torch, likelihoods, ring.flatten()[at])
    pull = torch.tanh((likelihoods[2] / likelihoods[0]).log() / 2)
    pulls, width = pixels.new_zeros(pixels.numel()).index_copy(0, at, pull), plane.shape[1]
    for offsets_in_group in shared.NEIGHBOUR_GROUPS:
        steps = [sign * (dy * width + dx) for dy, dx in offsets_in_group for sign in (1, -1)]
        terms.append(pull * torch.stack([pulls[at + step] for step in steps]).sum(dim=0))
    confidence, level, weights = shared.bin_positions(torch, likelihoods, chances.flatten()[at])
    columns = torch.cat(
        [
            _soft_bins(level, shared.PROBABILITY_BINS) * weights[:, None],
            shared.STRIP_WEIGHT * in_strip.flatten()[at, None],
        ],
        dim=1,
    )
    confidences, joined = _soft_bins(confidence, shared.CONFIDENCE_BINS), torch.stack(terms, dim=1)

    def summed(terms: Tensor, weights: Tensor) -> Array:
        sums = (confidences[:, :, None] * weights[:, None]).flatten(1).T @ terms
        return shared.scaled(sums.view(shared.CONFIDENCE_BINS, -1, terms.shape[1]).cpu().numpy(), plane.size)

    features = [summed(joined, columns)]
    if method_maps is not None:
        features.append(summed(*terms_and_weights(torch, joined, pull, tensor_for(model, method_maps)[at])))
    return np.concatenate(features), chances.cpu().numpy()


def features_and_map(model: PixelModel, plane: Array, method_maps: Array | None) -> tuple[Array, Array]:
    """With `matched_evidence.method_maps` of every pixel, the features are the matched ones."""
    with torch.inference_mode():
        return halving(lambda batch: _features(model, plane, method_maps, batch), plane.size)
