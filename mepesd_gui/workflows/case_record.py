"""Verify a case and read it whole, for a report or a hand-over."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.reading import problem_of
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.notes import CONCLUSION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import Outcome
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.workflows.custody import verify
from mepesd_gui.workflows.files import read_files
from mepesd_gui.workflows.links import read_links
from mepesd_gui.workflows.ranking import outcome_of, read_overview


def _outcome(case: Case) -> Outcome:
    if (outcome := outcome_of(case)) is None:
        raise MepesdError("This case has not been analysed yet, so there is nothing to report.")
    return outcome


def verified_record(case_path: Path, monitor: Monitor) -> CaseRecord:
    with open_case(case_path) as case:
        _outcome(case)  # before the long work
    checked = verify(case_path, monitor)
    with open_case(case_path) as case, case.snapshot():
        outcome, files = _outcome(case), read_files(case)
        links = read_links(case)
        run = next(run for run in case.results.runs() if run.id == outcome.run)
        overview, conclusion, audit = read_overview(case, case_path), case.detail(CONCLUSION, ""), case.audit_entries()
    paths = {path for path, _ in checked.problems}  # two files may share a path, so each is asked again
    doubted = (row.file for row in files if row.file.sha256 and row.file.path in paths)
    faults = {file.id: problem for file in doubted if (problem := problem_of(file))}
    return CaseRecord(overview, outcome, files, run, conclusion, audit, checked.summary, checked.intact, faults, links)


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def log_outputs(case_path: Path, action: str, written: Mapping[Path, bytes]) -> None:
    """A read-only case keeps no record."""
    detail = "; ".join(f"{printable(path)}, SHA-256 {sha256_of(data)}" for path, data in written.items())
    with open_case(case_path) as case:
        if not case.read_only:
            with case.transaction():
                case.log(action, detail)
