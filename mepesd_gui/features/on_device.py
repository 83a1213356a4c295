"""The pixel model's features in torch, for a GPU. They equal the compiled CPU code's.

Planes of one shape are read together. The model reads every pixel, since picking some out would make the host wait for
the device. Arrays are [plane, height, width, ...].
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mepesd_gui.features import pixel_evidence as shared
from mepesd_gui.features.matched_evidence import terms_and_weights
from mepesd_gui.features.neighbourhood import REACH, fit_stride
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import in_parts, tensor_for
from mepesd_gui.records.arrays import Array

_PIXELS_AT_ONCE = 1 << 21  # each takes about 2 kB on the device


def _box_sum(planes: Tensor, size: int) -> Tensor:
    """With numpy's "symmetric" padding, which torch lacks."""
    for axis in (1, 2):
        ends = (planes.narrow(axis, start, size // 2).flip(axis) for start in (0, -(size // 2)))
        planes = torch.cat([next(ends), planes, next(ends)], axis).unfold(axis, size, 1).sum(dim=-1)
    return planes


def _summed_products(first: Tensor, second: Tensor) -> Tensor:
    """[plane, column of the first, column of the second]. One long product would keep most of a GPU idle."""
    return (first.mT @ second).sum(dim=1)


def _model_inputs(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Every pixel's row, offset and ring; see features.neighbourhood."""
    patches = functional.pad(pixels, [REACH] * 4, "reflect").unfold(1, 7, 1).unfold(2, 7, 1).flatten(3)
    nearest = (patches[..., 17] + patches[..., 23] + patches[..., 25] + patches[..., 31]) / 4
    sums = patches[..., :24] + patches[..., 25:].flip(3) - 2 * nearest[..., None]
    fitted = torch.cat([sums, (pixels - nearest)[..., None]], dim=3)[:, :: fit_stride(pixels[0].numel())]
    fitted = fitted * 24 / (24 + fitted[..., :24].abs().sum(dim=3, keepdim=True))
    moments = _summed_products(fitted, fitted).cpu().double().numpy() / fitted[0, ..., 0].numel()  # MPS has no doubles
    weights = np.linalg.solve(moments[:, :24, :24] + 1e-4 * np.eye(24), moments[:, :24, 24:])[..., 0]
    unexplained = np.maximum(moments[:, 24, 24] - (weights * moments[:, :24, 24]).sum(axis=1), 0)
    facts = [np.log(unexplained + 1e-3) + 3, 4 * (weights[:, 17] + weights[:, 23] - weights.sum(axis=1))]
    of_planes = pixels.new_tensor(np.column_stack([weights, *facts]))[:, None, None]
    prediction = nearest + (of_planes[..., :24] * sums).sum(dim=3)
    error = (pixels - prediction).abs()
    ring = ((_box_sum(error, 15) - _box_sum(error, 7)).clamp(min=0) / 176 + 0.1).log()
    summary = of_planes[..., 24], ring.mean(dim=(1, 2), keepdim=True), of_planes[..., 25]
    context = torch.stack([prediction / 64 - 2, ring, *(each.expand_as(ring) for each in summary)], dim=3)
    around = patches - prediction[..., None]
    return torch.cat([around[..., :24], around[..., 48:], around[..., 25:48], context], dim=3), around[..., 24], ring


def _soft_bins(position: Tensor, count: int) -> Tensor:
    return (1 - (position[..., None] - torch.arange(count, device=position.device)).abs()).clamp(min=0)


def _features(model: PixelModel, pixels: Tensor, chances: Tensor, method_maps: Tensor | None = None) -> Array:
    rows, offsets, ring = _model_inputs(pixels)
    likelihoods = model(rows.flatten(0, 2), offsets.flatten()).view(3, *pixels.shape)
    in_strip = tensor_for(model, shared.strip_rows(pixels.shape[1]))[:, None].expand_as(pixels)
    read = (pixels > 0) & (pixels < 255) & (ring < shared.MOST_NOISE)
    read &= (chances > shared.LEAST_PROBABILITY) | in_strip.bool()
    read = functional.pad(read[:, REACH:-REACH, REACH:-REACH].float(), [REACH] * 4)
    pull = torch.tanh((likelihoods[2] / likelihoods[0]).log() / 2) * read
    padded, (height, width) = functional.pad(pull, [REACH] * 4), pixels.shape[1:]
    terms = shared.pixel_terms(torch, likelihoods, ring)
    for group in shared.NEIGHBOUR_GROUPS:
        corners = [(REACH + sign * dy, REACH + sign * dx) for dy, dx in group for sign in (1, -1)]
        terms.append(pull * torch.stack([padded[:, y : y + height, x : x + width] for y, x in corners]).sum(dim=0))
    confidence, level, weights = shared.bin_positions(torch, likelihoods, chances)
    levels = _soft_bins(level, shared.PROBABILITY_BINS) * weights[..., None]
    confidences, joined = _soft_bins(confidence, shared.CONFIDENCE_BINS) * read[..., None], torch.stack(terms, dim=3)
    wanted = [(joined, torch.cat([levels, shared.STRIP_WEIGHT * in_strip[..., None]], dim=3))]
    if method_maps is not None:
        wanted.append(terms_and_weights(torch, joined, pull, method_maps.view(*pixels.shape, -1)))
    found = []
    for values, columns in wanted:
        sums = _summed_products((confidences[..., None] * columns[..., None, :]).flatten(3), values)
        sums = sums.view(len(pixels), shared.CONFIDENCE_BINS, -1, values.shape[3])
        found.append([shared.scaled(each, height * width) for each in sums.cpu().numpy()])
    return np.hstack(found)


def features(model: PixelModel, *inputs: Array) -> Array:
    """[plane, feature], from the planes and their maps. With `method_maps` of every pixel, the matched ones follow."""

    def work(*part: Array) -> Array:
        return _features(model, *(tensor_for(model, each) for each in part))

    return in_parts(work, inputs, _PIXELS_AT_ONCE // inputs[0][0].size)
