"""7z archives. Their members are compressed together, so all are unpacked at the first read."""

import zlib
from collections.abc import Iterator
from typing import IO, Any

from mepesd_gui.evidence.archives.interface import (
    CHUNK_BYTES,
    OVERINFLATED,
    Archive,
    Member,
    allowance,
    explained,
    spool,
)
from mepesd_gui.records.errors import EvidenceUnavailable

_UNREADABLE = "unreadable in the 7z archive"


class _Unpacked:
    """Where py7zr writes: members follow each other in one temporary file."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self._number = file, 0
        self.spans: dict[int, list[int]] = {}

    def create(self, filename: str) -> "_Unpacked":
        self._number = int(filename.rpartition("/")[2])
        self.spans[self._number] = [self.file.tell()] * 2
        return self

    def write(self, data: bytes) -> int:
        self.spans[self._number][1] += self.file.write(data)
        return len(data)

    def seek(self, *_: int) -> int:
        return 0

    def flush(self) -> None: ...

    def close(self) -> None: ...


class SevenZipArchive(Archive):
    label = "7z"

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._file, self._unpacked = file, _Unpacked(self._own(spool()))
        self._problem = ""
        self._checksums: dict[int, int | None] = {}
        with self._open() as archive:
            self._encrypted = archive.needs_password()
            self.members = {
                number: Member(each.filename, each.filename.encode("utf-8", "backslashreplace"), each.uncompressed)
                for number, each in enumerate(archive.files)
                if not each.is_directory
            }

    def _open(self) -> Any:
        import py7zr  # slow to import, and seldom needed

        self._file.seek(0)
        try:
            return py7zr.SevenZipFile(self._file)
        except py7zr.PasswordRequired:
            raise EvidenceUnavailable("encrypted 7z archive") from None

    @staticmethod
    def recognises(start: bytes) -> bool:
        return start.startswith(b"7z\xbc\xaf\x27\x1c")

    def _unpack(self) -> str:
        """Returns why the members that were not unpacked could not be."""
        if self._encrypted:
            return "encrypted in the 7z archive"
        if sum(member.size for member in self.members.values()) > allowance(self.size):
            return OVERINFLATED
        try:
            with explained(_UNREADABLE), self._open() as archive:
                for number, each in enumerate(archive.files):
                    self._checksums[number] = each.crc32
                    # Real names may repeat, or climb out of the folder; and py7zr would stop at one bad checksum.
                    each.file_properties().update(filename=str(number), digest=None)
                archive.extractall(factory=self._unpacked)
        except EvidenceUnavailable as error:
            return str(error)
        return _UNREADABLE

    def chunks(self, number: int) -> Iterator[bytes]:
        self._problem = self._problem or self._unpack()
        size, checksum = self.members[number].size, 0
        start, end = self._unpacked.spans.get(number, (0, -1))
        if end - start != size:
            raise EvidenceUnavailable(self._problem)
        self._unpacked.file.seek(start)
        for done in range(0, size, CHUNK_BYTES):
            checksum = zlib.crc32(chunk := self._unpacked.file.read(min(CHUNK_BYTES, size - done)), checksum)
            yield chunk
        if self._checksums[number] not in (None, checksum):
            raise EvidenceUnavailable(f"{_UNREADABLE}: wrong checksum")
