"""The files of a case as JSON, CSV and text. None of these holds a payload or a passphrase."""

import csv
import io
import json
from collections import Counter
from collections.abc import Sequence

from mepesd_gui.records.analysis import DEFAULT_DETECTOR
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.provenance import Provenance
from mepesd_gui.records.results import AnalysisState, FileRow
from mepesd_gui.report.findings import STATUS_WORDS as STATUS_WORDS
from mepesd_gui.report.findings import files_tally, finding_line
from mepesd_gui.report.overview import progress_text
from mepesd_gui.report.person import unsearched_text
from mepesd_gui.report.tables import cell, visible
from mepesd_gui.report.words import decimal

# Second opinions rank only people, so a file's score is always the default detector's.
_LABELS = {"detector": DEFAULT_DETECTOR, "ranking": "status-then-score"}


def summary(row: FileRow) -> str:
    """Every finding in full, and what was not looked at, for other programs."""
    said = [each.detail for each in row.findings]
    if row.result.family:
        said.append(f"statistics most like {FAMILIES[row.result.family].label} embedding")
    return "; ".join([*said, *filter(None, [row.result.reason])])


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "check": finding.check,
        "detail": finding.detail,
        "payload_bytes": finding.payload_bytes,
        "payload_kind": finding.payload_kind or None,
        "weight": finding.weight.value,
        "chance": finding.chance,
        "span": finding.span,
        "reproduce": finding.reproduce_without_passphrase or None,
    }


def _provenance(found: Provenance) -> dict[str, object]:
    return {
        "kind": found.kind,
        "name": found.name or None,
        "foreign_tables": found.foreign_tables,
        "tools": list(found.tools),
        "detail": found.words,
    }


def as_json(rows: Sequence[FileRow], state: AnalysisState = AnalysisState.FINISHED) -> str:
    files = [
        {
            "path": row.file.path,
            "user": row.user or None,
            "sha256": row.file.sha256,
            "status": row.result.status,
            "shown_as": STATUS_WORDS[row.standing].lower(),
            "score": row.result.score,
            "scores": row.result.scores,
            "family": row.result.family or None,
            "reason": row.result.reason or None,
            "unsearched": row.result.unsearched,
            "awaiting": row.awaiting,
            "findings": [_finding(each) for each in row.findings],
            "provenance": row.provenance and _provenance(row.provenance),
            **{name: value or None for name, value in row.file.message.heading.items()},
            "bytes": row.file.size,
            **vars(row.note),
        }
        for row in rows
    ]
    return json.dumps({**_LABELS, "analysis": state, "files": files}, indent=1) + "\n"


def as_csv(rows: Sequence[FileRow]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    about = ["path", "user", "sha256", "status", "score", "checks", "finding", "payload_bytes", "unsearched"]
    scores = [f"score_{method}" for method in FAMILIES]
    noted = ["tags", "note", "exhibit"]
    last = ["provenance", "provenance_detail", "awaiting"]
    writer.writerow([*about, "sender", "sent", "chat", *scores, "bytes", *noted, *_LABELS, *last])
    for row in rows:
        file, result = row.file, row.result
        writer.writerow(
            [
                cell(file.path),
                cell(row.user),
                file.sha256,
                result.status,
                result.score,
                " ".join(each.check for each in row.findings),
                cell(summary(row)),
                max((each.payload_bytes or 0 for each in row.findings), default=0) or None,
                "yes" if result.unsearched else "no",
                *map(cell, (file.message.sender, file.message.sent, file.message.chat)),
                *map(result.scores.get, FAMILIES),
                file.size,
                cell(row.note.tags),
                cell(row.note.note),
                row.note.exhibit,
                *_LABELS.values(),
                *((row.provenance.kind, cell(row.provenance.words)) if row.provenance else ("", "")),
                "yes" if row.awaiting else "no",
            ]
        )
    return text.getvalue()


def as_text(
    rows: Sequence[FileRow], state: AnalysisState = AnalysisState.FINISHED, with_provenance: bool = False
) -> str:
    lines = [files_tally(Counter(row.standing for row in rows))]
    lines += filter(None, [progress_text(state, sum(row.awaiting for row in rows))])
    lines += ["", f"{'status':<13}  {'score':>6}  file"]
    for row in rows:
        owner = "" if not row.user or row.file.path.startswith(f"{row.user}/") else f" ({row.user})"
        said = f": {words}" if (words := finding_line(row)) else ""
        said += f" [{row.provenance.words}]" if with_provenance and row.provenance else ""
        status, score = STATUS_WORDS[row.standing].lower(), decimal(row.result.score, 1)
        lines.append(f"{status:<13}  {score:>6}  {visible(row.file.path + owner + said)}")
    if unsearched := unsearched_text(sum(row.result.unsearched for row in rows)):
        lines += ["", f"{unsearched} The option --deep searches them all."]
    return "\n".join(lines) + "\n"
