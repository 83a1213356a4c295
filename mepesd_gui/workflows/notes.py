"""Tag files, write notes on them and mark them as exhibits. Every change is in the audit log."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.notes import CONCLUSION


def _described(case: Case, file: EvidenceFile) -> str:
    """An id can pass to another file once an import is undone, so the path and the hash must agree too."""
    stored = next(case.files_with([file.id]), None)
    if stored is None or (stored.path, stored.sha256) != (file.path, file.sha256):
        raise MepesdError(f"{file.path} is no longer in this case, so nothing was saved.")
    return f"{file.path} (SHA-256 {file.sha256 or 'unknown'})"


def annotate_file(case_path: Path, file: EvidenceFile, tags: str, note: str) -> None:
    with open_case(case_path, write=True) as case, case.transaction():
        described, old = _described(case, file), case.notes.of(file.id)
        if (tags, note) != (old.tags, old.note):
            case.notes.store(file.id, replace(old, tags=tags, note=note))
            case.log("file notes edited", f"{described}: tags: {tags}; note: {note}")


def mark_exhibits(case_path: Path, files: Sequence[EvidenceFile], marked: bool) -> None:
    """New exhibits are numbered in the order given."""
    with open_case(case_path, write=True) as case, case.transaction():
        for file in files:
            described, old = _described(case, file), case.notes.of(file.id)
            if marked != (old.exhibit is not None):
                number = old.exhibit or case.notes.next_exhibit()
                case.notes.store(file.id, replace(old, exhibit=number if marked else None))
                case.log("exhibit marked" if marked else "exhibit withdrawn", f"exhibit {number}: {described}")


def conclusion(case_path: Path) -> str:
    with open_case(case_path) as case:
        return case.detail(CONCLUSION, "")
