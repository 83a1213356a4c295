"""How far the last analysis of a case has come."""

import sqlite3
from contextlib import closing
from pathlib import Path

from mepesd_gui.case.store import Case
from mepesd_gui.records.evidence import file_uri
from mepesd_gui.records.results import AnalysisState


def _is_locked(case_path: Path) -> bool:
    """Whether some process holds the lock of `work_on_case`."""
    lock_path = case_path.resolve().with_name(f"{case_path.resolve().name}-lock")
    try:
        with closing(sqlite3.connect(f"{file_uri(lock_path)}?mode=ro", uri=True, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_BUSY"
    return False


def analysis_state(case: Case, case_path: Path) -> AnalysisState:
    """A run that was killed is still stored as running, but the system has freed its lock."""
    runs = case.results.runs()
    if not runs:
        return AnalysisState.NOT_STARTED
    if runs[-1].status in (AnalysisState.FINISHED, AnalysisState.FAILED):
        return AnalysisState(runs[-1].status)
    running = runs[-1].status == AnalysisState.RUNNING and _is_locked(case_path)
    return AnalysisState.RUNNING if running else AnalysisState.STOPPED
