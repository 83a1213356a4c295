"""What a case holds about users, files and runs."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.messages import ChatLine, storable

NOT_YET_ANALYSED = "not analysed yet"
_NEXT_ARCHIVE = "\x1f"  # separates the members of nested containers
CASE_DETAILS = ("case number", "examiner", "requester", "description")


def printable(name: str | bytes | Path) -> str:
    """Bytes of a file name that are not UTF-8 become escapes such as \\xff."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def file_uri(path: PurePath) -> str:
    """SQLite refuses a server in the host's place, so that of a network share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def composed(name: str) -> str:
    """macOS stores "é" as two characters and other systems as one. They are one name."""
    return unicodedata.normalize("NFC", name)


def person_name(typed: str) -> str:
    if not (name := " ".join(composed(printable(typed)).replace("\0", " ").split())):
        raise MepesdError("A person's name cannot be empty.")
    return name


class Contents(StrEnum):
    """What is known of the files inside a file."""

    PLAIN = ""  # it is no container
    OPENED = "opened"  # they are listed on their own
    NO_IMAGES = "no images"
    UNOPENED = "unopened"  # some or all of them could not be reached


@dataclass(frozen=True)
class Place:
    """Where a file lies."""

    root: Path  # what was imported: a folder, a container or a single file
    location: str  # below the root; empty for the root itself
    member: str = ""  # "NUMBER:NAME" inside the container at `location`, and so on for each container inside that
    keys: tuple[str, ...] = field(default=(), compare=False, repr=False)  # which may unlock those containers

    @property
    def file(self) -> Path:
        return self.root / self.location

    def inside(self, number: int, name: str) -> "Place":
        outer = self.member + _NEXT_ARCHIVE if self.member else ""
        return Place(self.root, self.location, f"{outer}{number}:{name.replace(_NEXT_ARCHIVE, chr(0))}", self.keys)

    @property
    def steps(self) -> tuple[tuple[int, str], ...]:
        """The member's number and name in each container, from the outermost in."""
        steps = (step.partition(":") for step in self.member.split(_NEXT_ARCHIVE) if step)
        return tuple(
            (int(number) if number.isdecimal() else -1, name.replace("\0", _NEXT_ARCHIVE)) for number, _, name in steps
        )

    @property
    def containers(self) -> list["Place"]:
        """Those that it lies in, from the outermost in."""
        steps = self.member.split(_NEXT_ARCHIVE) if self.member else []
        return [Place(self.root, self.location, _NEXT_ARCHIVE.join(steps[:depth])) for depth in range(len(steps))]

    @property
    def identity(self) -> tuple[object, ...]:
        """Stays the same when an archive is reordered, or its names are spelled the other Unicode way."""
        return self.root, composed(self.location), *(composed(name) for _, name in self.steps)


@dataclass(frozen=True)
class Message:
    """How a file was sent. All is empty for a file that is not from a chat export."""

    sender: str = ""  # the name as the export shows it
    sender_id: str = ""  # such as "Telegram user123", where the export has ids
    sent: str = ""  # the time as the export writes it: WhatsApp names neither its date order nor its zone
    chat: str = ""
    # Readers of evidence fill these. A stored file's are empty: `Case.messages` gives them.
    caption: str = ""
    before: tuple[ChatLine, ...] = field(default=(), repr=False)
    after: tuple[ChatLine, ...] = field(default=(), repr=False)

    @property
    def heading(self) -> dict[str, str]:
        return {"sender": self.sender, "sender_id": self.sender_id, "sent": self.sent, "chat": self.chat}

    def cleaned(self) -> "Message":
        sender, sender_id, sent, chat = (" ".join(composed(storable(each)).split()) for each in self.heading.values())
        return Message(sender, sender_id, sent, chat, storable(self.caption), self.before, self.after)


BARE = "bare"  # the arrangement of a file with no metadata, as a programming library writes it


@dataclass(frozen=True)
class Header:
    format: str = ""
    width: int = 0
    height: int = 0
    camera: str = ""
    trailer: str = ""  # what follows the end of the image, in words
    skip_reason: str | None = None
    arrangement: str = ""  # BARE, or a digest of the names of its first parts, which files of one writer share


class Queued(NamedTuple):
    """What is known of an image before it is examined."""

    sha256: str
    user_id: int
    path: str
    format: str
    pixels: int
    size: int
    camera: str
    arrangement: str
    containers: Sequence[Place]  # that it lies in, from the outermost in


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
    message: Message = Message()
    excluded: str | None = None  # the examiner's reason for leaving it out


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
    state: str | None = None  # a digest of the whole case at that moment; format 1 had none
