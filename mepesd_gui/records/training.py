"""What to train."""

from dataclasses import dataclass
from pathlib import Path

BOUNDARY_MODEL = "jpeg-boundary-model"
COLOUR_EXTRACTOR = "colour-extractor"
NETWORK_PARTS = (
    "estimator",
    "pixel-model",
    "extractor",
    COLOUR_EXTRACTOR,
    "jpeg-estimator",
    BOUNDARY_MODEL,
    "jpeg-extractor",
)
COEFFICIENT_MODEL, TRACE_MODEL = "coefficient-model", "trace-model"
COLOUR_MODEL = "colour-model"
DETECTOR_PARTS = ("detector", "residuals", TRACE_MODEL, COEFFICIENT_MODEL, COLOUR_MODEL)
PRESETS = ("quick", "thorough")
DISCRIMINANTS, MDNNSD, SRMQ1 = "discriminants", "mdnnsd", "srmq1"
BACKBONES = {
    "alexnet": "the paper's network",
    "xunet": "XuNet",
    DISCRIMINANTS: "map-weighted discriminants",
    MDNNSD: "MDNNSD",
    SRMQ1: "SRMQ1",
}


def network_kind(part: str) -> str:
    """What a part is, whichever images it is for."""
    return "extractor" if part == COLOUR_EXTRACTOR else part.removeprefix("jpeg-")


@dataclass(frozen=True)
class Variant:
    """The paper's variants, as settings of its two networks."""

    width: float | None = None  # 1 is the paper's
    maps: str = "estimated"
    fusions: int = 3
    combine: str = "product"
    backbone: str = "alexnet"
    normalise: bool = True
    tied: bool = True


@dataclass(frozen=True)
class TrainingSettings:
    covers: tuple[Path, ...]
    out: Path
    part: str = "detector"
    preset: str = "quick"
    domain: str | None = None  # grey, colour or jpeg; by default what most covers are
    methods: tuple[str, ...] = ()  # added to the methods that verdicts need
    payloads: tuple[float, ...] = ()
    steps: int | None = None
    limit: int | None = None
    variant: Variant = Variant()
    base: Path | None = None  # the models to build on and to compare with
    device: str = "auto"
    workers: int | None = None
    seed: int = 0
    credit: str = ""
    command: str = ""  # for the card
    continued: bool = False  # a network starts from the base's weights
    taught: bool = False  # the extractor also learns the default detector's score
    minutes: float | None = None  # of CPU or GPU time for a network's steps, in place of their number

    @property
    def checkpoint(self) -> Path:
        return self.out / f"{self.part}.checkpoint"

    @property
    def network_steps(self) -> int:
        return self.steps or NETWORK_STEPS[self.part][self.preset]

    @property
    def takes_steps(self) -> bool:
        fitted = self.part.endswith("extractor") and self.variant.backbone in (DISCRIMINANTS, SRMQ1)
        return self.part in NETWORK_STEPS and not fitted

    @property
    def fits_discriminants(self) -> bool:
        return self.part.endswith("extractor") and self.variant.backbone == DISCRIMINANTS


NETWORK_STEPS = {
    "estimator": {"quick": 800, "thorough": 3000},
    "pixel-model": {"quick": 12_000, "thorough": 80_000},
    BOUNDARY_MODEL: {"quick": 6000, "thorough": 30_000},
    COLOUR_MODEL: {"quick": 4000, "thorough": 40_000},
    "extractor": {"quick": 600, "thorough": 10_000},
    COLOUR_EXTRACTOR: {"quick": 600, "thorough": 10_000},
    "jpeg-estimator": {"quick": 800, "thorough": 3000},
    "jpeg-extractor": {"quick": 600, "thorough": 10_000},
}
