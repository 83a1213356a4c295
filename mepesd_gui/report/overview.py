"""A case's result. The terminal, the window, the PDF and the JSON all take their counts and sentences from it."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from mepesd_gui.records.analysis import DEFAULT_DETECTOR
from mepesd_gui.records.domains import JPEG
from mepesd_gui.records.evidence import User
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.results import LEAD, Amount, AnalysisState, Outcome, Uncovered, UserResult
from mepesd_gui.records.votes import Scope
from mepesd_gui.report.person import CAREFUL_METHODS, DETECTED, NO_RESULT, about
from mepesd_gui.report.person import Row as Row
from mepesd_gui.report.person import Standing as Standing
from mepesd_gui.report.words import agreeing, awaiting, counted, listed, paragraph, people, who

_UNFINISHED = {
    AnalysisState.RUNNING: "The analysis is still running.",
    AnalysisState.STOPPED: "The last analysis was stopped before it finished.",
    AnalysisState.FAILED: "The last analysis failed before it finished.",
}
_HOW_MEASURED = (  # peers lend each other their test messages
    "That was measured with test messages in their photos, or in similar ones of this case. Another method could have "
    "been missed."
)


def progress_text(state: AnalysisState, pending: int) -> str:
    """Empty if the last analysis finished and its verdicts cover every file."""
    incomplete = f"{awaiting(pending)}, so the results are incomplete." if pending else ""
    if pending and state is AnalysisState.RUNNING:  # most may have been read, as the progress bar says
        incomplete += " That count falls only at the end, but confirmed files appear at once."
    return paragraph(_UNFINISHED.get(state, ""), incomplete)


@dataclass(frozen=True)
class Overview:
    path: Path
    details: dict[str, str]
    rows: list[Row]  # by rank
    found: int
    skipped: list[tuple[str, str]]  # path and reason
    unanalysable: int  # how many of those the statistics skip for a reason of their own
    trailers: list[tuple[str, str]]  # path and what follows the image
    outcome: Outcome | None
    practice: bool
    read_only: bool
    detector: str
    ranking: str
    threshold: float | None  # on the scale of the rows' scores, if the ranking has one
    scope: Scope = Scope()
    state: AnalysisState = AnalysisState.FINISHED
    opened: int = 0  # documents and messages, whose contents are among the files found in their place

    # Counts

    @property
    def analysed(self) -> int:
        return self.found - len(self.skipped)

    @property
    def pending(self) -> int:
        """How many files await analysis."""
        return sum(row.result.awaiting for row in self.rows)

    @property
    def unopened(self) -> int:
        """How many of the people's files could not be opened."""
        return sum(row.uncovered.unopened for row in self.rows)

    @property
    def judged(self) -> int:
        """With `unanalysable` and `pending`, it adds up to the files found."""
        return self.found - self.unanalysable - self.pending

    @property
    def confirmed(self) -> int:
        return sum(row.result.confirmed for row in self.rows)

    @property
    def suspected(self) -> int:
        return sum(row.result.suspected for row in self.rows)

    @property
    def unsearched(self) -> int:
        return sum(row.result.unsearched for row in self.rows)

    @property
    def leads(self) -> list[Row]:
        return [row for row in self.rows if row.result.verdict == LEAD]

    @property
    def has_results(self) -> bool:
        """An analysis that has not finished has some too."""
        return self.outcome is not None or self.state.is_unfinished

    # Words

    @property
    def warning(self) -> str:
        return progress_text(self.state, self.pending) if self.has_results or self.leads else ""

    @property
    def headline(self) -> str:
        everyone, leads = people(len(self.rows)), len(self.leads)
        if not self.found:
            return "This case holds no files yet. Add a folder with one sub-folder for each person."
        if not self.has_results and not leads:
            return (
                f"{counted(self.found, 'file')} of {everyone} {agreeing(self.found, 'is', 'are')} ready to be analysed."
            )
        so_far = " so far" * bool(self.pending)
        if len(self.rows) == 1:
            said = f"The one person in this case is {'a' if leads else 'not a'} lead{so_far}."
        elif leads:
            said = f"{leads:,} of the {everyone} {agreeing(leads, 'is a lead', 'are leads')}{so_far}."
        else:
            said = f"There is no lead{so_far} among the {everyone} in this case."
        if not leads:
            return said
        if not self.confirmed:
            return f"{said} No file is confirmed to hide data."
        holders = sum(bool(row.result.confirmed) for row in self.rows)
        held = f", held by {people(holders)}" if holders < leads else ""
        return f"{said} Hidden data is confirmed in {counted(self.confirmed, 'file')}{held}."

    @property
    def others_text(self) -> str:
        """The verdicts of the people who are not leads."""
        counts = Counter(row.standing for row in self.rows)
        parts = [f"“{each.lower()}” for {people(counts[each])}" for each in list(Standing)[1:] if counts[each]]
        if not parts or not self.has_results:
            return ""
        return f"{'Otherwise the' if self.leads else 'The'} verdict is {listed(parts)}."

    @property
    def files_text(self) -> str:
        if not self.has_results:
            return ""
        holders = agreeing(self.opened, "document or message", "documents or messages")
        opened = (
            f"With the {self.opened:,} {holders} that had to be opened to reach them, the case lists "
            f"{self.found + self.opened:,} files."
        )
        if self.judged == self.found > 1:
            return paragraph(f"All {self.found:,} files were analysed.", opened * bool(self.opened))
        if self.pending == self.found and not (self.opened or self.unopened):
            return ""  # the warning says so
        parts = [f"{self.judged:,} {agreeing(self.judged, 'was', 'were')} analysed"] * bool(self.judged)
        if skipped := self.unanalysable:
            parts.append(f"{skipped:,} {agreeing(skipped, 'was', 'were')} skipped by the statistics")
        if self.pending:
            parts.append(f"{self.pending:,} {agreeing(self.pending, 'awaits', 'await')} analysis")
        return paragraph(
            f"Of {counted(self.found, 'file')}, {listed(parts)}." * bool(parts),
            opened * bool(self.opened),
            f"{counted(self.unopened, 'file')} could not be opened." * bool(self.unopened),
        )

    def _detectable(self, where: str, amounts: Callable[[UserResult], Mapping[str, Amount]]) -> str:
        """A sentence for each kind of photo in which some careful hiding is ruled out."""
        said = []
        for method, kind in CAREFUL_METHODS.items():
            if found := {row.user.name: each.bytes for row in self.rows if (each := amounts(row.result).get(method))}:
                said.append(
                    f"For {who([*found])}, {about([*found.values()])} hidden in {where} {kind} with the reference "
                    f"method {METHODS[method].label} {DETECTED}."
                )
        return " ".join(said)

    @property
    def detectable_text(self) -> str:
        """How much careful hiding was ruled out for the people who have a verdict and are no leads."""
        judged = [row for row in self.rows if row.standing in (Standing.NOTHING_FOUND, Standing.INCONCLUSIVE)]
        rest = [row.user.name for row in judged if not CAREFUL_METHODS.keys() & row.result.in_every_image.keys()]
        amounts = self._detectable("every", lambda result: result.in_every_image)
        no_leads = agreeing(len(rest), "is not a lead", "are not leads")
        return paragraph(
            amounts,
            _HOW_MEASURED * bool(amounts),
            f"For {who(rest)}, who {no_leads}, carefully hidden data is not ruled out." * bool(rest),
        )

    @property
    def detectable_alone_text(self) -> str:
        return self._detectable("one", lambda result: result.in_one_image)

    @property
    def scope_text(self) -> str:
        """Which images a second opinion compares."""
        without_originals = self.scope.domain == JPEG.name and self.detector == DEFAULT_DETECTOR
        return paragraph(self.scope.sentence, "Files that are as a camera wrote them are left out." * without_originals)

    @property
    def sentence(self) -> str:
        """The whole result in a paragraph."""
        return paragraph(_UNFINISHED.get(self.state, ""), self.headline, self.others_text, self.files_text)


def _resting_on_carriers(result: UserResult) -> UserResult:
    """Carriers raise the pooled score of the untouched photos beside them, so only the carriers are named."""
    return replace(result, named=result.named[: result.carriers]) if result.carriers else result


def ranked(
    users: list[User],
    results: Mapping[int, UserResult],
    scores: Mapping[int, float],
    uncovered: Mapping[int, Uncovered],
    image_files: Mapping[int, int],
) -> list[Row]:
    """People with no score have no rank. They come last, unless a confirmed file has made them a lead.

    A score of some files is none for a person who awaits analysis.
    """

    def order(row: Row) -> tuple[object, ...]:
        is_lead = row.result.verdict == LEAD
        if row.score is not None:
            return 1, -row.score, row.user.name
        return 0 if is_lead and row.result.score is None else 2, not is_lead, -row.result.confirmed, row.user.name

    rows, ranks = [], count(1)
    for user in users:
        result = _resting_on_carriers(results.get(user.id, NO_RESULT))
        row = Row(user, None, scores.get(user.id), result, uncovered.get(user.id, Uncovered()), image_files[user.id])
        rows.append(replace(row, score=None) if row.standing is Standing.AWAITING else row)
    return [row if row.score is None else replace(row, rank=next(ranks)) for row in sorted(rows, key=order)]
