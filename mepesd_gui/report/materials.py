"""What a report needs besides the case's record. A workflow gathers it, since much is read from the evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.results import FileRow, UserDetail
from mepesd_gui.records.votes import Votes
from mepesd_gui.report.overview import Row
from mepesd_gui.report.parts import Svg


class Drawing(NamedTuple):
    rgb: Array
    caption: str


@dataclass(frozen=True)
class DrawnFile:
    row: FileRow
    drawings: Sequence[Drawing] = ()
    problem: str = ""  # why it could not be drawn


@dataclass(frozen=True)
class ExhibitMaterial:
    drawn: DrawnFile
    findings: Sequence[Finding]  # with their payloads


@dataclass(frozen=True)
class LeadMaterial:
    lead: Row
    detail: UserDetail
    votes: Votes | None
    drawn: Sequence[DrawnFile]


@dataclass(frozen=True)
class Materials:
    options: ReportOptions
    time: datetime
    exhibits: Sequence[ExhibitMaterial]
    leads: Sequence[LeadMaterial]
    kinds: Counter[str]  # the case's images by stratum
    companions: dict[str, str]  # by name: the SHA-256 of each file that goes with the report
    caveat: str  # what the audit log cannot show
    logo: Svg | None = None
