"""The pixel model's evidence, weighted by the maps of several methods.

S-UNIWARD's map has a cosine of only 0.7 to 0.8 with those of HUGO, HILL, MiPOD and MG, and a test loses that share of
its reach when it weighs by the wrong one.
"""

from typing import Any

import numpy as np

from mepesd_gui.embedding import hill, hugo, mg, mipod
from mepesd_gui.embedding.gaussian_model import least_deflection
from mepesd_gui.embedding.simulator import ChangeMap, Rule, gibbs, rough_multiplier
from mepesd_gui.features.pixel_evidence import CONFIDENCE_BINS, Likelihoods, PixelEvidence, scaled
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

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


def method_maps(pixels: Array, positions: Array) -> Array:
    """[position, map]: the change rates of HUGO, HILL, MiPOD and MG, then HUGO's preference for +1 over -1."""

    def rates(rule: Rule, *planes: Array) -> ChangeMap:
        multiplier = rough_multiplier(rule, planes, _PAYLOAD * pixels.size)
        return rule(multiplier, *(plane.ravel()[positions] for plane in planes))

    lopsided = rates(gibbs, *hugo.costs(pixels))
    return np.stack(
        [
            (lopsided.up + lopsided.down) / 2,
            rates(gibbs, hill.costs(pixels)).up,
            *(rates(least_deflection, np.log(each.fisher_information(pixels))).up for each in (mipod, mg)),
            (lopsided.up - lopsided.down) / (lopsided.up + lopsided.down + 1e-6),
        ]
    ).T


def terms_and_weights(xp: Any, terms: Any, pull: Any, maps: Any) -> tuple[Any, Any]:
    """`xp` is numpy or torch. A change towards the sign that HUGO prefers leaves the model pulling back."""
    rates, preference = maps[..., :-1], maps[..., -1:]
    with_pull = xp.concatenate([terms, 4 * preference * pull[..., None]], axis=-1)
    flatter = xp.exp(_FLATTER * xp.log(rates + 1e-30))  # in a third of the time of numpy's power
    return with_pull, xp.concatenate([_WEIGHT * rates, flatter], axis=-1)


def matched_features(model: Likelihoods, pixels: Array, probabilities: Array) -> Array:
    """`probabilities` is S-UNIWARD's map. Its own bins come first."""
    evidence = PixelEvidence.of(model, pixels, probabilities)
    terms, weights = terms_and_weights(np, evidence.terms, evidence.pull, method_maps(pixels, evidence.positions))
    return np.concatenate([evidence.binned(), scaled(_weighted_sums(terms, evidence.confidence, weights), pixels.size)])
