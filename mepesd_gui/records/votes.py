"""The Gaussian votes of one user's images, beside those of other users' images of the same domain."""

from dataclasses import dataclass

from mepesd_gui.records.arrays import Array

_IMAGES = {"grey": "lossless grey images", "colour": "lossless colour images", "jpeg": "JPEGs"}


@dataclass(frozen=True)
class Votes:
    own: Array
    others: Array
    domain: str = ""  # empty if none of the user's images can vote
    backbone: str = ""  # in words

    @property
    def title(self) -> str:
        return f"Gaussian votes of {_IMAGES[self.domain]}, by {self.backbone}" if self.domain else "No Gaussian votes"
