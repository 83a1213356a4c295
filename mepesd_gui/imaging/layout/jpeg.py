"""The parts of a JPEG, up to its end marker."""

import re
from collections.abc import Iterator

from mepesd_gui.imaging.jpeg_segments import APPLICATIONS, COMMENT, FRAMES, MOST_SEGMENTS, SCAN, Segment, walk
from mepesd_gui.imaging.jpeg_structure import END_MARKER
from mepesd_gui.imaging.layout.names import CREDENTIALS, PROFILE, XMP
from mepesd_gui.imaging.layout.tiff import exif_spans
from mepesd_gui.records.layout import Role, Span, TooManyParts

PICTURE_INDEX = "the index of pictures (MPF)"
_END_NAME = "the end marker"
_EXIF = b"Exif\0"
_TABLES = {
    0xC4: "Huffman tables",
    0xCC: "arithmetic coding tables",
    0xDB: "quantisation tables",
    0xDC: "the number of lines",
    0xDD: "the restart interval",
    0xDE: "the hierarchy's header",
    0xDF: "the hierarchy's expansion",
}
# Application segments, by how their content starts.
_KNOWN = {
    "JFIF": rb"JFIF\0|JFXX\0",
    XMP: rb"http://ns\.adobe\.com/x|XMP\0",
    PROFILE: rb"ICC_PROFILE\0",
    PICTURE_INDEX: rb"MPF\0",
    "Photoshop's resources": rb"Photoshop 3\.0\0|Adobe_Photoshop|Adobe_CM",
    "Adobe's colour transform": rb"Adobe",
    "a gain map's parameters": rb"urn:iso:std:iso:ts:21496|AROT\0|HDR_RI ",
    f"{CREDENTIALS} or JPEG XT boxes": rb"JP..\0\0..{5}(?:jumb|ftyp|LCHK|RESI|SPEC|TONE|FTON|ALFA|FINE|RFIN)",
    "FlashPix data": rb"FPXR\0",
    "an editor's record": rb"Ducky|AMPF|Ocad|Media Jukebox\0|EPPIM\0|SPIFF\0|NITF\0|_JPSJPS_|UNICODE\0|Q\s*\d+\0?$",
    "a camera maker's record": (
        rb"AVI1|(?:II|MM).{4}HEAPJPGM|QVCI\0|FLIR\0|PARROT\0|....IJPEG\0|M(?:eta|ETA)\0\0|Stim\0|SCALADO\0|RMETA\0"
        rb"|.?ssuniqueid\0|TDHD\x01|GoPro\0|DTAT\0|PENTAX |HUAWEI\0|.?Qualcomm Camera|QTI Debug|XIAOMI_|DJI-DBG"
        rb"|.{0,40}\[picture info\]|Type=\w+\r\n|Agfa Gevaert|SEAL\0"
    ),
}
_KNOWN_PATTERNS = {name: re.compile(start, re.DOTALL) for name, start in _KNOWN.items()}
_JFIF_BYTES = 14  # before the thumbnail
_ADOBE_BYTES, _MOST_ADOBE_BYTES = 12, 48  # in a progressive file, Photoshop adds an index of the scans
_PROFILE_HEAD = 14  # the name and number before each piece of a profile


def _application(data: bytes, segment: Segment) -> Iterator[Span]:
    body, start, end = segment.body(data), segment.start, segment.end
    if body.startswith(_EXIF):
        yield from exif_spans(data, Span(start, end, "EXIF", Role.METADATA, head=10))
        return
    name = next((name for name, pattern in _KNOWN_PATTERNS.items() if pattern.match(body)), None)
    if name is None:
        yield Span(start, end, f"the APP{segment.marker - APPLICATIONS.start} segment", Role.PRIVATE, head=4)
    elif body.startswith(b"JFIF\0") and len(body) > _JFIF_BYTES and body[_JFIF_BYTES:] != b"AMPF":
        yield Span(start, min(end, start + 4 + _JFIF_BYTES + 3 * body[12] * body[13]), name, Role.METADATA, head=4)
    elif body.startswith(b"Adobe\0") and len(body) > _MOST_ADOBE_BYTES:
        yield Span(start, min(end, start + 4 + _ADOBE_BYTES), name, Role.METADATA, head=4)
    else:
        yield Span(start, end, name, Role.METADATA, head=4 + _PROFILE_HEAD * body.startswith(b"ICC_PROFILE"))


def spans(data: bytes) -> Iterator[Span]:
    yield Span(0, 2, "the start marker", Role.STRUCTURE)
    found = walk(data)
    if len(found.all) == MOST_SEGMENTS:
        raise TooManyParts("segments", MOST_SEGMENTS)
    for each in found.all:
        if each.marker in APPLICATIONS:
            yield from _application(data, each)
        elif each.marker == COMMENT:
            yield Span(each.start, each.end, "a comment", Role.COMMENT, head=4)
        elif each.marker == SCAN:
            yield Span(each.start, each.end, "the picture's data", Role.PICTURE, head=each.header_end - each.start)
        elif each.marker in FRAMES or each.marker in _TABLES:
            yield Span(each.start, each.end, _TABLES.get(each.marker, "the frame header"), Role.STRUCTURE, head=4)
        else:
            yield Span(each.start, each.end, f"the reserved segment {each.marker:X}", Role.PRIVATE, head=4)
    if found.end_marker is not None:
        yield Span(found.end_marker, found.end, _END_NAME, Role.STRUCTURE)


def late_end_marker(data: bytes, own: list[Span], extras: list[Span]) -> Span | None:
    """The end marker, where stray bytes part it from the picture: it comes just before the trailer, or last."""
    if own[-1].name == _END_NAME:
        return None
    for end in sorted({each.start for each in extras} | {len(data)}):
        if end - 2 >= own[-1].end and data.startswith(END_MARKER, end - 2):
            inside_an_extra = any(each.start < end <= each.end for each in extras)
            return None if inside_an_extra else Span(end - 2, end, _END_NAME, Role.STRUCTURE)
    return None
