"""A case's results as plain data, and the words for them."""

from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.records.evidence import NOT_YET_ANALYSED, User
from mepesd_gui.records.methods import FAMILY_LABELS, FAMILY_PAYLOADS, METHODS
from mepesd_gui.records.results import INCONCLUSIVE, LEAD, NOTHING_FOUND, POWER_STEPS, Outcome, UserResult

VERDICT_WORDS = {LEAD: "Lead", NOTHING_FOUND: "Nothing found", INCONCLUSIVE: "Inconclusive"}
NO_FINDING = UserResult(INCONCLUSIVE, None, 0, "none of this user's files has been analysed")
INNOCENT_BAND_TOP = 1.3  # -log10(0.05): 19 in 20 innocent users score less


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class Row:
    user: User
    rank: int | None
    score: float | None  # in the chosen ranking; the finding's is always the default detector's
    finding: UserResult

    @property
    def verdict_text(self) -> str:
        finding = self.finding
        if finding.verdict == LEAD:
            return (
                f"Lead: these {counted(finding.images, 'image')} carry traces that innocent sources rarely "
                "show, most like "
                f"{FAMILY_LABELS[finding.family]} embedding. This calls for a closer look; it is not proof "
                "that data is hidden."
            )
        if finding.verdict == NOTHING_FOUND:
            return (
                f"Nothing found in {counted(finding.images, 'image')}. Test embedding in this user's own "
                "images shows that the "
                "reference amount would have made a lead at least 8 times in 10. Smaller amounts can be missed."
            )
        return f"Inconclusive: {finding.reason}. Hidden data is neither shown nor ruled out."

    @property
    def examined_text(self) -> str:
        return f"{max(self.finding.examined, 0.01):.0%}" if self.finding.images else ""

    @property
    def caught_lines(self) -> list[tuple[str, str]]:
        """For each family, the least that would have been caught had it been hidden in every image."""
        return [
            (
                FAMILY_LABELS[method][0].upper() + FAMILY_LABELS[method][1:],
                f"{METHODS[method].amount(payload)} or more"
                if payload
                else f"not ruled out, even at {METHODS[method].amount(POWER_STEPS[-1] * FAMILY_PAYLOADS[method])}",
            )
            for method, payload in self.finding.caught.items()
        ]

    @property
    def reference_caught(self) -> tuple[float, str]:
        """The smallest adaptive payload that would have been caught, for sorting and for showing."""
        caught = [
            (payload, METHODS[method].amount(payload))
            for method in ("s-uniward", "j-uniward")
            if (payload := self.finding.caught.get(method))
        ]
        return min(caught, default=(float("inf"), "not ruled out" if self.finding.images else ""))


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

    @property
    def analysed(self) -> int:
        return self.found - len(self.skipped)

    @property
    def pending(self) -> int:
        return sum(reason == NOT_YET_ANALYSED for _, reason in self.skipped)

    @property
    def leads(self) -> list[Row]:
        return [row for row in self.rows if row.finding.verdict == LEAD]

    @property
    def sentence(self) -> str:
        users, pending = counted(len(self.rows), "user"), self.pending
        if not self.found:
            return "This case holds no files yet. Add a folder with one sub-folder for each user."
        if self.outcome is None:
            return f"{users} and {counted(self.found, 'file')} are ready to be analysed."
        open_verdicts = sum(row.finding.verdict == INCONCLUSIVE for row in self.rows)
        text = f"{counted(len(self.leads), 'lead') if self.leads else 'No lead'} among {users}"
        text += f"; {open_verdicts:,} inconclusive. " if open_verdicts else ". "
        text += f"{counted(self.analysed, 'image')} analysed, {len(self.skipped) - pending:,} skipped"
        return text + (f", {pending:,} still to be analysed." if pending else ".")


def ranked(users: list[User], findings: dict[int, UserResult], scores: dict[int, float]) -> list[Row]:
    """Users with no score come last and have no rank."""
    ordered = sorted(users, key=lambda user: (user.id not in scores, -scores.get(user.id, 0), user.name))
    return [
        Row(user, place if user.id in scores else None, scores.get(user.id), findings.get(user.id, NO_FINDING))
        for place, user in enumerate(ordered, 1)
    ]
