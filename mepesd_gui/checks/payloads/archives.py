"""The length of an archive or an encrypted message that starts at the first byte; None unless it is whole.

A read past the end raises `struct.error` or `IndexError`, which the caller takes for None.
"""

import re
import struct
import zlib

from mepesd_gui.checks.payloads.compression import inflate_start

MOST_PARTS = 200_000  # chunks, blocks or packets walked in one file, so that forged ones cannot stall a check
_SHORTEST_ZLIB_CONTENT = 4  # its header is so short that an empty stream proves little
_ZIP64 = 0xFFFFFFFF
_TAR_BLOCK = 512
_RAR4_END, _RAR5_END = 0x7B, 5
_PGP_SESSION_KEYS, _PGP_ENCRYPTED = (1, 3), (9, 18, 20)


def zip_length(data: bytes) -> int | None:
    for end in re.finditer(b"PK\x05\x06", data):
        size, offset, comment = struct.unpack_from("<IIH", data, end.start() + 12)
        # Counted back from the end record, since `zip -A` makes offsets count from the start of the cover.
        directory = end.start() - size
        if offset != _ZIP64 and data[end.start() - 20 : end.start() - 16] != b"PK\x06\x07":
            if directory <= 0 or not data.startswith(b"PK\x01\x02", directory) or offset < directory:
                continue
        elif offset != _ZIP64 and not data.startswith(b"PK\x01\x02", offset):
            continue
        return end.start() + 22 + comment
    return None


def seven_zip_length(data: bytes) -> int | None:
    checksum, offset, size = struct.unpack_from("<IQQ", data, 8)
    return 32 + offset + size if zlib.crc32(data[12:32]) == checksum else None


def rar4_length(data: bytes) -> int | None:
    at = 7
    for index in range(MOST_PARTS):
        checksum, kind, flags, size = struct.unpack_from("<HBHH", data.ljust(at + 7) if at == len(data) else data, at)
        if size < 7 or zlib.crc32(data[at + 2 : at + size]) & 0xFFFF != checksum:
            return at if index > 1 else None  # old archives have no end block
        at += size + (struct.unpack_from("<I", data, at + 7)[0] if flags & 0x8000 else 0)
        if kind == _RAR4_END:
            return at
        if index == 0 and flags & 0x80:  # the headers are encrypted, and the end with them
            return len(data)
    return None


def _rar5_number(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(10):
        value |= (data[at + index] & 127) << (7 * index)
        if data[at + index] < 128:
            break
    return value, at + index + 1


def rar5_length(data: bytes) -> int | None:
    at = 8
    for _ in range(MOST_PARTS):
        size, start = _rar5_number(data, at + 4)
        if zlib.crc32(data[at + 4 : start + size]) != struct.unpack_from("<I", data, at)[0]:
            return None
        kind, field = _rar5_number(data, start)
        flags, field = _rar5_number(data, field)
        if flags & 1:
            _, field = _rar5_number(data, field)
        at = start + size + (_rar5_number(data, field)[0] if flags & 2 else 0)
        if kind == _RAR5_END:
            return at
        if kind == 4:  # the headers are encrypted, and the end with them
            return len(data)
    return None


def compressed_length(data: bytes) -> int | None:
    found = inflate_start(data)
    if found is None or len(found.content) < _SHORTEST_ZLIB_CONTENT:
        return None
    return found.used or len(data)


def zstd_length(data: bytes) -> int | None:
    flags = data[4]
    single_segment = flags >> 5 & 1
    at = 5 + (not single_segment) + (0, 1, 2, 4)[flags & 3] + (single_segment, 2, 4, 8)[flags >> 6]
    for _ in range(MOST_PARTS):
        header = data[at] | data[at + 1] << 8 | data[at + 2] << 16
        kind, size = header >> 1 & 3, header >> 3
        if flags & 8 or kind == 3 or size > 2**17:
            return None
        at += 3 + (1 if kind == 1 else size)
        if header & 1:
            return at + (flags & 4)
    return None


def tar_length(data: bytes) -> int | None:
    at = 0
    while data.startswith(b"ustar", at + 257):
        header = data[at : at + _TAR_BLOCK]
        size, checksum = re.match(rb" *([0-7]+)", header[124:136]), re.match(rb" *([0-7]+)", header[148:156])
        if not size or not checksum or int(checksum[1], 8) != sum(header[:148] + b" " * 8 + header[156:]):
            return None
        at += _TAR_BLOCK - int(size[1], 8) // -_TAR_BLOCK * _TAR_BLOCK
    for size_of_end in (-(at + 2 * _TAR_BLOCK) % (20 * _TAR_BLOCK) + 2 * _TAR_BLOCK, 2 * _TAR_BLOCK):
        if at and data.startswith(bytes(size_of_end), at):
            return at + size_of_end
    return at or None


def _pgp_packet(data: bytes, at: int) -> tuple[int, int, int]:
    """The tag, the start of the body and the end (RFC 9580, section 4.2)."""
    first = data[at]
    if first < 0xC0:
        width = 1 << (first & 3)
        tag = first >> 2 & 15 if first & 0x80 else 0
        if width == 8:
            return tag, at + 1, len(data)
        return tag, at + 1 + width, at + 1 + width + int.from_bytes(data[at + 1 : at + 1 + width])
    at += 1
    body = at + (1 if data[at] < 192 or 224 <= data[at] < 255 else 2 if data[at] < 224 else 5)
    while 224 <= data[at] < 255 and data[at] & 31 >= 9:  # partial lengths, of 512 bytes at least
        at += 1 + (1 << (data[at] & 31))
    if data[at] < 192:
        return first & 63, body, at + 1 + data[at]
    if data[at] < 224:
        return first & 63, body, at + 2 + ((data[at] - 192) << 8) + data[at + 1] + 192
    return first & 63, body, at + 5 + int.from_bytes(data[at + 1 : at + 5])


def pgp_length(data: bytes) -> int | None:
    at = 0
    for _ in range(MOST_PARTS):
        tag, body, at = _pgp_packet(data, at)
        if tag in _PGP_ENCRYPTED:
            return at if tag != 9 and data[body] in (1, 2) else None
        if tag not in _PGP_SESSION_KEYS:
            return None
    return None
