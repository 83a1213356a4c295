"""Every person's verdict, and why some stay open."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.explanations import LOW_SCORE, NO_SCORE
from mepesd_gui.report.parts import Fact
from mepesd_gui.report.person import Row, Standing
from mepesd_gui.report.words import decimal, listed, paragraph


class ShownColumn(NamedTuple):
    head: str
    numeric: bool


@dataclass(frozen=True)
class Everyone:
    columns: list[ShownColumn]
    rows: list[tuple[str, ...]]
    scores: str  # how to read them
    grounds: list[Fact]  # some people who are no leads, and what their verdict rests on


def _count(number: int) -> str:
    return f"{number:,}" if number else ""


def _cells(row: Row, has_checks: bool) -> dict[ShownColumn, str]:
    return {
        ShownColumn("Person", False): row.user.name,
        ShownColumn("Verdict", False): row.standing,
        ShownColumn("Exact checks", False): row.checks_word * has_checks,
        ShownColumn("Score", True): "" if row.shown_score is None else decimal(row.shown_score, 2),
        ShownColumn("Image files", True): f"{row.image_files:,}",
        ShownColumn("Confirmed", True): _count(row.result.confirmed),
        ShownColumn("Suspected", True): _count(row.result.suspected),
        ShownColumn("Awaiting", True): _count(row.result.awaiting),
        ShownColumn("Unopened", True): _count(row.uncovered.unopened),
        ShownColumn("Other files", True): _count(row.uncovered.other_files),
    }


def _scores(record: CaseRecord) -> str:
    if record.outcome is None or all(row.shown_score is None for row in record.overview.rows):
        return ""
    return paragraph(
        f"In this case, a score of {record.outcome.threshold:.2f} or more makes a person a lead.",
        "About 1 innocent person in 100 scores 2 or more, and 1 in 1,000 scores 3.",
        LOW_SCORE,
        "A score is no probability of guilt.",
        NO_SCORE * any(row.shown_score is None for row in record.overview.rows),
    )


def describe(record: CaseRecord) -> Everyone:
    """A column that would be empty is left out."""
    people, alike = record.overview.rows, defaultdict(list)
    for row in people:
        if row.standing not in (Standing.LEAD, Standing.AWAITING):
            alike[row.grounds].append(row.user.name)
    cells = [_cells(row, record.has_statuses) for row in people]
    columns = [column for first in cells[:1] for column in first if any(each[column] for each in cells)]
    return Everyone(
        columns=columns,
        rows=[
            tuple(each[column] or row.why_no_score * (column.head == "Score") for column in columns)
            for row, each in zip(people, cells, strict=True)
        ],
        scores=_scores(record),
        grounds=[Fact(listed(names), grounds) for grounds, names in alike.items()],
    )
