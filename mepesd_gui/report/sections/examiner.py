"""What the examiner wrote. Text of several lines comes as a list."""

from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.report.case_record import CaseRecord


class Note(NamedTuple):
    about: str
    tags: str
    lines: list[str]


@dataclass(frozen=True)
class Examiner:
    name: str
    description: list[str]
    conclusion: list[str]
    notes: list[Note]  # on people, and on files that are not exhibits


def describe(record: CaseRecord) -> Examiner:
    details = record.overview.details
    noted = [(row.user.name, row.user.tags, row.user.notes) for row in record.overview.rows]
    noted += [(row.file.path, row.note.tags, row.note.note) for row in record.files if not row.note.exhibit]
    return Examiner(
        name=details["examiner"],
        description=details["description"].splitlines(),
        conclusion=record.conclusion.strip().splitlines(),
        notes=[Note(about, tags, note.splitlines()) for about, tags, note in noted if tags or note],
    )
