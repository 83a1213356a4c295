"""What the first stage of analysis stores about one image."""

from dataclasses import dataclass, field

from mepesd_gui.records.arrays import Array


@dataclass(frozen=True)
class Measurement:
    digest: str  # of the decoded content, so the same in any container
    domain: str  # grey, colour or jpeg
    photograph: bool  # false for screenshots, drawings, blanks and thumbnails
    examined: float  # the share of the image behind `vector`
    vector: Array  # the detector's description of the image; empty if it is not a photograph
    tests: Array  # the structural tests, on the whole image
    quality: int = 0  # of a JPEG
    table: str = ""  # names a JPEG's quantisation table
    traces: Array | None = None  # of a JPEG's processing history
    shifts: dict[str, Array] = field(default_factory=dict)  # by method: how re-embedding moved vector and tests
