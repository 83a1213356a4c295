"""One state of an analysed case, from which the report and every file of a hand-over are made."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mepesd_gui.records.evidence import AuditEntry, EvidenceFile, Run, printable
from mepesd_gui.records.importing import LISTED_APART
from mepesd_gui.records.links import Links
from mepesd_gui.records.reporting import EvidenceItem
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow, Outcome
from mepesd_gui.report.overview import Overview, Row


@dataclass(frozen=True)
class CaseRecord:
    overview: Overview
    outcome: Outcome | None  # None if no analysis has finished
    files: list[FileRow]  # the most suspicious first
    run: Run  # that gave the verdicts, or else the unfinished one
    conclusion: str  # the examiner's own
    audit: list[AuditEntry]
    verification: str  # what hashing the evidence again and checking the case showed
    intact: bool
    faults: dict[int, str]  # by file: why it is no longer the one that was imported
    items: dict[Path, EvidenceItem]  # by root
    links: Links = Links()

    @cached_property
    def found(self) -> list[FileRow]:
        """An opened document or message counts by what it holds."""
        return [row for row in self.files if row.file.not_analysed != LISTED_APART]

    @property
    def name(self) -> str:
        return self.overview.details["case number"] or printable(self.overview.path.stem)

    @property
    def has_statuses(self) -> bool:
        """An earlier release ran no exact checks, and judged only people."""
        return self.outcome is None or self.outcome.file_threshold is not None

    @cached_property
    def carriers(self) -> list[FileRow]:
        return [row for row in self.files if row.result.status in (CONFIRMED, SUSPECTED)]

    @cached_property
    def _by_owner(self) -> dict[int | None, list[FileRow]]:
        grouped = defaultdict(list)
        for row in self.files:
            grouped[row.file.user_id].append(row)
        return grouped

    def source_of(self, file: EvidenceFile) -> str:
        """Its evidence item, and its place in that if its path does not show it. No folder of this machine is named."""
        place = file.place
        inside = " > ".join(printable(name) for name in (place.location, *(name for _, name in place.steps)) if name)
        return self.items[place.root].name + (f": {inside}" if inside not in ("", file.path) else "")

    def files_of(self, person: Row) -> list[FileRow]:
        return self._by_owner.get(person.user.id, [])

    def named_by(self, lead: Row) -> list[FileRow]:
        """The files that a lead's verdict names."""
        paths = set(lead.result.named)
        return [row for row in self.files_of(lead) if row.file.path in paths]
