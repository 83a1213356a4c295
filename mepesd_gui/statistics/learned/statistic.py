"""The trained detector: rich features of a sample of tiles, projected to a few dozen numbers."""

from functools import lru_cache

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import COLOUR, DOMAINS, JPEG, Domain
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.methods import family_of
from mepesd_gui.records.nulls import MixtureNull, Tail, Test
from mepesd_gui.statistics.interface import Statistic
from mepesd_gui.statistics.learned.model import DetectorModel, is_adaptive

# The faintest adaptive target is the hardest to find and weighs most. The reference's test also finds those who hide in
# only some images. The other adaptive tests are sharper, and crude methods show plainly, so both need little.
_FAINTEST_WEIGHT, _REFERENCE_WEIGHT, _OTHER_ADAPTIVE_WEIGHT, _CRUDE_WEIGHT = 0.55, 0.2, 0.06, 0.07
_FILE_WEIGHT = 0.5  # for all its targets together: one image seldom shows them
_ALONE, _AMONG_SIBLINGS = Tail(1.6, 8), Tail(1.2, 8)
# Processing that training never saw strays further than the spread of its sources says.
_UNFAMILIAR = {JPEG: Tail(1.4, 4), COLOUR: Tail(2.0, 8)}


@lru_cache(maxsize=8)
def detector_for(models: ModelSet, domain: str) -> DetectorModel:
    model = DetectorModel.from_weights(models.load(f"detector-{domain}"))
    network = DOMAINS[domain].cover_model
    if model.cover_model and model.cover_model != models.sha256(network):
        raise ModelError(
            f"The {domain} detector was fitted to another {network.replace('-', ' ')}. Train the detector again "
            "with the new one."
        )
    return model


class Learned(Statistic):
    name, label, domains = "learned", "the traces of adaptive and other embedding", tuple(DOMAINS.values())
    models = ("pixel-model", JPEG.cover_model, *(f"detector-{name}" for name in DOMAINS))

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        model = detector_for(describer.models, picture.domain)
        return model.projection(describer.combined(picture, model.blocks))

    def null(self, models: ModelSet, domain: Domain, stratum: str) -> MixtureNull:
        model = detector_for(models, domain.name)
        adaptive = is_adaptive(model.targets)
        weights = [_OTHER_ADAPTIVE_WEIGHT if each else _CRUDE_WEIGHT / int((~adaptive).sum()) for each in adaptive]
        weights[0] = _REFERENCE_WEIGHT
        weights[min(adaptive.nonzero()[0], key=lambda number: model.targets[number].payload)] = _FAINTEST_WEIGHT
        tests = tuple(
            Test(family_of(target.method), weight, _FILE_WEIGHT / len(weights), _ALONE, _AMONG_SIBLINGS)
            for target, weight in zip(model.targets, weights, strict=True)
        )
        return MixtureNull(tests, tuple(model.references_for(stratum)), model.targets, _UNFAMILIAR.get(domain))
