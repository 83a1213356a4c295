"""The parts of a PBM, PGM or PPM file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mepesd_gui.records.layout import Role, Span

_NUMBER = re.compile(rb"(?:\s|#[^\r\n]*+)*+(\d{1,10})")
_COMMENT = re.compile(rb"#[^\r\n]*")
_DECIMAL = re.compile(rb"[\d\s]*")
_BITMAPS, _COLOUR, _DECIMAL_KINDS = b"14", b"36", b"123"


class PnmHeader(NamedTuple):
    shape: tuple[int, int, int]  # height, width and channels
    largest: int
    end: int
    decimal: bool


def read_pnm_header(data: bytes, start: int = 0) -> PnmHeader | None:
    kind, numbers, at = data[start + 1], [], start + 2
    for _ in range(2 if kind in _BITMAPS else 3):
        if not (match := _NUMBER.match(data, at)):
            return None
        numbers.append(int(match[1]))
        at = match.end()
    width, height, largest = (*numbers, 1)[:3]
    return PnmHeader((height, width, 3 if kind in _COLOUR else 1), largest, at + 1, kind in _DECIMAL_KINDS)


def _decimal_end(data: bytes, header: PnmHeader, bitmap: bool) -> int:
    match = _DECIMAL.match(data, header.end)
    digits = np.frombuffer(match[0] if match else b"", np.uint8) >= ord("0")
    ends = np.flatnonzero(digits if bitmap else digits & ~np.append(digits[1:], False))
    count = header.shape[0] * header.shape[1] * header.shape[2]
    return header.end + (int(ends[count - 1]) + 1 if 0 < count <= len(ends) else len(digits))


def spans(data: bytes) -> Iterator[Span]:
    if (header := read_pnm_header(data)) is None:
        return
    at = 0
    for comment in _COMMENT.finditer(data, 0, header.end):
        yield Span(at, comment.start(), "the header", Role.STRUCTURE)
        yield Span(comment.start(), at := comment.end(), "a comment", Role.COMMENT, head=1)
    yield Span(at, header.end, "the header", Role.STRUCTURE)
    (height, width, channels), bitmap = header.shape, data[1] in _BITMAPS
    row = (width + 7) // 8 if bitmap else width * channels * (1 + (header.largest > 255))
    end = _decimal_end(data, header, bitmap) if header.decimal else header.end + height * row
    yield Span(header.end, end, "the picture's data", Role.PICTURE)
