"""The steganalytic feature extractor (Zhong et al., section 3.2 and Table 7) and its variants."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_KV_KERNEL = (
    torch.tensor([[-1, 2, -2, 2, -1], [2, -6, 8, -6, 2], [-2, 8, -12, 8, -2], [2, -6, 8, -6, 2], [-1, 2, -2, 2, -1]])
    / 12
)
_ALEXNET_WIDTHS, _ALEXNET_HIDDEN, FEATURES = (96, 256, 384, 384, 256), 4096, 1000
VOTE_ARRAYS = ("vote_mean", "vote_deviation", "vote_density")


def add_vote(network: nn.Module, features: int) -> None:
    """Room for the vote's Gaussians (Eq. 7), which are fitted after training."""
    for name in VOTE_ARRAYS:
        network.register_buffer(name, torch.zeros(features))


def _block(before: int, after: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, padding, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)
    )


class _Magnitude(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        return values.abs()


def _alexnet(width: float) -> tuple[list[nn.Module], list[nn.Module], int]:
    """The feature stages, the pooling that keeps the map in step with them, and the feature count."""
    s1, s2, s3, s4, s5 = (max(2, round(full * width)) for full in _ALEXNET_WIDTHS)
    s0, hidden = max(2, round(32 * width)), max(8, round(_ALEXNET_HIDDEN * width**2))
    first, second = nn.Conv2d(1, s0, 5, padding=2), _block(s0, s1, 11, 4)
    last = nn.Conv2d(hidden, FEATURES, 1)
    with torch.no_grad():
        # Embedding adds energy, which an odd function cannot see. So CONV-S0 starts as shifted
        # pass-throughs of both signs, and CONV-S1 as local averages of them.
        channel = torch.arange(s0)
        first.weight.mul_(0.3)[:, 0, 2, 2] += (1 - 2 * (channel % 2)) * 1.5 / (1 + channel // 2)
        first.get_parameter("bias").fill_(-0.8)
        window = torch.hann_window(13, periodic=False)[1:-1]
        mix = torch.randn(s1, (s0 + 1) // 2).repeat_interleave(2, dim=1)[:, :s0]
        second.get_parameter("0.weight").mul_(0.2).add_(0.1 * mix[:, :, None, None] * torch.outer(window, window))
        # Directions that training never uses would otherwise fill the features with noise.
        last.weight.mul_(0.02)
    stages: list[nn.Module] = [
        nn.Sequential(first, nn.Tanh()),
        second,
        nn.Sequential(nn.MaxPool2d(3, 2), _block(s1, s2, 5, padding=2)),
        nn.Sequential(
            nn.MaxPool2d(3, 2),
            _block(s2, s3, 3, padding=1),
            _block(s3, s4, 3, padding=1),
            _block(s4, s5, 3, padding=1),
            nn.MaxPool2d(3, 2),
            _block(s5, hidden, 6),
            _block(hidden, hidden, 1),
            last,
        ),
    ]
    pools: list[nn.Module] = [
        nn.MaxPool2d(5, 1, 2),
        nn.MaxPool2d(11, 4),
        nn.Sequential(nn.MaxPool2d(3, 2), nn.MaxPool2d(5, 1, 2)),
    ]
    return stages, pools, FEATURES


def _xunet() -> tuple[list[nn.Module], list[nn.Module], int]:
    def shrink() -> nn.Module:
        return nn.AvgPool2d(5, 2, 2)

    stages: list[nn.Module] = [
        nn.Sequential(nn.Conv2d(1, 8, 5, padding=2, bias=False), _Magnitude(), nn.BatchNorm2d(8), nn.Tanh()),
        nn.Sequential(shrink(), nn.Conv2d(8, 16, 5, padding=2, bias=False), nn.BatchNorm2d(16), nn.Tanh()),
        nn.Sequential(shrink(), _block(16, 32, 1)),
        nn.Sequential(shrink(), _block(32, 64, 1), shrink(), _block(64, 128, 1), nn.AdaptiveAvgPool2d(1)),
    ]
    return stages, [nn.MaxPool2d(5, 1, 2), nn.MaxPool2d(5, 2, 2), nn.MaxPool2d(5, 2, 2)], 128


class Extractor(nn.Module):
    """256x256 pixels and their map in, one feature vector out.

    `maps` is "none", "estimated" or "true"; `fusions` is 1 (SEPESD) or 3 (MEPESD);
    `combine` is "product" or "sum"; `backbone` is "alexnet" or "xunet". `width` 1 is the paper's.
    """

    kernel: Tensor

    def __init__(
        self,
        width: float = 0.125,
        maps: str = "estimated",
        fusions: int = 3,
        combine: str = "product",
        backbone: str = "alexnet",
    ) -> None:
        super().__init__()
        self.settings = {"width": width, "maps": maps, "fusions": fusions, "combine": combine, "backbone": backbone}
        self.maps = maps
        self._fusions = 0 if maps == "none" else fusions
        self._add = combine == "sum"
        self.register_buffer("kernel", _KV_KERNEL[None, None].clone(), persistent=False)
        stages, pools, features = _xunet() if backbone == "xunet" else _alexnet(width)
        self.stages, self.map_pools = nn.ModuleList(stages), nn.ModuleList(pools)
        self.classifier = nn.Linear(features, 2)
        add_vote(self, features)

    def forward(self, pixels: Tensor, maps: Tensor) -> Tensor:
        features = functional.conv2d(functional.pad(pixels, (2, 2, 2, 2), "reflect"), self.kernel)  # Eq. 5
        if self._fusions:
            maps = functional.conv2d(2 * maps, self.kernel.abs(), padding=2)  # Eq. 6
        for number, stage in enumerate(self.stages):
            features = stage(features)
            if number < self._fusions:
                # With the batch laid out as channels, pooling one plane vectorises.
                side_by_side = maps.transpose(0, 1).contiguous(memory_format=torch.channels_last)
                maps = self.map_pools[number](side_by_side).transpose(0, 1).contiguous()
                features = features + maps if self._add else features * maps
        return features.flatten(1)
