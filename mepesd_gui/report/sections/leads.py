"""Each lead, and the files that it rests on."""

from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.results import CONFIRMED, SUSPECTED, FileRow, UserDetail
from mepesd_gui.records.votes import Votes
from mepesd_gui.report import charts
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.file_tables import STATUS_WORDS
from mepesd_gui.report.materials import LeadMaterial
from mepesd_gui.report.overview import Row
from mepesd_gui.report.parts import Fact, Figure
from mepesd_gui.report.sections import pictures
from mepesd_gui.report.sections.summary import what_was_found
from mepesd_gui.report.words import counted, decimal

_MOST_LISTED = 20  # files of one lead; the manifest marks them all
_SOURCE_FACTS = ("Formats", "Sizes", "Cameras", "JPEG qualities", "JPEG provenance")
_STRONGEST = 3  # files that are listed where a lead names none


class FileLine(NamedTuple):
    path: str
    sha256: str
    standing: str
    score: str


@dataclass(frozen=True)
class Lead:
    name: str
    verdict: str
    facts: list[Fact]
    charts: list[Figure]
    files: list[FileLine]
    about_files: str
    pictured: list[pictures.Pictures]


def weightiest(record: CaseRecord, lead: Row) -> list[FileRow]:
    if named := record.named_by(lead):
        return named
    distinct = {row.file.sha256: row for row in reversed(record.files_of(lead)) if row.result.score is not None}
    return sorted(distinct.values(), key=lambda row: -(row.result.score or 0))[:_STRONGEST]


def _standing(row: FileRow, named: bool) -> str:
    if row.result.status in (CONFIRMED, SUSPECTED):
        return STATUS_WORDS[row.result.status]
    return "Stands out" if named else "Scores highest"


def _charts(detail: UserDetail, votes: Votes | None) -> list[Figure]:
    drawn = []
    if len(detail.own_scores) and len(detail.other_scores):
        svg = charts.histogram_chart(detail.own_scores, detail.other_scores, "File score")
        drawn.append(Figure(svg, "Further right is more suspicious. The end bars take in all beyond them."))
    if votes and len(votes.own) and len(votes.others):
        svg = charts.histogram_chart(votes.own, votes.others, "Gaussian votes an image")
        drawn.append(Figure(svg, f"{votes.title}. This second opinion plays no part in the verdict."))
    return drawn


def describe(record: CaseRecord, material: LeadMaterial) -> Lead:
    lead, detail = material.lead, material.detail
    result, rows = lead.result, weightiest(record, lead)
    said, notes = [what_was_found(record, lead)], []
    statistical = result.suspected or not result.confirmed
    if statistical and result.family:
        said.append(f"The statistics are most like {FAMILIES[result.family].label} embedding.")
    facts = [Fact(*each) for each in detail.sources.items() if each[0] in _SOURCE_FACTS]
    if not result.confirmed:
        said.append("This calls for a closer look; it is not proof that data is hidden.")
        facts.insert(0, Fact("Score", f"{decimal(lead.score, 2)}; the threshold is {record.outcome.threshold:.2f}"))
    if statistical and result.saved_twice:
        said.append("Some of these images look saved more than once as JPEG, which can mimic the statistics of hiding.")
    if not result.named:
        notes.append("It cannot be told which images hold data, if any. These merely score highest.")
    elif len(rows) > result.carriers:
        notes.append(
            "A file that “stands out” does so in the tests for the suspected method, but is not suspected on its own. "
            "Its file score, which allows for every method, may be low."
        )
    if result.confirmed:
        notes.append("File scores come from the statistics, which play no part in confirming a file.")
    if len(rows) > _MOST_LISTED:
        notes.append(f"The manifest marks {counted(len(rows) - _MOST_LISTED, 'more file')} of this lead.")
    return Lead(
        name=lead.user.name,
        verdict=" ".join(said),
        facts=facts,
        charts=[] if result.confirmed else _charts(detail, material.votes),
        files=[
            FileLine(
                row.file.path, row.file.sha256 or "", _standing(row, bool(result.named)), decimal(row.result.score, 1)
            )
            for row in rows[:_MOST_LISTED]
        ],
        about_files=" ".join(notes),
        pictured=[pictures.describe(each) for each in material.drawn],
    )
