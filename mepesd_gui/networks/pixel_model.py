"""A model of each pixel given its surroundings, trained on covers alone.

A hidden +1 or -1 makes a pixel less likely than the value next to it. The model gives the
probabilities of x-1, x and x+1, and the detector reads the evidence from them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

NEIGHBOURS = 48
CONTEXT = 5  # the columns after the neighbours; see features.neighbourhood
_COMPONENTS = 3


class PixelModel(nn.Module):
    """A mixture of discretised logistics whose centre is a gated sum of learned residuals."""

    def __init__(self, residuals: int = 32, hidden: int = 64) -> None:
        super().__init__()
        self.settings = {"residuals": residuals, "hidden": hidden}
        self.filters = nn.Linear(NEIGHBOURS, residuals, bias=False)
        self.first = nn.Linear(2 * residuals + CONTEXT + 1, hidden)
        self.second = nn.Linear(hidden, hidden)
        self.gates = nn.Linear(hidden, residuals)
        self.mixture = nn.Linear(hidden, 3 * _COMPONENTS)
        with torch.no_grad():
            self.gates.weight.mul_(0.1)
            self.gates.bias.zero_()
            self.mixture.bias[-_COMPONENTS:] = torch.tensor([-1.5, -0.8, 0.0])

    def forward(self, rows: Tensor, offsets: Tensor) -> Tensor:
        """The probability of each offset from the linear prediction, and of the values next to it.

        `rows` is [pixels, NEIGHBOURS + CONTEXT], `offsets` is [pixels], and the result is [3, pixels].
        """
        residuals = self.filters(rows[:, :NEIGHBOURS])
        scale = residuals.abs().mean(dim=1, keepdim=True) + 0.1
        shape = residuals / scale
        hidden = self.first(torch.cat([shape, shape.abs(), scale.log(), rows[:, NEIGHBOURS:]], dim=1)).relu_()
        hidden = self.second(hidden).relu_()
        centre = (self.gates(hidden) * residuals).sum(dim=1) * 0.25
        weights, shifts, log_widths = self.mixture(hidden).T.contiguous().split(_COMPONENTS)
        widths = log_widths.clamp(-6, 4).exp() * scale.T + 0.02
        distance = offsets - centre - shifts * widths
        edges = torch.arange(-1.5, 2, device=rows.device)[:, None, None]
        # Mirror each component into its lower tail, where differences of sigmoids stay accurate.
        side = (-torch.ones_like(distance)).copysign(-distance.detach())
        cumulative = torch.sigmoid((distance + edges) * (side / widths))
        return ((cumulative[1:] - cumulative[:-1]) * (side * functional.softmax(weights, dim=0))).sum(dim=1) + 1e-7
