"""Disk images in EnCase's format, through libewf."""

import re
import string
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import IO, Any

from mepesd_gui.evidence.containers.disk import RawImage
from mepesd_gui.evidence.containers.interface import UNNUMBERED, Sample, ending, explained
from mepesd_gui.evidence.containers.streams import read_at, view
from mepesd_gui.records.errors import EvidenceUnavailable

_VERSION_1, _VERSION_2 = b"EVF\t\r\n\xff\0", b"EVF2\r\n\x81\0"
_FIRST = ending("[es]x?01")
_KEPT_CHUNKS = 64


def _later_segments(first: str) -> Iterator[str]:
    """E02 to E99, then EAA to ZZZ; after Ex01, Ex02 to Ex99, then ExAA and on."""
    stem, lead = first[:-2], first.rpartition(".")[2][:1]
    letters = string.ascii_uppercase if lead.isupper() else string.ascii_lowercase
    yield from (f"{stem}{number:02}" for number in range(2, 100))
    stems = [stem[:-1] + each for each in letters[letters.index(lead) :]] if stem.endswith(f".{lead}") else [stem]
    yield from ("".join(each) for each in product(stems, letters, letters))


class _Watched:
    """A segment that shows what libewf reads of it."""

    def __init__(self, file: IO[bytes], reads: list[bytes]) -> None:
        self._file, self._reads = file, reads
        self.seek, self.tell = file.seek, file.tell

    def read(self, count: int) -> bytes:
        self._reads[:] = [self._file.read(count)]
        return self._reads[0]


def _stores(stored: bytes, chunk: bytes) -> bool:
    """A chunk is stored as a zlib stream, or bare. Either ends with its Adler-32 checksum."""
    if zlib.adler32(chunk) in (int.from_bytes(stored[-4:], "big"), int.from_bytes(stored[-4:], "little")):
        return True
    with suppress(zlib.error):  # the stream may be padded, and the last chunk may be longer than the disk
        inflater = zlib.decompressobj()
        if inflater.decompress(stored, 2 * len(chunk) + (1 << 16)).startswith(chunk) and inflater.eof:
            return True
    return stored.startswith(chunk) and stored[-4:] == zlib.adler32(stored[:-4]).to_bytes(4, "little")


class _Chunks:
    """libewf silently gives zeros or wrong bytes for a damaged chunk, so each that is read is checked here."""

    def __init__(self, segments: Sequence[IO[bytes]]) -> None:
        import pyewf

        self._is_version_1 = read_at(segments[0], 0, len(_VERSION_1)) == _VERSION_1
        self._last_read: list[bytes] = []
        self._handle: Any = pyewf.handle()
        self._handle.open_file_objects([_Watched(each, self._last_read) for each in segments])
        self.size, self._chunk_bytes = int(self._handle.media_size), int(self._handle.chunk_size)
        self.damaged: set[int] = set()  # of those that have been read
        self._chunk = lru_cache(_KEPT_CHUNKS)(self._checked)

    def _checked(self, number: int) -> bytes:
        self._last_read.clear()
        chunk = bytes(self._handle.read_buffer_at_offset(self._chunk_bytes, number * self._chunk_bytes))
        if self._is_version_1 and self._last_read and not _stores(self._last_read[0], chunk):
            self.damaged.add(number)
        if number in self.damaged:
            raise EvidenceUnavailable("it lies in a damaged part of the E01 image, whose checksum is wrong")
        return chunk

    def read(self, offset: int, count: int) -> bytes:
        """It stops at the end of a chunk."""
        number, start = divmod(offset, self._chunk_bytes)
        return self._chunk(number)[start : start + count]


class EwfImage(RawImage):
    label, names = "E01 image", ending("ex?01")

    @classmethod
    def recognises(cls, sample: Sample) -> bool:
        return sample.start.startswith((_VERSION_1, _VERSION_2))

    @classmethod
    def companions(cls, name: str) -> re.Pattern[str] | None:
        return re.compile(rf"{re.escape(name[:-2])}(\d\d|[A-Z]{{2}})") if _FIRST.search(name) else None

    def _media(self) -> IO[bytes]:
        segments = [self.file]
        with suppress(EvidenceUnavailable):
            for name in _later_segments(self.source.name) if _FIRST.search(self.source.name) else ():
                segments.append(self._own(self.source.beside(UNNUMBERED, name)))
        with explained(f"damaged {self.label}, or one that lacks its first segments"):
            chunks = _Chunks(segments)
        try:
            with suppress(EvidenceUnavailable):
                chunks.read(chunks.size - 1, 1)
        except OSError:
            self._cut_short()
        return view(chunks.read, chunks.size)
