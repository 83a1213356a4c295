"""A small convolutional network that looks for changes of 1 in a patch of a colour photograph.

Demosaicing, compression and scaling leave the three channels with nearly the same detail, while embedding changes
each on its own. The network is asked which samples were changed, which teaches it far faster than one label a patch.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.networks.runtime import full_precision

MARGIN = 3  # pixels at each edge of a patch that get no answer
_INPUTS, _HEAD_UNITS = 16, 64
_WINDOW = 5  # pixels across, in which the channels' covariance is taken
_ROUNDING_VARIANCE = 0.15  # about what rounding alone leaves in a residual
_LEAST_MEAN = 0.01  # keeps the logarithm of a silent channel finite


def _compressed(values: Tensor) -> Tensor:
    """Nearly linear up to a few levels, and like a square root beyond."""
    return values * torch.rsqrt(1 + 0.5 * values.abs())


def _mean_around(values: Tensor) -> Tensor:
    """Over each pixel's window, without the pixel."""
    padded, (height, width) = functional.pad(values, [_WINDOW // 2] * 4, "replicate"), values.shape[2:]
    rows = sum((padded[:, :, step : step + height] for step in range(1, _WINDOW)), padded[:, :, :height])
    return sum((rows[..., step : step + width] for step in range(_WINDOW)), -values) / (_WINDOW**2 - 1)


def _given_other_channels(residuals: Tensor) -> list[Tensor]:
    """Under a local Gaussian: how far each sample strays from what the other channels predict, and how surely."""
    variances = _mean_around(residuals * residuals) * 1.001 + _ROUNDING_VARIANCE  # never singular in float32
    following, preceding = (residuals.roll(step, 1) for step in (-1, 1))
    opposite = _mean_around(following * preceding)  # the covariance of the other two channels
    with_preceding, with_following = (opposite.roll(step, 1) for step in (-1, 1))
    diagonal = variances.roll(-1, 1) * variances.roll(1, 1) - opposite * opposite
    across = with_following * with_preceding - variances * opposite
    to_preceding, to_following = (across.roll(step, 1) for step in (-1, 1))
    strays = residuals + (to_following * following + to_preceding * preceding) / diagonal
    left_over = variances + (to_following * with_following + to_preceding * with_preceding) / diagonal
    left_over = left_over.clamp_min(_ROUNDING_VARIANCE)
    return [_compressed(strays * torch.rsqrt(left_over)), 0.5 * left_over.log()]


def _inputs(pixels: Tensor) -> Tensor:
    """From [patch, RGB, height, width] to high-pass planes without the outermost pixels."""
    down = pixels[:, :, 2:] + pixels[:, :, :-2] - 2 * pixels[:, :, 1:-1]
    residuals = (down[..., 2:] + down[..., :-2] - 2 * down[..., 1:-1]) / 4
    differences = pixels - pixels[:, 1:2]
    differences[:, 1] = pixels[:, 1] / 2
    centre = differences[:, :, 1:-1, 1:-1]
    steps = [centre - differences[:, :, 1:-1, :-2], centre - differences[:, :, :-2, 1:-1]]
    clipped = ((pixels[:, :, 1:-1, 1:-1] - 127.5).abs().amax(dim=1, keepdim=True) - 125.5).clamp_min(0)
    return torch.cat([*map(_compressed, (residuals, *steps)), *_given_other_channels(residuals), clipped], dim=1)


def _log_mean(units: Tensor) -> Tensor:
    """Over the pixels. The logarithm lets a linear layer take ratios."""
    return (units.sum(dim=1).float() / units.shape[1] + _LEAST_MEAN).log() + 1


class ColourModel(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.settings = {"width": width}
        self.body = nn.Sequential(
            nn.Conv2d(_INPUTS, width, 3),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, width, 3),
            nn.ReLU(inplace=True),
        )
        self.mixing = nn.Linear(width, width)
        self.context = nn.Linear(width, width)
        self.changes = nn.Linear(width, 6)  # the log-odds of +1 in each channel, then of -1
        self.head = nn.Sequential(nn.Linear(width, _HEAD_UNITS), nn.ReLU(), nn.Linear(_HEAD_UNITS, 2))

    def hidden(self, pixels: Tensor) -> Tensor:
        """[patch, pixel, unit]"""
        with full_precision():
            inputs = _inputs(pixels).contiguous(memory_format=torch.channels_last)
        local = self.body(inputs).permute(0, 2, 3, 1).flatten(1, 2)
        hidden: Tensor = (self.mixing(local) + 0.3 * self.context(_log_mean(local))[:, None]).relu_()
        return hidden

    def log_odds(self, hidden: Tensor) -> Tensor:
        """[patch, 2]: of LSB matching, and of adaptive embedding, each against a cover."""
        with full_precision():
            odds: Tensor = self.head(_log_mean(hidden))
        return odds

    def forward(self, pixels: Tensor) -> Tensor:
        return self.log_odds(self.hidden(pixels))
