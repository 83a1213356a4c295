"""Examine files with no case. A temporary one is made, so that the answers are those that a case would give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.evidence.walk import check_root, planned_file, walk
from mepesd_gui.execution.scratch import scratch_folder
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.importing import ImportPlan, PlannedFile, PlannedPerson
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import FileRow
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.extract import Extracted, PayloadFolder, findings_of
from mepesd_gui.workflows.files import read_files
from mepesd_gui.workflows.import_evidence import carry_out


@dataclass(frozen=True)
class Scan:
    rows: list[FileRow]  # the most suspicious first
    extracted: Extracted | None


def _files(given: Sequence[Path]) -> Iterator[PlannedFile]:
    """Each is shown as it was named, and has an owner of its own, since nothing says which belong together."""
    for path in given:
        root = check_root(path)
        for entry in walk(root):
            if entry.problem or not entry.holds_files:
                inside = entry.place.location or entry.place.member
                shown = printable(path.joinpath(*entry.parts) if inside else path)
                yield planned_file(entry, shown)


def _plan(given: Sequence[Path]) -> ImportPlan:
    distinct = {file.place: file for file in _files(given)}.values()
    files = [replace(file, person=PlannedPerson(str(number), "")) for number, file in enumerate(distinct)]
    names = {file.person: file.person.name for file in files if file.person}
    return ImportPlan(tuple(dict.fromkeys(file.place.root for file in files)), files, names)


def scan(
    given: Sequence[Path],
    settings: AnalysisSettings,
    extract_to: Path | None,
    monitor: Monitor,
    passphrases: bool = False,
) -> Scan:
    """A folder or an archive stands for the files in it. With `passphrases`, the manifest names them."""
    plan = _plan(given)
    target = PayloadFolder(extract_to, OutputGuard(given, follow_links=False)) if extract_to else None
    with scratch_folder() as folder:
        case_path = folder / "scan.mepesd"
        carry_out(case_path, plan, monitor)
        analyse(case_path, settings, monitor)
        with open_case(case_path) as case:
            rows = [replace(row, user="") for row in read_files(case)]
            return Scan(rows, target.fill(findings_of(case, rows, monitor), passphrases) if target else None)
