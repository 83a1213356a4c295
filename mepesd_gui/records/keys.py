"""Which checks take a key, and what a finding says about its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mepesd_gui.records.findings import Finding, Weight

WORD_SECONDS, DEEP_WORD_SECONDS = 60, 600  # that one analysis spends on trying the case's words

# The quick checks that read the list of passphrases.
KEYED_CHECKS = (
    *("steghide", "outguess", "stegpy-jpeg", "pixelknot", "f5", "f5stegojs", "jphide", "silenteye-jpeg"),
    *("steggy", "stegpy", "openstego", "pixeljihad", "silenteye-bmp"),
)
STEGHIDE_SEEDS, STEGOSUITE_SEEDS = "steghide-seeds", "stegosuite-seeds"
_OPENERS = {STEGHIDE_SEEDS: "steghide", STEGOSUITE_SEEDS: "f5"}  # the quick check that opens what a search found
_DEFAULTS = {"f5": "abc123", "silenteye-jpeg": "SilentEye", "silenteye-bmp": "SilentEye"}  # where a finding names it
_SEEDS = {
    "steghide": (STEGHIDE_SEEDS, re.compile(r"\bseed ([0-9a-f]{8})\b"), 16),
    "f5": (STEGOSUITE_SEEDS, re.compile(r"\bsum to (\d+)"), 10),
}
_AES_BLOCK = 16
_WEAK = 1e-3  # a likelier trace is too common in innocent cases to spend time on
_ORIGIN = "; the passphrase came from "
EXAMINERS_LIST = "the examiner's list"


class Seed(NamedTuple):
    """The number that a tool derives from a passphrase. It finds a message, but does not decrypt it."""

    search: str  # the check that searches for such seeds
    number: int


@dataclass
class Trials:
    """What has been tried on one file. A stamp is a digest of a list, and of the checks that read it."""

    keys: str = ""  # the stamp of the case's known keys, once they have been tried
    hinted: bool = False  # it shows no trace, and has had the likeliest words of the messages around it
    lists: dict[str, tuple[str, int]] = field(default_factory=dict)  # each list of words: its stamp, and how many
    ended: list[str] = field(default_factory=list)  # the stamps of the lists that were tried to their end
    words: int = 0  # in all
    finished: bool = False  # no word was left


def opener(finding: Finding) -> str:
    return _OPENERS.get(finding.check, finding.check)


def chosen_passphrase(finding: Finding) -> str:
    """Empty unless somebody chose it: a tool's default key says nothing about anyone."""
    return "" if finding.passphrase == _DEFAULTS.get(opener(finding)) else finding.passphrase or ""


def seed_in(finding: Finding) -> Seed | None:
    """A case keeps the seed only in the finding's words."""
    if opener(finding) not in _SEEDS:
        return None
    search, pattern, base = _SEEDS[opener(finding)]
    return Seed(search, int(found[1], base)) if (found := pattern.search(finding.detail)) else None


def is_locked(finding: Finding) -> bool:
    """Whether it shows a tool's message that only a passphrase can read."""
    if finding.weight != Weight.TRACE or finding.passphrase is not None or opener(finding) not in KEYED_CHECKS:
        return False
    if finding.check == "steggy":  # its ciphertext is recovered as if it were the message
        return finding.payload_kind == "bin" and (finding.payload_bytes or 0) % _AES_BLOCK == 0
    return not finding.payload_kind


def locks(findings: Sequence[Finding]) -> list[Finding]:
    """Those of one file's findings that a passphrase may turn into a message.

    A strong trace that names no tool counts too, as long as nothing has been recovered from the file.
    """
    traces = [each for each in findings if each.weight == Weight.TRACE]
    unread = not any(each.payload_kind or each.passphrase is not None for each in traces)
    return [each for each in traces if is_locked(each)] or [each for each in traces if unread and each.chance <= _WEAK]


def supersedes(opened: Finding, other: Finding) -> bool:
    """Whether `other` is what the same tool's check could say of the same message without the passphrase."""
    if not chosen_passphrase(opened) or other.passphrase is not None or opener(opened) != opener(other):
        return False
    if (seed := seed_in(opened)) and seed_in(other):
        return seed == seed_in(other)
    return is_locked(other) or other.weight == Weight.NOTE or other.check.startswith("silenteye")


def with_origin(finding: Finding, origin: str) -> Finding:
    """`origin` completes "the passphrase came from", and must not hold the passphrase."""
    return replace(finding, detail=f"{finding.detail}{_ORIGIN}{origin}")


def origin_of(finding: Finding) -> str:
    """Empty if no passphrase opened it, or an earlier release did so."""
    return finding.detail.partition(_ORIGIN)[2]
