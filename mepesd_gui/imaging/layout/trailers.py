"""What cameras put after an image: more pictures, a video, and their makers' records."""

import re
import struct
from collections.abc import Iterator, Sequence

from mepesd_gui.imaging.jpeg_segments import SCAN, walk
from mepesd_gui.imaging.layout.heif import video_at
from mepesd_gui.imaging.layout.jpeg import PICTURE_INDEX
from mepesd_gui.imaging.layout.makers import makers_spans, places
from mepesd_gui.imaging.layout.names import DEPTH_MAP, GAIN_MAP, XMP
from mepesd_gui.records.layout import Role, Span

_VIDEO = "the video of a motion photo"
_LONGEST_MOTION = 8.0  # seconds; phones keep about three
_LONGEST_FILLER = 4096  # cameras start a listed picture on a sector, after whatever their buffer held
_MOST_PICTURES = 64
_MOST_SEGMENTS = 500  # in each of them
_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc0-\xc4\xdb\xdd\xe0-\xef\xfe]")
_PICTURE_COUNT = re.compile(rb"\x01\xb0\x04\0\x01\0\0\0(....)|\xb0\x01\0\x04\0\0\0\x01(....)", re.DOTALL)  # MPF's tag
_MOTION = re.compile(rb"MotionPhoto|MicroVideo")
_ITEM_FIELD = re.compile(rb"Item:(Mime|Length|Padding)(?:=[\"']|>)([\w/.+-]{1,40})")  # Google's container directory
_PICTURE_KINDS = {
    GAIN_MAP: re.compile(rb"hdrgm|hdrgainmap|HDRGainMap|urn:iso:std:iso:ts:21496"),
    DEPTH_MAP: re.compile(rb"depthData|portraiteffectsmatte|semanticsegmentation"),
}
_METADATA_BYTES = 8192  # of an added picture, searched for its kind


def _listed_items(xmp: bytes) -> list[dict[bytes, bytes]]:
    """The files that XMP says follow the image, the image itself first."""
    items: list[dict[bytes, bytes]] = []
    for field, value in _ITEM_FIELD.findall(xmp)[: 3 * _MOST_PICTURES]:
        if not items or field in items[-1]:
            items.append({})
        items[-1][field] = value
    return items


def _other_items(items: list[dict[bytes, bytes]], at: int, size: int) -> Iterator[Span]:
    """Depth data and the like, which have no end of their own to find."""
    for index, item in enumerate(items):
        length, padding = (
            int(text) if (text := item.get(key, b"")).isdigit() else 0 for key in (b"Length", b"Padding")
        )
        end = at + length * bool(index)
        if index and end <= size and not item.get(b"Mime", b"").startswith((b"image/jpeg", b"video/")):
            yield Span(at, end, "depth or other data that XMP lists", Role.EXTRA)
        at = end + padding


def _indexed_pictures(data: bytes, own: Sequence[Span]) -> int:
    """How many pictures MPF says follow. Its offsets are no guide, since editors leave them stale."""
    for span in own:
        if span.name == PICTURE_INDEX and (count := _PICTURE_COUNT.search(data, span.start, span.end)):
            return (struct.unpack("<I", count[1]) if count[1] else struct.unpack(">I", count[2]))[0] - 1
    return 0


def _pictures(data: bytes, at: int, listed: int) -> Iterator[Span]:
    last_end = at
    for _ in range(_MOST_PICTURES):
        if not (match := _JPEG_START.search(data, at)):
            return
        start, found = match.start(), walk(data, match.start(), _MOST_SEGMENTS)
        unbroken = all(one.end == other.start for one, other in zip(found.all, found.all[1:2], strict=False))
        if found.end_marker is None or not unbroken or not any(each.marker == SCAN for each in found.all):
            at = match.end()
            continue
        opening = data[start : min(start + _METADATA_BYTES, found.end)]
        kind = next((name for name, words in _PICTURE_KINDS.items() if words.search(opening)), None)
        if listed > 0 and start - last_end <= _LONGEST_FILLER:
            yield Span(last_end, start, "filler before a listed picture", Role.PADDING)
        if kind or listed > 0:
            yield Span(start, found.end, kind or "a preview or other listed picture", Role.EXTRA)
        else:
            yield Span(start, found.end, "another JPEG", Role.UNDECLARED)
        at = last_end = found.end
        listed -= 1


def _videos(data: bytes, start: int, listed: bool) -> Iterator[Span]:
    for name_at in places(data, b"ftyp", start + 4):
        if video := video_at(data, name_at - 4):
            if listed or video[1] <= _LONGEST_MOTION:
                yield Span(name_at - 4, video[0], _VIDEO, Role.EXTRA)
            else:
                yield Span(name_at - 4, video[0], "a video", Role.UNDECLARED)
            listed = False


def trailer_spans(data: bytes, start: int, own: Sequence[Span]) -> Iterator[Span]:
    """Each is looked for anywhere after `start`, so that bytes put before, between or after them stand out."""
    yield from makers_spans(data, start)
    xmp = b"".join(each.content(data) for each in own if each.name == XMP)
    items = _listed_items(xmp)
    yield from _other_items(items, start, len(data))
    if data.startswith(b"\xff\xd8") or data.startswith(b"ftyp", 4):  # cameras add these to no other format
        listed_jpegs = sum(item.get(b"Mime") == b"image/jpeg" for item in items[1:])
        yield from _videos(data, start, bool(_MOTION.search(xmp)))
        yield from _pictures(data, start, max(listed_jpegs, _indexed_pictures(data, own)))
