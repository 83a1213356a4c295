"""What a case says about each of its files. No image is read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mepesd_gui.case.activity import analysis_state
from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.records.evidence import NOT_YET_ANALYSED, EvidenceFile
from mepesd_gui.records.file_query import FileQuery, FileSelection
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.notes import FileNote
from mepesd_gui.records.results import NOT_EXAMINED, STANDINGS, AnalysisState, FileResult, FileRow
from mepesd_gui.report.findings import told_once

_EARLIER_RELEASE = "analysed by a release that gave files no status; analyse again"


def _order(row: FileRow) -> tuple[object, ...]:
    """Within a status, files with findings come first."""
    score = row.result.score
    return STANDINGS.index(row.standing), not row.has_trace, score is None, -(score or 0), row.file.path


def _result(file: EvidenceFile, stored: FileResult | None, awaiting: bool) -> FileResult:
    result = stored or FileResult(NOT_EXAMINED, file.score, reason=file.not_analysed or _EARLIER_RELEASE)
    if not awaiting or file.sha256 is None:
        return result
    reasons = dict.fromkeys(filter(None, [NOT_YET_ANALYSED, file.not_analysed]))
    return replace(result, reason="; ".join(reasons))


def _rows(case: Case, files: list[EvidenceFile], results: dict[int, FileResult]) -> list[FileRow]:
    names, notes = {user.id: user.name for user in case.users()}, case.notes.by_file()
    hashes = [file.sha256 or "" for file in files]
    findings = {sha256: tuple(told_once(each)) for sha256, each in case.checks.findings(hashes).items()}
    provenance = case.checks.provenance(hashes)
    awaiting = case.results.awaiting(file.id for file in files)
    only_checked = case.index.only_checked(results)
    return [
        FileRow(
            file,
            names.get(file.user_id or 0, ""),
            _result(file, results.get(file.id), file.id in awaiting),
            findings.get(file.sha256 or "", ()) if file.id in results else (),
            notes.get(file.id, FileNote()),
            provenance.get(file.sha256 or ""),
            file.id in awaiting,
            file.id in only_checked,
        )
        for file in files
    ]


def read_files(case: Case, user_id: int | None = None) -> list[FileRow]:
    """The most suspicious first."""
    return sorted(_rows(case, list(case.files(user_id)), case.results.file_results(user_id)), key=_order)


def case_files(case_path: Path, user_id: int | None = None) -> list[FileRow]:
    with open_case(case_path) as case, case.snapshot():
        return read_files(case, user_id)


def files_and_state(case_path: Path) -> tuple[list[FileRow], AnalysisState]:
    with open_case(case_path) as case, case.snapshot():
        return read_files(case), analysis_state(case, case_path)


def _listed(case: Case, ids: Sequence[int]) -> list[FileRow]:
    rows = {row.file.id: row for row in _rows(case, list(case.files_with(ids)), case.results.file_results_of(ids))}
    return [rows[number] for number in ids if number in rows]


def files_with(case_path: Path, ids: Sequence[int]) -> list[FileRow]:
    """In the order given, without those that the case no longer holds."""
    with open_case(case_path) as case, case.snapshot():
        return _listed(case, ids)


def query_files(case_path: Path, query: FileQuery, first: int) -> FileSelection:
    """Quick in a case of any size, since only the `first` files are read in full."""
    with open_case(case_path) as case, case.snapshot():
        ids, counts = case.index.select(query)
        return FileSelection(ids, counts, _listed(case, ids[:first]))


def findings_with_payloads(case_path: Path, file: EvidenceFile) -> list[Finding]:
    with open_case(case_path) as case:
        return told_once(case.checks.with_payloads(file.sha256 or ""))
