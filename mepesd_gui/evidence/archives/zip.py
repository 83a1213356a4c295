"""ZIP archives. The offsets are those of PKWARE's APPNOTE, sections 4.3.7, 4.3.12, 4.3.16 and 4.6.9."""

import bz2
import copy
import io
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, cast

from mepesd_gui.evidence.archives.interface import Archive, Member, chunks_of
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable

_ENCRYPTED, _UTF_8 = 0x1, 0x800  # flag bits
_UNICODE_PATH = 0x7075  # an extra field that holds a legacy name again, in UTF-8
_PLAIN_VERSION = 20
_LZMA_STEP = 4096  # zipfile inflates all the LZMA data that it reads, by up to 7,000 times


def _stored_name(info: zipfile.ZipInfo) -> bytes:
    name, extra = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF_8 else "cp437"), info.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == zlib.crc32(name).to_bytes(4, "little"):
            return extra[9 : 4 + length]
        extra = extra[4 + length :]
    return name


def _mended(data: bytearray) -> bytearray:
    """A copy without the two false claims for which zipfile refuses a whole archive: its version, and UTF-8."""
    end = data.rindex(b"PK\5\6")
    size, offset = struct.unpack_from("<II", data, end + 12)
    position, prefix = end - size, end - size - offset
    while data.startswith(b"PK\1\2", position):
        lengths = struct.unpack_from("<HHH", data, position + 28)
        local_header = prefix + struct.unpack_from("<I", data, position + 42)[0]
        data[position + 6] = _PLAIN_VERSION
        for flags in (position + 8, local_header + 6):
            data[flags + 1] &= ~(_UTF_8 >> 8)
        position += 46 + sum(lengths)
    return data


class ZipArchive(Archive):
    label = "ZIP"

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        try:
            self._zip = zipfile.ZipFile(file)
        except (UnicodeDecodeError, NotImplementedError):
            if self.size > limits.MAX_FILE_BYTES:
                raise
            file.seek(0)
            self._zip = zipfile.ZipFile(io.BytesIO(_mended(bytearray(file.read()))))
        self.members = {
            number: Member(info.filename, _stored_name(info), info.file_size)
            for number, info in enumerate(self._zip.infolist())
            if not info.filename.endswith("/") and (info.file_size or not info.filename.endswith("\\"))
        }

    @staticmethod
    def recognises(start: bytes) -> bool:
        return start.startswith((b"PK\3\4", b"PK\5\6"))

    def chunks(self, number: int) -> Iterator[bytes]:
        info = copy.copy(self._zip.infolist()[number])
        if info.flag_bits & _ENCRYPTED:
            raise EvidenceUnavailable("encrypted in the ZIP archive")
        info.file_size = sys.maxsize  # the declared size can lie, so read to the end of the stream
        if info.compress_type == zipfile.ZIP_BZIP2:
            yield from self._bzip2_chunks(info)
            return
        with self._zip.open(info) as file:
            yield from chunks_of(file, _LZMA_STEP) if info.compress_type == zipfile.ZIP_LZMA else chunks_of(file)

    def _bzip2_chunks(self, info: zipfile.ZipInfo) -> Iterator[bytes]:
        """zipfile would inflate a few kilobytes to gigabytes in one step. bzip2 has checksums of its own."""
        info.compress_type = zipfile.ZIP_STORED
        del info.CRC
        with self._zip.open(info) as packed, bz2.open(packed) as file:
            yield from chunks_of(cast(IO[bytes], file))
