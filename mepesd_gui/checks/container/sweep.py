"""Find whole files at any offset of some bytes, in one pass."""

import base64
import re
import string
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.payloads import FILE_START
from mepesd_gui.checks.payloads.file_types import FileType, whole_file
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

# Three bytes of each signature, and how far into its file they lie. A pattern of all signatures is 50 times slower.
_AT_START = (
    *(b"PK\x03", b"7z\xbc", b"Rar", b"\x1f\x8b\x08", b"BZh", b"\xfd7z", b"\x28\xb5\x2f", b"Sal", b"age", b"AES"),
    *(b"\x03\xd9\xa2", b"%PD", b"\xd0\xcf\x11", b"SQL", b"\x7fEL", b"MZ\x90", b"MZP", b"MZx", b"MZ\0"),
)
_ANCHORS = dict.fromkeys(_AT_START, 0) | {b"ust": 257}
_MEDIA_ANCHORS = dict.fromkeys((b"\x89PN", b"\xff\xd8\xff", b"GIF", b"RIF", b"Ogg", b"ID3"), 0) | {b"fty": 4}
_WINDOW = 1 << 20  # bytes looked up at once, which bounds the memory
_MOST_MATCHES = 20_000  # of the anchors in one window: more is a flat colour that happens to spell one
_MOST_TRIES = 16  # of one signature, since each may walk the rest of the bytes
_BASE64_LETTERS = (string.ascii_letters + string.digits + "+/").encode()
_AS_LETTER_OR_NOT = bytes(each in _BASE64_LETTERS for each in range(256))
_SHORTEST_RUN = b"\1" * 40
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]++(?:\r?\n[A-Za-z0-9+/]++)*+=?=?")
_MOST_RUNS = 256


class Embedded(NamedTuple):
    start: int
    end: int
    kind: FileType


@njit(cache=True, nogil=True)
def _first_pairs(codes: Array, is_first_pair: Array) -> Array:
    """Where one starts, with a byte to follow it."""
    found, count = np.empty(len(codes), np.int64), np.uint64(0)
    for at in range(len(codes) - 2):
        if is_first_pair[np.uint16(codes[at] | codes[at + 1] << 8)]:
            found[count] = at
            count += np.uint64(1)
    return found[:count]


class _Anchors:
    def __init__(self, anchors: dict[bytes, int]) -> None:
        self._depths = anchors
        self._triples = np.array([int.from_bytes(each, "little") for each in anchors])
        self._is_first_pair = np.zeros(1 << 16, bool)
        self._is_first_pair[self._triples & 0xFFFF] = True

    def starts(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        codes = np.frombuffer(data, np.uint8)
        for first in range(0, len(data) - 2, _WINDOW):
            near = first + _first_pairs(codes[first : first + _WINDOW + 2], self._is_first_pair)
            triples = codes[near[:, None] + np.arange(3)] @ [1, 1 << 8, 1 << 16]
            for at in near[np.isin(triples, self._triples, kind="sort")][:_MOST_MATCHES].tolist():
                yield at - self._depths[data[at : at + 3]], data[at : at + 3]


_WITHOUT_MEDIA, _WITH_MEDIA = _Anchors(_ANCHORS), _Anchors(_ANCHORS | _MEDIA_ANCHORS)


def embedded_files(data: bytes, media: bool) -> Iterator[Embedded]:
    """Files within files that were found are left out. Signatures too short to search for count only at the start."""
    end, tries = 0, Counter[bytes]()
    if media and (first := whole_file(data)):
        yield Embedded(0, end := first[1], first[0])
    for start, anchor in (_WITH_MEDIA if media else _WITHOUT_MEDIA).starts(data):
        if start >= end and tries[anchor] < _MOST_TRIES and FILE_START.match(data, start):
            tries[anchor] += 1
            if found := whole_file(data[start:]):
                yield Embedded(start, end := start + found[1], found[0])


def base64_runs(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The start, end and decoded bytes of each long run."""
    is_letter, at = data.translate(_AS_LETTER_OR_NOT), 0
    for _ in range(_MOST_RUNS):
        if (at := is_letter.find(_SHORTEST_RUN, at)) < 0 or not (run := _BASE64_RUN.match(data, at)):
            return
        at = run.end()
        letters = b"".join(run[0].split()).rstrip(b"=")
        yield run.start(), run.end(), base64.b64decode(letters[: len(letters) - (len(letters) % 4 == 1)] + b"==")
