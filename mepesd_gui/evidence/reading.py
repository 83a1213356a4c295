"""Read evidence. Nothing here, or anywhere else, writes to it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, tee
from typing import TypeVar

from mepesd_gui.evidence.containers.interface import MISSING
from mepesd_gui.evidence.containers.opening import chunks_at, regular_file
from mepesd_gui.evidence.containers.streams import START_BYTES
from mepesd_gui.evidence.reader_process import LOST, each_in_reader, in_reader
from mepesd_gui.imaging.signatures import claimed_format
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import EvidenceFile, Place
from mepesd_gui.records.importing import PlannedFile

CHANGED = "changed since import"
TOO_LARGE = f"over the limit of {limits.MAX_FILE_BYTES >> 30} GiB a file"

_KEPT_UNCOUNTED = 64 << 20  # a larger member is counted before it is kept, since its declared size may lie
_HELD = 1000  # files at a time

File = TypeVar("File", EvidenceFile, PlannedFile)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Digest:
    size: int
    sha256: str
    data: bytes  # all of an image, and only the start of any other file


def _where_safe(function: Callable[[Place], Result], place: Place) -> Result:
    return in_reader(function, place) if place.member else function(place)


def _whole(place: Place) -> bytes:
    if not place.member:
        with regular_file(place.file) as (size, *_):
            if size > limits.MAX_FILE_BYTES:
                raise EvidenceUnavailable(TOO_LARGE)
            return place.file.read_bytes()
    kept, total = [], 0
    for chunk in chunks_at(place):
        if (total := total + len(chunk)) > limits.MAX_FILE_BYTES:
            raise EvidenceUnavailable(TOO_LARGE)
        if total <= _KEPT_UNCOUNTED:
            kept.append(chunk)
    return b"".join(kept if total <= _KEPT_UNCOUNTED else chunks_at(place))


def _start(place: Place) -> bytes:
    return next(chunks_at(place), b"")[:START_BYTES]


def _streamed(place: Place) -> Digest:
    digest, size, start = hashlib.sha256(), 0, b""
    for chunk in chunks_at(place):
        digest.update(chunk)
        size, start = size + len(chunk), start or chunk[:START_BYTES]
    return Digest(size, digest.hexdigest(), start)


def _digest(place: Place) -> Digest:
    if not claimed_format(_start(place)):
        return _streamed(place)
    data = _whole(place)
    return Digest(len(data), hashlib.sha256(data).hexdigest(), data)


def for_each(
    function: Callable[[File], Result], files: Iterable[File], lost: Callable[[File], Result]
) -> Iterator[Result]:
    """Applies a module-level function that reads a file, and raises nothing, in the process where that is safe."""
    for is_member, alike in groupby(files, lambda file: bool(file.place.member)):
        while some := list(islice(alike, _HELD)):
            yield from each_in_reader(function, some, lost) if is_member else map(function, some)


def read_place(place: Place) -> bytes:
    return _where_safe(_whole, place)


def read_start(place: Place) -> bytes:
    """Enough to tell what kind of file it is; nothing if it cannot be read."""
    try:
        return _where_safe(_start, place)
    except EvidenceUnavailable:
        return b""


def digest_place(place: Place) -> Digest:
    """A file that is no image is never held whole, so it may have any size."""
    return _where_safe(_digest, place)


def hash_place(place: Place) -> str:
    return _where_safe(_streamed, place).sha256


def problem_of(file: EvidenceFile) -> str | None:
    """Why the file is not the one that was imported."""
    try:
        return None if hash_place(file.place) == file.sha256 else CHANGED
    except EvidenceUnavailable as error:
        return str(error)


def problems_of(files: Iterable[EvidenceFile]) -> Iterator[tuple[EvidenceFile, str | None]]:
    """Each file, and why it is not the one that was imported. One that several people hold is read once."""
    ahead, groups = tee(list(same) for _, same in groupby(files, lambda file: (file.place, file.sha256)))
    problems = for_each(problem_of, (same[0] for same in ahead), lambda _: LOST)
    return ((file, problem) for same, problem in zip(groups, problems, strict=True) for file in same)


def _md5_of(file: EvidenceFile) -> str | None:
    digests = hashlib.sha256(), hashlib.md5(usedforsecurity=False)
    try:
        for chunk in chunks_at(file.place):
            for digest in digests:
                digest.update(chunk)
    except EvidenceUnavailable:
        return None
    return digests[1].hexdigest() if digests[0].hexdigest() == file.sha256 else None


def md5s_of(files: Iterable[EvidenceFile]) -> Iterator[str | None]:
    """None for a file that is not the one that was imported. In the order of import, each archive is unpacked once."""
    return for_each(_md5_of, files, lambda _: None)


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
            has_grown = str(error) == TOO_LARGE and copy.size <= limits.MAX_FILE_BYTES
            problem = EvidenceUnavailable(CHANGED) if has_grown else error
    raise problem
