"""Two of the baselines that Zhong et al. compare with. The third, XuNet_SD, is a variant of the extractor.

Each offers what an extractor does: features, a `classifier` of cover and stego, and the vote's Gaussians.
"""

from torch import Tensor, nn

from mepesd_gui.papers.zhong.networks.extractor import KV_KERNEL, Magnitude, add_vote, high_pass
from mepesd_gui.records.experiments import PAPER_PAYLOADS
from mepesd_gui.records.training import MDNNSD, SRMQ1

_DILATED_FEATURES = 320  # Zhong et al., Table 3
_FULL_WIDTH = 64  # of the first layer, as in ResNet
_BLOCKS = ((2, 2, 1), (4, 2, 1), (4, 1, 2), (4, 1, 4))  # width in first layers, stride, dilation


class _Residual(nn.Module):
    def __init__(self, before: int, after: int, stride: int, dilation: int) -> None:
        super().__init__()
        self.shrink = nn.AvgPool2d(stride) if stride > 1 else nn.Identity()  # striding would drop most of the noise
        self.shortcut = nn.Conv2d(before, after, 1, bias=False) if before != after else nn.Identity()
        self.change = nn.Sequential(
            nn.Conv2d(before, after, 3, padding=dilation, dilation=dilation, bias=False),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
            nn.Conv2d(after, after, 3, padding=dilation, dilation=dilation, bias=False),
            nn.BatchNorm2d(after),
        )

    def forward(self, features: Tensor) -> Tensor:
        features = self.shrink(features)
        total: Tensor = self.shortcut(features) + self.change(features)
        return total.relu_()


class DilatedResidual(nn.Module):
    """MDNNSD (Zheng et al., 2018) as Zhong et al. describe it: residual and dilated residual blocks, which give 320
    features and learn six classes of payload. They list no layers, so these are our own. It reads no map.
    """

    kernel: Tensor
    maps = "none"

    def __init__(self, width: float = 0.125) -> None:
        super().__init__()
        self.settings = {"backbone": MDNNSD, "width": width}
        self.register_buffer("kernel", KV_KERNEL[None, None].clone(), persistent=False)
        first = channels = max(2, round(_FULL_WIDTH * width))
        layers = [nn.Conv2d(1, first, 5, padding=2, bias=False), Magnitude(), nn.Tanh(), nn.AvgPool2d(2)]
        layers.append(nn.BatchNorm2d(first))
        for times, stride, dilation in _BLOCKS:
            layers.append(_Residual(channels, times * first, stride, dilation))
            channels = times * first
        layers += [nn.Conv2d(channels, _DILATED_FEATURES, 1), nn.ReLU(inplace=True), nn.AdaptiveAvgPool2d(1)]
        self.layers = nn.Sequential(*layers, nn.Flatten())
        self.payload_classifier = nn.Linear(_DILATED_FEATURES, 1 + len(PAPER_PAYLOADS))
        self.classifier = nn.Linear(_DILATED_FEATURES, 2)  # DRNSD, in Table 3
        add_vote(self, _DILATED_FEATURES)

    def forward(self, pixels: Tensor, _maps: Tensor) -> Tensor:
        features: Tensor = self.layers(high_pass(pixels, self.kernel))
        return features


class RichModel(nn.Module):
    """SRMQ1_SD. Its features are the rich model's own, so only the classifier is fitted."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.settings = {"backbone": SRMQ1, "features": features}
        self.classifier = nn.Linear(features, 2)
        add_vote(self, features)
