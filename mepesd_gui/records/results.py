"""What the second stage concludes about files and users."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.importing import LISTED_APART
from mepesd_gui.records.notes import FileNote
from mepesd_gui.records.provenance import Provenance

LEAD, NOTHING_FOUND, INCONCLUSIVE = "lead", "nothing-found", "inconclusive"  # a user's verdict
FOUND, CLEAN, INCOMPLETE = "found", "clean", "incomplete"  # a user's checks
CONFIRMED, SUSPECTED, NOT_EXAMINED = "confirmed", "suspected", "not-examined"  # a file's status, or NOTHING_FOUND
STATUSES = (CONFIRMED, SUSPECTED, NOTHING_FOUND, NOT_EXAMINED)  # the weightiest first
UNCONFIRMED = "unconfirmed"  # how a file is shown that is no carrier, although it has a doubtful finding
CHECKS_ONLY, OPENED = "checks-only", "opened"  # how two kinds of NOT_EXAMINED file are shown
STANDINGS = (CONFIRMED, SUSPECTED, UNCONFIRMED, NOTHING_FOUND, CHECKS_ONLY, NOT_EXAMINED, OPENED)
FEW, POOLED = "few", "pooled"  # what a lead rests on, or CONFIRMED or SUSPECTED; FEW is only in stored cases

INNOCENT_BAND_TOP = 1.3  # -log10(0.05): 19 in 20 innocent users score less
POWER_STEPS = (0.125, 0.1875, 0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0)  # times the family's payload


class AnalysisState(StrEnum):
    """Of a case's last analysis."""

    NOT_STARTED = "not-started"
    RUNNING = "running"
    STOPPED = "stopped"  # by the analyst, or because the program was killed
    FAILED = "failed"
    FINISHED = "finished"

    @property
    def is_unfinished(self) -> bool:
        return self not in (AnalysisState.NOT_STARTED, AnalysisState.FINISHED)


@dataclass(frozen=True)
class FileResult:
    status: str
    score: float | None = None  # in standard deviations of innocent files; None if no statistic read it
    scores: dict[str, float] = field(default_factory=dict)  # by family
    family: str = ""  # of a file whose statistics pass the threshold
    reason: str = ""  # for the status: where the statistics see a change if `family` is set, or what was not examined
    unsearched: bool = False  # a slow search applies, and has not run


@dataclass(frozen=True)
class Amount:
    """The least of one family's data that would have made a lead 8 times in 10."""

    payload: float  # in the method's unit
    bytes: int  # in one image
    images: int  # how many of the user's images the claim covers


@dataclass(frozen=True)
class UserResult:
    verdict: str
    score: float | None  # -log10 of the chance that an innocent user looks this suspicious
    images: int  # distinct analysed images
    reason: str = ""  # why the verdict is inconclusive
    family: str = ""  # of a statistical lead: the method that stands for the likeliest family
    caught: dict[str, float | None] = field(default_factory=dict)  # by family: the least payload, in every image
    power: dict[str, list[float]] = field(default_factory=dict)  # by family: the chance of a lead at POWER_STEPS
    saved_twice: bool = False
    examined: float = 1.0  # the mean share of each image that the trained detector saw
    checks: str = INCOMPLETE
    basis: str = ""  # of a lead
    confirmed: int = 0  # files
    suspected: int = 0
    pooled: int = 0  # the images that a statistical lead weighed together
    named: list[str] = field(default_factory=list)  # of a lead: the paths that stand out, the weightiest first
    unsearched: int = 0  # files that a slow search did not reach
    in_every_image: dict[str, Amount] = field(default_factory=dict)  # by family
    in_one_image: dict[str, Amount] = field(default_factory=dict)
    awaiting: int = 0  # files that the verdict does not cover; the case counts them on every read

    @property
    def carriers(self) -> int:
        return self.confirmed + self.suspected

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        amounts: dict[str, Any] = {
            name: {family: Amount(**each) for family, each in fields.get(name, {}).items()}
            for name in ("in_every_image", "in_one_image")
        }
        return cls(**fields | amounts)


@dataclass(frozen=True)
class Uncovered:
    """How many of one person's files no analysis can speak for. The case counts them on every read."""

    other_files: int = 0  # videos, sound, text and the rest that hold no images
    unopened: int = 0  # documents, archives, volumes, links and other files that could not be opened whole


@dataclass(frozen=True)
class Outcome:
    """How the stored verdicts were reached."""

    run: int
    threshold: float
    false_alarm: float
    seed: int
    models: str | None  # the folder of the analyst's own models
    recipe: str = ""  # of the first pass
    file_threshold: float | None = None  # None if the analysis gave files no status


@dataclass(frozen=True)
class FileRow:
    """Everything that a case says about one file. The findings come without their payloads."""

    file: EvidenceFile
    user: str
    result: FileResult
    findings: tuple[Finding, ...]
    note: FileNote = FileNote()
    provenance: Provenance | None = None
    awaiting: bool = False  # the stored verdicts do not cover it
    checks_only: bool = False  # every quick check read all of it, and the statistics skip it

    @property
    def has_trace(self) -> bool:
        return any(each.weight != Weight.NOTE for each in self.findings)

    @property
    def is_recovered(self) -> bool:
        return any(each.payload_kind and each.weight == Weight.TRACE for each in self.findings)

    @property
    def standing(self) -> str:
        """The status as it is shown."""
        if self.file.not_analysed == LISTED_APART:
            return OPENED
        status = CHECKS_ONLY if self.result.status == NOT_EXAMINED and self.checks_only else self.result.status
        return UNCONFIRMED if status in (NOTHING_FOUND, CHECKS_ONLY) and self.has_trace else status


@dataclass(frozen=True)
class UserDetail:
    sources: dict[str, str]  # formats, sizes, cameras and so on, in words
    own_scores: Array
    other_scores: Array
