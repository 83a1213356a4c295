"""CONV-S0 and CONV-S1 of Zhong et al.'s extractor, with weights tied by the symmetries of hidden noise.

Only CONV-S0 sees single pixels, so its width bounds what the network can learn. Free, each of its channels costs an
11x11 kernel for every channel of CONV-S1. Tied, the same two layers afford many times the channels.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.papers.zhong.networks import paired_kernels
from mepesd_gui.papers.zhong.networks.paired_kernels import CELL, SIDE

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


def _pair_means(responses: Tensor, widths: Tensor, weights: Tensor) -> Tensor:
    return (weights * ((responses + widths).sigmoid() - (responses - widths).sigmoid())).mean(dim=-2)


@cache
def _fused_pair_means() -> Callable[[Tensor, Tensor, Tensor], Tensor]:
    """One kernel in place of a dozen passes over memory. Where Triton or a C compiler is missing, it runs unfused."""
    import torch._dynamo

    torch._dynamo.config.suppress_errors = True
    return torch.compile(_pair_means, dynamic=False)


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

    def by_products(self, residuals: Tensor, weights: Tensor) -> Tensor:
        """For a GPU, whose convolutions of one plane are slow. One matrix gives all of a cell's responses."""
        (filters, widths), window = self.filters_and_widths(), CELL + SIDE - 1
        shifted = functional.pad(filters, [CELL - 1] * 4).unfold(1, window, 1).unfold(2, window, 1).flip(1, 2)
        windows = residuals[:, 0].unfold(1, window, CELL).unfold(2, window, CELL)
        responses = windows.reshape(-1, window**2) @ shifted.permute(3, 4, 1, 2, 0).reshape(window**2, -1)
        cells = weights[:, 0, _REACH:-_REACH, _REACH:-_REACH].unfold(1, CELL, CELL).unfold(2, CELL, CELL)
        means = _fused_pair_means() if self.training and residuals.is_cuda else _pair_means
        found = means(responses.view(-1, CELL**2, len(filters)), widths, cells.reshape(-1, CELL**2, 1))
        return found.view(*windows.shape[:3], -1).permute(0, 3, 1, 2)

    def forward(self, residuals: Tensor, weights: Tensor) -> Tensor:
        if residuals.device.type != "cpu":
            return self.by_products(residuals, weights)
        flat = functional.pad(residuals.flatten(1), (0, SIDE - 1))
        at_corners = functional.pad(weights[:, 0], (-_REACH, _REACH, -_REACH, _REACH))
        means: Tensor = _Compiled.apply(flat, at_corners, *self.filters_and_widths())  # type: ignore[no-untyped-call]
        return means.contiguous(memory_format=torch.channels_last)
