"""Read evidence. Nothing here, or anywhere else, writes to it."""

import hashlib
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from mepesd_gui.evidence import archives
from mepesd_gui.evidence.archives.interface import OVERINFLATED, START_BYTES, Archive, allowance, explained, spool
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import EvidenceFile, Place

MISSING, CHANGED = "missing since import", "changed since import"
TOO_LARGE = f"over the limit of {limits.MAX_FILE_BYTES >> 30} GiB a file"

_OPEN_ARCHIVES = 2 * limits.MAX_ARCHIVE_DEPTH
_one_reader = threading.RLock()  # threads that share an archive move each other's position in it


@contextmanager
def _regular_file(path: Path) -> Iterator[tuple[int, ...]]:
    """Yields the file's size, then whatever else changes when the file does."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise EvidenceUnavailable("not a regular file")
        yield status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    except (FileNotFoundError, NotADirectoryError):
        raise EvidenceUnavailable(MISSING) from None
    except OSError as error:
        raise EvidenceUnavailable(f"unreadable: {error.strerror or error}") from None


@contextmanager
def _member(path: Path, version: tuple[int, ...], steps: tuple[tuple[int, str], ...]) -> Iterator[tuple[Archive, int]]:
    with _one_reader:
        archive = _archive(path, version, steps[:-1])
        if (number := archive.find(*steps[-1])) is None:
            raise EvidenceUnavailable(MISSING)
        with explained(f"unreadable in the {archive.label} archive"):
            yield archive, number


@lru_cache(maxsize=_OPEN_ARCHIVES)
def _archive(path: Path, version: tuple[int, ...], steps: tuple[tuple[int, str], ...]) -> Archive:
    """Kept open: listing or unpacking an archive for each of its files would take quadratic time."""
    if not steps:
        return archives.open_archive(path.open("rb"))
    inner = spool()
    with _member(path, version, steps) as (outer, number):
        for chunk in outer.chunks(number):
            if inner.tell() > allowance(version[0]):
                raise EvidenceUnavailable(OVERINFLATED)
            inner.write(chunk)
    return archives.open_archive(inner)


def archive_at(place: Place) -> Archive:
    with _regular_file(place.file) as version, _one_reader:
        return _archive(place.file, version, place.steps)


def _read_member(archive: Archive, number: int) -> bytes:
    """The limit applies to the bytes really inflated. Those past the declared size are counted before they are kept."""
    declared = archive.members[number].size
    if declared > limits.MAX_FILE_BYTES:
        raise EvidenceUnavailable(TOO_LARGE)
    kept, total = [], 0
    for chunk in archive.chunks(number):
        if (total := total + len(chunk)) > limits.MAX_FILE_BYTES:
            raise EvidenceUnavailable(TOO_LARGE)
        if total <= declared:
            kept.append(chunk)
    return b"".join(kept if total <= declared else archive.chunks(number))


def read_place(place: Place) -> bytes:
    with _regular_file(place.file) as version:
        if place.member:
            with _member(place.file, version, place.steps) as (archive, number):
                return _read_member(archive, number)
        if version[0] > limits.MAX_FILE_BYTES:
            raise EvidenceUnavailable(TOO_LARGE)
        return place.file.read_bytes()


def read_start(place: Place) -> bytes:
    """Enough to tell what kind of file it is; nothing if it cannot be read."""
    try:
        with _regular_file(place.file) as version:
            if place.member:
                with _member(place.file, version, place.steps) as (archive, number):
                    return next(archive.chunks(number), b"")[:START_BYTES]
            with place.file.open("rb") as file:
                return file.read(START_BYTES)
    except EvidenceUnavailable:
        return b""


def hash_place(place: Place) -> str:
    return hashlib.sha256(read_place(place)).hexdigest()


def problem_of(file: EvidenceFile) -> str | None:
    """Why the file is not the one that was imported."""
    try:
        return None if hash_place(file.place) == file.sha256 else CHANGED
    except EvidenceUnavailable as error:
        return CHANGED if str(error) == TOO_LARGE else str(error)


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
