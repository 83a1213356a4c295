"""The settings and results of the two papers' experiments."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mepesd_gui.records.methods import METHODS

if TYPE_CHECKING:  # the command line reads this module before it loads numpy
    from mepesd_gui.records.arrays import Array

FEATURE_KINDS = ("F_nc", "F_re-emb", "F_DF", "F_CC")
CALIBRATION_METHODS = ("s-uniward", "hugo", "mg", "mipod")
CALIBRATION_PAYLOADS = (0.03, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
USUAL_SUITES = ("payloads", "methods", "mixed", "partial", "many")
EXTRACTOR_SUITES = ("images", "time")  # they need its classifier, and its vote
SUITES = (*USUAL_SUITES, "mixed-by-payload", "many-by-payload", *EXTRACTOR_SUITES)
PAPER_PAYLOADS = (0.05, 0.1, 0.2, 0.3, 0.4)


@dataclass(frozen=True)
class CalibrationSettings:
    covers: Path
    embedder: str = "s-uniward"
    re_embedder: str = "s-uniward"
    payloads: tuple[float, ...] = CALIBRATION_PAYLOADS
    paired: bool = True
    shared_key: bool = False
    splits: int = 10
    limit: int | None = 2000
    seed: int = 0
    workers: int | None = None


@dataclass(frozen=True)
class ErrorPoint:
    features: str
    payload: float
    error: float  # P_E, the mean over the splits
    deviation: float


@dataclass(frozen=True)
class Calibration:
    settings: CalibrationSettings
    points: list[ErrorPoint]
    features: "Array"  # [image, cover then each payload, plain or re-embedded, SPAM]

    @property
    def title(self) -> str:
        settings = self.settings
        keys = "EXPERIMENT: the analyst has the steganographer's key" if settings.shared_key else "independent keys"
        methods = f"{METHODS[settings.embedder].label}, re-embedded with {METHODS[settings.re_embedder].label}"
        return f"{methods}; {len(self.features):,} covers, {'paired' if settings.paired else 'unpaired'}; {keys}"


@dataclass(frozen=True)
class GridPoint:
    embedder: str
    re_embedder: str
    paired: bool
    shared_key: bool
    features: str
    payload: float
    error: float  # P_E, the mean over the splits
    deviation: float


@dataclass(frozen=True)
class CalibrationGrid:
    """Every embedder with every re-embedder, unpaired and paired, with independent keys and a shared one."""

    covers: int
    splits: int
    points: list[GridPoint]

    @property
    def title(self) -> str:
        return f"All pairs of embedder and re-embedder; {self.covers:,} covers, {self.splits} splits"

    def curves(self, embedder: str, re_embedder: str, paired: bool, shared_key: bool) -> list[ErrorPoint]:
        """One panel of the paper's figures, in the form of a single calibration's points."""
        return [
            ErrorPoint(point.features, point.payload, point.error, point.deviation)
            for point in self.points
            if (point.embedder, point.re_embedder, point.paired, point.shared_key)
            == (embedder, re_embedder, paired, shared_key)
        ]


@dataclass(frozen=True)
class EvaluationSettings:
    covers: Path
    out: Path
    detector: str
    rankings: tuple[str, ...]
    suites: tuple[str, ...] = USUAL_SUITES
    payloads: tuple[float, ...] = PAPER_PAYLOADS
    users: int = 100
    images: int = 200
    trials: int = 400
    quality: int | None = None  # compress the covers, and hide with J-UNIWARD
    limit: int | None = None
    models: Path | None = None
    device: str = "auto"
    workers: int | None = None
    seed: int = 0
    colour: bool = False  # keep the covers' colours, and hide in every channel


@dataclass(frozen=True)
class Rate:
    suite: str
    condition: str
    x: float
    ranking: str
    measure: str
    rate: float
    low: float
    high: float
