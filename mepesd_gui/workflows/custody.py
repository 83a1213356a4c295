"""The chain of custody: verify the evidence, relink it after a move, and keep the analyst's records."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.case.file import create_case, open_case, work_on_case
from mepesd_gui.evidence.guard import OutputGuard, linked_places
from mepesd_gui.evidence.reading import CHANGED, TOO_LARGE, hash_place
from mepesd_gui.evidence.walk import check_root, walk
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import AuditEntry, EvidenceFile, Place, printable
from mepesd_gui.records.progress import Monitor


@dataclass(frozen=True)
class Verification:
    checked: int
    problems: list[tuple[str, str]]  # path, what is wrong
    audit_fault: str | None

    @property
    def intact(self) -> bool:
        return not self.problems and not self.audit_fault

    @property
    def summary(self) -> str:
        files = (
            f"{len(self.problems):,} of {self.checked:,} files are changed or missing."
            if self.problems
            else f"All {self.checked:,} files match their hashes."
        )
        return f"{files} {self.audit_fault or 'The audit log is intact.'}"


def _problem(file: EvidenceFile) -> str | None:
    try:
        return None if hash_place(file.place) == file.sha256 else CHANGED
    except EvidenceUnavailable as error:
        return CHANGED if str(error) == TOO_LARGE else str(error)


def verify(case_path: Path, monitor: Monitor) -> Verification:
    with open_case(case_path) as case:
        total, checked, problems = case.file_count(), 0, []
        for done, file in enumerate(case.files()):
            monitor.report("Verifying", done, total)
            if file.sha256:
                checked += 1
                if problem := _problem(file):
                    problems.append((file.path, problem))
        result = Verification(checked, problems, case.audit_fault())
        if not case.read_only:
            with case.transaction():
                case.log("verified", result.summary)
    return result


def relink(case_path: Path, new_root: Path, monitor: Monitor) -> str:
    """Point each file that is no longer in its place at a file with the same hash under `new_root`."""
    new_root = check_root(new_root)
    OutputGuard([new_root]).check_outside(case_path)
    with work_on_case(case_path) as case:
        lost = [file for file in monitor.each("Checking", list(case.files())) if file.sha256 and _problem(file)]
        places: dict[str | None, dict[str, Place]] = defaultdict(dict)
        for found in monitor.each("Searching", list(walk(new_root)) if lost else []):
            if found.place and not found.problem:
                try:
                    places[hash_place(found.place)][found.path] = found.place
                except EvidenceUnavailable:
                    continue
        moved = [file for file in lost if file.sha256 in places]
        message = (
            f"Relinked {len(moved):,} files to {printable(new_root)}; {len(lost) - len(moved):,} are still "
            "changed or missing."
        )
        with case.transaction():
            case.add_linked_places(linked_places(new_root) if moved else ())
            for file in moved:
                candidates = places[file.sha256]
                case.move_file(file.id, candidates.get(file.path) or next(iter(candidates.values())))
            case.log("relinked", message)
    return message


def guard_for(case_path: Path) -> OutputGuard:
    """What every output of a case is written through."""
    with open_case(case_path) as case:
        return OutputGuard(case.evidence_places())


def new_case(case_path: Path, open_case_path: Path | None = None) -> None:
    """Never inside the evidence of the case that is open."""
    if open_case_path:
        guard_for(open_case_path).check_outside(case_path)
    create_case(case_path)


def set_details(case_path: Path, details: Mapping[str, str]) -> None:
    with open_case(case_path, write=True) as case, case.transaction():
        for key, value in details.items():
            if value != case.detail(key, ""):
                case.set_detail(key, value)
                case.log("details edited", f"{key}: {value}")


def annotate(case_path: Path, user_name: str, tags: str, notes: str) -> None:
    with open_case(case_path, write=True) as case, case.transaction():
        case.annotate(case.user_id(user_name), tags, notes)
        case.log("notes edited", f"{user_name}: tags: {tags}; notes: {notes}")


def audit_log(case_path: Path) -> tuple[list[AuditEntry], str | None]:
    """The entries, and what is wrong with their chain."""
    with open_case(case_path) as case:
        return case.audit_entries(), case.audit_fault()


def check_case(case_path: Path) -> None:
    """Raises CaseError unless the file is a case that this version can read."""
    with open_case(case_path):
        pass
