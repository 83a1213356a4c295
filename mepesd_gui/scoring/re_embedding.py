"""Which images are re-embedded, and which others borrow their results. That depends only on the case and the seed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
import scipy

from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.parts import Part, parts_of
from mepesd_gui.scoring.power import FEWEST_RE_EMBEDDED
from mepesd_gui.scoring.scorer import scorers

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


def _samples(user: int, part: Part, controls: Array, seed: int) -> tuple[list[_Candidate], list[_Candidate]]:
    """Those that get every family, and those that get only the reference embedding."""
    places = sorted(range(len(part.held)), key=lambda place: stable_number(seed, part.held[place].content))
    places = places[: part.domain.re_embedded if controls.size else _ALL_FAMILIES]  # no controls, no trained detector
    rooms = [part.images[place].examined * sum(part.images[place].room.values()) for place in places]
    traits = np.column_stack([controls[places], np.log1p(rooms)])
    chosen = [_Candidate(user, part.held[place], each) for place, each in zip(places, traits, strict=True)]
    return chosen[:_ALL_FAMILIES], chosen[_ALL_FAMILIES:]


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


def loans(by_user: ImagesByUser, calibration: Calibration, seed: int) -> tuple[list[Loan], list[Loan]]:
    """For the re-embedding of every family, and for that of the reference alone. Only peers lend to each other."""
    owned = [(user, part) for user, held in by_user.items() for part in parts_of(held) if part.share]
    parts, sources = [part for _, part in owned], defaultdict(list)
    for place, _, scorer, scores in scorers(parts, calibration, Budget.of(parts, len(by_user), DEFAULT_FALSE_ALARM)):
        part, has_peers = parts[place], scorer.null is not scorer.measured
        if len(part.held) >= FEWEST_RE_EMBEDDED:
            source = (part.stratum, part.table) if has_peers else place
            sources[source].append(_samples(*owned[place], scores.controls, seed))
    every, reference = (
        [loan for people in sources.values() for loan in _shared([samples[work] for samples in people])]
        for work in (0, 1)
    )
    return every, reference
