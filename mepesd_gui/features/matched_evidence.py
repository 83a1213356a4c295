"""The pixel model's evidence, weighted by the maps of several methods.

S-UNIWARD's map has a cosine of only 0.7 to 0.8 with those of HUGO, HILL, MiPOD and MG, and a test loses that share of
its reach when it weighs by the wrong one.
"""

from typing import TYPE_CHECKING

import numpy as np
from numba import njit

from mepesd_gui.embedding import hill, hugo, mg, mipod
from mepesd_gui.embedding.gaussian_model import least_deflection
from mepesd_gui.embedding.simulator import ChangeMap, Rule, gibbs, rough_multiplier
from mepesd_gui.features.pixel_evidence import CONFIDENCE_BINS, PixelEvidence, scaled
from mepesd_gui.records.arrays import Array

if TYPE_CHECKING:
    from mepesd_gui.networks.pixel_model import PixelModel

_PAYLOAD = 0.1
_FLATTER = 0.6  # a larger payload's map is about this power of a smaller one's
_WEIGHT = 3.0  # brings a map's mass near to that of S-UNIWARD's bins


@njit(cache=True, nogil=True, fastmath=True)
def _weighted_sums(terms: Array, confidence: Array, weights: Array) -> Array:
    """From [pixel, term] and [pixel, weighting] to [confidence bin, weighting, term]. The bins are soft."""
    sums = np.zeros((CONFIDENCE_BINS, weights.shape[1], terms.shape[1]), np.float32)
    for n in range(len(terms)):
        row = int(confidence[n])
        upper = confidence[n] - np.float32(row)
        for m in range(weights.shape[1]):
            above = weights[n, m] * upper
            below = weights[n, m] - above
            for k in range(terms.shape[1]):
                sums[row, m, k] += below * terms[n, k]
                sums[row + 1, m, k] += above * terms[n, k]
    return sums


def matched_features(model: "PixelModel", pixels: Array, probabilities: Array) -> Array:
    """`probabilities` is S-UNIWARD's map. Its own bins come first."""
    evidence = PixelEvidence.of(model, pixels, probabilities)

    def rates(rule: Rule, *planes: Array) -> ChangeMap:
        multiplier = rough_multiplier(rule, planes, _PAYLOAD * pixels.size)
        return rule(multiplier, *(plane.ravel()[evidence.positions] for plane in planes))

    lopsided = rates(gibbs, *hugo.costs(pixels))
    maps = np.stack(
        [
            (lopsided.up + lopsided.down) / 2,
            rates(gibbs, hill.costs(pixels)).up,
            *(rates(least_deflection, np.log(each.fisher_information(pixels))).up for each in (mipod, mg)),
        ],
        axis=1,
    )
    weights = np.concatenate([_WEIGHT * maps, maps**_FLATTER], axis=1, dtype=np.float32)
    # HUGO prefers one sign, and a change towards that sign leaves the model pulling back.
    against = (lopsided.up - lopsided.down) / (lopsided.up + lopsided.down + 1e-6) * evidence.pull
    terms = np.concatenate([evidence.terms, 4 * against[:, None]], axis=1, dtype=np.float32)
    sums = _weighted_sums(terms, evidence.confidence, weights)
    return np.concatenate([evidence.binned(), scaled(sums, pixels.size)])
