"""A backbone for the extractor that is fitted in minutes: Fisher discriminants of map-weighted statistics.

Each of the 1,000 features is one discriminant on its own random subspace of the statistics, as in the ensemble
of Kodovský, Fridrich and Holub (2012). It takes the network's place in the vote and in MMD.
"""

import torch
from torch import Tensor, nn

from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.papers.zhong.networks.extractor import FEATURES, add_vote
from mepesd_gui.records.training import DISCRIMINANTS


class Discriminants(nn.Module):
    """It keeps its own copy of the pixel model, so that training a new one leaves it working."""

    centre: Tensor
    columns: Tensor  # [discriminant, member of its subspace]
    weights: Tensor

    def __init__(self, maps: str, statistics: int, subspace: int, pixel_model: dict[str, int] | None) -> None:
        super().__init__()
        self.settings = {
            "backbone": DISCRIMINANTS,
            "maps": maps,
            "statistics": statistics,
            "subspace": subspace,
            "pixel_model": pixel_model,
        }
        self.maps = maps
        self.pixel_model = PixelModel(**pixel_model) if pixel_model else None
        self.register_buffer("centre", torch.zeros(statistics))
        self.register_buffer("columns", torch.zeros(FEATURES, subspace, dtype=torch.int16))
        self.register_buffer("weights", torch.zeros(FEATURES, subspace))
        self.classifier = nn.Linear(FEATURES, 2)
        add_vote(self, FEATURES)

    def margins(self, statistics: Tensor) -> Tensor:
        """[image, discriminant]: 0 for the mean training cover, and higher towards its twin."""
        return ((statistics - self.centre)[:, self.columns.long()] * self.weights).sum(dim=2)

    def forward(self, statistics: Tensor) -> Tensor:
        # A feature votes only near its Gaussian's centre. Saturating keeps the plainest stego from overshooting it.
        return self.margins(statistics).tanh()
