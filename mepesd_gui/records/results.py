"""What the second stage concludes about one user."""

from dataclasses import dataclass, field

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile

LEAD, NOTHING_FOUND, INCONCLUSIVE = "lead", "nothing-found", "inconclusive"


@dataclass(frozen=True)
class UserResult:
    verdict: str
    score: float | None  # -log10 of the chance that an innocent user looks this suspicious
    images: int  # distinct analysed images
    reason: str = ""  # why the verdict is inconclusive
    family: str = ""  # of a lead: the method that stands for the likeliest family
    caught: dict[str, float | None] = field(
        default_factory=dict
    )  # by method: the smallest payload that would be caught
    power: dict[str, list[float]] = field(
        default_factory=dict
    )  # by method: the chance of a lead at each of POWER_STEPS
    saved_twice: bool = False
    examined: float = 1.0  # the mean share of each image that the learned detector saw


POWER_STEPS = (0.125, 0.1875, 0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0)  # times the family's payload


@dataclass(frozen=True)
class Outcome:
    """How the stored findings were reached."""

    run: int
    threshold: float
    false_alarm: float
    seed: int
    models: str | None  # the folder of the analyst's own models


@dataclass(frozen=True)
class UserDetail:
    files: list[EvidenceFile]  # the weightiest first
    sources: dict[str, str]  # formats, sizes, cameras and so on, in words
    own_scores: Array
    other_scores: Array
