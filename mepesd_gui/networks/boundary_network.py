"""The boundary model's weights as a torch network, to train it and to run it on a GPU."""

import torch
from torch import Tensor, nn

from mepesd_gui.networks.boundary_model import (
    CONSTANTS,
    CROSS,
    FILTERS,
    MODES,
    PATCH,
    TABLE_FACTS,
    likelihoods,
    prepared,
)

_PROBES, _PREDICTORS, _ACTIVITIES = 16, 6, 4


class BoundaryNetwork(nn.Module):
    def __init__(self, hidden: int = 48) -> None:
        super().__init__()
        self.settings = {"hidden": hidden}
        for name, array in CONSTANTS.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        # The filters start as a third difference across the boundary, plain and with a second one along it.
        across, along = torch.tensor([0, 0, -0.3, 1, -1, 0.3, 0, 0]), torch.tensor([[0, 1, 0], [-0.5, 1, -0.5]])
        self.filters = nn.Parameter((across[:, None] * along[:, None]).flatten(1) + 0.02 * torch.randn(FILTERS, PATCH))
        self.probes = nn.Parameter(0.12 * torch.randn(_PROBES, PATCH))
        self.smoothness, self.trust = nn.Linear(_PROBES, _PROBES), nn.Linear(_PROBES, FILTERS)
        self.log_tails = nn.Parameter(torch.zeros(FILTERS))
        self.predictors = nn.Parameter(0.01 * torch.randn(len(MODES) * _PREDICTORS, 64 * len(CROSS)))
        self.log_activities = nn.Parameter(0.3 * torch.randn(len(MODES) * _ACTIVITIES, 64 * len(CROSS)) - 4)
        doubts = 4 * FILTERS + 2 + _PREDICTORS
        self.table, self.by_mode = nn.Linear(TABLE_FACTS, hidden), nn.Parameter(torch.zeros(len(MODES), hidden))
        self.first = nn.Linear(2 * doubts + 4 * FILTERS + _ACTIVITIES + 3, hidden)
        self.second = nn.Linear(hidden, hidden)
        self.gates, self.mixture = nn.Linear(hidden, doubts), nn.Linear(hidden, 6)
        with torch.no_grad():
            for layer in (self.gates, self.mixture):
                layer.weight.mul_(0.1)
                layer.bias.zero_()
            self.mixture.bias[4] = -1

    def forward(self, windows: Tensor, steps: Tensor) -> Tensor:
        weights = dict(self.named_parameters()) | dict(self.named_buffers())
        found: Tensor = likelihoods(torch, prepared(torch, weights), windows, steps)
        return found
