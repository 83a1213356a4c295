"""Which images are re-embedded, and which others borrow their results. The order of work plays no part."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress, islice, zip_longest
from typing import NamedTuple

import numpy as np
import scipy

from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.measurements import Shifts
from mepesd_gui.records.methods import Family
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.parts import Part, parts_of
from mepesd_gui.scoring.power import FEWEST_RE_EMBEDDED, may_be_caught
from mepesd_gui.scoring.scorer import Cohort, cohorts

_ALL_FAMILIES = 4  # images of a user and stratum
_SHARED = 3  # people of one source together get as many re-embeddings as so many would alone


class _Candidate(NamedTuple):
    user: int
    image: HeldImage
    traits: Array  # what no embedding moves: the controls, and the log of the room in the tiles that were read


class Loan(NamedTuple):
    """`content`, one of the user's pictures, takes the shifts of `lender`, which may be the same picture."""

    user: int
    content: str
    lender: HeldImage


class _Sample(NamedTuple):
    """Of one part of a user's images."""

    every_family: list[_Candidate]
    reference: list[_Candidate]  # these get only the reference embedding


Borrowed = Mapping[tuple[int, str], Shifts]  # by user and picture


def _sample(user: int, part: Part, controls: Array, seed: int) -> _Sample:
    places = sorted(range(len(part.held)), key=lambda place: stable_number(seed, part.held[place].content))
    places = places[: part.domain.re_embedded if controls.size else _ALL_FAMILIES]  # no controls, no trained detector
    rooms = [part.images[place].examined * sum(part.images[place].room.values()) for place in places]
    traits = np.column_stack([controls[places], np.log1p(rooms)])
    chosen = [_Candidate(user, part.held[place], each) for place, each in zip(places, traits, strict=True)]
    return _Sample(chosen[:_ALL_FAMILIES], chosen[_ALL_FAMILIES:])


def _shared(samples: Sequence[list[_Candidate]]) -> Iterator[Loan]:
    """The people lend in turn. Each borrows distinct images, as like their own as can be."""
    samples = sorted(filter(None, samples), key=lambda sample: sample[0].image.content)
    if not samples:
        return
    lenders = list(islice(filter(None, chain(*zip_longest(*samples))), _SHARED * max(map(len, samples))))
    traits = np.array([each.traits for each in lenders])
    for sample in samples:
        distances = ((np.array([each.traits for each in sample])[:, None] - traits) ** 2).sum(axis=-1)
        for own, lender in zip(*scipy.optimize.linear_sum_assignment(distances), strict=True):
            yield Loan(sample[own].user, sample[own].image.content, lenders[lender].image)


class ReEmbedding:
    """The loans of both stages. Only peers lend to each other."""

    def __init__(self, by_user: ImagesByUser, calibration: Calibration, seed: int, false_alarm: float) -> None:
        owned = [(user, part) for user, held in by_user.items() for part in parts_of(held) if part.share]
        parts, sources = [part for _, part in owned], defaultdict(list)
        self._cohorts: list[tuple[Family, Cohort, list[_Sample]]] = []
        for cohort in cohorts(parts, calibration, Budget.of(parts, len(by_user), false_alarm)):
            part, has_peers = parts[cohort.places[0]], cohort.scorer.null is not cohort.scorer.measured
            if len(part.held) >= FEWEST_RE_EMBEDDED:
                self._cohorts.append((part.domain.reference, cohort, samples := []))
                for place, controls in zip(cohort.places, cohort.scores.controls, strict=True):
                    samples.append(_sample(owned[place][0], parts[place], controls, seed))
                    sources[(part.stratum, part.table) if has_peers else place].append(samples[-1])
        self._sources = list(sources.values())

    def of_every_family(self) -> list[Loan]:
        return [loan for people in self._sources for loan in _shared([each.every_family for each in people])]

    def of_the_reference(self, borrowed: Borrowed) -> list[Loan]:
        """`borrowed` is what the first stage gave. More images cannot help where even its largest amount is missed."""
        wanted: set[tuple[int, str]] = set()
        for family, cohort, samples in (each for each in self._cohorts if each[2][0].reference):
            shifts = [[borrowed.get((it.user, it.image.content), {}) for it in each.every_family] for each in samples]
            promising = compress(samples, may_be_caught(family, shifts, cohort))
            wanted.update((each.user, each.image.content) for sample in promising for each in sample.reference)
        loans = (loan for people in self._sources for loan in _shared([each.reference for each in people]))
        return [loan for loan in loans if (loan.user, loan.content) in wanted]
