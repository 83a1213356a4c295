"""The NLDF grid that estimates the embedding probability map (Zhong et al., section 3.1 and Table 6)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_VGG_WIDTHS, _VGG_DEPTHS, _SIDE_WIDTH = (64, 128, 256, 512, 512), (2, 2, 3, 3, 3), 128
_BOUNDARY_WEIGHT = 0.05


def _convolutions(widths: list[int], kernels: list[int], padded: bool = True) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for (before, after), kernel in zip(pairwise(widths), kernels, strict=True):
        convolution = nn.Conv2d(before, after, kernel, padding=kernel // 2 if padded else 0)
        nn.init.kaiming_normal_(convolution.weight)
        layers += [convolution, nn.ReLU(inplace=True)]
    return layers


class MeanGrid(nn.Module):
    """nn.AdaptiveAvgPool2d as two matrix products. MPS refuses it where its size does not divide the input's."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def _means(self, length: int, like: Tensor) -> Tensor:
        """[output, input]: output i is the mean of the inputs that overlap its share of the length."""
        cell, at = torch.arange(self._size)[:, None], torch.arange(length)
        overlaps = ((at + 1) * self._size > cell * length) & (at * self._size < (cell + 1) * length)
        return (overlaps / overlaps.sum(dim=1, keepdim=True)).to(like)

    def forward(self, planes: Tensor) -> Tensor:
        return self._means(planes.shape[2], planes) @ planes @ self._means(planes.shape[3], planes).T


class Estimator(nn.Module):
    """`width` 1 is the paper's VGG-16. `planes` counts the inputs, of which the first is the pixels.

    The output is the normalised map; multiply by `omega` for probabilities (Eq. 4).
    """

    def __init__(self, width: float = 0.125, widest: int = 32, planes: int = 4, omega: float = 1.0) -> None:
        super().__init__()
        self.settings = {"width": width, "widest": widest, "planes": planes, "omega": omega}
        self.omega = omega
        widths = [min(round(full * width), widest) for full in _VGG_WIDTHS]
        side = min(round(_SIDE_WIDTH * width), max(widest // 4, 1))
        inputs = [planes, *widths]
        self.trunk = nn.ModuleList(  # CONV-P1 to P5
            nn.Sequential(*_convolutions([inputs[level]] + [widths[level]] * depth, [3] * depth), nn.MaxPool2d(2))
            for level, depth in enumerate(_VGG_DEPTHS)
        )
        self.sides = nn.ModuleList(
            nn.Sequential(*_convolutions([channels, side], [3])) for channels in widths
        )  # CONV-P6 to P10
        self.deconvolutions = nn.ModuleList(  # DECONV-P5 to P2
            nn.ConvTranspose2d((2 + step) * side, (1 + step) * side, 5, 2, padding=2, output_padding=1)
            for step in range(4)
        )
        self.local = nn.Sequential(*_convolutions([6 * side, 5 * side], [1]))
        self.overall = nn.Sequential(
            MeanGrid(11), *_convolutions([widths[-1], side, side, side], [5, 5, 3], padded=False)[:-1]
        )
        # The grid ends at half resolution, so the local score has one channel for each of four pixels.
        self.local_score, self.overall_score = nn.Conv2d(5 * side, 4, 1), nn.Conv2d(side, 1, 1)

    def logits(self, planes: Tensor) -> Tensor:
        level = planes.contiguous(memory_format=torch.channels_last)
        columns = []
        for block, side in zip(self.trunk, self.sides, strict=True):
            level = block(level)
            features = side(level)
            columns.append(
                [features, features - functional.avg_pool2d(features, 3, 1, 1, count_include_pad=False)]
            )  # CONT
        merged = columns.pop()
        for deconvolution in self.deconvolutions:
            merged = [*columns.pop(), deconvolution(torch.cat(merged, dim=1)).relu_()]
        score = self.local_score(self.local(torch.cat(merged, dim=1))) + self.overall_score(self.overall(level))
        return functional.pixel_shuffle(score, 2)

    def forward(self, planes: Tensor) -> Tensor:
        return self.logits(planes).sigmoid()

    def loss(self, planes: Tensor, true_maps: Tensor) -> Tensor:
        """Cross-entropy with the normalised map (Eq. 3), plus the boundary term (Eqs. 1 and 2)."""
        logits, target = self.logits(planes), (true_maps / self.omega).clamp(max=1)
        estimated, true = _boundary(logits.sigmoid()), _boundary(target)
        overlap = 2 * (estimated * true).sum() / (estimated.square().sum() + true.square().sum() + 1e-6)
        return functional.binary_cross_entropy_with_logits(logits, target) + _BOUNDARY_WEIGHT * (1 - overlap)


def _boundary(maps: Tensor) -> Tensor:
    """The Sobel gradient's magnitude, squashed to 0..1."""
    down, across = maps[..., 2:, :] - maps[..., :-2, :], maps[..., 2:] - maps[..., :-2]
    down = down[..., 2:] + 2 * down[..., 1:-1] + down[..., :-2]
    across = across[..., 2:, :] + 2 * across[..., 1:-1, :] + across[..., :-2, :]
    return torch.tanh((down.square() + across.square() + 1e-6).sqrt())
