"""Whole files inside a container, weighed by whether ordinary software puts such a file in such a place."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from PIL import Image

from mepesd_gui.checks.container.parts import Part
from mepesd_gui.checks.container.sweep import base64_runs, embedded_files
from mepesd_gui.checks.payloads.file_types import FileType, whole_file
from mepesd_gui.checks.payloads.program_data import is_a_record, is_programs_data
from mepesd_gui.imaging.display import thumbnail, upright
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Role

OPEN_ROLES = (Role.STRAY, Role.PRIVATE, Role.COMMENT)  # nothing says what they should hold
_MEDIA = {"png", "jpg", "gif", "bmp", "webp", "wav", "avi", "heic", "mp4", "ogg", "mp3"}
_STREAMS = {"gz", "bz2", "xz", "zst"}  # cameras compress their own records
_BARE_STREAM = "zlib"  # every kind of program writes it, so only what is inside can tell
LONGEST_HEADER = 300  # bytes that a hiding tool may put around a file: its name, a length and a mark
_MOST_FILES = 64  # in one part
_SKETCH = 16  # pixels on a side, for comparing two pictures
_ALIKE = 0.6  # correlation of sketches
_LEAST_COLOUR = 4.0  # spread of the colour differences; gain and depth maps are grey or flat


def _media_weight(kind: FileType, role: Role, header: Header, enclosed: bool) -> Weight | None:
    if role == Role.STRAY:  # thumbnails are left behind in these formats, and cameras add sound
        ordinary = enclosed or header.camera or (kind.extension == "jpg" and header.format in ("JPEG", "TIFF"))
        return Weight.UNEXPLAINED if ordinary else Weight.TRACE
    if role not in OPEN_ROLES or header.camera:
        return None
    return Weight.NOTE if enclosed else Weight.UNEXPLAINED


def _weight(kind: FileType, content: bytes, role: Role, header: Header, enclosed: bool) -> Weight | None:
    """A hider's file stands alone. One that is `enclosed` by other unknown data may be part of a program's record."""
    if kind.extension in _MEDIA:
        return _media_weight(kind, role, header, enclosed)
    is_stream = kind.extension in _STREAMS
    if kind.extension == _BARE_STREAM or (is_stream and role not in OPEN_ROLES):
        return None
    if role == Role.STRAY:
        return Weight.UNEXPLAINED if is_stream and is_programs_data(content) else Weight.TRACE
    if role != Role.PICTURE and is_programs_data(content):
        return Weight.NOTE
    in_a_record = role == Role.PROJECT or (role in (Role.PRIVATE, Role.COMMENT) and enclosed)
    return Weight.UNEXPLAINED if in_a_record or (is_stream and header.camera) else Weight.TRACE


def _described(kind: FileType, weight: Weight) -> str:
    return (
        f"{kind.description} that a camera or program keeps for itself" if weight == Weight.NOTE else kind.description
    )


def file_finding(part: Part, kind: FileType, header: Header, places: int = 1, around: int = 0) -> Finding | None:
    """`part` holds the file and nothing else. `around` counts the other bytes of the place where it lies."""
    if (weight := _weight(kind, part.content, part.role, header, around > LONGEST_HEADER)) is None:
        return None
    chance = min(1.0, kind.chance * places)
    what = _described(kind, weight)
    return part.finding(what, weight, chance=chance, payload=part.content, payload_kind=kind.extension)


def files_in(part: Part, header: Header) -> Iterator[Finding]:
    found = list(islice(embedded_files(part.content, media=part.role in OPEN_ROLES), _MOST_FILES))
    around = len(part.content.strip(b"\0")) - sum(end - start for start, end, _ in found) if found else 0
    for start, end, kind in found:
        if finding := file_finding(part.piece(start, end), kind, header, start + 1, around):
            yield finding


def base64_files_in(part: Part, header: Header) -> Iterator[Finding]:
    for start, end, decoded in base64_runs(part.content):
        if not (found := whole_file(decoded)):
            continue
        kind, content = found[0], decoded[: found[1]]
        if weight := _weight(kind, content, part.role, header, is_a_record(part.content)):
            yield part.piece(start, end).finding(
                f"{_described(kind, weight)}, in base64,",
                weight,
                "base64 -d",
                chance=kind.chance,
                payload=content,
                payload_kind=kind.extension,
            )


def _sketch(data: bytes) -> Array:
    return np.asarray(Image.fromarray(thumbnail(data, 8 * _SKETCH)).resize((_SKETCH, _SKETCH)), float)


def _is_a_map_or_preview(added: bytes, image: bytes) -> bool:
    small = _sketch(added)
    if (small - small.mean(axis=2, keepdims=True)).std(axis=(0, 1)).max() < _LEAST_COLOUR:
        return True
    one, other = (each.mean(axis=2) - each.mean() for each in (small, _sketch(image)))
    best = max(abs((upright(one, orientation) * other).sum()) for orientation in range(1, 9))
    return bool(best >= _ALIKE * np.linalg.norm(one) * np.linalg.norm(other))


def undeclared_finding(part: Part, header: Header, image: bytes, enclosed: bool) -> Finding:
    """A picture or video after the image, which its metadata does not list."""
    added = Part("bytes after the image", part.role, part.content, part.span, part.offset, part.unpacked_by)
    weight = Weight.UNEXPLAINED if header.camera or enclosed else Weight.TRACE
    if not part.content.startswith(b"\xff\xd8"):
        return added.finding("a video too long for a motion photo", weight, payload=part.content, payload_kind="mp4")
    try:
        if _is_a_map_or_preview(part.content, image):
            return added.note("an unlisted JPEG that looks like a camera's preview or map")
    except UnusableImage:
        weight = Weight.UNEXPLAINED
    return added.finding("a JPEG of another scene", weight, payload=part.content, payload_kind="jpg")
