"""The parts of a WebP file."""

import struct
from collections.abc import Iterator

from mepesd_gui.imaging.layout.names import CREDENTIALS, PROFILE
from mepesd_gui.imaging.layout.tiff import exif_spans
from mepesd_gui.records.layout import Role, Span

_FIXED_SIZES = {b"VP8X": 10, b"ANIM": 6}
_KNOWN = {
    b"VP8 ": ("the picture's data", Role.PICTURE),
    b"VP8L": ("the picture's data", Role.PICTURE),
    b"ALPH": ("the transparency", Role.PICTURE),
    b"ICCP": (PROFILE, Role.METADATA),
    b"XMP ": ("XMP", Role.METADATA),
    b"PSAI": ("Photoshop's resources", Role.METADATA),
    b"C2PA": (CREDENTIALS, Role.METADATA),
}
_FRAME_HEADER = 24  # a frame's own chunks follow it


def spans(data: bytes) -> Iterator[Span]:
    yield Span(0, 12, "the header", Role.STRUCTURE)
    at, stop = 12, 8 + struct.unpack_from("<I", data, 4)[0]
    while at + 8 <= stop:
        name, size = struct.unpack_from("<4sI", data, at)
        end = at + 8 + size + size % 2
        if name == b"ANMF":
            end = at + _FRAME_HEADER
            yield Span(at, end, "a frame's header", Role.STRUCTURE)
        elif name == b"EXIF":
            yield from exif_spans(data, Span(at, end, "EXIF", Role.METADATA, 8, size % 2))
        elif name in _KNOWN:
            yield Span(at, end, *_KNOWN[name], 8, size % 2)
        elif name.strip().isalnum() and end <= stop + 1:
            role = Role.STRUCTURE if _FIXED_SIZES.get(name) == size else Role.PRIVATE
            yield Span(at, end, f"the {name.decode().strip()} chunk", role, 8, size % 2)
        else:
            return
        at = end
