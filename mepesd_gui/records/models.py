"""The one table of the models that `mepesd train` makes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from mepesd_gui.records.lazy import Lazy

PIXEL_MODEL, BOUNDARY_MODEL, COEFFICIENT_MODEL = "pixel-model", "jpeg-boundary-model", "coefficient-model"
COLOUR_MODEL, COLOUR_EXTRACTOR, CALIBRATION = "colour-model", "colour-extractor", "calibration"


class Steps(NamedTuple):
    """How long a network trains with each preset."""

    quick: int
    thorough: int
    seconds: float  # a step, on one core of a 2021 server


@dataclass(frozen=True)
class Model:
    name: str  # of its `--part`, and of its file
    trainer: Lazy  # (settings, monitor): saves the model, and returns its figures on held-back images
    loader: Lazy | None = None  # builds a torch network from the settings in its file
    steps: Steps | None = None
    features: Lazy | None = None  # (describer, view): what a detector is fitted to
    jpeg: bool = False  # a network that trains on compressed tiles
    per_domain: bool = False  # each domain has a file, NAME-DOMAIN
    has_backbones: bool = False


_ESTIMATOR = Model(
    "estimator",
    Lazy("papers.zhong.training.estimator:train_estimator"),
    Lazy("papers.zhong.networks.estimator:Estimator"),
    Steps(800, 3000, 0.3),
)
_EXTRACTOR = Model(
    "extractor",
    Lazy("papers.zhong.training.extractor:train_extractor"),
    Lazy("papers.zhong.networks.backbones:any_extractor"),
    Steps(600, 10_000, 0.15),
    has_backbones=True,
)
_TABLE = (
    Model(
        "detector",
        Lazy("training.detector:train_detector"),
        features=Lazy("features.description:Describer.combined"),
        per_domain=True,
    ),
    Model(
        "residuals",
        Lazy("training.detector:train_detector"),
        features=Lazy("papers.zhong.second_opinions:weighted_residuals"),
    ),
    Model(CALIBRATION, Lazy("training.calibration:train_calibration")),
    Model(COEFFICIENT_MODEL, Lazy("training.coefficient_model:train_coefficient_model")),
    Model(
        COLOUR_MODEL,
        Lazy("training.colour_model:train_colour_model"),
        Lazy("networks.colour_model:ColourModel"),
        Steps(4000, 40_000, 0.03),
    ),
    _ESTIMATOR,
    Model(
        PIXEL_MODEL,
        Lazy("training.cover_models:train_pixel_model"),
        Lazy("networks.pixel_model:PixelModel"),
        Steps(12_000, 80_000, 0.013),
    ),
    _EXTRACTOR,
    replace(_EXTRACTOR, name=COLOUR_EXTRACTOR),
    replace(_ESTIMATOR, name="jpeg-estimator", jpeg=True),
    Model(
        BOUNDARY_MODEL,
        Lazy("training.cover_models:train_boundary_model"),
        Lazy("networks.boundary_network:BoundaryNetwork"),
        Steps(6000, 30_000, 0.025),
        jpeg=True,
    ),
    replace(_EXTRACTOR, name="jpeg-extractor", jpeg=True),
)

MODELS = {model.name: model for model in _TABLE}
