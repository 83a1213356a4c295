"""Walk a JPEG's segments. The decoder reads a cut file as zeros, so completeness is checked here."""

import re
from dataclasses import dataclass

from mepesd_gui.records import limits
from mepesd_gui.records.errors import UnusableImage

_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_DCT_FRAMES = {0xC0, 0xC1, 0xC2, 0xC9, 0xCA}
_END, _SCAN, _COMMENT, _ADOBE = 0xD9, 0xDA, 0xFE, 0xEE


@dataclass(frozen=True)
class JpegStructure:
    block_counts: tuple[tuple[int, int], ...]  # rows and columns of blocks in each component
    end: int  # offset just past the end-of-image marker
    kept: tuple[tuple[int, int], ...]  # byte ranges that hold everything but metadata

    def without_metadata(self, data: bytes) -> bytes:
        """The same picture with no application segments, of which the decoder can hold only 50."""
        return b"".join(data[start:stop] for start, stop in self.kept)


def _block_counts(frame: bytes) -> tuple[tuple[int, int], ...]:
    height, width = int.from_bytes(frame[1:3]), int.from_bytes(frame[3:5])
    sampling = [(factors & 15, factors >> 4) for factors in frame[7::3]]
    if len(sampling) != frame[5] or not all(1 <= factor <= 4 for pair in sampling for factor in pair):
        raise UnusableImage("damaged JPEG")
    if height * width > limits.MAX_PIXELS:
        raise UnusableImage(limits.TOO_MANY_PIXELS)
    tallest, widest = (max(factors) for factors in zip(*sampling, strict=True))
    return tuple((-(-height * down // (8 * tallest)), -(-width * across // (8 * widest))) for down, across in sampling)


def read_structure(data: bytes) -> JpegStructure:
    kept, frame, position, scanned = [(0, 2)], b"", 2, False
    ids, plain_rgb = b"", False
    while found := _NEXT_MARKER.search(data, position):
        start, marker = found.start(), data[found.end() - 1]
        if marker == _END:
            if not scanned or len(frame) < 6:
                raise UnusableImage("damaged JPEG: it holds no picture")
            if frame[5] not in (1, 3):
                raise UnusableImage("no detector for CMYK JPEG")
            if frame[5] == 3 and (plain_rgb or ids == b"RGB"):
                raise UnusableImage("no detector for JPEG stored as RGB")
            return JpegStructure(_block_counts(frame), start + 2, (*kept, (start, start + 2)))
        position = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        body = data[start + 4 : position]
        if position > len(data):
            break
        if marker in _FRAMES:
            if frame:
                raise UnusableImage("damaged JPEG: it has two frames")
            if marker not in _DCT_FRAMES:
                raise UnusableImage("no detector for lossless or hierarchical JPEG")
            if body and body[0] != 8:
                raise UnusableImage(f"no detector for {body[0]}-bit JPEG")
            frame, ids = body, body[6::3]
        elif marker == _ADOBE:
            plain_rgb = body.startswith(b"Adobe") and body[11:12] == b"\0"
        elif marker == _SCAN:
            scanned = True
            following = _NEXT_MARKER.search(data, position)
            position = following.start() if following else len(data)
        if marker != _COMMENT and not 0xE0 <= marker <= 0xEF:
            kept.append((start, position))
    raise UnusableImage("truncated JPEG")
