"""What the first stage of analysis stores about one image."""

from dataclasses import dataclass, field

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Target

Readings = dict[str, Array]  # by detector
Shifts = dict[Target, Readings]  # how each re-embedding moved the readings


@dataclass(frozen=True)
class Measurement:
    digest: str  # of the decoded content, so the same in any container
    domain: str
    photograph: bool  # false for screenshots, drawings, blanks and thumbnails, which get no model of noise
    examined: float  # the share of the image behind the readings of tiles
    readings: Readings = field(default_factory=dict)
    quality: int = 0  # of a JPEG
    table: str = ""  # names a JPEG's quantisation table
    history: Array | None = None  # the traces of a JPEG's earlier saves
    room: dict[str, float] = field(default_factory=dict)  # by family: the bytes that a payload of 1 stands for
    shifts: Shifts = field(default_factory=dict)

    @property
    def as_taken(self) -> bool:
        """Whether it is of a camera's own file, which has no earlier saves and is read only as a sample."""
        return bool(self.table) and self.history is None
