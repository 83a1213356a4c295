"""The length of a document, picture, recording or program that starts at the first byte; None unless it is whole.

A read past the end raises `struct.error` or `IndexError`, which the caller takes for None.
"""

import re
import struct
import zlib

from mepesd_gui.checks.payloads.archives import MOST_PARTS

_PDF_END = re.compile(rb"startxref\s+\d+\s+%%EOF(?:\r?\n|\r)?")
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_JPEG_SCAN, _JPEG_END = 0xDA, 0xD9
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"free", b"skip", b"wide", b"meta", b"uuid", b"moof", b"mfra", b"sidx")
_MP3_KILOBITS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
)
_FEWEST_MP3_FRAMES = 8
_ID3V1 = 128
_OLE_FREE_SECTOR = b"\xff" * 4


def pdf_length(data: bytes) -> int | None:
    return max((end.end() for end in _PDF_END.finditer(data)), default=None)


def png_length(data: bytes) -> int | None:
    at = 8
    for _ in range(MOST_PARTS):
        size, name = struct.unpack_from(">I4s", data, at)
        if struct.unpack_from(">I", data, at + 8 + size)[0] != zlib.crc32(data[at + 4 : at + 8 + size]):
            return None
        at += size + 12
        if name == b"IEND":
            return at
    return None


def jpeg_length(data: bytes) -> int | None:
    at, scanned = 2, False
    for _ in range(MOST_PARTS):
        marker = _JPEG_MARKER.search(data, at) if scanned else _JPEG_MARKER.match(data, at)
        if marker is None or marker[0][1] < 0xC0:
            return None
        if marker[0][1] == _JPEG_END:
            return marker.end() if scanned else None
        scanned |= marker[0][1] == _JPEG_SCAN
        at = marker.end() + struct.unpack_from(">H", data, marker.end())[0]
    return None


def gif_length(data: bytes) -> int | None:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    for index in range(MOST_PARTS):
        if data[at] == ord(";"):
            return at + 1 if index else None
        if data[at] not in b",!":
            return None
        at += 2 if data[at] == ord("!") else 11 + palette(data[at + 9])
        while data[at]:
            at += data[at] + 1
        at += 1
    return None


def bmp_length(data: bytes) -> int | None:
    size, _, pixels, header = struct.unpack_from("<IIII", data, 2)
    return size if 14 + header <= pixels < size and data[26:28] == b"\x01\x00" else None


def riff_length(data: bytes) -> int | None:
    size, first_chunk = struct.unpack_from("<I8xI", data, 4)
    return 8 + size if first_chunk + 12 <= size else None


def mp4_length(data: bytes) -> int | None:
    at, names = 0, set()
    for _ in range(MOST_PARTS):
        if (name := data[at + 4 : at + 8]) not in _MP4_BOXES:
            break
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size or len(data) - at
        if size < 8:
            return None
        names.add(name)
        at += size
    return at if b"mdat" in names and names & {b"moov", b"meta"} else None


def ogg_length(data: bytes) -> int | None:
    at = 0
    while data.startswith(b"OggS\0", at):
        body = at + 27 + data[at + 26]
        at = body + sum(data[at + 27 : body])
    return at


def mp3_length(data: bytes) -> int | None:
    at = 10 + sum(byte << shift for byte, shift in zip(data[6:10], (21, 14, 7, 0), strict=True))
    frames = 0
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] & 0xE6 == 0xE2:
        version, flags = data[at + 1] >> 3 & 3, data[at + 2]
        kilobits = _MP3_KILOBITS[version == 3][flags >> 4]
        rate = (44100, 48000, 32000, 0)[flags >> 2 & 3] >> (2, 0, 1, 0)[version]
        if not kilobits or not rate:
            break
        at += (144000 if version == 3 else 72000) * kilobits // rate + (flags >> 1 & 1)
        frames += 1
    return at + _ID3V1 * data.startswith(b"TAG", at) if frames >= _FEWEST_MP3_FRAMES else None


def sqlite_length(data: bytes) -> int | None:
    page, pages = struct.unpack_from(">H10xI", data, 16)
    return (65536 if page == 1 else page) * pages


def ole_length(data: bytes) -> int | None:
    """Up to the last sector in use, among the 109 allocation tables that the header lists."""
    shift, tables = struct.unpack_from("<H12xI", data, 30)
    if shift not in (9, 12) or not tables:
        return None
    if tables > 109:
        return len(data)
    last = struct.unpack_from("<I", data, 72 + 4 * tables)[0]
    table = data[(last + 1) << shift : (last + 2) << shift]
    while table.endswith(_OLE_FREE_SECTOR):
        table = table[:-4]
    return (1 + ((tables - 1) << (shift - 2)) + len(table) // 4) << shift if table else None


def elf_length(data: bytes) -> int | None:
    order, wide = "<>"[data[5] - 1], data[4] == 2
    layout = "QQ4xHHHHH" if wide else "II4xHHHHH"
    programs, sections, header, program_size, program_count, section_size, section_count = struct.unpack_from(
        order + layout, data, 32 if wide else 28
    )
    if header != (64 if wide else 52) or programs > len(data):
        return None
    segments = (
        sum(struct.unpack_from(order + ("8xQ16xQ" if wide else "4xI8xI"), data, programs + index * program_size))
        for index in range(program_count)
    )
    return max(header, sections + section_size * section_count, *segments)


def exe_length(data: bytes) -> int | None:
    at = struct.unpack_from("<I", data, 60)[0]
    signature, count, optional, magic = struct.unpack_from("<4s2xH12xH2xH", data, at)
    if signature != b"PE\0\0" or magic not in (0x10B, 0x20B) or not count:
        return None
    certificates = sum(struct.unpack_from("<II", data, at + (152 if magic == 0x10B else 168)))
    sections = (sum(struct.unpack_from("<II", data, at + 40 + optional + 40 * index)) for index in range(count))
    return max(certificates, *sections)
