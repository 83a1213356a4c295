"""What an exact check finds in one file."""

import json
import re
import shlex
from dataclasses import dataclass
from enum import StrEnum

from mepesd_gui.records.provenance import Provenance


class Weight(StrEnum):
    TRACE = "trace"  # a payload, a tool's header or an exact trace: it confirms the file unless `chance` forbids
    SUSPICIOUS = "suspicious"  # no innocent file has shown it, but one could: it makes the file suspected, and no more
    UNEXPLAINED = "unexplained"  # bytes that no one accounts for: no lead, but the owner's checks are not clean
    NOTE = "note"  # what innocent software leaves too: listed with its payload, if any, and nothing more


def payload_text(payload: bytes) -> str:
    return payload.decode(json.detect_encoding(payload), "backslashreplace")


@dataclass(frozen=True)
class Finding:
    check: str
    detail: str  # what it is and where, in our own words: never the payload's content
    weight: Weight = Weight.TRACE
    chance: float = 0.0  # that an innocent file gives such a trace; 0 where it is far below one in a billion
    payload: bytes | None = None  # untrusted
    payload_bytes: int | None = None  # its size, which may be known even where the payload is not
    payload_kind: str = ""  # a file extension from our own validation, such as "txt" or "zip"; never a supplied name
    span: tuple[int, int] | None = None  # start and end in the file's bytes
    reproduce: str = ""  # how to see it with another program; FILE stands for the file
    passphrase: str | None = None  # the one that opened it

    def __post_init__(self) -> None:
        if self.payload is not None:
            object.__setattr__(self, "payload_bytes", len(self.payload))

    @property
    def left_in_file(self) -> bool:
        """Whether the payload is the bytes of `span`. A case would grow too large with every motion photo's video."""
        return self.payload is None and self.span is not None and bool(self.payload_kind)

    @property
    def reproduce_without_passphrase(self) -> str:
        """For everything that leaves the case: the word PASSPHRASE stands where an option gave it."""
        if not self.passphrase:
            return self.reproduce
        given = rf"(\s--?\w+[ =]){re.escape(shlex.quote(self.passphrase))}(?!\S)"
        return re.sub(given, r"\1PASSPHRASE", self.reproduce)


@dataclass(frozen=True)
class CheckResults:
    """What one or more passes of checks made of one file."""

    findings: tuple[Finding, ...] = ()
    ran: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()  # checks that apply, but could not finish
    searchable: tuple[str, ...] = ()  # slow checks that apply
    partial: bool = False  # the file is damaged or cannot be decoded, so the checks saw only some of it
    provenance: Provenance | None = None  # of a JPEG

    @property
    def unsearched(self) -> bool:
        return any(name not in self.ran for name in self.searchable)

    def rules_out(self, search: str) -> bool:
        """Whether this search covered the file, and no check found anything in it."""
        return search in self.ran and not any(each.weight == Weight.TRACE for each in self.findings)


@dataclass(frozen=True)
class CheckPass:
    """Everything that a pass of checks depends on besides the file."""

    slow: bool
    suite: str  # a digest of the checks and their versions
    passphrases: str  # a digest of the analyst's list; empty if there is none
