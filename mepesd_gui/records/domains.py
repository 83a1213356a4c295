"""One record for each kind of picture that the statistics read."""

from dataclasses import dataclass

from mepesd_gui.records.methods import (
    ADAPTIVE,
    ADAPTIVE_JPEG,
    F5,
    LSB_MATCHING,
    LSB_REPLACEMENT,
    OUTGUESS,
    STEGHIDE,
    Family,
    Target,
)
from mepesd_gui.records.models import BOUNDARY_MODEL

SAVED_TWICE = "jpeg-twice"  # this history is told from all of an owner's files
COARSE = "jpeg-coarse"
FINE = "jpeg-fine"  # each device writes these its own way, while a service that shrinks photos makes them alike
AS_TAKEN = "jpeg-as-taken"  # still in a camera's own layout, whatever its quality
CRUSHED, COARSEST, FINEST = "jpeg-crushed", "jpeg-coarsest", "jpeg-finest"
# The least quality of each stratum. Of the fine ones, those that were saved twice are a stratum of their own.
JPEG_STRATA = {CRUSHED: 0, COARSEST: 25, COARSE: 58, FINE: 83, FINEST: 97}


@dataclass(frozen=True)
class Domain:
    name: str
    label: str  # its images, in words
    reference: Family  # whose embedding must be ruled out before anyone is cleared
    other_families: tuple[Family, ...]
    histories: tuple[tuple[int, str], ...]  # of images that were saved once: the least JPEG quality, and a name
    re_embedded: int  # of a user's images in one stratum, how many get the reference embedding
    blocks: tuple[str, ...]  # the features that a new detector is trained on
    cover_model: str  # the network that they come from
    thorough_targets: tuple[Target, ...]  # what a new detector is trained against, with the thorough preset
    # A heavy payload changes the features in kind, not just in degree. It is easy to learn, so few covers get it.
    heavy_targets: tuple[Target, ...] = ()

    @property
    def families(self) -> tuple[Family, ...]:
        return self.reference, *self.other_families

    def history(self, quality: int) -> str:
        """The trained detector has references for each."""
        return max(each for each in self.histories if each[0] <= quality)[1]


GREY = Domain(
    "grey",
    "lossless grey images",
    ADAPTIVE,
    (LSB_MATCHING, LSB_REPLACEMENT),
    ((0, "grey"),),
    12,
    ("matched-evidence", "weighted-residuals"),
    "pixel-model",
    (
        ADAPTIVE.target,
        Target("s-uniward", 0.1),
        *(Target(method, 0.2) for method in ("hugo", "wow", "hill", "mipod", "mg")),
        LSB_MATCHING.target,
    ),
    (LSB_MATCHING.at(4),),
)
COLOUR = Domain(
    "colour",
    "lossless colour images",
    ADAPTIVE,
    (LSB_MATCHING, LSB_REPLACEMENT),
    ((0, "colour"),),
    12,
    ("pixel-evidence", "channel-differences"),
    "pixel-model",
    (ADAPTIVE.target, Target("hill", 0.4), LSB_MATCHING.target),
    (LSB_MATCHING.at(4),),
)
JPEG = Domain(
    "jpeg",
    "JPEGs",
    ADAPTIVE_JPEG,
    (F5, STEGHIDE, OUTGUESS),
    ((0, COARSE), (JPEG_STRATA[FINE], FINE)),  # messengers lie below that quality, cameras and photo sites above
    20,
    ("jpeg-phases", "jpeg-coefficients", "jpeg-edges", "jpeg-boundaries"),
    BOUNDARY_MODEL,
    (ADAPTIVE_JPEG.target, Target("uerd", 0.4), F5.target),
)
LOSSLESS = (GREY, COLOUR)
DOMAINS = {each.name: each for each in (*LOSSLESS, JPEG)}  # of photographs
# Nothing is trained or re-embedded here, and each file is judged alone.
DRAWN = Domain("drawn", "drawn images", LSB_REPLACEMENT, (LSB_MATCHING,), ((0, "drawn"),), 0, (), "", ())
EVERY_DOMAIN = DOMAINS | {DRAWN.name: DRAWN}
