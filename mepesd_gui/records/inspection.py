"""One file made ready to be looked at. Every array is upright."""

from dataclasses import dataclass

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


def upright_rectangle(stored: Rectangle, size: tuple[int, int], orientation: int) -> Rectangle:
    """Where a rectangle of the stored image, which has this width and height, lies once that is turned upright."""
    (left, top, across, down), (width, height) = stored, size
    if orientation in (5, 6, 7, 8):
        top, left, width, height, across, down = left, top, height, width, down, across
    left = width - left - across if orientation in (2, 3, 6, 7) else left
    return left, height - top - down if orientation in (3, 4, 7, 8) else top, across, down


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
