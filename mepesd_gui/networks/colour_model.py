"""A small convolutional network that looks for changes of 1 in a patch of a colour photograph.

Demosaicing, compression and scaling leave the three channels with nearly the same detail, while embedding changes
each on its own. The network is asked which samples were changed, which teaches it far faster than one label a patch.
"""

import torch
from torch import Tensor, nn

from mepesd_gui.networks import colour_layers
from mepesd_gui.networks.runtime import full_precision

MARGIN = 3  # pixels at each edge of a patch that get no answer
_INPUTS, _HEAD_UNITS = 16, 64


class ColourModel(nn.Module):
    """The weights in torch, to train them and to run them on a GPU. The steps are in `colour_layers`."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.settings = {"width": width}
        self.body = nn.ModuleDict({"0": nn.Conv2d(_INPUTS, width, 3), "2": nn.Conv2d(width, width, 3)})
        self.mixing = nn.Linear(width, width)
        self.context = nn.Linear(width, width)
        self.changes = nn.Linear(width, 6)  # the log-odds of +1 in each channel, then of -1
        self.head = nn.ModuleDict({"0": nn.Linear(width, _HEAD_UNITS), "2": nn.Linear(_HEAD_UNITS, 2)})

    def _layer(self, name: str, values: Tensor) -> Tensor:
        found: Tensor = self.get_submodule(name)(values)
        return found

    def hidden(self, pixels: Tensor) -> Tensor:
        with full_precision():
            planes = colour_layers.inputs(torch, pixels).contiguous(memory_format=torch.channels_last)
        hidden: Tensor = colour_layers.hidden_units(torch, self._layer, planes)
        return hidden

    def log_odds(self, hidden: Tensor) -> Tensor:
        with full_precision():
            odds: Tensor = colour_layers.log_odds(torch, self._layer, hidden)
        return odds

    def forward(self, pixels: Tensor) -> Tensor:
        return self.log_odds(self.hidden(pixels))
