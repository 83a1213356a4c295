"""One file made ready to be looked at. Every array is upright."""

from dataclasses import dataclass, field

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.layout import Layout

Rectangle = tuple[int, int, int, int]  # left, top, width and height, in the upright image's pixels

# Stops of two scales that survive colour blindness and grey printing: viridis, and blue to orange.
SEQUENTIAL = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))
DIVERGING = ((33, 102, 172), (146, 197, 222), (247, 247, 247), (253, 184, 99), (179, 88, 6))
PART_SIZE = 1024  # larger images are inspected a part at a time, at full resolution


def part_corners(width: int, height: int) -> list[tuple[int, int]]:
    """Top and left of each part. A last sliver too thin to analyse is left out."""
    return [
        (top, left)
        for top in range(0, max(height - 15, 1), PART_SIZE)
        for left in range(0, max(width - 15, 1), PART_SIZE)
    ]


@dataclass(frozen=True)
class Inspection:
    """The maps of one part. Its arrays are all of one height and width."""

    rgb: Array
    layers: dict[str, Array] = field(default_factory=dict)  # estimated, true, difference, evidence, residual, changes
    plane: Array | None = None  # the analysed grey values, for the bit planes
    map_top: float = 1 / 3  # the top of the probability scale
    errors: str = ""
    note: str = ""  # why there are no layers


@dataclass(frozen=True)
class Photo:
    rgb: Array  # the whole image, scaled down if it is large
    size: tuple[int, int]  # its full width and height
    parts: dict[tuple[int, int], Rectangle]  # by stored corner


@dataclass(frozen=True)
class Marks:
    """The pixels that hold a finding."""

    packed: Array  # one bit a pixel, packed along each row
    cells: Array  # whether each square of `cell` pixels a side holds any
    cell: int
    count: int
    bounds: Rectangle


@dataclass(frozen=True)
class Planes:
    """One part at full resolution."""

    rgb: Array
    channels: dict[str, Array]
    stored: bool  # otherwise the values are decoded, and their lowest bits depend on the decoder


@dataclass(frozen=True)
class Anatomy:
    digests: list[tuple[str, str]]
    facts: list[tuple[str, str]]  # tables and EXIF; the values are untrusted text
    layout: Layout | None
