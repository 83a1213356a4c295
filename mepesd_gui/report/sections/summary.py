"""Page one: what was found, in whose files, and what could have been missed, for a lay reader."""

from dataclasses import dataclass
from itertools import accumulate

from mepesd_gui.records.results import CONFIRMED, UNCONFIRMED
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.findings import SAMPLED, sample_text
from mepesd_gui.report.links import headline
from mepesd_gui.report.parts import Fact
from mepesd_gui.report.person import Row, unsearched_text
from mepesd_gui.report.sections.files import gaps_text
from mepesd_gui.report.words import agreeing, counted, first_few, paragraph, people

MOST_LEADS = 8  # more would push the rest of the summary off the page
_LINE = 75  # characters
_EARLIER_RELEASE = (
    "This analysis was made by an earlier release, which used statistics alone: it looked for no tool's traces and "
    "judged no single file. Analysing the case again does both."
)


@dataclass(frozen=True)
class Summary:
    incomplete: str  # a warning, if the analysis is unfinished or a file could not be opened
    headline: str
    leads: list[Fact]  # a person, and what their files show
    meanings: str
    others: str  # the verdicts of the people who are not leads
    links: str
    unseen: list[str]


def what_was_found(record: CaseRecord, lead: Row) -> str:
    recovered = ""
    if lead.result.confirmed:
        confirmed = (row for row in record.files_of(lead) if row.result.status == CONFIRMED)
        count = sum(row.is_recovered for row in confirmed)
        where = f" from {count:,} of them" * (count < lead.result.carriers)
        recovered = f"The data was recovered{where}." if count else "The data could not be read."
    return paragraph(lead.grounds, recovered)


def _holders(rows: list[Row]) -> str:
    """As many as fit a line."""
    names = [row.user.name for row in rows]
    fitting = sum(length <= _LINE for length in accumulate(len(name) + 2 for name in names))
    return first_few(names, fitting) if fitting else people(len(names))


def _incomplete(record: CaseRecord) -> str:
    overview, said = record.overview, []
    if holders := [row for row in overview.rows if row.result.awaiting]:
        said.append(f"The waiting files are held by {_holders(holders)}.")
    if holders := [row for row in overview.rows if row.uncovered.unopened]:
        said.append(f"{counted(overview.unopened, 'file')} of {_holders(holders)} could not be opened.")
    return paragraph(overview.warning, *said, "This report clears nobody who holds such a file." * bool(said))


def _meanings(record: CaseRecord) -> str:
    leads, said = record.overview.leads, ["A lead is a person whose files call for a closer look."]
    if record.overview.confirmed:
        said.append(
            "“Confirmed” means that neither chance nor ordinary editing explains the trace. It does not show who "
            "hid the data, or who knew of it."
        )
    if record.outcome and any(lead.result.suspected or not lead.result.confirmed for lead in leads):
        said.append(
            "A lead without a confirmed file can be wrong. The tests are set so that, of 100 cases in which nobody "
            f"hides anything, at most {100 * record.outcome.false_alarm:g} should show one."
        )
    return " ".join(said) if leads else "That is not proof that nothing is hidden, for the reasons below."


def _not_examined(record: CaseRecord) -> str:
    doubtful = sum(row.standing == UNCONFIRMED for row in record.files)
    return paragraph(
        gaps_text(record),
        f"{counted(doubtful, 'file')} {agreeing(doubtful, 'has', 'have')} an unconfirmed finding." * bool(doubtful),
    )


def _sampled(record: CaseRecord) -> str:
    count = sum(bool(sample_text(row)) for row in record.files)
    files = f"{counted(count, 'file')} {agreeing(count, 'is', 'are')}"
    return SAMPLED.format(files, agreeing(count, "it", "them")) * bool(count)


def _unseen(record: CaseRecord) -> list[str]:
    overview = record.overview
    if not record.has_statuses:
        return [_EARLIER_RELEASE]
    said = [
        "A short encrypted message could have been missed, if an unknown tool hid it.",
        overview.detectable_text,
        _sampled(record),
        paragraph(
            "Careful hiding in only one of a person's photos could have been missed.", overview.detectable_alone_text
        ),
        paragraph(
            unsearched_text(overview.unsearched), "Steghide is a common hiding tool." * bool(overview.unsearched)
        ),
        _not_examined(record),
        "Only images are examined. A service that compresses a picture again usually destroys what was hidden in it.",
    ]
    return list(filter(None, said))


def describe(record: CaseRecord) -> Summary:
    overview = record.overview
    more = len(overview.leads) - MOST_LEADS
    return Summary(
        incomplete=_incomplete(record),
        headline=overview.headline,
        leads=[Fact(lead.user.name, what_was_found(record, lead)) for lead in overview.leads[:MOST_LEADS]],
        meanings=paragraph(f"The table leaves out {counted(more, 'more lead')}." * (more > 0), _meanings(record)),
        others=overview.others_text,
        links=headline(record.links) if record.links.links else "",
        unseen=_unseen(record),
    )
