"""CONV-S0 and CONV-S1 of Zhong et al.'s extractor, with weights tied by the symmetries of hidden noise.

Only CONV-S0 sees single pixels, so its width bounds what the network can learn. Free, each of its channels costs an
11x11 kernel for every channel of CONV-S1. Tied, the same two layers afford many times the channels.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.networks import paired_kernels
from mepesd_gui.networks.paired_kernels import CELL, SIDE

_REACH = SIDE // 2
# A unit's response to noise of one grey level. Most of the evidence is in nearly noiseless places, which only a
# steep unit tells apart; with gentle ones alone, training does not start.
_FIRST_GAINS = (0.6, 1.5, 4.0, 10.0)
_FIRST_SPREAD = 0.02
_WIDEST = 8  # the compiled series is accurate for pairs up to this wide
_WHITENING_FLOOR = 1e-3  # of the largest variance; the high-pass filter leaves nothing to recover below it


def _whitening(high_pass: Tensor) -> Tensor:
    """5x5 filters, the sharpest first, whose responses to high-passed white noise are independent and of variance 1."""
    impulses = torch.eye(SIDE**2).view(-1, 1, SIDE, SIDE)
    responses = functional.conv2d(impulses, high_pass, padding=SIDE - 1).flatten(1)
    variances, directions = torch.linalg.eigh(responses @ responses.T)
    filters: Tensor = (directions / (variances + _WHITENING_FLOOR * variances[-1]).sqrt()).T.flip(0)
    return filters.contiguous()


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, residuals: Tensor, weights: Tensor, filters: Tensor, widths: Tensor) -> Tensor:
        context.arrays = [each.detach().contiguous().numpy() for each in (residuals, weights, filters, widths)]
        return torch.from_numpy(paired_kernels.cell_means(*context.arrays))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor, Tensor]:
        filters, widths = paired_kernels.gradients(*[*context.arrays, gradient.contiguous().numpy()])
        return None, None, torch.from_numpy(filters), torch.from_numpy(widths)


def over_cells(planes: Tensor) -> Tensor:
    """Means over cells, of the positions at which a filter lies wholly inside."""
    return functional.avg_pool2d(planes[..., _REACH:-_REACH, _REACH:-_REACH], CELL)


class PairedTanh(nn.Module):
    """CONV-S0 with its channels in pairs of opposite sign, then weighted, and averaged over each pair and 4x4 cell.

    Changes of +1 and -1 are equally likely, so only an even function of a residual can see them. A 2x2 convolution
    of the cells is CONV-S1, 11x11 with stride 4, with each kernel constant on four cells and zero around them.
    """

    basis: Tensor

    def __init__(self, pairs: int, high_pass: Tensor) -> None:
        super().__init__()
        self.register_buffer("basis", _whitening(high_pass))
        direction, gain = np.divmod(np.arange(pairs), len(_FIRST_GAINS))
        start = torch.eye(SIDE**2)[direction % SIDE**2] + _FIRST_SPREAD * torch.randn(pairs, SIDE**2)
        self.mixtures = nn.Parameter(start)
        self.log_gains = nn.Parameter(torch.tensor(_FIRST_GAINS).log()[gain])
        self.log_widths = nn.Parameter(torch.zeros(pairs))

    def filters_and_widths(self) -> tuple[Tensor, Tensor]:
        filters = self.log_gains.exp()[:, None] * self.mixtures @ self.basis
        return filters.view(-1, SIDE, SIDE), self.log_widths.exp().clamp(max=_WIDEST)

    def by_layers(self, residuals: Tensor, weights: Tensor) -> Tensor:
        filters, widths = self.filters_and_widths()
        responses, widths = functional.conv2d(residuals, filters[:, None], padding=_REACH), widths[:, None, None]
        return over_cells(weights * (((widths + responses) / 2).tanh() + ((widths - responses) / 2).tanh()) / 2)

    def forward(self, residuals: Tensor, weights: Tensor) -> Tensor:
        if residuals.device.type != "cpu":
            return self.by_layers(residuals, weights)
        flat = functional.pad(residuals.flatten(1), (0, SIDE - 1))
        at_corners = functional.pad(weights[:, 0], (-_REACH, _REACH, -_REACH, _REACH))
        means: Tensor = _Compiled.apply(flat, at_corners, *self.filters_and_widths())  # type: ignore[no-untyped-call]
        return means.contiguous(memory_format=torch.channels_last)
