"""The planes of numbers that a tool can have changed."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.imaging.picture import Raster
from mepesd_gui.records.arrays import Array

COLOUR, ALPHA, INDICES, RANKS = "colours", "alpha", "palette indices", "palette ranks by brightness"
LAYERS = (COLOUR, ALPHA, INDICES, RANKS)
_BRIGHTNESS = (299, 587, 114)
_PROMPT = b"stealth_"  # image generators start a prompt with this, down the first column. An exact check reads it.


@dataclass(frozen=True)
class Layer:
    name: str
    planes: Array  # uint8, [1 or 3, height, width]

    @property
    def holds_a_prompt(self) -> bool:
        return np.packbits(self.planes[:, : 8 * len(_PROMPT), 0].T.ravel()[: 8 * len(_PROMPT)] & 1).tobytes() == _PROMPT


def layers_of(picture: Raster) -> list[Layer]:
    """Alpha stands alone, since it is flat where the colours are not. Ranks put a palette's duplicates side by side."""
    found = [Layer(COLOUR if picture.palette is None else INDICES, picture.planes)]
    if picture.palette is not None:
        ranks = np.arange(256, dtype=np.uint8)
        ranks[np.argsort(picture.palette @ _BRIGHTNESS, kind="stable")] = range(len(picture.palette))
        found.append(Layer(RANKS, ranks[picture.planes]))
    if picture.alpha is not None:
        found.append(Layer(ALPHA, picture.alpha[None]))
    return [each for each in found if not each.holds_a_prompt]
