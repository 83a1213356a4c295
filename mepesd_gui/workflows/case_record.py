"""Verify a case and read it whole, for a report or a hand-over."""

import hashlib
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path

from mepesd_gui.case.activity import analysis_state
from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.notes import CONCLUSION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.workflows.custody import items_of, verify
from mepesd_gui.workflows.files import read_files
from mepesd_gui.workflows.links import read_links
from mepesd_gui.workflows.ranking import outcome_of, read_overview


def _check_analysed(case: Case, case_path: Path) -> None:
    if outcome_of(case) is None and not analysis_state(case, case_path).is_unfinished:
        raise MepesdError("This case has not been analysed yet, so there is nothing to report.")


def verified_record(case_path: Path, monitor: Monitor) -> CaseRecord:
    with open_case(case_path) as case:
        _check_analysed(case, case_path)  # before the long work
    checked = verify(case_path, monitor)
    with open_case(case_path) as case, case.snapshot():
        _check_analysed(case, case_path)
        overview, files = read_overview(case, case_path), read_files(case)
        outcome, links = overview.outcome, read_links(case)
        run = next(run for run in reversed(case.results.runs()) if outcome is None or run.id == outcome.run)
        conclusion, audit = case.detail(CONCLUSION, ""), case.audit_entries()
        items = {item.root: item for item in items_of(case, sorted((row.file for row in files), key=attrgetter("id")))}
    return CaseRecord(
        overview, outcome, files, run, conclusion, audit, checked.summary, checked.intact, checked.faults, items, links
    )


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def log_outputs(case_path: Path, action: str, written: Mapping[Path, bytes]) -> None:
    """A read-only case keeps no record."""
    detail = "; ".join(f"{printable(path)}, SHA-256 {sha256_of(data)}" for path, data in written.items())
    with open_case(case_path) as case:
        if not case.read_only:
            with case.transaction():
                case.log(action, detail)
