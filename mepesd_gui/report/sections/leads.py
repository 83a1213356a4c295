"""The leads that rest on more than the exhibits show."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.findings import STATUS_WORDS, finding_line
from mepesd_gui.report.materials import LeadMaterial
from mepesd_gui.report.parts import Figure
from mepesd_gui.report.person import NOT_PROOF, Row
from mepesd_gui.report.sections import pictures
from mepesd_gui.report.words import counted, paragraph

MOST_LEADS = 20  # that get a part of their own
_MOST_LISTED = 12  # files of one lead; the manifest marks them all


class FileLine(NamedTuple):
    path: str
    standing: str
    found: str


@dataclass(frozen=True)
class Lead:
    name: str
    verdict: str
    charts: list[Figure]
    files: list[FileLine]
    about_files: str
    pictured: list[pictures.Pictures]


def beyond_exhibits(record: CaseRecord, shown: Container[int]) -> list[Row]:
    """`shown` holds the ids of the exhibits."""
    return [
        lead
        for lead in record.overview.leads
        if not lead.result.carriers or any(row.file.id not in shown for row in record.named_by(lead))
    ]


def left_out(record: CaseRecord, shown: Container[int]) -> str:
    more = len(beyond_exhibits(record, shown)) - MOST_LEADS
    return f"The manifest marks the files of {counted(more, 'more lead')}." * (more > 0)


def _line(row: FileRow) -> FileLine:
    if row.result.status in (CONFIRMED, SUSPECTED):
        return FileLine(row.file.path, STATUS_WORDS[row.result.status], finding_line(row))
    return FileLine(row.file.path, "", "")


def describe(record: CaseRecord, material: LeadMaterial, shown: Container[int]) -> Lead:
    """The exhibits, whose ids are in `shown`, are not listed again."""
    lead, result = material.lead, material.lead.result
    rows = [row for row in record.named_by(lead) if row.file.id not in shown]
    said = [lead.grounds, lead.likeness, NOT_PROOF * (not result.confirmed)]
    if lead.likeness and result.saved_twice:
        said.append("Some of these images look saved more than once as JPEG, which can mimic hiding.")
    if not result.named:
        said.append("The statistics cannot tell which of the images hold data, if any do.")
    elif rows and not result.carriers:
        said.append("The traces are strongest in the files below, but none of them is suspected on its own.")
    elif rows and len(rows) < result.carriers:
        said.append("The files below are not among the exhibits.")
    more = len(rows) - _MOST_LISTED
    return Lead(
        name=lead.user.name,
        verdict=paragraph(*said),
        charts=[] if result.confirmed else pictures.histograms(material.detail, material.votes),
        files=[_line(row) for row in rows[:_MOST_LISTED]],
        about_files=f"The manifest marks {counted(more, 'more file')} of this lead." * (more > 0),
        pictured=[pictures.describe(each) for each in material.drawn],
    )
