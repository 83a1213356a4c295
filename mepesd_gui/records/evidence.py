"""What a case holds about users, files and runs."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NOT_YET_ANALYSED = "not analysed yet"
CASE_DETAILS = ("case number", "examiner", "requester", "description")


def printable(name: str | Path) -> str:
    """Bytes of a file name that are not UTF-8 become escapes such as \\xff."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class Place:
    """Where a file lies."""

    root: Path  # what was imported: a folder or a ZIP archive
    location: str  # below the root; empty for the root itself
    member: str = ""  # inside the ZIP archive at `location`

    @property
    def file(self) -> Path:
        return self.root / self.location


@dataclass(frozen=True)
class Header:
    format: str = ""
    width: int = 0
    height: int = 0
    camera: str = ""
    trailer: str = ""  # what follows the end of the image, in words
    skip_reason: str | None = None


@dataclass(frozen=True)
class EvidenceFile:
    id: int
    user_id: int | None
    place: Place
    path: str  # as shown
    size: int
    sha256: str | None  # None if it could not be read
    format: str
    width: int
    height: int
    camera: str
    trailer: str
    not_analysed: str | None  # the reason
    score: float | None  # in standard deviations of innocent images; None if it carries no weight


@dataclass(frozen=True)
class User:
    id: int
    name: str
    tags: str
    notes: str


@dataclass(frozen=True)
class Run:
    id: int
    started: str
    finished: str | None
    status: str
    program: str
    device: str
    settings: dict[str, Any]
    models: dict[str, str]  # name: SHA-256


@dataclass(frozen=True)
class AuditEntry:
    number: int
    time: str
    actor: str
    action: str
    detail: str
    hash: str
