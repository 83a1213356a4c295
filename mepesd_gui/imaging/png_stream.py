"""A PNG's chunks and compressed rows, with the checksums that Pillow skips."""

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zlib_ng import zlib_ng as zlib  # two to four times as fast as the standard library's

from mepesd_gui.records.layout import TooManyParts
from mepesd_gui.records.limits import MAX_PARTS

SIGNATURE_BYTES = 8
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
_ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))
_COMPRESSED_METADATA = (b"iCCP", b"zTXt", b"iTXt")
_APPLES_CHUNK, _ZLIB_HEADER = b"CgBI", b"\x78\x9c"
_STEP = 1 << 16  # compressed bytes inflated at once; they give at most 1,032 times as many
_MOST_SURPLUS = 64 << 20


class Chunk(NamedTuple):
    name: bytes
    start: int
    end: int

    def body(self, data: bytes) -> memoryview:
        return memoryview(data)[self.start + 8 : min(self.end - 4, len(data))]

    def checksum(self, data: bytes) -> bytes:
        return zlib.crc32(self.body(data), zlib.crc32(self.name)).to_bytes(4)

    def is_intact(self, data: bytes) -> bool:
        return self.checksum(data) == data[self.end - 4 : self.end]


def chunks(data: bytes) -> Iterator[Chunk]:
    """Up to IEND, or to what is no chunk. The last may reach past the end of the file."""
    at = SIGNATURE_BYTES
    for _ in range(MAX_PARTS):
        name = data[at + 4 : at + 8]
        if len(name) < 4 or not name.isalpha():
            return
        yield (chunk := Chunk(name, at, at + 12 + int.from_bytes(data[at : at + 4])))
        if name == b"IEND":
            return
        at = chunk.end
    raise TooManyParts("chunks")


def chunk_damage(data: bytes) -> str | None:
    last = None
    for last in chunks(data):
        if last.end > len(data):
            return None if last.name == b"IEND" else "truncated PNG"
        if last.name != b"IEND" and not last.is_intact(data):
            return f"damaged PNG: the checksum of its {last.name.decode()} chunk is wrong"
    return None if last else "truncated PNG"


def is_apples(data: bytes) -> bool:
    """Xcode rewrites an app's PNGs: bare deflate data, blue before red, and colours multiplied by their alpha."""
    return data.startswith(_APPLES_CHUNK, SIGNATURE_BYTES + 4)


def fields_start(data: bytes) -> int:
    """Where IHDR's content lies."""
    return SIGNATURE_BYTES + 8 + (12 + int.from_bytes(data[8:12]) if is_apples(data) else 0)


def chunk_bytes(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def for_pillow(data: bytes) -> bytes:
    """The same picture with right checksums and no compressed metadata, of which Pillow refuses over 1 MiB."""
    parts: list[bytes | memoryview] = [data[:SIGNATURE_BYTES]]
    lacks_zlib_header = is_apples(data)
    for each in chunks(data):
        if each.name == b"IDAT" and lacks_zlib_header:
            parts.append(chunk_bytes(b"IDAT", _ZLIB_HEADER))
            lacks_zlib_header = False
        if each.name == b"IDAT":  # Pillow does not read these checksums
            parts.append(memoryview(data)[each.start : each.end])
        elif each.name not in (*_COMPRESSED_METADATA, _APPLES_CHUNK):
            parts += [data[each.start : each.start + 8], each.body(data), each.checksum(data) * (each.end <= len(data))]
    return b"".join(parts)


@dataclass(frozen=True)
class PngRows:
    damage: str | None
    coded_end: int | None = None  # where the compressed stream ends, if IDAT chunks go on after it
    surplus: bytes = b""  # what the stream holds after the last row


def inflated_bytes(data: bytes, width: int, height: int) -> int:
    """What the stream of a picture of this kind would hold at that size."""
    depth, colour, interlaced = struct.unpack_from(">8xBB2xB", data, fields_start(data))
    total = 0
    for left, top, across, down in _ADAM7 if interlaced else ((0, 0, 1, 1),):
        columns, rows = len(range(left, width, across)), len(range(top, height, down))
        total += rows * (1 + (columns * depth * _CHANNELS.get(colour, 0) + 7) // 8) if columns else 0
    return total


def read_rows(data: bytes, listed: Sequence[Chunk] = (), take: Callable[[memoryview], None] | None = None) -> PngRows:
    """Inflate the picture once, and keep only what follows its last row. The header must have been accepted.

    Give the chunks if they are at hand. `take` is given the rows, piece by piece.
    """
    inflater, surplus = zlib.decompressobj(-zlib.MAX_WBITS if is_apples(data) else zlib.MAX_WBITS), bytearray()
    wanted = inflated_bytes(data, *struct.unpack_from(">II", data, fields_start(data)))
    parts = [each for each in listed or chunks(data) if each.name == b"IDAT"]
    for chunk in parts:
        body = chunk.body(data)
        for at in range(0, len(body), _STEP):
            try:
                rows = inflater.decompress(piece := body[at : at + _STEP])
            except zlib.error:  # type: ignore[misc]
                return PngRows("damaged PNG: its compressed data is broken")
            if take:
                take(memoryview(rows)[:wanted])
            surplus += rows[wanted:]
            wanted = max(0, wanted - len(rows))
            if len(surplus) > _MOST_SURPLUS:
                return PngRows(None, surplus=bytes(surplus[:_MOST_SURPLUS]))
            if inflater.eof:
                end = chunk.start + 8 + at + len(piece) - len(inflater.unused_data)
                goes_on = any(each.end - 4 > max(end, each.start + 8) for each in parts)
                return PngRows("truncated PNG" if wanted else None, end if goes_on else None, bytes(surplus))
    return PngRows("truncated PNG" if wanted else None, surplus=bytes(surplus))
