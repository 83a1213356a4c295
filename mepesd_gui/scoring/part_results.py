"""What one part of a user's images shows, and what each of its files does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.results import POOLED, SUSPECTED
from mepesd_gui.scoring.budget import as_score
from mepesd_gui.scoring.calibration import Battery
from mepesd_gui.scoring.null import Pool, as_deviations
from mepesd_gui.scoring.parts import Part
from mepesd_gui.scoring.power import Power, ReEmbedded, powers_against
from mepesd_gui.scoring.scorer import Cohort, Scorer
from mepesd_gui.statistics.interface import Scores
from mepesd_gui.statistics.registry import STATISTICS

_HINT = 0.5  # of the log of the limit: so much from a more specific statistic names a suspected file's family
_NAMING_RATE = 0.05  # of the files that a lead's verdict names, the share that may be innocent (Benjamini-Hochberg)


@dataclass(frozen=True)
class FileScores:
    score: float
    by_family: dict[str, float]  # without the families for which every statistic abstains
    family: str = ""  # if the file passes the threshold
    where: str = ""  # what passed it, in words, if the statistic can tell


@dataclass(frozen=True)
class PartResult:
    part: Part
    score: float
    files: dict[str, FileScores]  # by digest
    familiar: bool  # more files would narrow its error
    power: dict[str, Power]  # by family; empty for a lead
    # The rest are only of a lead.
    basis: str = ""
    family: str = ""
    pooled: int = 0  # the images behind the score
    standing_out: Sequence[str] = ()  # digests


def _speaker(battery: Battery, log_p: Array, shares: Array, limit: float) -> int:
    """Of the earliest statistic that passes the limit, or else the strongest: the place of its likeliest test."""
    owners = battery.owners
    speaker = owners[np.flatnonzero(log_p <= max(limit, log_p.min()))[0]]
    return int(np.where(owners == speaker, log_p + shares, np.inf).argmin())


def _by_family(battery: Battery, scorer: Scorer, files: Array) -> dict[str, Array]:
    """Each file's log p-value, counting only that family's tests."""
    families = np.array([test.family.method for test in battery.tests])
    return {
        str(name): files[..., families == name].min(axis=-1) + np.logaddexp.reduce(scorer.file_shares[families == name])
        for name in dict.fromkeys(families)
    }


def _standing_out(log_p: Array) -> Array:
    order = np.argsort(log_p, kind="stable")
    passing = np.flatnonzero(log_p[order] <= np.log(_NAMING_RATE * np.arange(1, len(order) + 1) / len(order)))
    return order[: passing.max(initial=-1) + 1]


def _file_scores(parts: Sequence[Part], cohort: Cohort, files: Array) -> Iterator[dict[str, FileScores]]:
    battery, scorer, least = cohort.battery, cohort.scorer, files.min(axis=-1)
    by_family, limit = _by_family(battery, scorer, files), scorer.budget.log_limit + scorer.budget.log_file_share
    deviations = as_deviations(np.stack([least, *by_family.values()], axis=-1)).tolist()

    def accusation(image: Measurement, log_p: Array) -> tuple[str, str]:
        test = _speaker(battery, log_p, scorer.file_shares, _HINT * limit)
        statistic = STATISTICS[battery.owners[test]]
        return battery.tests[test].family.method, statistic.describe(image.readings[statistic.name])

    for part, own, passes, log_p in zip(parts, deviations, (least <= limit).tolist(), files, strict=True):
        yield {
            image.digest: FileScores(
                score,
                {name: each for name, each in zip(by_family, rest, strict=True) if each > -np.inf},
                *(accusation(image, log_p[place]) if passes[place] else ()),
            )
            for place, (image, (score, *rest)) in enumerate(zip(part.images, own, strict=True))
            if score > -np.inf
        }


def _after_searches(parts: Sequence[Part], cohort: Cohort) -> Scores:
    """A search that found nothing overrules its family's scores."""
    values = cohort.scores.values.copy()
    for place, test in enumerate(cohort.battery.tests):
        if test.family.search:
            values[np.array([part.searched(test.family) for part in parts]), place] = np.nan
    return replace(cohort.scores, values=values)


def _as_lead(result: PartResult, battery: Battery, scorer: Scorer, files: Array, pooled: Array) -> PartResult:
    part, budget, group = result.part, scorer.budget, int(pooled.min(axis=1).argmin())
    basis = SUSPECTED if any(each.family for each in result.files.values()) else POOLED
    # Each test speaks by its strongest file or by its pooled evidence.
    spoken = np.minimum(files.min(axis=0) - budget.log_file_share, pooled[group])
    speaker = _speaker(battery, spoken, np.nan_to_num(scorer.pooled_shares, neginf=0), budget.log_limit)
    family = battery.tests[speaker].family.method
    places = _standing_out(_by_family(battery, scorer, files)[family] + np.log(part.weights))
    images = len(scorer.folders[group - 1]) if basis == POOLED and group else len(part.images)
    standing_out = [part.images[place].digest for place in places]
    return replace(result, basis=basis, family=family, pooled=images, standing_out=standing_out)


def judge_parts(
    parts: Sequence[Part], shifts: ReEmbedded, cohort: Cohort, final: bool
) -> Iterator[tuple[int, PartResult]]:
    """Those of the cohort, by place in `parts` and `shifts`."""
    own, scorer = [parts[place] for place in cohort.places], cohort.scorer
    standing = _after_searches(own, cohort) if final else cohort.scores
    files, pooled = scorer.files(standing), scorer.pooled(standing)
    leads = (scores := as_score(scorer.least(files, pooled))) >= scorer.budget.threshold
    powers: dict[int, dict[str, Power]] = {place: {} for place in cohort.places}
    others = cohort.of_people(~leads)  # nothing is claimed of a lead
    for family in own[0].domain.families if final else ():
        for place, power in powers_against(family, parts, shifts, others):
            powers[place][family.method] = power
    pool = Pool.of(cohort.scores, scorer.measured.within)
    familiar = np.all(scorer.null.drifted(pool) <= scorer.null.noise(pool), axis=-1).tolist()
    results = map(PartResult, own, scores.tolist(), _file_scores(own, cohort, files), familiar, powers.values())
    for at, (place, each) in enumerate(zip(cohort.places, results, strict=True)):
        yield place, _as_lead(each, cohort.battery, scorer, files[at], pooled[at]) if leads[at] else each
