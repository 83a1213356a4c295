"""One person's result, and the words that every output uses for it."""

from dataclasses import dataclass
from enum import StrEnum

from mepesd_gui.records.domains import GREY, JPEG
from mepesd_gui.records.evidence import User
from mepesd_gui.records.methods import FAMILIES, METHODS
from mepesd_gui.records.results import (
    CLEAN,
    FEW,
    FOUND,
    INCOMPLETE,
    INCONCLUSIVE,
    LEAD,
    NOTHING_FOUND,
    Amount,
    Uncovered,
    UserResult,
)
from mepesd_gui.report.words import agreeing, awaiting, counted, first_few, listed, paragraph, sentence, size


class Standing(StrEnum):
    """A verdict as it is shown. The last two are kinds of inconclusive."""

    LEAD = "Lead"
    NOTHING_FOUND = "Nothing found"
    INCONCLUSIVE = "Inconclusive"
    AWAITING = "Awaiting analysis"
    NOT_ANALYSED = "Not analysed"


NO_RESULT = UserResult(INCONCLUSIVE, None, 0, "none of this person's files has been analysed")
NOT_WHO = "That does not show who hid it, or who knew of it."
NOT_PROOF = "This calls for a closer look, but it is not proof."
CAREFUL_METHODS = {JPEG.reference.method: "JPEG photo", GREY.reference.method: "lossless photo"}  # and where they hide
DETECTED = "would have been detected at least 8 times in 10"
_CHECK_WORDS = {FOUND: "Found", CLEAN: "Clean", INCOMPLETE: "Incomplete"}
_MOST_NAMED = 5


def _amount_text(method: str, amount: Amount) -> str:
    return f"{size(amount.bytes)} ({METHODS[method].amount(amount.payload)})"


def about(amounts: list[int]) -> str:
    low, high = size(min(amounts)), size(max(amounts))
    if low == high:
        return f"about {low}"
    return f"about {low.removesuffix(' ' + high.split()[1])} to {high}"


def unsearched_text(files: int, named: str = "") -> str:
    which = named or counted(files, "file")
    return (
        f"By default, only the likeliest files get the slow key search. It was not run on {which}, so a short Steghide "
        "message is not ruled out there."
    ) * bool(files)


@dataclass(frozen=True)
class Row:
    user: User
    rank: int | None
    score: float | None  # in the chosen ranking; the result's is always the default detector's
    result: UserResult
    uncovered: Uncovered = Uncovered()
    image_files: int = 0  # all that the person holds; the result counts the distinct ones that the statistics read

    @property
    def standing(self) -> Standing:
        result = self.result
        if result.verdict == LEAD:
            return Standing.LEAD
        if result.awaiting:
            return Standing.AWAITING
        if result is NO_RESULT:
            return Standing.NOT_ANALYSED
        return Standing.NOTHING_FOUND if result.verdict == NOTHING_FOUND else Standing.INCONCLUSIVE

    @property
    def shown_score(self) -> float | None:
        """A confirmed file gives a default score that only puts its holder first. It measures nothing."""
        return None if self.result.confirmed and self.score == self.result.score else self.score

    @property
    def why_no_score(self) -> str:
        """In place of a score that is not shown."""
        if self.result.confirmed:
            return "not needed"
        return "not yet" if self.result.awaiting else "not possible"

    @property
    def checks_word(self) -> str:
        return "" if self.result is NO_RESULT else _CHECK_WORDS[self.result.checks]

    @property
    def grounds(self) -> str:
        """What the verdict rests on, in a sentence or two."""
        result = self.result
        match self.standing:
            case Standing.LEAD:
                return self._lead_grounds
            case Standing.AWAITING:
                return sentence(awaiting(result.awaiting))
            case Standing.NOTHING_FOUND:
                tested = {method: each for method, each in result.in_every_image.items() if method in CAREFUL_METHODS}
                amount = about([each.bytes for each in tested.values()]) if tested else "the test amount"
                methods = listed([METHODS[method].label for method in tested]) or "the reference method"
                return f"Tests show that {amount} hidden in every photo with {methods} {DETECTED}."
            case _ if not self.image_files and not self.uncovered.unopened:
                return "This person holds no images."
            case Standing.INCONCLUSIVE if self.image_files and not result.images and not self.uncovered.unopened:
                if result.checks == CLEAN:
                    return "Only the exact checks ran, because no statistic reads images of this format or size."
                return "The statistics cannot read this person's images, because of their format or damage."
        return sentence(result.reason)

    @property
    def _lead_grounds(self) -> str:
        result, said = self.result, []
        if result.confirmed:
            said.append(f"Hidden data is confirmed in {counted(result.confirmed, 'file')}.")
        if count := result.suspected:
            files = counted(count, "more file" if said else "file")
            said.append(f"{files} {agreeing(count, 'shows', 'show')} traces that are rare in innocent images.")
        if said:
            return " ".join(said)
        images = counted(result.pooled or result.images, "image")
        if result.basis == FEW and result.named:
            return f"{len(result.named):,} of {images} stood out more than innocent images do."
        return f"Taken together, {images} show faint traces that are rare in innocent images."

    @property
    def likeness(self) -> str:
        """Of a lead that rests on statistics, at least in part."""
        result = self.result
        if not result.family or (result.confirmed and not result.suspected):
            return ""
        return f"The traces are most like {FAMILIES[result.family].label} embedding."

    @property
    def awaiting_text(self) -> str:
        """The sentence that follows a lead's verdict, if it does not cover all of their files."""
        count = self.result.awaiting
        return f"Of this person's files, {count:,} still {agreeing(count, 'awaits', 'await')} analysis." * bool(count)

    @property
    def uncovered_text(self) -> str:
        """The sentence on the files that no verdict speaks for."""
        unopened, others = self.uncovered.unopened, self.uncovered.other_files
        parts = [f"{counted(unopened, 'file')} that could not be opened"] * bool(unopened)
        parts += [f"{counted(others, 'file')} with no images, such as video, sound or text"] * bool(others)
        return f"The verdict does not cover {', or '.join(parts)}." if parts else ""

    @property
    def _named_text(self) -> str:
        count, names = len(self.result.named), first_few(self.result.named, _MOST_NAMED)
        if self.result.carriers:
            return f"The {agreeing(count, 'file is', 'files are')} {names}."
        if not count:
            return "The statistics cannot tell which of the images hold data."
        return f"The traces are strongest in {names}."

    @property
    def verdict_text(self) -> str:
        result, standing = self.result, self.standing
        if standing is Standing.LEAD:
            said = [self.likeness, NOT_WHO if result.confirmed else NOT_PROOF, self._named_text, self.awaiting_text]
        elif standing is Standing.NOTHING_FOUND:
            said = ["Less than that, another method, or data in only a few photos could have been missed."]
        elif result.checks == CLEAN:
            said = ["The exact checks found nothing, but a tool that leaves no header could have been missed."]
        else:
            said = ["Hidden data is neither shown nor ruled out."]
        unsearched = "" if standing is Standing.LEAD else unsearched_text(result.unsearched)
        return paragraph(f"{standing}.", self.grounds, *said, unsearched, self.uncovered_text)

    @property
    def examined(self) -> float | None:
        """The share of each image's pixels that every statistic read. There is none while a file awaits."""
        return self.result.examined if self.result.images and not self.result.awaiting else None

    @property
    def examined_text(self) -> str:
        return "" if self.examined is None else f"{max(self.examined, 0.01):.0%}"

    @property
    def caught(self) -> dict[str, float | None]:
        """As the result's, with the JPEG families that no statistic looks for in a camera's own files."""
        caught, of_jpegs = self.result.caught, [family.method for family in JPEG.families]
        return dict.fromkeys(of_jpegs) | caught if caught.keys() & of_jpegs else caught

    @property
    def caught_lines(self) -> list[tuple[str, str]]:
        """For each family, the least that would have been caught in every image, and in only one."""
        lines, result = [], self.result
        for method, payload in self.caught.items():
            family, text = FAMILIES[method], "not ruled out"
            if every := result.in_every_image.get(method):
                text = f"about {_amount_text(method, every)} in each of {counted(every.images, 'image')}"
                one = result.in_one_image.get(method)
                text += f"; in only one, {_amount_text(method, one) if one else 'not ruled out'}"
            elif payload:  # an earlier release stored no bytes
                text = f"{METHODS[method].amount(payload)} in every image"
            lines.append((family.label[0].upper() + family.label[1:], text))
        return lines
