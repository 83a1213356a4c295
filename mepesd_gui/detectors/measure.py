"""The first stage of analysis: one pure function from a file's bytes to a record.

Local workers and cluster workers both run it.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mepesd_gui.detectors.learned.model import DetectorModel
from mepesd_gui.detectors.second_opinions import SECOND_OPINIONS
from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.content import is_photograph
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.jpeg_coefficients import history_traces
from mepesd_gui.features.structural import structural_tests
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.imaging.tiles import views
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array, keyed_rng, stable_number
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import FAMILIES, Family

FIRST_PASS, SECOND_PASS, RE_EMBEDDING, REFERENCE_RE_EMBEDDING = (
    "first pass",
    "second pass",
    "re-embedding",
    "reference re-embedding",
)
DEFAULT_MODELS = ("pixel-model", "detector-grey", "detector-colour", "detector-jpeg")
_SECOND_PASS_VIEWS = 4
_FEATURE_VERSION = 1  # raise it when a change of the code changes a result
_NOTHING = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Request:
    work: str  # a pass of the default detector, or the name of a second opinion
    seed: int
    hashes: tuple[tuple[str, str], ...]  # of the models that the work needs
    models: ModelSet
    device: str = "auto"

    @classmethod
    def of(cls, work: str, seed: int, models: ModelSet, device: str = "auto") -> "Request":
        names = SECOND_OPINIONS[work].models if work in SECOND_OPINIONS else DEFAULT_MODELS
        return cls(work, seed, tuple((name, models.sha256(name)) for name in names), models, device)

    def with_local_models(self) -> "Request":
        """On a cluster's worker, the analyst's own models are those in use there."""
        return replace(self, models=model_library.in_use() if self.models.folder else ModelSet())

    @property
    def recipe(self) -> str:
        """Names everything that a result depends on besides the image."""
        return f"{self.work}/{stable_number(_FEATURE_VERSION, self.seed, self.hashes):x}"


@lru_cache(maxsize=8)
def detector_for(models: ModelSet, domain: str) -> DetectorModel:
    model = DetectorModel.from_weights(models.load(f"detector-{domain}"))
    if model.pixel_model and model.pixel_model != models.sha256("pixel-model"):
        raise ModelError(
            f"The {domain} detector was fitted to another pixel model. Train the detector again with the new one."
        )
    return model


@lru_cache(maxsize=16)
def _check_models(models: ModelSet, hashes: tuple[tuple[str, str], ...]) -> None:
    for name, expected in hashes:
        if models.sha256(name) != expected:
            raise ModelError(
                f"A worker's {name} model has a different hash from this machine's. Install the same models "
                "on every worker."
            )


def survey(picture: Picture) -> Measurement:
    """What can be said without a model."""
    found = Measurement("", picture.domain, True, 1.0, _NOTHING, _NOTHING)
    if not isinstance(picture, Jpeg):
        return found
    table = hashlib.sha256(picture.luminance.table.astype("<i4").tobytes()).hexdigest()[:8]
    return replace(found, quality=picture.quality, table=table, traces=history_traces(picture))


def re_embedding_shifts(
    view: Picture, vector: Array, families: Sequence[Family], key: object, describe: Callable[[Picture], Array]
) -> dict[str, Array]:
    """Embed in memory, with a key of its own for each image and method, and see how vector and tests move."""
    tests, shifts = structural_tests(view), {}
    for family in families:
        stego = embed(family.method, view, family.payload, keyed_rng("re-embedding", key, family.method))
        moved = np.zeros_like(vector) if family.structural else describe(stego) - vector
        shifts[family.method] = np.concatenate([moved, structural_tests(stego) - tests])
    return shifts


def measure_picture(picture: Picture, request: Request, first_pass: Array | None = None) -> Measurement:
    """Later passes are given the first pass's vector, which they build on."""
    _check_models(request.models, request.hashes)
    digest, describer = picture.digest(), describer_for(request.models, request.device)

    def describe(view: Picture) -> Array:
        return detector_for(request.models, view.domain).projection(describer.combined(view))

    seen = views(picture, (request.seed, digest), _SECOND_PASS_VIEWS if request.work == SECOND_PASS else 1)
    examined = sum(view.shape[0] * view.shape[1] for view in seen) / (picture.shape[0] * picture.shape[1])
    result = Measurement(
        digest, picture.domain, first_pass is not None or is_photograph(seen[0]), examined, _NOTHING, _NOTHING
    )
    if not result.photograph:
        return result
    if request.work in SECOND_OPINIONS:
        return replace(
            result, vector=SECOND_OPINIONS[request.work].describe(seen[0], describer, (request.seed, digest))
        )
    if first_pass is None:
        return replace(
            survey(picture), digest=digest, examined=examined, vector=describe(seen[0]), tests=structural_tests(picture)
        )
    if request.work == SECOND_PASS:
        return replace(result, vector=np.mean([first_pass, *map(describe, seen[1:])], axis=0))
    families = FAMILIES[picture.domain][: 1 if request.work == REFERENCE_RE_EMBEDDING else None]
    return replace(result, shifts=re_embedding_shifts(seen[0], first_pass, families, (request.seed, digest), describe))


def measure(data: bytes, request: Request, first_pass: Array | None = None) -> Measurement:
    return measure_picture(decode(data), request, first_pass)
