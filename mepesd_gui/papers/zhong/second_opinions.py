"""The second opinions that rest on the estimated map."""

from mepesd_gui.features.description import Describer
from mepesd_gui.features.residuals import residual_features
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.papers.interface import SecondOpinion, cached_weights, row
from mepesd_gui.papers.zhong.description import estimator_for, extracted, extractor_name
from mepesd_gui.papers.zhong.maps import estimated_map
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS, LOSSLESS
from mepesd_gui.records.models import COLOUR_EXTRACTOR
from mepesd_gui.statistics.learned.model import DetectorModel


def weighted_residuals(describer: Describer, view: Picture) -> Array:
    """Squaring the estimated map moves its weight to where smaller payloads go."""
    return residual_features(view.main_plane(), estimated_map(estimator_for(describer, view), view) ** 2)


class Residuals(SecondOpinion):
    name, label, domains = "residuals", "residuals weighted by the estimated map", LOSSLESS
    models = ("estimator", "residuals")

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        model = DetectorModel.from_weights(cached_weights(describer.models, "residuals"))
        vector = model.projection(weighted_residuals(describer, picture))
        return row(vector[0], 0, vector)


class Extractor(SecondOpinion):
    name, label, domains = "extractor", "the features of the Gaussian vote", tuple(DOMAINS.values())
    models = ("estimator", "extractor", COLOUR_EXTRACTOR, "jpeg-estimator", "jpeg-extractor")

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        features = extracted(describer, picture)
        arrays = cached_weights(describer.models, extractor_name(describer.models, picture.domain)).arrays
        votes = GaussianVote.of(arrays).votes(features)
        cover, stego = arrays["classifier.weight"] @ features.mean(axis=0) + arrays["classifier.bias"]
        return row(stego - cover, votes.mean(), features.mean(axis=0))
