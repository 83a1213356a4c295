"""What ties people or files together, and when the carriers were sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.keys import Trials
from mepesd_gui.records.messages import Conversation


class LinkKind(StrEnum):
    PAYLOAD = "payload"
    KEY = "key"
    CARRIER = "carrier"
    ORIGINAL = "original"


class HeldCopy(NamedTuple):
    id: int
    user: str
    path: str
    sha256: str
    sender: str
    sent: str  # as the export writes it
    chat: str


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    about: str  # a sentence, which never holds the key or the payload
    files: tuple[HeldCopy, ...]  # by holder and path
    originals: frozenset[str] = frozenset()  # the hashes of those that the others were made from

    @cached_property
    def users(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.user for each in self.files))


class Sending(NamedTuple):
    file: HeldCopy
    status: str
    time: datetime | None  # in UTC if the export names its zone; None if it cannot be read
    guessed: bool  # the chat does not show whether the day or the month comes first


class Opening(NamedTuple):
    """A file that a passphrase opened."""

    path: str
    origin: str  # of the passphrase; empty if an earlier release opened it


@dataclass(frozen=True)
class Links:
    links: Sequence[Link] = ()  # those between people come first; their numbers count from 1
    sent: Sequence[Sending] = ()  # the earliest first
    opened: Sequence[Opening] = ()
    locked: int = 0  # files that hold a tool's message, which no passphrase has opened
    words_left: int = 0  # those of them that have not had all of the case's words
    awaiting: int = 0  # files that no analysis covers yet


class Tie(NamedTuple):
    """How another file is tied to the one in view."""

    words: str
    file: HeldCopy


@dataclass(frozen=True)
class Comparison:
    original: EvidenceFile
    changed: EvidenceFile
    finding: Finding  # of the changed file
    told: bool  # whether it is known which is which


@dataclass(frozen=True)
class FileContext:
    """What the rest of the case says about one file."""

    said: Conversation = Conversation()
    ties: Sequence[Tie] = ()
    comparison: Comparison | None = None
    trials: Trials | None = None
