"""Save something of one file outside the case: a copy, a payload or a picture of it. Each is in the audit log."""

import hashlib
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.records.evidence import EvidenceFile, printable
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.case_guard import guard_of


def original(case_path: Path, file: EvidenceFile) -> bytes:
    """Raises EvidenceUnavailable unless some copy still has the bytes that were imported."""
    with open_case(case_path) as case:
        return read_original(case.copies(file.sha256 or ""))


def save(case_path: Path | None, out: Path, data: bytes, kind: str, source: str) -> str:
    """With no case open, there is no evidence to guard and no log. The window has asked about replacing `out`."""
    if case_path is None:
        OutputGuard([]).write(out, data, replace=True)
    else:
        with open_case(case_path) as case:
            guard_of(case).write(out, data, replace=True)
            if not case.read_only:
                with case.transaction():
                    digest = hashlib.sha256(data).hexdigest()
                    case.log(f"{kind} saved", f"of {source}, as {printable(out.absolute())} (SHA-256 {digest})")
    return f"Saved {printable(out)}"


def save_copy(case_path: Path, file: EvidenceFile, out: Path, monitor: Monitor) -> str:
    monitor.report("Saving a copy")
    return save(case_path, out, original(case_path, file), "copy", file.path)
