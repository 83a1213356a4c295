"""What a case says about each of its files. No image is read."""

from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.notes import FileNote
from mepesd_gui.records.results import NOT_EXAMINED, STATUSES, FileResult, FileRow

_EARLIER_RELEASE = "analysed by a release that gave files no status; analyse again"


def _order(row: FileRow) -> tuple[object, ...]:
    """Within a status, files with findings come first."""
    score = row.result.score
    return STATUSES.index(row.result.status), not row.has_trace, score is None, -(score or 0), row.file.path


def read_files(case: Case, user_id: int | None = None) -> list[FileRow]:
    """The most suspicious first."""
    names, results = {user.id: user.name for user in case.users()}, case.results.file_results(user_id)
    findings, notes = case.checks.findings(), case.notes.by_file()
    rows = [
        FileRow(
            file,
            names.get(file.user_id or 0, ""),
            results.get(file.id) or FileResult(NOT_EXAMINED, file.score, reason=file.not_analysed or _EARLIER_RELEASE),
            findings.get(file.sha256 or "", ()) if file.id in results else (),
            notes.get(file.id, FileNote()),
        )
        for file in case.files(user_id)
    ]
    return sorted(rows, key=_order)


def case_files(case_path: Path, user_id: int | None = None) -> list[FileRow]:
    with open_case(case_path) as case, case.snapshot():
        return read_files(case, user_id)


def findings_with_payloads(case_path: Path, file: EvidenceFile) -> list[Finding]:
    with open_case(case_path) as case:
        return case.checks.with_payloads(file.sha256 or "")
