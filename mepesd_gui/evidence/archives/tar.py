"""tar archives, plain or compressed with gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO

from mepesd_gui.evidence.archives.interface import (
    CHUNK_BYTES,
    OVERINFLATED,
    Archive,
    Member,
    allowance,
    chunks_of,
    spool,
)
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import printable

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_CUT_SHORT = "truncated or damaged tar archive: files may be missing from its end"


def _is_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True


class TarArchive(Archive):
    label = "tar"

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        start = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        for magic, decompressor in _DECOMPRESSORS.items():
            if start.startswith(magic) and not _is_header(start):
                file = self._inflated(decompressor(file))
        self._tar = tarfile.TarFile(fileobj=file, encoding="utf-8")
        self._listed: list[tarfile.TarInfo] = []
        try:
            while info := self._tar.next():
                self._listed.append(info)
            file.seek(self._tar.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):  # tarfile takes a bad header for the end
                self.fault = self.fault or _CUT_SHORT
        except tarfile.TarError:
            self.fault = self.fault or _CUT_SHORT
        for number, info in enumerate(self._listed):
            if not info.isdir():
                stored = info.name.encode("utf-8", "surrogateescape")
                self.members[number] = Member(printable(stored), stored, info.size)

    def _inflated(self, stream: io.BufferedIOBase) -> IO[bytes]:
        """Once, since a compressed stream would start again for every member that is read out of order."""
        plain = self._own(spool())
        while plain.tell() <= allowance(self.size):
            try:
                chunk = stream.read1(CHUNK_BYTES)
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                self.fault = _CUT_SHORT
                break
            if not chunk:
                break
            plain.write(chunk)
        else:
            self.fault = OVERINFLATED
        plain.seek(0)
        return plain

    @staticmethod
    def recognises(start: bytes) -> bool:
        return start.startswith(tuple(_DECOMPRESSORS)) or _is_header(start)

    def chunks(self, number: int) -> Iterator[bytes]:
        info = self._listed[number]
        file = None if info.issym() else self._tar.extractfile(info)
        if file is None:
            raise EvidenceUnavailable("not a regular file")
        yield from chunks_of(file)
