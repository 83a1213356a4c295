"""The second opinion of an ensemble that the analyst saved from a calibration."""

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.papers.interface import SecondOpinion, cached_weights, row
from mepesd_gui.papers.progonov.fld_ensemble import Ensemble
from mepesd_gui.papers.progonov.re_embedded import RE_EMBEDDING_PAYLOADS, calibrated, re_embedded_spam
from mepesd_gui.papers.progonov.spam import spam_features
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import LOSSLESS


class Spam(SecondOpinion):
    name, label, domains, models = "spam", "a saved ensemble on calibrated SPAM features", LOSSLESS, ("spam",)

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        saved, rng, plane = cached_weights(describer.models, "spam"), keyed_rng("spam", key), picture.main_plane()
        again = re_embedded_spam(plane, saved.settings["re_embedder"], rng.uniform(*RE_EMBEDDING_PAYLOADS), rng)
        features = calibrated(saved.settings["features"], spam_features(plane), again)
        return row(float(Ensemble(**saved.arrays).votes(features)), 0, features)
