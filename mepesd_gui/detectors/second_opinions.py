"""Detectors that rank users but give no verdicts. Each describes an image as [score, votes, features...]."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mepesd_gui.detectors.fld_ensemble import Ensemble
from mepesd_gui.detectors.learned.model import DetectorModel
from mepesd_gui.detectors.vote import GaussianVote
from mepesd_gui.features.description import Describer
from mepesd_gui.features.re_embedded import RE_EMBEDDING_PAYLOADS, calibrated, re_embedded_spam
from mepesd_gui.features.spam import spam_features
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet, Weights
from mepesd_gui.records.arrays import Array, keyed_rng

_NOT_APPLICABLE = np.zeros(0, np.float32)


@lru_cache(maxsize=4)
def _weights(models: ModelSet, name: str) -> Weights:
    return models.load(name)


def _row(score: float, votes: float, features: Array) -> Array:
    return np.concatenate([[score, votes], features]).astype(np.float32)


def _residuals(view: Picture, describer: Describer, _: object) -> Array:
    if not isinstance(view, Raster):
        return _NOT_APPLICABLE
    vector = DetectorModel.from_weights(_weights(describer.models, "residuals")).projection(describer.residuals(view))
    return _row(vector[0], 0, vector)


def _extractor(view: Picture, describer: Describer, _: object) -> Array:
    features = describer.extracted(view)
    arrays = _weights(describer.models, "extractor" if isinstance(view, Raster) else "jpeg-extractor").arrays
    votes = GaussianVote(arrays["vote_mean"], arrays["vote_deviation"], arrays["vote_density"]).votes(features)
    cover, stego = arrays["classifier.weight"] @ features.mean(axis=0) + arrays["classifier.bias"]
    return _row(stego - cover, votes.mean(), features.mean(axis=0))


def _spam(view: Picture, describer: Describer, key: object) -> Array:
    if not isinstance(view, Raster):
        return _NOT_APPLICABLE
    saved, rng = _weights(describer.models, "spam"), keyed_rng("spam", key)
    again = re_embedded_spam(view.main_plane(), saved.settings["re_embedder"], rng.uniform(*RE_EMBEDDING_PAYLOADS), rng)
    features = calibrated(saved.settings["features"], spam_features(view.main_plane()), again)
    return _row(float(Ensemble(**saved.arrays).votes(features)), 0, features)


@dataclass(frozen=True)
class SecondOpinion:
    models: tuple[str, ...]
    describe: Callable[[Picture, Describer, object], Array]  # the last argument keys any random choice


SECOND_OPINIONS = {
    "residuals": SecondOpinion(("estimator", "residuals"), _residuals),
    "extractor": SecondOpinion(("estimator", "extractor", "jpeg-estimator", "jpeg-extractor"), _extractor),
    "spam": SecondOpinion(("spam",), _spam),
}
