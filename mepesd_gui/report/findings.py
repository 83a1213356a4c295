"""What was found in one file, in the words that every output uses."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from mepesd_gui.records.domains import JPEG
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.pairs import PAIR_CHECK
from mepesd_gui.records.provenance import CAMERA
from mepesd_gui.records.results import (
    CHECKS_ONLY,
    CONFIRMED,
    NOT_EXAMINED,
    NOTHING_FOUND,
    OPENED,
    SUSPECTED,
    UNCONFIRMED,
    FileRow,
)
from mepesd_gui.report.words import counted, listed, paragraph, sentence, size

STATUS_WORDS = {
    CONFIRMED: "Confirmed",
    SUSPECTED: "Suspected",
    UNCONFIRMED: "Unconfirmed",
    NOTHING_FOUND: "Nothing found",
    CHECKS_ONLY: "Checks only",
    NOT_EXAMINED: "Not examined",
    OPENED: "Opened",
}
_TALLY_WORDS = STATUS_WORDS | {CHECKS_ONLY: "given the exact checks only"}
# By check. One that is in neither table is titled by what it found.
TOOLS = {
    "steghide": "Steghide",
    "steghide-seeds": "Steghide",
    "outguess": "OutGuess",
    "jsteg-go": "Jsteg",
    "jsteg": "Jsteg",
    "f5": "F5 or Stegosuite",
    "stegosuite-seeds": "F5 or Stegosuite",
    "f5stegojs": "f5stegojs",
    "pixelknot": "PixelKnot",
    "jphide": "JPHide",
    "silenteye-jpeg": "SilentEye",
    "silenteye-bmp": "SilentEye",
    "stegpy-jpeg": "stegpy",
    "stegpy": "stegpy",
    "stegano": "Stegano",
    "steggy": "steggy",
    "openstego": "OpenStego",
    "stepic": "stepic",
    "stego-lsb": "stego-lsb",
    "wbstego": "wbStego",
    "pixeljihad": "PixelJihad",
    "gifshuffle": "gifshuffle",
    "imgsteg": "imgsteg",
    "camouflage": "Camouflage",
}
PLACES = {
    "bit-streams": "Data in the pixels",
    "low-planes": "A second picture in the pixels",
    "opaque-alpha": "Data in the transparency",
    "converted-jpeg": "Changed pixels",
    "generator-prompt": "An image generator's prompt",
    "cut-size": "A part of the picture that is not shown",
    "container": "Data outside the picture",
    PAIR_CHECK: "A changed copy",
}
_KINDS = {
    **dict.fromkeys(("txt", "b64"), "Text"),
    **dict.fromkeys(("png", "jpg", "gif", "bmp", "webp", "heic"), "A picture"),
    **dict.fromkeys(("zip", "7z", "rar"), "An archive"),
    **dict.fromkeys(("pdf", "doc"), "A document"),
    **dict.fromkeys(("mp4", "avi", "wav", "ogg", "mp3"), "A recording"),
    **dict.fromkeys(("pgp", "enc", "age", "aes"), "An encrypted file"),
    **dict.fromkeys(("exe", "elf"), "A program"),
    "bin": "Data of an unknown kind",
}
_CAUTIONS = {
    Weight.TRACE: "",
    Weight.SUSPICIOUS: "No innocent cause is known, but this is no proof of hiding.",
    Weight.UNEXPLAINED: "Nothing accounts for this, but it is no proof of hiding.",
    Weight.NOTE: "Innocent software leaves this too.",
}
_ENCRYPTED = re.compile(r"(?<!not )\bencrypted\b")
_ESTIMATE = "; that carries "  # from here on, the finding of a changed copy estimates the size of the data
_NEGLIGIBLE = 1e-9  # a smaller chance is not worth a figure
SAMPLED = "{} as a camera wrote {}. The statistics read only part of such a file, and cannot rule out careful hiding."
LONGEST_COMMAND = 90  # characters; a longer one would crowd out the finding


def _is_unread(finding: Finding) -> bool:
    return bool(finding.payload_bytes) and not finding.payload_kind and finding.payload is None


def told_once(findings: Iterable[Finding]) -> list[Finding]:
    """The findings of one file, the most telling first, with one size for one message.

    A header that a search found is left out once a passphrase has opened the same tool's message.
    """
    every = list(findings)
    opened = {TOOLS.get(each.check) for each in every if each.payload_kind} - {None}
    kept = [each for each in every if not (_is_unread(each) and TOOLS.get(each.check) in opened)]
    if any(each.payload_bytes and each.check in TOOLS for each in kept):
        kept = [
            replace(each, detail=each.detail.partition(_ESTIMATE)[0]) if each.check == PAIR_CHECK else each
            for each in kept
        ]
    return sorted(kept, key=lambda each: (list(Weight).index(each.weight), not each.payload_bytes))


def title(finding: Finding) -> str:
    """The tool or the place, and the size."""
    name = TOOLS.get(finding.check) or PLACES.get(finding.check) or ("Data" if finding.payload_bytes else "A trace")
    return f"{name}, {size(finding.payload_bytes)}" if finding.payload_bytes else name


def details(finding: Finding) -> str:
    """The check's own account. A tool's name keeps its small letter."""
    starts_with_tool = finding.detail.startswith(tuple(TOOLS.values()))
    return f"{finding.detail}." if starts_with_tool else sentence(finding.detail)


def headline(finding: Finding) -> str:
    """What was found, and whether it could be read. Without hidden data, there are only the details to give."""
    if not finding.payload_bytes or finding.weight != Weight.TRACE:
        return details(finding)
    if finding.payload_kind:
        return f"{title(finding)}. {_KINDS.get(finding.payload_kind, 'A file')} was recovered."
    if finding.check in TOOLS and finding.passphrase is None and _ENCRYPTED.search(finding.detail):
        return f"{title(finding)}, encrypted. The passphrase is needed to read it."
    return f"{title(finding)}. It could not be read."


def caution(finding: Finding) -> str:
    """How far an innocent file may show the same."""
    if finding.check == PAIR_CHECK:  # its chance is a nominal cap, and no measured rate
        return "A comparison alone can only make a file suspected, never confirmed."
    if finding.chance <= _NEGLIGIBLE:
        return _CAUTIONS[finding.weight]
    odds = f"Chance would give this in about 1 in {float(f'{1 / finding.chance:.2g}'):,.0f} innocent files."
    return paragraph(_CAUTIONS[finding.weight], odds)


def statistics_text(row: FileRow) -> str:
    """Empty unless the file's own statistics pass the threshold."""
    family = row.result.family
    return family and f"The statistics are most like {FAMILIES[family].label} embedding."


def sample_text(row: FileRow) -> str:
    """Empty unless the statistics took the file for a camera's own."""
    scores = row.result.scores
    return SAMPLED.format("This file is", "it") * bool(
        row.provenance and row.provenance.kind == CAMERA and scores and JPEG.reference.method not in scores
    )


def reason_text(row: FileRow) -> str:
    """What was not looked at, or where the statistics see a change."""
    if not row.checks_only:
        return row.result.reason and sentence(row.result.reason)
    checks = "ran" if row.has_trace else "found nothing"
    return f"The exact checks {checks}, but the statistics skipped it ({row.result.reason})."


def finding_line(row: FileRow) -> str:
    """For a list of files: the main findings, or else what was not looked at."""
    with_data = [each for each in row.findings if each.payload_bytes and each.weight == Weight.TRACE]
    if with_data:
        return paragraph(*dict.fromkeys(map(headline, with_data)))
    return paragraph(*map(headline, row.findings), statistics_text(row), reason_text(row))


def meaning(row: FileRow) -> str:
    """Of the file's status."""
    ordinary = " What is listed below is ordinary." * bool(row.findings)
    return {
        CONFIRMED: "Neither chance nor ordinary editing explains what was found.",
        SUSPECTED: "Innocent files rarely look like this one, but that is not proof.",
        UNCONFIRMED: "Something was found, but chance or ordinary software could explain it. Judge it yourself.",
        NOTHING_FOUND: f"Every quick check that applies ran, and none showed hidden data.{ordinary}",
        CHECKS_ONLY: f"{reason_text(row)}{ordinary}",
        NOT_EXAMINED: reason_text(row),
        OPENED: reason_text(row),
    }[row.standing]


def tally(counts: Mapping[str, int]) -> str:
    """`counts` has the files of each standing."""
    return listed(f"{counts[name]:,} {word.lower()}" for name, word in _TALLY_WORDS.items() if counts.get(name))


def files_tally(counts: Mapping[str, int]) -> str:
    return f"{counted(sum(counts.values()), 'file')}: {tally(counts) or 'none'}."
