"""The steganalytic feature extractor (Zhong et al., section 3.2 and Table 7) and its variants."""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.networks.runtime import full_precision
from mepesd_gui.papers.zhong.networks.tied_layers import PairedTanh, over_cells

KV_KERNEL = (
    torch.tensor([[-1, 2, -2, 2, -1], [2, -6, 8, -6, 2], [-2, 8, -12, 8, -2], [2, -6, 8, -6, 2], [-1, 2, -2, 2, -1]])
    / 12
)
_ALEXNET_WIDTHS, _ALEXNET_HIDDEN, FEATURES = (96, 256, 384, 384, 256), 4096, 1000
_TIED_WIDTH = 128  # pairs in CONV-S0: at the default width, four filters at each of four gains
VOTE_ARRAYS = ("vote_mean", "vote_deviation", "vote_density")


def add_vote(network: nn.Module, features: int) -> None:
    """Room for the vote's Gaussians (Eq. 7), which are fitted after training."""
    for name in VOTE_ARRAYS:
        network.register_buffer(name, torch.zeros(features))


def _block(before: int, after: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, padding, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)
    )


class Magnitude(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        return values.abs()


def _free_front(width: float) -> list[nn.Module]:
    """CONV-S0 and CONV-S1 with every weight free."""
    s0, s1 = max(2, round(32 * width)), max(2, round(_ALEXNET_WIDTHS[0] * width))
    first, second = nn.Conv2d(1, s0, 5, padding=2), _block(s0, s1, 11, 4)
    with torch.no_grad():
        # Embedding adds energy, which an odd function cannot see. So CONV-S0 starts as shifted
        # pass-throughs of both signs, and CONV-S1 as local averages of them.
        channel = torch.arange(s0)
        first.weight.mul_(0.3)[:, 0, 2, 2] += (1 - 2 * (channel % 2)) * 1.5 / (1 + channel // 2)
        first.get_parameter("bias").fill_(-0.8)
        window = torch.hann_window(13, periodic=False)[1:-1]
        mix = torch.randn(s1, (s0 + 1) // 2).repeat_interleave(2, dim=1)[:, :s0]
        second.get_parameter("0.weight").mul_(0.2).add_(0.1 * mix[:, :, None, None] * torch.outer(window, window))
    return [nn.Sequential(first, nn.Tanh()), second]


class _SquareMaximum(nn.Module):
    """Max pooling of a map, one axis at a time, which is several times faster than torch's. Maps are not negative."""

    def __init__(self, size: int, stride: int, padding: int = 0) -> None:
        super().__init__()
        self._size, self._stride, self._padding = size, stride, padding

    def forward(self, maps: Tensor) -> Tensor:
        maps = functional.pad(maps, [self._padding] * 4)
        for axis in (2, 3):
            maps = reduce(torch.maximum, maps.unfold(axis, self._size, self._stride).unbind(-1))
        return maps


@torch.no_grad()
def _start_as_averages(stages: list[nn.Module]) -> None:
    """The evidence is a faint mean over the image. A random kernel would bury it under local differences."""
    for layer in nn.ModuleList(stages).modules():
        if isinstance(layer, nn.Conv2d):
            layer.weight.copy_(layer.weight[..., :1, :1].clone())


def _alexnet(width: float, tied: bool) -> tuple[list[nn.Module], list[nn.Module], int]:
    """The feature stages, the pooling that keeps the map in step with them, and the feature count."""
    s1, s2, s3, s4, s5 = (max(2, round(full * width)) for full in _ALEXNET_WIDTHS)
    hidden = max(8, round(_ALEXNET_HIDDEN * width**2))
    if tied:
        pairs = s1 = max(2, round(_TIED_WIDTH * width))
        front = [PairedTanh(pairs, KV_KERNEL[None, None]), _block(pairs, s1, 2)]
        sixth = nn.Sequential(nn.AvgPool2d(6), _block(s5, hidden, 1))  # the same weights at every place
    else:
        front, sixth = _free_front(width), _block(s5, hidden, 6)
    last = nn.Conv2d(hidden, FEATURES, 1)
    with torch.no_grad():
        last.weight.mul_(0.02)  # directions that training never uses would otherwise fill the features with noise
    stages: list[nn.Module] = [
        *front,
        nn.Sequential(nn.MaxPool2d(3, 2), _block(s1, s2, 5, padding=2)),
        nn.Sequential(
            nn.MaxPool2d(3, 2),
            _block(s2, s3, 3, padding=1),
            _block(s3, s4, 3, padding=1),
            _block(s4, s5, 3, padding=1),
            nn.MaxPool2d(3, 2),
            sixth,
            _block(hidden, hidden, 1),
            last,
        ),
    ]
    if tied:
        _start_as_averages(stages)
    pools: list[nn.Module] = [
        _SquareMaximum(5, 1, 2),
        _SquareMaximum(11, 4),
        nn.Sequential(nn.MaxPool2d(3, 2), nn.MaxPool2d(5, 1, 2)),
    ]
    return stages, pools, FEATURES


def _xunet() -> tuple[list[nn.Module], list[nn.Module], int]:
    def shrink() -> nn.Module:
        return nn.AvgPool2d(5, 2, 2)

    stages: list[nn.Module] = [
        nn.Sequential(nn.Conv2d(1, 8, 5, padding=2, bias=False), Magnitude(), nn.BatchNorm2d(8), nn.Tanh()),
        nn.Sequential(shrink(), nn.Conv2d(8, 16, 5, padding=2, bias=False), nn.BatchNorm2d(16), nn.Tanh()),
        nn.Sequential(shrink(), _block(16, 32, 1)),
        nn.Sequential(shrink(), _block(32, 64, 1), shrink(), _block(64, 128, 1), nn.AdaptiveAvgPool2d(1)),
    ]
    return stages, [_SquareMaximum(5, 1, 2), _SquareMaximum(5, 2, 2), _SquareMaximum(5, 2, 2)], 128


def _as_channels(planes: Tensor) -> Tensor:
    """With the batch laid out as channels, filtering and pooling one plane vectorise."""
    return planes.transpose(0, 1).contiguous(memory_format=torch.channels_last)


def _as_batch(planes: Tensor) -> Tensor:
    return planes.contiguous().transpose(0, 1)


def _filtered(channels: Tensor, kernel: Tensor, padding: int = 0) -> Tensor:
    count = channels.shape[1]
    return functional.conv2d(channels, kernel.expand(count, -1, -1, -1), padding=padding, groups=count)


def high_pass(pixels: Tensor, kernel: Tensor) -> Tensor:
    """Eq. 5."""
    with full_precision():
        return _as_batch(_filtered(functional.pad(_as_channels(pixels), (2, 2, 2, 2), "reflect"), kernel))


class Extractor(nn.Module):
    """256x256 pixels and their map in, one feature vector out.

    `maps` is "none", "estimated" or "true"; `fusions` is 1 (SEPESD) or 3 (MEPESD);
    `combine` is "product" or "sum"; `backbone` is "alexnet" or "xunet". `width` 1 is the paper's.
    `tied` shares weights within CONV-S0, S1 and S6; see tied_layers.
    """

    kernel: Tensor

    def __init__(
        self,
        width: float = 0.125,
        maps: str = "estimated",
        fusions: int = 3,
        combine: str = "product",
        backbone: str = "alexnet",
        tied: bool = False,
    ) -> None:
        super().__init__()
        self.settings = {"width": width, "maps": maps, "fusions": fusions, "combine": combine, "backbone": backbone}
        self.settings["tied"] = tied
        self.maps = maps
        self._fusions = 0 if maps == "none" else fusions
        self._add = combine == "sum"
        self.register_buffer("kernel", KV_KERNEL[None, None].clone(), persistent=False)
        stages, pools, features = _xunet() if backbone == "xunet" else _alexnet(width, tied)
        self.stages, self.map_pools = nn.ModuleList(stages), nn.ModuleList(pools)
        self.classifier = nn.Linear(features, 2)
        add_vote(self, features)

    def forward(self, pixels: Tensor, maps: Tensor) -> Tensor:
        with full_precision():
            scales = self._map_scales(maps)
        features = self._first_stage(high_pass(pixels, self.kernel), scales[0] if scales else None)
        for number, stage in enumerate(self.stages[1:], 1):
            features = self._fused(stage(features), scales[number] if number < len(scales) else None)
        return features.flatten(1)

    def _fused(self, features: Tensor, scale: Tensor | None) -> Tensor:
        if scale is None:
            return features
        return features + scale if self._add else features * scale

    def _first_stage(self, residuals: Tensor, scale: Tensor | None) -> Tensor:
        stage = self.stages[0]
        if not isinstance(stage, PairedTanh):
            return self._fused(stage(residuals), scale)
        with full_precision():
            if scale is not None and not self._add:
                return stage.forward(residuals, scale)
            means = stage.forward(residuals, torch.ones_like(residuals))
        return means if scale is None else means + over_cells(scale)

    def _map_scales(self, maps: Tensor) -> list[Tensor]:
        """The map at the scale of each fusion."""
        if not self._fusions:
            return []
        level, scales = _filtered(_as_channels(maps), 2 * self.kernel.abs(), padding=2), []  # Eq. 6
        for pool in self.map_pools[: self._fusions]:
            level = pool(level)
            scales.append(_as_batch(level))
        return scales
