"""Read evidence. Nothing here, or anywhere else, writes to it."""

import hashlib
import lzma
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import EvidenceFile, Place

MISSING, CHANGED = "missing since import", "changed since import"
TOO_LARGE = f"over the limit of {limits.MAX_FILE_BYTES >> 30} GiB a file"


@lru_cache(maxsize=2)
def _archive(path: Path, version: tuple[int, int]) -> zipfile.ZipFile:
    """Kept open: listing a large archive for each of its files would take quadratic time."""
    return zipfile.ZipFile(path)


def open_archive(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _archive(path, (status.st_mtime_ns, status.st_size))


def member_of(place: Place) -> zipfile.ZipInfo:
    """A member is named by its number too, since an archive may hold one name twice."""
    number, _, name = place.member.partition(":")
    archive = open_archive(place.file)
    listed = archive.infolist()[int(number) : int(number) + 1]
    return listed[0] if listed and listed[0].filename == name else archive.getinfo(name)


@contextmanager
def _stream(place: Place) -> Iterator[tuple[IO[bytes], int]]:
    try:
        status = place.file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise EvidenceUnavailable("not a regular file")
        if not place.member:
            with place.file.open("rb") as file:
                yield file, status.st_size
            return
        member = member_of(place)
        if member.flag_bits & 1:
            raise EvidenceUnavailable("encrypted in the ZIP archive")
        with open_archive(place.file).open(member) as file:
            yield file, member.file_size
    except (FileNotFoundError, NotADirectoryError, KeyError):
        raise EvidenceUnavailable(MISSING) from None
    except OSError as error:
        raise EvidenceUnavailable(f"unreadable: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError) as error:
        raise EvidenceUnavailable(f"unreadable in the ZIP archive: {error}") from None


def read_place(place: Place) -> bytes:
    with _stream(place) as (file, size):
        if size > limits.MAX_FILE_BYTES:
            raise EvidenceUnavailable(TOO_LARGE)
        return file.read()


def hash_place(place: Place) -> str:
    return hashlib.sha256(read_place(place)).hexdigest()


def read_original(copies: Iterable[EvidenceFile]) -> bytes:
    """The bytes that were imported, from the first copy that still has them."""
    problem = EvidenceUnavailable(MISSING)
    for copy in copies:
        try:
            data = read_place(copy.place)
            if hashlib.sha256(data).hexdigest() == copy.sha256:
                return data
            problem = EvidenceUnavailable(CHANGED)
        except EvidenceUnavailable as error:
            problem = EvidenceUnavailable(CHANGED) if str(error) == TOO_LARGE else error
    raise problem
