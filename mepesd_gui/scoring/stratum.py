"""Weigh every user's images of one stratum, each against a fit that never saw them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mepesd_gui.detectors.learned.model import DetectorModel, parse_target
from mepesd_gui.features.structural import TEST_COUNT
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import FAMILIES, family_of
from mepesd_gui.records.results import POWER_STEPS
from mepesd_gui.scoring import power
from mepesd_gui.scoring.budget import STRUCTURAL_SHARE, target_shares
from mepesd_gui.scoring.null_mixture import Evidence, Scale, pool, shipped_candidates, whitener_of
from mepesd_gui.scoring.peers import Peer, case_candidates
from mepesd_gui.scoring.scalar_null import structural_log_chance

FEWEST_IMAGES = 3  # for re-embedding to be worth its cost
_FOLDS = 5
_MOST_PEERS = 500
_SUSPECT = np.log(0.002)  # users this unlikely are not used as peers


@dataclass(frozen=True)
class Part:
    """One user's photographs of one stratum."""

    user: int
    images: list[Measurement]
    log_share: float  # of the user's photographs, and so of their false alarms
    deep: bool


@dataclass(frozen=True)
class PartResult:
    """What one part of a user's images shows."""

    stratum: str
    images: int
    score: float
    family: str
    power: dict[str, list[float]]
    familiar: bool
    high: bool  # against the shipped references alone it looks half embedded, whatever its peers look like
    image_scores: dict[str, float]

    @property
    def powerful(self) -> bool:
        """Whether the reference embedding would have been caught."""
        curves = [self.power[method] for method in ("s-uniward", "j-uniward") if method in self.power]
        return any(curve[POWER_STEPS.index(1.0)] >= power.WANTED for curve in curves)


def _vectors(images: Sequence[Measurement]) -> Array:
    return np.stack([image.vector for image in images])


def _shifts(images: Sequence[Measurement], method: str) -> Array:
    """[re-embedded image, vector and then tests]"""
    return np.array([image.shifts[method] for image in images if method in image.shifts])


def _peer(images: Sequence[Measurement], model: DetectorModel, whitener: Array) -> Peer:
    shifts = {
        model.targets.index(family.target): moves[:, :-TEST_COUNT]
        for family in FAMILIES[model.domain]
        if not family.structural and len(moves := _shifts(images, family.method))
    }
    return Peer(pool(_vectors(images), whitener), shifts)


def _power_curves(
    part: Part, evidence: Evidence, tests: Array, model: DetectorModel, log_limit: float
) -> dict[str, list[float]]:
    curves, bars = {}, target_shares(model.targets) + part.log_share - log_limit
    for family in FAMILIES[model.domain]:
        shifts = _shifts(part.images, family.method)
        if len(shifts) < FEWEST_IMAGES:
            continue
        if family.structural:
            bar = STRUCTURAL_SHARE + part.log_share - log_limit
            curves[family.method] = power.structural_power(tests, shifts[:, -TEST_COUNT:], bar)
        else:  # any of the family's tests may be the one that catches it
            each_test = [
                power.learned_power(evidence, number, shifts[:, :-TEST_COUNT], len(tests), bars[number])
                for number, target in enumerate(model.targets)
                if family_of(parse_target(target)[0]) == family.method
            ]
            curves[family.method] = np.max(each_test, axis=0).tolist()
    return curves


def _result(part: Part, evidence: Evidence, high: bool, model: DetectorModel, stratum: str, limit: float) -> PartResult:
    log_limit, tests = limit * np.log(10), np.stack([image.tests for image in part.images])
    learned = target_shares(model.targets) + part.log_share - evidence.log_chance(evidence.z)
    structural = STRUCTURAL_SHARE + part.log_share - structural_log_chance(tests)
    # Learned targets answer to each other's methods too, so a structural test that speaks names the family.
    if structural.max() > min(learned.max(), log_limit):
        family, scores = FAMILIES[model.domain][-1].method, tests[:, structural.argmax()]
    else:
        family = family_of(parse_target(model.targets[evidence.likeliest()])[0])
        scores = evidence.image_scores(_vectors(part.images), int(learned.argmax()) if learned.max() > log_limit else 0)
    return PartResult(
        stratum=stratum,
        images=len(tests),
        score=float(max(learned.max(), structural.max()) / np.log(10)),
        family=family,
        power=_power_curves(part, evidence, tests, model, log_limit),
        familiar=evidence.familiar > 0.5,
        high=high,
        image_scores={image.digest: float(score) for image, score in zip(part.images, scores, strict=True)},
    )


def weigh_stratum(
    parts: list[Part], model: DetectorModel, stratum: str, shared: set[str], limit: float
) -> Iterator[tuple[int, PartResult]]:
    """Yields each user with their result. `shared` holds the digests of images that several users have."""
    references = model.references_for(stratum)
    shipped, whitener = shipped_candidates(references), whitener_of(references[0].within)
    scale = Scale(shipped)
    # Folds follow from the content, not from names or the order of import.
    parts = sorted(parts, key=lambda part: stable_number(*(image.digest for image in part.images[:8])))
    peers: dict[int, Peer] = {}
    for index, part in enumerate(parts):
        own = [image for image in part.images if image.digest not in shared]
        if len(own) >= FEWEST_IMAGES and len(peers) < _MOST_PEERS:
            evidence = scale.weigh(pool(_vectors(part.images), whitener))
            if evidence.log_chance(evidence.z).min() > _SUSPECT:
                peers[index] = _peer(own, model, whitener)
    folds = _FOLDS if len(parts) > 10 else len(parts)
    for fold in range(folds):
        adapted = case_candidates(references, [peer for index, peer in peers.items() if index % folds != fold])
        fold_scale = Scale(shipped + adapted) if adapted else None
        for part in parts[fold::folds]:
            pooled = pool(_vectors(part.images), whitener)
            uncalibrated = scale.weigh(pooled, part.deep)
            evidence = fold_scale.weigh(pooled, part.deep) if fold_scale else uncalibrated
            yield part.user, _result(part, evidence, uncalibrated.amounts[0] > 0.5, model, stratum, limit)
