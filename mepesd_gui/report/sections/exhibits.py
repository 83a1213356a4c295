"""The exhibits: each file's hash, source and findings, and how to check them with another program."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.methods import FAMILIES, STEGHIDE
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow
from mepesd_gui.report import charts
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.custody_files import source_of
from mepesd_gui.report.file_tables import STATUS_WORDS
from mepesd_gui.report.materials import ExhibitMaterial
from mepesd_gui.report.parts import Fact, Svg
from mepesd_gui.report.sections import pictures
from mepesd_gui.report.words import counted, decimal, sentence

MOST_UNCHOSEN = 12  # files that stand in for exhibits, when the examiner chose none
_MOST_FINDINGS = 6  # of one file, so that an exhibit fits a page or two
_TEXT_CHARACTERS, _TEXT_LINES, _HEX_BYTES, _HEX_A_LINE = 1500, 30, 128, 32  # of a payload that is included
_GUESSABLE_BYTES = 32  # the hash of a shorter payload could give it away to someone who tries candidates
_WEIGHT_WORDS = {
    Weight.TRACE: "",
    Weight.UNEXPLAINED: " Nothing accounts for this, but it is no proof of hiding.",
    Weight.NOTE: " Innocent software leaves this too.",
}


@dataclass(frozen=True)
class Contents:
    """The start of a payload."""

    title: str
    lines: list[str]


@dataclass(frozen=True)
class ShownFinding:
    words: str
    sha256: str  # of the payload
    command: str
    place: Svg | None
    contents: Contents | None


@dataclass(frozen=True)
class Exhibit:
    title: str
    path: str
    status: str
    carrier: bool  # it is confirmed or suspected
    fault: str
    facts: list[Fact]
    sha256: str
    pictures: pictures.Pictures
    findings: list[ShownFinding]
    remarks: str
    note: list[str]


@dataclass(frozen=True)
class Exhibits:
    about: str
    left_out: str
    shown: list[Exhibit]


def shown_files(record: CaseRecord) -> list[FileRow]:
    chosen = sorted((row for row in record.files if row.note.exhibit), key=lambda row: row.note.exhibit or 0)
    return chosen or record.carriers[:MOST_UNCHOSEN]


def _introduction(record: CaseRecord) -> str:
    shown, carriers = shown_files(record), len(record.carriers)
    if not shown:
        return "The examiner chose no exhibits, and no single file is confirmed or suspected."
    if shown[0].note.exhibit:
        left = sum(not row.note.exhibit for row in record.carriers)
        more = f" Section 4 and the manifest list {counted(left, 'other confirmed or suspected file')}." if left else ""
        return f"The examiner chose {counted(len(shown), 'exhibit')}.{more}"
    which = "every file" if len(shown) == carriers else f"the first {len(shown)} of the {carriers:,} files"
    return f"The examiner chose no exhibits, so this section shows {which} that the program confirmed or suspects."


def _contents(finding: Finding, payload: bytes) -> Contents:
    if finding.payload_kind in ("txt", "b64"):
        text = payload[: 4 * _TEXT_CHARACTERS + 4].decode(errors="backslashreplace").replace("\r\n", "\n")
        lines = text[:_TEXT_CHARACTERS].split("\n")[:_TEXT_LINES]
        whole = "\n".join(lines) == text
        return Contents("The recovered text" if whole else "The start of the recovered text", lines)
    start = payload[:_HEX_BYTES]
    return Contents(
        f"The first {counted(len(start), 'recovered byte')}, in hexadecimal",
        [start[at : at + _HEX_A_LINE].hex(" ") for at in range(0, len(start), _HEX_A_LINE)],
    )


def _odds(chance: float) -> str:
    return "fewer than 1 in a billion" if chance < 1e-9 else f"about 1 in {float(f'{1 / chance:.2g}'):,.0f}"


def _finding(row: FileRow, finding: Finding, options: ReportOptions) -> ShownFinding:
    said, payload = sentence(finding.detail) + _WEIGHT_WORDS[finding.weight], finding.payload
    if finding.chance:
        said += f" Chance would give such a match in {_odds(finding.chance)} innocent files."
    if payload is not None:
        kind = f" of type {finding.payload_kind}" if finding.payload_kind not in ("", "bin") else ""
        said += f" Recovered: {counted(len(payload), 'byte')}{kind}{'' if options.payloads else ', not shown here'}."
    elif finding.weight == Weight.TRACE and not any(each.payload_kind for each in row.findings):
        said += " No data was recovered."
    if finding.passphrase:
        said += f" Passphrase: “{finding.passphrase}”." if options.passphrases else " The passphrase is not shown here."
    hashed = payload is not None and (options.payloads or len(payload) >= _GUESSABLE_BYTES)
    return ShownFinding(
        words=said,
        sha256=hashlib.sha256(payload or b"").hexdigest() if hashed else "",
        command=finding.reproduce if options.passphrases else finding.reproduce_without_passphrase,
        place=charts.span_chart(finding.span, row.file.size) if finding.span else None,
        contents=_contents(finding, payload) if options.payloads and payload else None,
    )


def _statistics(row: FileRow, threshold: float | None) -> str:
    result = row.result
    if result.score is None or threshold is None:
        return sentence(f"not judged: {result.reason}") if result.reason else ""
    said = f"File score {decimal(result.score, 1)}; in this case a file is suspected from {threshold:.1f}."
    if result.family:
        said += f" The traces are most like {FAMILIES[result.family].label} embedding."
    elif result.status == CONFIRMED:
        said += " Statistics alone would have missed it."
    return f"{said} {sentence(result.reason)}" if result.reason else said


def _exhibit(record: CaseRecord, number: int, material: ExhibitMaterial, options: ReportOptions) -> Exhibit:
    row, findings = material.drawn.row, material.findings
    file, message = row.file, row.file.message
    sent = (message.sender and f"by {message.sender}", message.sender_id and f"({message.sender_id})")
    when = (message.chat and f"in “{message.chat}”", message.sent and f"at {message.sent}, as the export gives it")
    shape = file.width and f"{file.width:,} × {file.height:,} pixels"
    facts = {
        "Held by": row.user or "nobody",
        "Sent": " ".join(filter(None, (*sent, *when))),
        "Source": source_of(file.place),
        "File": ", ".join(filter(None, (file.format, shape or "", counted(file.size, "byte")))),
        "Provenance": sentence(row.provenance.words) if row.provenance else "",
        "Statistics": _statistics(row, record.outcome.file_threshold),
        "Examiner's tags": row.note.tags,
    }
    weightiest = sorted(findings, key=lambda each: list(Weight).index(each.weight))[:_MOST_FINDINGS]
    remarks = []
    if more := len(findings) - len(weightiest):
        remarks.append(f"The command “mepesd files --json” lists {counted(more, 'more finding')}.")
    if row.result.family and not row.has_trace:
        remarks.append(
            "Statistics are no proof, and no other program computes this score. Section 7 says how to repeat it."
        )
    if row.result.unsearched:
        remarks.append("The slow search for Steghide did not reach this file.")
    if row.result.family == STEGHIDE.method and not row.has_trace:
        remarks.append("The program Stegseek tests it for a Steghide message: “stegseek --seed FILE”.")
    return Exhibit(
        title=f"Exhibit {row.note.exhibit}" if row.note.exhibit else f"File {number}",
        path=file.path,
        status=STATUS_WORDS[row.result.status],
        carrier=row.result.status in (CONFIRMED, SUSPECTED),
        fault=sentence(f"this file is {fault}") if (fault := record.faults.get(file.id)) else "",
        facts=[Fact(*each) for each in facts.items() if each[1]],
        sha256=file.sha256 or "none: the file could not be read",
        pictures=pictures.describe(material.drawn),
        findings=[_finding(row, each, options) for each in weightiest],
        remarks=" ".join(remarks),
        note=row.note.note.splitlines(),
    )


def _left_out(options: ReportOptions) -> str:
    included = {"pictures": options.images, "recovered data": options.payloads, "passphrases": options.passphrases}
    names = [name for name, wanted in included.items() if not wanted]
    return f"Left out of this report: {', '.join(names)}." if names else ""


def describe(record: CaseRecord, materials: Sequence[ExhibitMaterial], options: ReportOptions) -> Exhibits:
    """`materials` are those of the `shown_files`."""
    shown = [_exhibit(record, number, each, options) for number, each in enumerate(materials, 1)]
    return Exhibits(_introduction(record), _left_out(options), shown)
