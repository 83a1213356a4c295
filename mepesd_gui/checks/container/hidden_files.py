"""Whole files inside a container, weighed by whether ordinary software puts such a file in such a place."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from mepesd_gui.checks.container.parts import Part
from mepesd_gui.checks.container.sweep import base64_runs, embedded_files
from mepesd_gui.checks.payloads.file_types import FileType, whole_file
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
_SKETCH = 16  # pixels on a side, for comparing two pictures
_ALIKE = 0.6  # correlation of sketches
_LEAST_COLOUR = 4.0  # spread of the colour differences; gain and depth maps are grey or flat


def _weight(kind: FileType, role: Role, header: Header) -> Weight | None:
    if role == Role.PROJECT:
        return None if kind.extension in _MEDIA | _STREAMS else Weight.UNEXPLAINED
    if kind.extension == _BARE_STREAM:
        return None
    if kind.extension in _STREAMS:
        return Weight.TRACE if role == Role.STRAY or (role in OPEN_ROLES and not header.camera) else None
    if kind.extension not in _MEDIA:
        return Weight.TRACE
    if role == Role.STRAY:  # thumbnails are left behind in these formats, and cameras add sound
        ordinary = header.camera or (kind.extension == "jpg" and header.format in ("JPEG", "TIFF"))
        return Weight.UNEXPLAINED if ordinary else Weight.TRACE
    return Weight.UNEXPLAINED if role in OPEN_ROLES and not header.camera else None


def file_finding(part: Part, kind: FileType, header: Header, places: int = 1) -> Finding | None:
    """`part` holds the file and nothing else."""
    if (weight := _weight(kind, part.role, header)) is None:
        return None
    chance = min(1.0, kind.chance * places)
    return part.finding(kind.description, weight, chance=chance, payload=part.content, payload_kind=kind.extension)


def files_in(part: Part, header: Header) -> Iterator[Finding]:
    for start, end, kind in embedded_files(part.content, media=part.role in OPEN_ROLES):
        if finding := file_finding(part.piece(start, end), kind, header, places=start + 1):
            yield finding


def base64_files_in(part: Part, header: Header) -> Iterator[Finding]:
    for start, end, decoded in base64_runs(part.content):
        if (found := whole_file(decoded)) and (weight := _weight(found[0], part.role, header)):
            kind, length = found
            yield part.piece(start, end).finding(
                f"{kind.description}, in base64,",
                weight,
                "base64 -d",
                chance=kind.chance,
                payload=decoded[:length],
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


def undeclared_finding(part: Part, header: Header, image: bytes) -> Finding:
    """A picture or video after the image, which its metadata does not list."""
    added = Part("bytes after the image", part.role, part.content, part.span, part.offset, part.unpacked_by)
    weight = Weight.UNEXPLAINED if header.camera else Weight.TRACE
    if not part.content.startswith(b"\xff\xd8"):
        return added.finding("a video too long for a motion photo", weight, payload=part.content, payload_kind="mp4")
    try:
        if _is_a_map_or_preview(part.content, image):
            return added.finding("an unlisted JPEG that looks like a camera's preview or map", Weight.NOTE)
    except UnusableImage:
        weight = Weight.UNEXPLAINED
    return added.finding("a JPEG of another scene", weight, payload=part.content, payload_kind="jpg")
