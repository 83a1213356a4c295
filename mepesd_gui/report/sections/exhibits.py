"""The exhibits: each file's hash, source and findings, and how to check them with another program."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from mepesd_gui.records.findings import Finding
from mepesd_gui.records.keys import origin_of
from mepesd_gui.records.methods import STEGHIDE
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow
from mepesd_gui.report import charts, findings
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.materials import ExhibitMaterial
from mepesd_gui.report.parts import Fact, Svg
from mepesd_gui.report.person import unsearched_text
from mepesd_gui.report.sections import pictures
from mepesd_gui.report.words import counted, decimal, listed, paragraph, sentence

MOST_UNCHOSEN = 12  # files that stand in for exhibits, when the examiner chose none
_MOST_FINDINGS = 5  # of one file, so that an exhibit fits a page
_TEXT_CHARACTERS, _TEXT_LINES, _HEX_BYTES, _HEX_A_LINE = 1500, 24, 128, 32  # of one exhibit's payloads together
_GUESSABLE_BYTES = 32  # the hash of a shorter payload could give it away to someone who tries candidates


@dataclass(frozen=True)
class Contents:
    """The start of a payload."""

    title: str
    lines: list[str]


@dataclass(frozen=True)
class ShownFinding:
    headline: str
    details: str
    sha256: str  # of the payload
    command: str  # if it is short
    appendix: int | None  # or else its number there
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
    shown: list[Exhibit]
    long_commands: list[str]  # for the appendix, each once


def shown_files(record: CaseRecord) -> list[FileRow]:
    chosen = sorted((row for row in record.files if row.note.exhibit), key=lambda row: row.note.exhibit or 0)
    return chosen or record.carriers[:MOST_UNCHOSEN]


def _introduction(record: CaseRecord) -> str:
    shown, carriers = shown_files(record), len(record.carriers)
    if not shown:
        return "The examiner chose no exhibits, and no single file is confirmed or suspected."
    if shown[0].note.exhibit:
        left = sum(not row.note.exhibit for row in record.carriers)
        more = f"The manifest lists {counted(left, 'other confirmed or suspected file')}." * bool(left)
        return paragraph(f"The examiner chose {counted(len(shown), 'exhibit')}.", more)
    which = "all the" if len(shown) == carriers else f"the first {len(shown)} of the {carriers:,}"
    return f"The examiner chose no exhibits, so these are {which} confirmed or suspected files."


def _left_out(options: ReportOptions) -> str:
    included = {"pictures": options.images, "recovered data": options.payloads, "passphrases": options.passphrases}
    names = [name for name, wanted in included.items() if not wanted]
    return paragraph(
        sentence(f"this report leaves out {listed(names)}") * bool(names),
        "The pictures are blurred." * (options.blur and options.images),
    )


def _contents(finding: Finding, payload: bytes, sharing: int) -> Contents:
    """`sharing` payloads have to fit the page."""
    if finding.payload_kind in ("txt", "b64"):
        text = payload[: 4 * _TEXT_CHARACTERS + 4].decode(errors="backslashreplace").replace("\r\n", "\n")
        lines = text[: _TEXT_CHARACTERS // sharing].split("\n")[: _TEXT_LINES // sharing]
        whole = "\n".join(lines) == text
        return Contents("The recovered text" if whole else "The start of the recovered text", lines)
    start = payload[:_HEX_BYTES]
    return Contents(
        f"The first {counted(len(start), 'recovered byte')}, in hexadecimal",
        [start[at : at + _HEX_A_LINE].hex(" ") for at in range(0, len(start), _HEX_A_LINE)],
    )


def _finding(
    row: FileRow, finding: Finding, options: ReportOptions, sharing: int, long_commands: list[str]
) -> ShownFinding:
    """A long command is added to `long_commands`."""
    headline, details, payload = findings.headline(finding), findings.details(finding), finding.payload
    opened = ""
    if finding.passphrase and options.passphrases:
        opened = f"The passphrase is “{finding.passphrase}”."
    elif finding.passphrase and not origin_of(finding):
        opened = "A passphrase opened it."
    command = finding.reproduce if options.passphrases else finding.reproduce_without_passphrase
    is_long = len(command) > findings.LONGEST_COMMAND
    if is_long and command not in long_commands:
        long_commands.append(command)
    hashed = payload is not None and (options.payloads or len(payload) >= _GUESSABLE_BYTES)
    return ShownFinding(
        headline=headline * (headline != details),
        details=paragraph(details, findings.caution(finding), opened),
        sha256=hashlib.sha256(payload or b"").hexdigest() if hashed else "",
        command="" if is_long else command,
        appendix=long_commands.index(command) + 1 if is_long else None,
        place=charts.span_chart(finding.span, row.file.size) if finding.span else None,
        contents=_contents(finding, payload, sharing) if options.payloads and payload else None,
    )


def _statistics(row: FileRow, threshold: float | None) -> str:
    """A confirmed file does not rest on them."""
    result = row.result
    if result.status == CONFIRMED:
        return ""
    said = [findings.meaning(row)]
    if result.score is not None and threshold is not None:
        said.append(f"Its score is {decimal(result.score, 1)}, and here a file is suspected from {threshold:.1f}.")
    if result.family:
        said += [findings.statistics_text(row), result.reason and sentence(result.reason)]
    if result.family == STEGHIDE.method and not row.has_trace:
        said.append("The command “stegseek --seed FILE” tests it for a Steghide message.")
    return paragraph(*said, findings.sample_text(row), unsearched_text(result.unsearched, "this file"))


def _exhibit(
    record: CaseRecord, number: int, material: ExhibitMaterial, options: ReportOptions, long_commands: list[str]
) -> Exhibit:
    row, weightiest = material.drawn.row, material.findings[:_MOST_FINDINGS]
    file, message = row.file, row.file.message
    sent = (message.sender and f"by {message.sender}", message.sender_id and f"({message.sender_id})")
    when = (message.chat and f"in “{message.chat}”", message.sent and f"at {message.sent}, as the export gives it")
    facts = {
        "Holder": row.user or "nobody",
        "Sent": paragraph(*sent, *when),
        "Source": record.source_of(file),
        "File": ", ".join(
            filter(None, (file.format, f"{file.width}×{file.height}" * bool(file.width), counted(file.size, "byte")))
        ),
        "Written": sentence(row.provenance.words) if row.provenance and row.result.status != CONFIRMED else "",
        "Tags": row.note.tags,
    }
    more, sharing = len(material.findings) - len(weightiest), sum(bool(each.payload) for each in weightiest)
    return Exhibit(
        title=f"Exhibit {row.note.exhibit}" if row.note.exhibit else f"File {number}",
        path=file.path,
        status=findings.STATUS_WORDS[row.standing],
        carrier=row.result.status in (CONFIRMED, SUSPECTED),
        fault=sentence(f"this file is {fault}") if (fault := record.faults.get(file.id)) else "",
        facts=[Fact(*each) for each in facts.items() if each[1]],
        sha256=file.sha256 or "none: the file could not be read",
        pictures=pictures.describe(material.drawn),
        findings=[_finding(row, each, options, sharing, long_commands) for each in weightiest],
        remarks=paragraph(
            _statistics(row, record.outcome.file_threshold if record.outcome else None),
            f"“mepesd files --json” lists {counted(more, 'more finding')}." * bool(more),
        ),
        note=row.note.note.splitlines(),
    )


def describe(record: CaseRecord, materials: Sequence[ExhibitMaterial], options: ReportOptions) -> Exhibits:
    """`materials` are those of the `shown_files`."""
    long_commands: list[str] = []
    shown = [_exhibit(record, number, each, options, long_commands) for number, each in enumerate(materials, 1)]
    checkable = any(finding.command or finding.appendix for each in shown for finding in each.findings)
    about = paragraph(
        _introduction(record),
        _left_out(options) * bool(shown),
        "Each command checks a finding with another program, on a copy named FILE." * checkable,
    )
    return Exhibits(about, shown, long_commands)
