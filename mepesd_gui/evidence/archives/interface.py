"""What every kind of archive offers."""

import os
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO, ClassVar

from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable

START_BYTES = 512  # enough to tell any kind of file; a tar header is this long
CHUNK_BYTES = 1 << 20
_IN_MEMORY_BYTES = 32 << 20  # more goes to a temporary file, which has no name and ends with the process

OVERINFLATED = f"over the limit: the archive unpacks to more than {limits.MAX_INFLATION} times its size"


@dataclass(frozen=True)
class Member:
    name: str  # as the library gives it; it identifies the member
    stored_name: bytes
    size: int  # as declared


def allowance(archive_size: int) -> int:
    return max(limits.INFLATION_ALLOWANCE, limits.MAX_INFLATION * archive_size)


def spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115


def chunks_of(file: IO[bytes], size: int = CHUNK_BYTES) -> Iterator[bytes]:
    while chunk := file.read(size):
        yield chunk


@contextmanager
def explained(reason: str) -> Iterator[None]:
    """Archive libraries raise every kind of error on odd input."""
    try:
        yield
    except EvidenceUnavailable:
        raise
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise EvidenceUnavailable(f"{reason}: {cause[:120] or type(error).__name__}") from None


class Archive(ABC):
    """Not for several threads at once."""

    label: ClassVar[str]

    def __init__(self, file: IO[bytes]) -> None:
        self.members: dict[int, Member] = {}  # files only, by their number in the archive
        self.fault: str | None = None  # why the list of members may be incomplete
        self.size = self._own(file).seek(0, os.SEEK_END)
        file.seek(0)

    def _own(self, file: IO[bytes]) -> IO[bytes]:
        weakref.finalize(self, file.close)
        return file

    @staticmethod
    @abstractmethod
    def recognises(start: bytes) -> bool: ...

    @abstractmethod
    def chunks(self, number: int) -> Iterator[bytes]:
        """A member's bytes, a bounded amount at a time."""

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {member.name: number for number, member in self.members.items()}

    def find(self, number: int, name: str) -> int | None:
        """The number tells two members of one name apart. The name finds a member that has moved."""
        return number if number in self.members and self.members[number].name == name else self._numbers.get(name)
