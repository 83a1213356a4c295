"""What the case says about one file, as the window lays it out."""

from dataclasses import replace

from mepesd_gui.records.findings import Finding
from mepesd_gui.records.keys import origin_of
from mepesd_gui.records.methods import FAMILIES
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
from mepesd_gui.report import findings
from mepesd_gui.report.charts import PALETTE
from mepesd_gui.report.findings import finding_line as finding_line
from mepesd_gui.report.person import unsearched_text
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted, decimal, paragraph

STATUS_COLOURS = {
    CONFIRMED: PALETTE[1],
    SUSPECTED: PALETTE[4],
    UNCONFIRMED: PALETTE[3],
    NOTHING_FOUND: PALETTE[0],
    CHECKS_ONLY: PALETTE[6],
    NOT_EXAMINED: PALETTE[6],
    OPENED: PALETTE[6],
}
finding_title = findings.title


def _found(finding: Finding, is_first: bool) -> list[str]:
    lines = [paragraph("Also found:" * (not is_first), findings.headline(finding), findings.caution(finding))]
    if finding.passphrase is not None:
        lines.append(f"Passphrase: {finding.passphrase or '(empty)'}")
    return lines + [f"It came from {origin_of(finding)}."] * bool(origin_of(finding))


def _details(finding: Finding) -> list[str]:
    if origin := origin_of(finding):  # which is told beside the passphrase
        finding = replace(finding, detail=finding.detail.removesuffix(origin).rpartition(";")[0])
    said = [findings.details(finding)] if findings.details(finding) != findings.headline(finding) else []
    if finding.span:
        said.append(f"It lies in bytes {finding.span[0]:,} to {finding.span[1] - 1:,} of the file.")
    elif finding.payload_kind and (finding.payload_bytes or 0) >= 1000:
        said.append(f"Its exact size is {counted(finding.payload_bytes or 0, 'byte')}.")
    is_short = 0 < len(finding.reproduce) <= findings.LONGEST_COMMAND
    return [paragraph(*said), f"To check it with another program: {finding.reproduce}" * is_short]


def account(row: FileRow) -> str:
    """As paragraphs: the status and what was found, then the details and the scores."""
    result = row.result
    status = [f"{findings.STATUS_WORDS[row.standing]}. {findings.meaning(row)}"]
    rest = "" if (reason := findings.reason_text(row)) in status[0] else reason
    if row.awaiting and rest:
        rest = "The rest of this file's analysis has not finished."
    details = [line for each in row.findings for line in _details(each) if line]
    if any(len(each.reproduce) > findings.LONGEST_COMMAND for each in row.findings):
        details.append("For an exhibit, the report gives a script that checks this with another program.")
    scores = [
        f"{decimal(score, 1):>5}  {FAMILIES[family].label}{' (past the threshold)' * (family == result.family)}"
        for family, score in sorted(result.scores.items(), key=lambda each: -each[1])
    ]
    paragraphs = [
        status,
        *(_found(each, not number) for number, each in enumerate(row.findings)),
        [paragraph(findings.statistics_text(row), rest, unsearched_text(result.unsearched, "this file"))],
        [findings.sample_text(row)],
        details and ["Details", *details],
        scores and ["Statistical scores, where innocent files are near 0 or less", *scores],
    ]
    return "\n\n".join("\n".join(visible(line) for line in lines if line) for lines in paragraphs if any(lines))
