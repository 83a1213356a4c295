"""The records that makers of cameras and editors put after an image. Most end in a length and a signature."""

import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mepesd_gui.records.layout import Role, Span

_MOST_MATCHES = 64  # of one signature: a file has one or two


class _Footer(NamedTuple):
    name: str
    signature: bytes
    length: struct.Struct  # read so that it ends where the signature starts
    uncounted: int  # bytes of the record that its length leaves out


_FOOTERS = (
    _Footer("Huawei's sensor log", b"ctrace\0\0", struct.Struct("<I"), 12),
    _Footer("FotoStation's record", b"\xa1\xb2\xc3\xd4", struct.Struct(">I"), 0),
    _Footer("Photo Mechanic's record", b"cbipcbbl", struct.Struct(">I"), 12),
    _Footer("Nikon's edits", b"\0\0\0\0\0\0/NIKON APP", struct.Struct(">I"), 0),
    _Footer("Insta360's records", b"8db42d694ccc418790edff439fe026bf", struct.Struct("<I4x"), 0),
)
# Records with no length: how they start, how they end, and the bytes that follow that.
_BRACKETED = (
    ("Canon's edits", b"CANON OPTIONAL DATA\0", b"CANON OPTIONAL DATA\0", 44),
    ("an AFCP record", b"AXS!", b"AXS!", 8),
    ("an AFCP record", b"AXS*", b"AXS*", 8),
    ("vivo's records", b"vivo{", b"\x1b\x2a\x39\x48\x57\x66\x75\x84\x93\xa2\xb3", 0),
    ("vivo's records", b"streamdata", b"\x1b\x2a\x39\x48\x57\x66\x75\x84\x93\xa2\xb3", 0),
    ("Samsung's sound", b"QDIO", b"QDIOBS", 0),
    ("XMP", b"<?xpacket begin", b"<?xpacket end", 6),
)
_SAMSUNG_HEADER = _SAMSUNG_ENTRY = 12
_SAMSUNG_VIDEO = b"MotionPhoto_Data"
_OPPO_INDEX = re.compile(rb'\[(?:\{"[^{}]{0,200}"offset":[^{}]{0,200}\},?){1,64}\](?:\0?(?:jxrs|wtmk)....)?', re.DOTALL)
_OPPO_OFFSET = re.compile(rb'"length": ?(\d{1,10}),[^{}]*"offset": ?(\d{1,10})')
_HUAWEI_VIDEO, _HUAWEI_FIELD = re.compile(rb"LIVE_\d[\d ]{14}"), 20  # the last of three fields


def places(data: bytes, signature: bytes, start: int) -> Iterator[int]:
    at = start - 1
    for _ in range(_MOST_MATCHES):
        if (at := data.find(signature, at + 1)) < 0:
            return
        yield at


def _samsung(data: bytes, start: int) -> Iterator[Span]:
    for footer in places(data, b"SEFT", start + _SAMSUNG_HEADER):
        index = footer - 4 - int.from_bytes(data[footer - 4 : footer], "little")
        if index < start or not data.startswith(b"SEFH", index):
            continue
        yield Span(index, footer + 4, "Samsung's records", Role.EXTRA)
        count = int.from_bytes(data[index + 8 : index + _SAMSUNG_HEADER], "little")
        for at in range(index + _SAMSUNG_HEADER, footer - _SAMSUNG_ENTRY, _SAMSUNG_ENTRY)[:count]:
            back, size = struct.unpack_from("<4xII", data, at)
            if size <= back <= index - start:
                video = data.startswith(_SAMSUNG_VIDEO, index - back + 8)
                name = "the video of a motion photo" if video else "Samsung's records"
                yield Span(index - back, index - back + size, name, Role.EXTRA)


def _oppo(data: bytes, start: int) -> Iterator[Span]:
    """OPPO, OnePlus and realme end with a JSON list of records, whose offsets count back from the list."""
    for index in islice(_OPPO_INDEX.finditer(data, start), _MOST_MATCHES):
        yield Span(index.start(), index.end(), "OPPO's or OnePlus's records", Role.EXTRA)
        for size, back in (map(int, each) for each in _OPPO_OFFSET.findall(index[0])):
            if size <= back <= index.start() - start:
                yield Span(index.start() - back, index.start() - back + size, "OPPO's or OnePlus's records", Role.EXTRA)


def makers_spans(data: bytes, start: int) -> Iterator[Span]:
    yield from _samsung(data, start)
    yield from _oppo(data, start)
    for name, signature, length, uncounted in _FOOTERS:
        for at in places(data, signature, start + length.size):
            end = at + len(signature)
            if (first := end - uncounted - length.unpack_from(data, at - length.size)[0]) >= start:
                yield Span(first, end, name, Role.EXTRA)
    for name, opening, closing, following in _BRACKETED:
        if (first := data.find(opening, start)) >= 0 and (last := data.find(closing, first + 1)) >= 0:
            yield Span(first, last + len(closing) + following, name, Role.EXTRA)
    if footer := _HUAWEI_VIDEO.search(data, start):
        first = max(start, footer.start() - 2 * _HUAWEI_FIELD)
        yield Span(first, footer.end(), "Huawei's record of a moving picture", Role.EXTRA)
