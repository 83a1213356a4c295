"""Carry out the plan of an import: hash each file, and add it to the case."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mepesd_gui.case.file import create_case, work_on_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.folders import LEADS_OUTSIDE
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.records.evidence import Contents, EvidenceFile, printable
from mepesd_gui.records.importing import ImportPlan, ImportSettings, PlannedPerson
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import awaiting, counted
from mepesd_gui.workflows.identify import Identified, first_few, identify_all, retry_skipped
from mepesd_gui.workflows.plan_import import plan_import

_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Imported:
    added: int = 0
    skipped: int = 0  # of those added
    opened: int = 0  # documents and messages, whose contents count in their place
    known: int = 0
    changed: int = 0

    def __str__(self) -> str:
        text = f"Imported {counted(self.added, 'file')}, {self.skipped:,} of which cannot be analysed."
        text += f" Documents and messages that were opened to reach them: {self.opened:,}." if self.opened else ""
        text += f" {self.known:,} {'was' if self.known == 1 else 'were'} already in the case." if self.known else ""
        return text + (
            f" {self.changed:,} changed since their first import and were left out; verify the case to list them."
            if self.changed
            else ""
        )


class _Import:
    """The one writer of an import. Every method but the first runs inside a transaction."""

    def __init__(self, case: Case, plan: ImportPlan) -> None:
        self._case, self._plan, self._number = case, plan, 0
        self._users: dict[PlannedPerson, int] = {}
        self._planned = Counter(file.place.identity for file in plan.files)
        self._earlier: dict[tuple[object, ...], list[EvidenceFile]] = defaultdict(list)
        for file in case.files():
            self._earlier[file.place.identity].append(file)
        self._unmatched = {identity: list(files) for identity, files in self._earlier.items()}
        self.counts: Counter[str] = Counter()
        self.unreadable: dict[str, None] = {}  # each with its reason, unless the plan has a notice of it

    def start(self, described: str) -> None:
        case, plan = self._case, self._plan
        self._number = case.holdings.start_import(described)
        case.add_linked_places(plan.linked)
        case.holdings.add_keys(plan.keys, self._number)
        for root in plan.evidence:
            case.root_id(root)
        for person in sorted(plan.names.keys() - plan.counts.keys(), key=plan.names.__getitem__):
            self._user(person)
        case.log("import started", " ".join([f"import {self._number}: {described}", *plan.notices]))
        opened = {identity[:length] for identity in self._planned for length in range(2, len(identity))}
        opened |= {  # the same for a link that was not followed
            (identity[0], folder.as_posix())
            for identity in (self._planned if self._earlier else ())
            for folder in PurePosixPath(str(identity[1])).parents
        }
        for identity in opened - self._planned.keys():  # a container that could not be read before
            for file in self._earlier.get(identity, ()):
                if case.is_skipped(file.id):
                    self._replace(file, "opened")

    def finish(self) -> None:
        self._case.holdings.finish_import(self._number)
        self._case.log("import finished", f"import {self._number}: {Imported(**self.counts)}")

    def _user(self, person: PlannedPerson) -> int:
        if person not in self._users:
            self._users[person] = self._case.holdings.user_for(self._plan.names[person], person.origin, self._number)
        return self._users[person]

    def _replace(self, file: EvidenceFile, now: str | None) -> None:
        self._case.holdings.remove_files([file.id])
        self._case.log("file replaced", f"{file.path}: was {file.sha256} ({file.not_analysed}), now {now}")

    def store(self, each: Identified) -> None:
        file, identity = each.file, each.file.place.identity
        earlier = self._unmatched.get(identity, [])
        if each.sha256 is None and not file.contents and file.problem != LEADS_OUTSIDE:
            self.unreadable[f"{file.path} ({each.header.skip_reason})"] = None
        if same := next((old for old in earlier if old.sha256 == each.sha256), None):
            earlier.remove(same)
            if same.place != file.place:  # its archive has been reordered
                self._case.move_file(same.id, file.place)
            if self._case.contents(same.id) != each.contents:  # a password, or a later release, has opened it
                self._case.describe_again(same.id, each.header, each.contents)
                self._case.holdings.give([same.id], self._user(file.person) if file.person else None)
            if same.message.heading == file.message.heading:
                self._case.messages.keep(same.id, file.message)
            self.counts["known"] += each.contents is not Contents.OPENED
            return
        if earlier and self._planned[identity] <= len(self._earlier[identity]):
            if earlier[0].sha256 and not (each.sha256 and self._case.is_skipped(earlier[0].id)):
                self.counts["changed"] += 1
                return
            self._replace(earlier.pop(0), each.sha256)  # a bad copy has been mended
        user_id = self._user(file.person) if file.person else None
        self._case.add_file(user_id, file, each.size, each.sha256, each.header, self._number, each.contents)
        if each.contents is Contents.OPENED and each.sha256:
            self.counts["opened"] += 1
        else:
            self.counts.update(added=1, skipped=each.header.skip_reason is not None)


def carry_out(case_path: Path, plan: ImportPlan, monitor: Monitor) -> str:
    """Creates the case if it is absent."""
    OutputGuard(plan.places, follow_links=False).check_outside(case_path)
    if not case_path.exists():
        create_case(case_path)
    with work_on_case(case_path) as case:
        retry_skipped(case, monitor)
        work = _Import(case, plan)
        with case.transaction():
            work.start(", ".join(map(printable, plan.evidence)))
        batch, stored_at = [], time.monotonic()
        monitor.report("Importing", 0, len(plan.files))
        for done, found in enumerate(identify_all(plan.files), 1):
            batch.append(found)
            if done == len(plan.files) or time.monotonic() - stored_at > _COMMIT_SECONDS:
                with case.transaction():
                    for each in batch:
                        work.store(each)
                batch, stored_at = [], time.monotonic()
            monitor.report("Importing", done, len(plan.files))
        with case.transaction():
            work.finish()
        pending = case.detail("outcome") and sum(each.awaiting for each in case.results.user_results().values())
    said = str(Imported(**work.counts))
    if work.unreadable:
        named = first_few(list(work.unreadable), "the list of files")
        said += f" {counted(len(work.unreadable), 'file')} could not be read: {named}."
    return f"{said} {awaiting(pending)}; until then, nobody who holds one is cleared." if pending else said


def import_evidence(case_path: Path, evidence: Sequence[Path], monitor: Monitor) -> str:
    """Plans with the default settings, and carries that out. Returns the plan's notices and the counts."""
    plan = plan_import(case_path, evidence, ImportSettings(), monitor)
    return " ".join([*plan.notices, carry_out(case_path, plan, monitor)])
