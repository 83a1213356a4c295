"""A case's results as plain data, and the words for them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.evidence import NOT_YET_ANALYSED, User
from mepesd_gui.records.methods import FAMILIES, METHODS
from mepesd_gui.records.results import (
    CLEAN,
    CONFIRMED,
    FEW,
    INCONCLUSIVE,
    LEAD,
    NOTHING_FOUND,
    SUSPECTED,
    Amount,
    Outcome,
    UserResult,
)
from mepesd_gui.records.votes import Scope
from mepesd_gui.report.words import counted, size

VERDICT_WORDS = {LEAD: "Lead", NOTHING_FOUND: "Nothing found", INCONCLUSIVE: "Inconclusive"}
NO_KNOWN_TRACE, NOT_ANALYSED = "No known trace", "Not analysed"  # two kinds of inconclusive
NO_RESULT = UserResult(INCONCLUSIVE, None, 0, "none of this user's files has been analysed")


_MOST_NAMED = 5


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(paths[:_MOST_NAMED]) + more


def _lead_text(result: UserResult) -> str:
    like = f", most like {FAMILIES[result.family].label} embedding" if result.family else ""
    caution = "This calls for a closer look; it is not proof that data is hidden."
    if result.basis == CONFIRMED:
        return (
            f"Lead: hidden data is confirmed in {counted(result.confirmed, 'file')}: "
            f"{_listed(result.named[: result.confirmed])}. That does not show who hid it, or who knew of it."
        )
    if result.basis in (SUSPECTED, FEW):
        count = len(result.named)
        return (
            f"Lead: {count:,} of the {counted(result.images, 'image')} {'carries' if count == 1 else 'carry'} "
            f"traces that innocent images rarely show{like}: {_listed(result.named)}. {caution}"
        )
    which = f"These stand out: {_listed(result.named)}." if result.named else "It cannot be told which of them do."
    return (
        f"Lead: taken together, {counted(result.pooled or result.images, 'image')} suggest that some or all of them "
        f"carry traces which innocent sources rarely show{like}. {which} {caution}"
    )


def _amount_text(method: str, amount: Amount) -> str:
    return f"{size(amount.bytes)} ({METHODS[method].amount(amount.payload)})"


@dataclass(frozen=True)
class Row:
    user: User
    rank: int | None
    score: float | None  # in the chosen ranking; the result's is always the default detector's
    result: UserResult

    @property
    def verdict_word(self) -> str:
        if self.result is NO_RESULT:
            return NOT_ANALYSED
        no_trace = self.result.verdict == INCONCLUSIVE and self.result.checks == CLEAN
        return NO_KNOWN_TRACE if no_trace else VERDICT_WORDS[self.result.verdict]

    @property
    def verdict_text(self) -> str:
        result = self.result
        if result.verdict == LEAD:
            return _lead_text(result)
        if result.verdict == NOTHING_FOUND:
            text = (
                f"Nothing found in {counted(result.images, 'image')}. Test embedding in this user's own images shows "
                "that the reference amount, hidden in every image, would have made a lead at least 8 times in 10. "
                "Smaller amounts, or data in only a few images, can be missed."
            )
        elif result.checks == CLEAN:
            text = (
                "No known trace: no image holds a payload, a tool's header or unexplained bytes that the checks know. "
                "That rules out no tool that leaves no such trace, "
                f"and the statistics are inconclusive: {result.reason}."
            )
        else:
            text = f"Inconclusive: {result.reason}. Hidden data is neither shown nor ruled out."
        if result.unsearched:
            files = counted(result.unsearched, "file")
            text += f" A short Steghide message is not ruled out in {files} that the key search did not reach."
        return text

    @property
    def examined_text(self) -> str:
        return f"{max(self.result.examined, 0.01):.0%}" if self.result.images else ""

    @property
    def caught_lines(self) -> list[tuple[str, str]]:
        """For each family, the least that would have been caught in every image, and in only one."""
        lines, result = [], self.result
        for method, payload in result.caught.items():
            family, text = FAMILIES[method], "not ruled out"
            if every := result.in_every_image.get(method):
                text = f"about {_amount_text(method, every)} in each of {counted(every.images, 'image')}"
                one = result.in_one_image.get(method)
                text += f"; in only one, {_amount_text(method, one) if one else 'not ruled out'}"
            elif payload:  # an earlier release stored no bytes
                text = f"{METHODS[method].amount(payload)} in every image"
            lines.append((family.label[0].upper() + family.label[1:], text))
        return lines

    @property
    def reference_caught(self) -> tuple[float, str]:
        """The least adaptive payload that would have been caught in every image, for sorting and for showing."""
        caught, amounts = [], self.result.in_every_image
        for method in {domain.reference.method for domain in DOMAINS.values()}:
            if payload := self.result.caught.get(method):
                said = f"{METHODS[method].amount(payload)} in every image"
                if amount := amounts.get(method):
                    where = "every image" if amount.images == self.result.images else f"each of {amount.images:,}"
                    said = f"{size(amount.bytes)} in {where}"
                caught.append((payload, said))
        return min(
            caught,
            default=(float("inf"), "not ruled out" if self.result.images and self.result.verdict != LEAD else ""),
        )


@dataclass(frozen=True)
class Overview:
    path: Path
    details: dict[str, str]
    rows: list[Row]  # by rank
    found: int
    skipped: list[tuple[str, str]]  # path and reason
    trailers: list[tuple[str, str]]  # path and what follows the image
    outcome: Outcome | None
    practice: bool
    read_only: bool
    detector: str
    ranking: str
    threshold: float | None  # on the scale of the rows' scores, if the ranking has one
    scope: Scope = Scope()

    @property
    def analysed(self) -> int:
        return self.found - len(self.skipped)

    @property
    def pending(self) -> int:
        return sum(reason == NOT_YET_ANALYSED for _, reason in self.skipped)

    @property
    def leads(self) -> list[Row]:
        return [row for row in self.rows if row.result.verdict == LEAD]

    @property
    def sentence(self) -> str:
        users, pending = counted(len(self.rows), "user"), self.pending
        if not self.found:
            return "This case holds no files yet. Add a folder with one sub-folder for each user."
        if self.outcome is None:
            return f"{users} and {counted(self.found, 'file')} are ready to be analysed."
        words = Counter(row.verdict_word for row in self.rows)
        kinds = {NO_KNOWN_TRACE: "with no known trace", VERDICT_WORDS[INCONCLUSIVE]: "inconclusive"}
        undecided = " and ".join(f"{words[word]:,} {said}" for word, said in kinds.items() if words[word])
        text = f"{counted(len(self.leads), 'lead') if self.leads else 'No lead'} among {users}"
        text += f"; {undecided}. " if undecided else ". "
        text += f"{counted(self.analysed, 'image')} analysed, {len(self.skipped) - pending:,} skipped"
        return text + (f", {pending:,} still to be analysed." if pending else ".")


def ranked(users: list[User], results: dict[int, UserResult], scores: dict[int, float]) -> list[Row]:
    """Users with no score come last and have no rank."""
    ordered = sorted(users, key=lambda user: (user.id not in scores, -scores.get(user.id, 0), user.name))
    return [
        Row(user, place if user.id in scores else None, scores.get(user.id), results.get(user.id, NO_RESULT))
        for place, user in enumerate(ordered, 1)
    ]
