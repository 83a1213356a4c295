"""Detectors that rank users but give no verdicts."""

from functools import lru_cache

import numpy as np

from mepesd_gui.features.description import Describer
from mepesd_gui.features.re_embedded import RE_EMBEDDING_PAYLOADS, calibrated, re_embedded_spam
from mepesd_gui.features.spam import spam_features
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet, Weights
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import DOMAINS, LOSSLESS
from mepesd_gui.records.training import COLOUR_EXTRACTOR
from mepesd_gui.statistics.fld_ensemble import Ensemble
from mepesd_gui.statistics.interface import SecondOpinion
from mepesd_gui.statistics.learned.model import DetectorModel
from mepesd_gui.statistics.vote import GaussianVote


@lru_cache(maxsize=4)
def _weights(models: ModelSet, name: str) -> Weights:
    return models.load(name)


def _row(score: float, votes: float, features: Array) -> Array:
    return np.concatenate([[score, votes], features]).astype(np.float32)


class Residuals(SecondOpinion):
    name, label, domains = "residuals", "residuals weighted by the estimated map", LOSSLESS
    models = ("estimator", "residuals")

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        model = DetectorModel.from_weights(_weights(describer.models, "residuals"))
        vector = model.projection(describer.residuals(picture))
        return _row(vector[0], 0, vector)


class Extractor(SecondOpinion):
    name, label, domains = "extractor", "the features of the Gaussian vote", tuple(DOMAINS.values())
    models = ("estimator", "extractor", COLOUR_EXTRACTOR, "jpeg-estimator", "jpeg-extractor")

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        features = describer.extracted(picture)
        arrays = _weights(describer.models, describer.models.extractor_name(picture.domain)).arrays
        votes = GaussianVote.of(arrays).votes(features)
        cover, stego = arrays["classifier.weight"] @ features.mean(axis=0) + arrays["classifier.bias"]
        return _row(stego - cover, votes.mean(), features.mean(axis=0))


class Spam(SecondOpinion):
    name, label, domains, models = "spam", "a saved ensemble on calibrated SPAM features", LOSSLESS, ("spam",)

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        saved, rng, plane = _weights(describer.models, "spam"), keyed_rng("spam", key), picture.main_plane()
        again = re_embedded_spam(plane, saved.settings["re_embedder"], rng.uniform(*RE_EMBEDDING_PAYLOADS), rng)
        features = calibrated(saved.settings["features"], spam_features(plane), again)
        return _row(float(Ensemble(**saved.arrays).votes(features)), 0, features)
