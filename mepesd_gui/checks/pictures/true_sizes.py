"""The larger sizes at which a file's coded data would be used up exactly, and the edits that give it such a size."""

import struct
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import islice, product
from math import isqrt
from typing import NamedTuple

import numpy as np

from mepesd_gui.imaging import png_stream
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_reading import read_jpeg
from mepesd_gui.imaging.jpeg_structure import read_structure
from mepesd_gui.imaging.layout import bmp
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.layout import Role, Span

MOST_PIXELS = 64_000_000  # of a restored picture
_MOST_SHAPES = 12  # each costs a decoding
_LONGEST_SIDE = 65_500  # libjpeg's limit, and nearly a GIF's
_LZW_CODES = 4096
_TRIED_PIXELS = 300_000_000  # decoded in all, while the sizes of one JPEG are tried

Size = tuple[int, int]  # width and height


class Restoration(NamedTuple):
    stated: Size
    size: Size
    edits: dict[int, bytes]  # by offset
    span: tuple[int, int]  # the coded data, with what was left over
    proven: bool = False  # a checksum in the file fits this size, and not the stated one
    doubt: str = ""  # an innocent cause that remains
    hidden_on_top: bool = False


def edited(data: bytes, edits: dict[int, bytes]) -> bytes:
    changed = bytearray(data)
    for at, new in edits.items():
        changed[at : at + len(new)] = new
    return bytes(changed)


def _shapes(count: int, columns: int, rows: int) -> Iterator[Size]:
    """Ways to lay out so many units with no fewer columns and rows: first those that keep one of the two."""
    small = np.flatnonzero(count % np.arange(1, isqrt(count) + 1) == 0) + 1
    widths = {each for one in small.tolist() for each in (one, count // one)}
    fitting = [(each, count // each) for each in widths if each >= columns and count // each >= rows]
    fitting.sort(key=lambda shape: (shape[0] != columns, shape[1] != rows, shape[0]))
    return islice(fitting if count > columns * rows else (), _MOST_SHAPES)


def _pictures(file: ImageFile) -> list[Span]:
    return [each for each in file.layout.spans if each.role == Role.PICTURE] if file.layout else []


def _png(file: ImageFile) -> Iterator[Restoration]:
    if not file.png_rows.surplus:
        return
    data, at, parts = file.data, png_stream.fields_start(file.data), _pictures(file)
    width, height, interlaced = struct.unpack_from(">II4xB", data, at)
    total = png_stream.inflated_bytes(data, width, height) + len(file.png_rows.surplus)

    def widths(rows: int) -> range:
        """Several fill the same bytes if a pixel has under eight bits."""
        every = range(width, 8 * total)
        first, last = (
            bisect_left(every, size, key=lambda each: png_stream.inflated_bytes(data, each, rows))
            for size in (total, total + 1)
        )
        return every[first:last]

    if interlaced:
        every = range(height, total + 1)
        heights = [height + bisect_left(every, total, key=lambda rows: png_stream.inflated_bytes(data, width, rows))]
        heights.append(height)
    else:
        heights = [rows for _, rows in _shapes(total, png_stream.inflated_bytes(data, width, 1), height)]
    for rows in heights:
        for columns in widths(rows):
            fields = struct.pack(">II", columns, rows) + data[at + 8 : at + 13]
            checksum = zlib.crc32(b"IHDR" + fields).to_bytes(4)
            proven = checksum == data[at + 13 : at + 17]
            if proven or columns == (width if width in widths(rows) else widths(rows)[-1]):
                span = (parts[0].start, parts[-1].end)
                yield Restoration((width, height), (columns, rows), {at: fields + checksum}, span, proven)


def _bmp(file: ImageFile) -> Iterator[Restoration]:
    data, fields = file.data, bmp.read_fields(file.data)
    if not fields.in_plain_rows or not fields.stride:
        return
    declared_end, height = int.from_bytes(data[2:6], "little"), abs(fields.height)
    stored_end = fields.pixels_at + fields.stride * height
    declared = stored_end + fields.stride <= declared_end <= len(data)
    doubt = "" if declared else "a taller picture that this one was saved over"
    words = max(0, (declared_end if declared else len(data)) - fields.pixels_at) // 4
    for row_words, rows in _shapes(words, fields.stride // 4, height):
        columns = fields.width if 4 * row_words == fields.stride else 32 * row_words // fields.bits
        signed = rows if fields.height > 0 else -rows
        if max(columns, rows) <= _LONGEST_SIDE:
            edits = {18: struct.pack("<HH" if fields.is_oldest else "<Ii", columns, signed)}
            span = (fields.pixels_at, len(data) if len(data) < fields.pixels_at + 4 * words + 4 else declared_end)
            yield Restoration((fields.width, height), (columns, rows), edits, span, False, doubt, signed > 0)


@njit(cache=True, nogil=True)
def lzw_pixels(codes: Array, colour_bits: int) -> int:
    """How many pixels a GIF's LZW stream holds (GIF89a, appendix F). Only the strings' lengths are kept."""
    lengths, clear = np.ones(_LZW_CODES, np.int64), 1 << colour_bits
    total, previous, free, bits, pending, held = 0, 0, clear + 2, colour_bits + 1, 0, 0
    for byte in codes:
        pending |= int(np.int64(byte)) << held
        held += 8
        while held >= bits:
            code, pending, held = pending & (1 << bits) - 1, pending >> bits, held - bits
            if code == clear:
                previous, free, bits = 0, clear + 2, colour_bits + 1
                continue
            if previous and free < _LZW_CODES:
                lengths[free] = previous + 1
                free += 1
                bits += free == 1 << bits and free < _LZW_CODES
            if code == clear + 1 or code >= free:
                return total
            previous = lengths[code]
            total += previous
    return total


def _gif(file: ImageFile) -> Iterator[Restoration]:
    data, frames = file.data, _pictures(file)
    if not frames or frames[0].size <= frames[0].head or not 2 <= data[frames[0].start + frames[0].head - 1] <= 8:
        return
    first = frames[0]
    screen, (left, top, width, height) = (
        struct.unpack_from("<HH", data, 6),
        struct.unpack_from("<4H", data, first.start + 1),
    )
    count = lzw_pixels(np.frombuffer(first.content(data), np.uint8), data[first.start + first.head - 1])
    shapes, doubt = list(_shapes(count, width, height)), ""
    if not shapes and all(screen) and (screen[0] < left + width or screen[1] < top + height):
        shapes, doubt = [(width, height)], "an encoder that gave the wrong size for the screen"
    for columns, rows in shapes:
        size = (left + columns, top + rows)
        if max(size) <= _LONGEST_SIDE:
            edits = {6: struct.pack("<HH", *size), first.start + 5: struct.pack("<HH", columns, rows)}
            stated = (min(screen[0], left + width), min(screen[1], top + height))
            yield Restoration(stated, size, edits, (first.start, first.end), doubt=doubt)


def _jpeg(file: ImageFile) -> Iterator[Restoration]:
    if file.jpeg is None or not (file.skip_reason or "").startswith("damaged"):
        return
    data, structure = file.data, read_structure(file.data)
    frame, stated, parts = structure.frame, (file.header.width, file.header.height), _pictures(file)
    factors = frame.body(data)[7::3]
    across, down = (factors[0] >> 4, factors[0] & 15) if len(factors) > 1 else (1, 1)  # luminance blocks in a unit
    columns, rows = -(-stated[0] // (8 * across)), -(-stated[1] // (8 * down))

    def edits(width: int, height: int) -> dict[int, bytes]:
        return {frame.start + 5: struct.pack(">HH", height, width)}

    # libjpeg leaves the blocks empty once the data has run out. It may invent the first of them.
    tallest = min(_LONGEST_SIDE // (8 * down), MOST_PIXELS // (64 * across * down * columns))
    tried, count = rows, columns * rows
    while count == columns * tried and tried < tallest and not structure.arithmetic:
        tried = min(2 * tried, tallest)
        width = min(8 * across * columns, _LONGEST_SIDE)
        if (tall := read_jpeg(edited(data, edits(width, 8 * down * tried))).jpeg) is None:
            return
        means = tall.luminance.coefficients[..., 0, 0]
        if means.shape != (tried * down, columns * across):
            return
        filled = np.flatnonzero(means.reshape(tried, down, columns, across).any(axis=(1, 3)))
        count = int(filled.max(initial=-1)) + 1
    shapes = [each for units in (count, count - 1, count + 1) for each in _shapes(max(units, 0), columns, rows)]
    tries = _TRIED_PIXELS // (64 * across * down * max(count, 1))
    for wide, high in sorted(shapes, key=lambda shape: (shape[0] != columns, shape[1] != rows)):
        # A progressive scan codes only the blocks that show, which may be fewer than the last unit holds.
        widths = [stated[0]] * (wide == columns) or range(8 * across * wide, 8 * across * (wide - 1), -8)
        heights = [stated[1]] * (high == rows) + [*range(8 * down * high, 8 * down * (high - 1), -8)]
        for size in product(widths, heights):
            if (tries := tries - 1) < 0:
                return
            if max(size) <= _LONGEST_SIDE and read_jpeg(edited(data, edits(*size))).damage is None:
                end = file.layout.image_end if file.layout else parts[-1].end
                yield Restoration(stated, size, edits(*size), (parts[0].start, end))
                break


RESTORERS: dict[str, Callable[[ImageFile], Iterator[Restoration]]] = {
    "PNG": _png,
    "BMP": _bmp,
    "GIF": _gif,
    "JPEG": _jpeg,
}
