"""What the analyst chooses to put in a report, and the pictures that are drawn for it."""

from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.records.arrays import Array


@dataclass(frozen=True)
class ReportOptions:
    images: bool = True
    payloads: bool = False  # the start of each exhibit's recovered data, as text or hex
    passphrases: bool = False


class Drawing(NamedTuple):
    rgb: Array
    caption: str
