"""The segments before a JPEG's first scan, which tell the program that wrote it.

Unlike `jpeg_segments.walk`, this never reads through the coded data, so each check can afford to ask.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mepesd_gui.imaging.jpeg_segments import FRAMES, MOST_SEGMENTS, SCAN

JFIF, QUANTISATION, HUFFMAN = 0xE0, 0xDB, 0xC4
SEQUENTIAL_FRAMES = (0xC0, 0xC1)

_ONE_TABLE = ((QUANTISATION, 65), (QUANTISATION, 129))  # markers and lengths: of 8-bit and of 16-bit steps
_STANDARD_HUFFMAN = [(HUFFMAN, 29), (HUFFMAN, 179)]  # DC and AC; an optimised table leaves out unused symbols


class Segment(NamedTuple):
    marker: int
    start: int  # of the body in the file
    body: bytes


def leading_segments(data: bytes) -> Iterator[Segment]:
    """Up to the first scan's header, or to the first byte that no encoder would have put there."""
    position = 2
    for _ in range(MOST_SEGMENTS if data.startswith(b"\xff\xd8") else 0):
        start, end = position + 4, position + 2 + int.from_bytes(data[position + 2 : position + 4])
        if not start <= end <= len(data) or data[position] != 0xFF:
            return
        yield Segment(data[position + 1], start, data[start:end])
        if data[position + 1] == SCAN:
            return
        position = end


def frame_of(data: bytes) -> Segment | None:
    return next((each for each in leading_segments(data) if each.marker in FRAMES), None)


def is_plain_libjpeg(data: bytes) -> bool:
    """Whether the file is laid out as libjpeg does by default: JFIF and no other metadata, each table in a segment of
    its own, the standard Huffman tables, no restart interval and one scan."""
    segments = leading_segments(data)
    first = next(segments, None)
    if first is None or first.marker != JFIF or not first.body.startswith(b"JFIF\0") or len(first.body) != 14:
        return False
    frame = next((each for each in segments if (each.marker, len(each.body)) not in _ONE_TABLE), None)
    if frame is None or frame.marker not in SEQUENTIAL_FRAMES:
        return False
    components = len(frame.body[6::3])
    huffman = _STANDARD_HUFFMAN * min(components, 2)
    return [(each.marker, len(each.body)) for each in segments] == [*huffman, (SCAN, 4 + 2 * components)]
