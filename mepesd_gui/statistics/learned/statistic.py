"""The trained detector: rich features of a sample of tiles, projected to a few dozen numbers."""

from functools import lru_cache

import numpy as np
import scipy

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS, JPEG, Domain
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.methods import family_of
from mepesd_gui.statistics.interface import Filters, Statistic, Test
from mepesd_gui.statistics.learned.model import DetectorModel, is_adaptive, whitener_of
from mepesd_gui.statistics.strata import history_of

# The faintest adaptive targets are the hardest to find and weigh most. The reference's test also finds those who
# hide in only some images. The other adaptive tests are sharper, and crude methods show plainly, so both need little.
_FAINTEST_WEIGHT, _REFERENCE_WEIGHT, _OTHER_ADAPTIVE_WEIGHT, _CRUDE_WEIGHT = 0.55, 0.2, 0.06, 0.15
_FILE_WEIGHT = 0.5  # for all its targets together: one image seldom shows them
_SOURCES_WEIGHT = 4  # of the spread of sources, which is measured on few, beside that of one source's images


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


def _tests(model: DetectorModel) -> tuple[tuple[Test, ...], Array]:
    """The tests, and as [test, target] the targets that each looks for.

    The faintest adaptive targets share one test. They leave alike traces, so a test for each would waste the budget.
    """
    adaptive = is_adaptive(model.targets)
    weights = [_OTHER_ADAPTIVE_WEIGHT if each else _CRUDE_WEIGHT / int((~adaptive).sum()) for each in adaptive]
    payloads = np.where(adaptive, [target.payload for target in model.targets], np.inf)
    faintest, *others = np.flatnonzero(payloads == payloads.min())
    weights[0] = _REFERENCE_WEIGHT
    weights[faintest] = _FAINTEST_WEIGHT * (1 + len(others))
    sought = np.eye(len(weights))
    sought[faintest, others] = 1
    kept = [number for number in range(len(weights)) if number not in others]
    tests = [
        Test(str(each), family_of(each.method), weight, _FILE_WEIGHT / len(kept))
        for each, weight in zip(model.targets, weights, strict=True)
    ]
    return tuple(tests[number] for number in kept), sought[kept]


def filters_of(model: DetectorModel, stratum: str, table: str) -> Filters:
    """A matched filter for each test, and as controls the directions in which no embedding moves an image.

    Within a source of the reference, each score has a variance of 1, and so have the controls together.
    """
    reference, (tests, sought) = model.reference_for(history_of(stratum), table), _tests(model)
    along = np.linalg.solve(reference.within + _SOURCES_WEIGHT * reference.between, (sought @ reference.shifts).T)
    along /= np.sqrt((along * (reference.within @ along)).sum(axis=0)) + 1e-12
    whitener, nulls = whitener_of(reference.within), model.nulls.get(reference.stratum, {})
    across = whitener @ scipy.linalg.null_space(np.concatenate([reference.shifts, reference.subspace]) @ whitener)
    across /= np.sqrt(max(across.shape[1], 1))
    return Filters(tests, reference.mean, along, across, not reference.between.any(), nulls)


class Learned(Statistic):
    name, label, domains = "learned", "the traces of adaptive and other embedding", tuple(DOMAINS.values())
    models = ("pixel-model", JPEG.cover_model, *(f"detector-{name}" for name in DOMAINS))

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        model = detector_for(describer.models, picture.domain)
        return model.projection(describer.combined(picture, model.blocks))

    def models_for(self, domain: Domain) -> tuple[str, ...]:
        return (f"detector-{domain.name}",)

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return filters_of(detector_for(models, domain.name), stratum, table)
