"""The chain of custody: verify the evidence and the case, and keep the analyst's records."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.evidence.reading import problems_of
from mepesd_gui.records.errors import CaseError, MepesdError
from mepesd_gui.records.evidence import AuditEntry, EvidenceFile, printable
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import EvidenceItem
from mepesd_gui.workflows.case_guard import guard_of

REWRITE_CAVEAT = (
    "The log has no secret key, so someone could rewrite it to hide a change. Only a hash of the log that was kept "
    "elsewhere would show that."
)
_ITEM_LABELS = "item labels"  # the case detail that has the lab's number for each imported path


@dataclass(frozen=True)
class Verification:
    checked: int
    problems: list[tuple[str, str]]  # path, what is wrong
    audit_fault: str | None  # what is wrong with the log, or with the rows that are bound to it
    extent: str  # from when they are bound, in words
    last_hash: str  # of the log, after this verification was entered in it
    faults: dict[int, str]  # the problems by file, since two files may share a path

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
        return f"{files} {self.audit_fault or f'The audit log is intact. {self.extent}'}"


def verify(case_path: Path, monitor: Monitor) -> Verification:
    """A damaged case file is an error: nothing read from it could be trusted, and nothing is written to it."""
    with open_case(case_path) as case:
        monitor.report("Checking the case file")
        with case.snapshot():
            if damage := case.damage():
                raise CaseError(f"{damage} Restore it from a backup.")
            fault, extent = " ".join(filter(None, (case.audit_fault(), case.seal_fault()))), case.seal_extent()
        total, checked, problems, faults = case.file_count(), 0, [], {}
        for file, problem in problems_of(file for file in case.files() if file.sha256):
            checked += 1
            monitor.report("Verifying", checked, total)
            if problem:
                problems.append((file.path, problem))
                faults[file.id] = problem
        result = Verification(checked, problems, fault or None, extent, "", faults)
        if not case.read_only:
            with case.transaction():
                case.log("verified", result.summary)
        return replace(result, last_hash="".join(entry.hash for entry in case.audit_entries()[-1:]))


def guard_for(case_path: Path) -> OutputGuard:
    """What every output of a case is written through."""
    with open_case(case_path) as case:
        return guard_of(case)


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


def items_of(case: Case, files: Iterable[EvidenceFile]) -> list[EvidenceItem]:
    """`files` are all those of the case, in the order of import."""
    labels, counts = case.detail(_ITEM_LABELS, {}), Counter(file.place.root for file in files)
    return [
        EvidenceItem(number, root, count, labels.get(printable(root), ""))
        for number, (root, count) in enumerate(counts.items(), 1)
    ]


def evidence_items(case_path: Path) -> list[EvidenceItem]:
    with open_case(case_path) as case, case.snapshot():
        return items_of(case, case.files())


def label_items(case_path: Path, labels: Mapping[int, str]) -> None:
    """`labels` has the lab's own numbers, by item. An empty one gives the item its number back."""
    with open_case(case_path, write=True) as case, case.transaction():
        before = {item.number: item for item in items_of(case, case.files())}
        if unknown := labels.keys() - before.keys():
            raise MepesdError(f"This case has no evidence item {min(unknown)}. `mepesd people` lists the items.")
        after = [replace(item, label=" ".join(labels.get(item.number, item.label).split())) for item in before.values()]
        if twice := [name for name, count in Counter(item.name for item in after).items() if count > 1]:
            raise MepesdError(f"Two evidence items would be called “{twice[0]}”. Give each its own number.")
        if changed := [item for item in after if item != before[item.number]]:
            case.set_detail(_ITEM_LABELS, {printable(item.root): item.label for item in after if item.label})
            case.log("items labelled", "; ".join(f"{item.name}: {printable(item.root)}" for item in changed))


def annotate(case_path: Path, user_name: str, tags: str, notes: str) -> None:
    with open_case(case_path, write=True) as case, case.transaction():
        user = next((user for user in case.users() if user.name == user_name), None)
        if user is None:
            raise MepesdError(f"Nobody in this case is called {user_name} any more, so the notes were not saved.")
        case.annotate(user.id, tags, notes)
        case.log("notes edited", f"{user_name}: tags: {tags}; notes: {notes}")


def audit_log(case_path: Path) -> tuple[list[AuditEntry], str | None]:
    """The entries, and what is wrong with their chain."""
    with open_case(case_path) as case:
        return case.audit_entries(), case.audit_fault()


def check_case(case_path: Path) -> None:
    """Raises CaseError unless the file is a case that this version can read."""
    with open_case(case_path):
        pass
