"""The choices of an analysis and of a ranking."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_DETECTOR = "combined"
DEFAULT_SEED = 2019
DEFAULT_FALSE_ALARM = 0.05
DEVICES = ("auto", "cpu", "cuda", "mps")

DETECTORS = {
    DEFAULT_DETECTOR: "Default",
    "residuals": "Residuals, estimated map",
    "extractor": "The paper's extractor",
    "spam": "Saved SPAM ensemble",
}
RANKINGS = {
    "pooled": "Pooled score",
    "vote": "Gaussian vote",
    "vote-threshold": "Gaussian vote with a threshold",
    "mmd-clustering": "MMD and clustering",
    "mmd-lof": "MMD and LOF",
}


def rankings_for(detector: str) -> list[str]:
    """Only the extractor's features have the vote's Gaussians."""
    return [name for name in RANKINGS if detector == "extractor" or not name.startswith("vote")]


@dataclass(frozen=True)
class AnalysisSettings:
    second_opinion: str | None = None  # a detector to run besides the default one
    device: str = "auto"
    workers: int | None = None
    scheduler: str | None = None
    models: Path | None = None
    seed: int | None = None  # None keeps the case's
    false_alarm: float | None = None
