"""Read a JPEG's coefficients, and tell a whole file from a damaged one."""

import re
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.jpeg_structure import END_MARKER, JpegStructure, read_structure
from mepesd_gui.imaging.libjpeg import Outcome, can_read_by_rows, read_by_rows, read_coefficients
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array

_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0xd9")
_RAN_OUT = "premature end"
_WORTH_ROWS = range(300_000, 60_000_000)  # pixels: with more, memory may run out, which is an error too
_LONGEST_SIDE = 65_500  # libjpeg's limit
_READ_AHEAD = 16  # libjpeg counts as used up to 8 bytes that it only fetched, and each may be stuffed
_LONGEST_FILLER = 8  # hardware encoders round a scan up to a word with whatever their buffer held


@dataclass(frozen=True)
class JpegReading:
    jpeg: Jpeg | None  # as much as could be read
    damage: str | None
    coded_end: int | None = None  # where the picture's data ends, if bytes are left over in the last scan


def _left_over(bare: bytes, reported: int, structure: JpegStructure) -> int:
    """The exact number of bytes that can be cut from the last scan with no block left short of data."""
    if structure.arithmetic:  # its decoder reads no further than it must, and never runs out
        return reported

    def cuts_the_picture(count: int) -> bool:
        return _RAN_OUT in read_coefficients(bare[: len(bare) - count] + END_MARKER).complaint

    last = structure.segments[-1]
    fill = len(bare) - len(bare.rstrip(b"\xff"))
    most = min(reported + fill + _READ_AHEAD, last.end - last.header_end)
    return max(0, bisect_left(range(most + 1), True, min(reported, most), key=cuts_the_picture) - 1)


def _fill(planes: list[Array], whole: bytes, structure: JpegStructure) -> Outcome:
    """A large file is read by rows, once all its headers have passed as those of a tiny picture."""
    allowed = 8 * max(side for counts in structure.block_counts for side in counts) < _LONGEST_SIDE
    if structure.arithmetic or not (allowed and planes[0].size in _WORTH_ROWS and can_read_by_rows()):
        return read_coefficients(whole, planes)
    tiny, at = bytearray(whole[:2]), 2
    for each in structure.segments:
        header = whole[at : at + each.header_end - each.start]
        tiny += header[:5] + b"\0\1\0\1" + header[9:] if each == structure.frame else header
        at += each.end - each.start
    if (tables := read_coefficients(bytes(tiny) + END_MARKER).tables) is None:
        return read_coefficients(whole, planes)
    return Outcome(tables, read_by_rows(whole, planes))


def read_jpeg(data: bytes) -> JpegReading:
    """Any warning of libjpeg's is damage, but for filler after the last block."""
    structure = read_structure(data)
    bare = structure.bare(data)
    planes = [np.zeros((*counts, 8, 8), np.int16) for counts in structure.block_counts]
    tables, complaint = _fill(planes, bare + END_MARKER, structure)
    if tables is None or not tables[: len(planes)].all():
        return JpegReading(None, "truncated JPEG" if structure.cut_short else "damaged JPEG")
    jpeg, scan_end = Jpeg(tuple(map(Component, planes, tables))), structure.segments[-1].end
    if structure.cut_short or _RAN_OUT in complaint or "0xd9 instead of rst" in complaint:
        ends_here = data[scan_end : scan_end + 2] in (b"", END_MARKER) or structure.cut_short
        return JpegReading(jpeg, "truncated JPEG" if ends_here else "damaged JPEG")
    if not (extra := _LEFT_OVER.search(complaint)):
        return JpegReading(jpeg, "damaged JPEG" if complaint else None)
    reported = int(extra[1])
    if reported <= _LONGEST_FILLER or len(set(bare.rstrip(b"\xff")[-reported:])) == 1:
        return JpegReading(jpeg, None)
    count = _left_over(bare, reported, structure)
    return JpegReading(jpeg, "damaged JPEG: its data goes on past the last block", scan_end - count)
