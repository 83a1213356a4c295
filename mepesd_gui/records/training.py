"""What to train."""

from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.records.models import MODELS, Model

PRESETS = ("quick", "thorough")
DEFAULT_WIDTH = 0.125  # of the paper's networks
DISCRIMINANTS, MDNNSD, SRMQ1 = "discriminants", "mdnnsd", "srmq1"
BACKBONES = {
    "alexnet": "the paper's network",
    "xunet": "XuNet",
    DISCRIMINANTS: "map-weighted discriminants",
    MDNNSD: "MDNNSD",
    SRMQ1: "SRMQ1",
}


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
    def model(self) -> Model:
        return MODELS[self.part]

    @property
    def network_steps(self) -> int:
        return self.steps or getattr(self.model.steps, self.preset)

    @property
    def takes_steps(self) -> bool:
        fitted = self.model.has_backbones and self.variant.backbone in (DISCRIMINANTS, SRMQ1)
        return self.model.steps is not None and not fitted
