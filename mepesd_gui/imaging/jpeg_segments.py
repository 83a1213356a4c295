"""Walk a JPEG's segments, however damaged, without judging the picture (ITU T.81, annex B)."""

import re
from dataclasses import dataclass
from typing import NamedTuple

MOST_SEGMENTS = 20_000  # full ones would fill the largest file that is accepted
END, SCAN, RESTART_INTERVAL, COMMENT = 0xD9, 0xDA, 0xDD, 0xFE
APPLICATIONS = range(0xE0, 0xF0)
FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
PROGRESSIVE_FRAMES = {0xC2, 0xC6, 0xCA, 0xCE}
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_FILLED_MARKER = re.compile(rb"\xff{0,4096}\xff[\xc0-\xcf\xd9-\xfe]")
_SCAN_END = re.compile(rb"\xff[^\x00\xff]")
_SCAN_END_WITH_RESTARTS = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_COEFFICIENTS = 64


class Segment(NamedTuple):
    marker: int
    start: int
    header_end: int  # a scan's coded data follows its header
    end: int

    def body(self, data: bytes) -> bytes:
        return data[self.start + 4 : self.header_end]


@dataclass(frozen=True)
class Segments:
    all: tuple[Segment, ...]  # without the markers that start and end the image
    complete: bool  # whether the scans' headers cover every bit of every coefficient
    end_marker: int | None  # its position, if it follows the last segment
    end: int  # just past the last segment or the end marker


def _covered(header: bytes, progressive: bool) -> set[tuple[int, int]]:
    """The components and coefficients whose last bit a scan holds."""
    if len(header) < 6 or (progressive and header[-1] & 15):
        return set()
    band = range(header[-3], min(header[-2] + 1, _COEFFICIENTS)) if progressive else range(_COEFFICIENTS)
    return {(component, index) for component in header[1:-3:2][:4] for index in band}


def walk(data: bytes, start: int = 0, most: int = MOST_SEGMENTS) -> Segments:
    """Stray bytes between the first segments are passed over. After a scan they end the walk."""
    found: list[Segment] = []
    position, scanned, progressive, scan_end = start + 2, False, False, _SCAN_END
    missing: set[tuple[int, int]] = set()
    while len(found) < most:
        match = _FILLED_MARKER.match(data, position) if scanned else _MARKER.search(data, position)
        if match is None:
            break
        at, marker = match.end() - 2, data[match.end() - 1]
        if marker == END:
            return Segments(tuple(found), scanned and not missing, at, at + 2)
        header_end = end = at + 2 + max(2, int.from_bytes(data[at + 2 : at + 4]))
        if end > len(data):
            break
        # Bytes put before the end marker may look like a marker, but another seldom follows where it should.
        if scanned and (not missing if marker == SCAN else not _FILLED_MARKER.match(data, end)):
            break
        if marker in FRAMES:
            progressive = marker in PROGRESSIVE_FRAMES
            missing = {(each, index) for each in data[at + 10 : end : 3][:4] for index in range(_COEFFICIENTS)}
        elif marker == RESTART_INTERVAL:
            scan_end = _SCAN_END_WITH_RESTARTS if any(data[at + 4 : end]) else _SCAN_END
        elif marker == SCAN:
            scanned = True
            missing -= _covered(data[at + 4 : end], progressive)
            following = scan_end.search(data, end)
            end = following.start() if following else len(data)
        found.append(Segment(marker, at, header_end, end))
        position = end
    return Segments(tuple(found), scanned and not missing, None, position)
