"""What one part of a user's images shows, and what each of its files does."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.results import FEW, POOLED, SUSPECTED
from mepesd_gui.scoring.budget import as_score
from mepesd_gui.scoring.power import Power, power_against
from mepesd_gui.scoring.scorer import Scorer
from mepesd_gui.scoring.stratum import Part
from mepesd_gui.scoring.tails import as_deviations

_HINT = 0.5  # of the log of the limit: so much from a more specific statistic names a suspected file's family
_NAMING_RATE = 0.05  # of the files that a lead's verdict names, the share that may be innocent (Benjamini-Hochberg)


@dataclass(frozen=True)
class FileScores:
    score: float
    by_family: dict[str, float]
    family: str  # if the file passes the threshold


@dataclass(frozen=True)
class PartResult:
    part: Part
    score: float
    basis: str
    family: str
    pooled: int  # the images behind the score
    files: dict[str, FileScores]  # by digest
    standing_out: list[str]  # digests
    power: dict[str, Power]  # by family; empty for a lead
    familiar: bool
    looks_embedded: bool


def _family(scorer: Scorer, log_p: Array, shares: Array, limit: float) -> str:
    """Of the earliest statistic that passes the limit, or else the strongest: its likeliest test's family."""
    speaker = scorer.owners[np.flatnonzero(log_p <= max(limit, log_p.min()))[0]]
    return scorer.tests[int(np.where(scorer.owners == speaker, log_p + shares, np.inf).argmin())].family.method


def _by_family(scorer: Scorer, files: Array) -> dict[str, Array]:
    """Each file's log p-value, counting only that family's tests."""
    families = np.array([test.family.method for test in scorer.tests])
    return {
        str(name): files[:, families == name].min(axis=1) + np.logaddexp.reduce(scorer.file_shares[families == name])
        for name in dict.fromkeys(families)
    }


def _standing_out(log_p: Array) -> Array:
    order = np.argsort(log_p, kind="stable")
    passing = np.flatnonzero(log_p[order] <= np.log(_NAMING_RATE * np.arange(1, len(order) + 1) / len(order)))
    return order[: passing.max(initial=-1) + 1]


def judge_part(part: Part, scorer: Scorer, with_power: bool) -> PartResult:
    tested, limit = scorer.test(part.readings), scorer.budget.log_limit
    file_limit, by_family = limit + scorer.budget.log_file_share, _by_family(scorer, tested.files)
    scores = {name: as_deviations(log_p).tolist() for name, log_p in by_family.items()}
    each_file = tested.files.min(axis=1)
    passing = each_file <= file_limit
    families = [
        _family(scorer, log_p, scorer.file_shares, _HINT * file_limit) if passes else ""
        for log_p, passes in zip(tested.files, passing, strict=True)
    ]
    files = {
        image.digest: FileScores(own, {name: each[place] for name, each in scores.items()}, families[place])
        for place, (image, own) in enumerate(zip(part.images, as_deviations(each_file).tolist(), strict=True))
    }
    group, weighed = int(tested.pooled.min(axis=1).argmin()), len(part.images)
    basis = SUSPECTED if passing.any() else POOLED if tested.pooled.min() < tested.few else FEW
    if basis == POOLED and group:
        weighed = len(scorer.grouping.folders[group - 1])
    # Each test speaks by its strongest file or by its pooled evidence. A few files speak by the strongest of them.
    by_file = tested.files.min(axis=0) - scorer.budget.log_file_share
    spoken = by_file if basis == FEW else np.minimum(by_file, tested.pooled[group])
    family = _family(scorer, spoken, scorer.pooled_shares, limit)
    score = float(as_score(scorer.least(tested)))
    with_power = with_power and score < scorer.budget.threshold  # nothing is claimed of a lead
    powers = {
        each.method: power
        for each in (part.domain.families if with_power else ())
        if (power := power_against(each, part.images, part.readings, scorer))
    }
    return PartResult(
        part,
        score,
        basis,
        family,
        weighed,
        files,
        [part.images[place].digest for place in _standing_out(by_family[family])],
        powers,
        all(engine.is_familiar(part.readings[name]) for name, engine in scorer.engines.items()),
        any(engine.looks_embedded(part.readings[name]) for name, engine in scorer.engines.items()),
    )
