"""From scores to p-values, which are kept as natural logs. docs/method.md gives the equations.

Arrays of one person may have leading axes, which hold many people and simulated versions of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaincc, log_ndtr, ndtri_exp

from mepesd_gui.records.arrays import Array
from mepesd_gui.statistics.interface import Scores

FEWEST_POOLED = 5  # files: fewer are judged one by one
FEWEST_PEERS = 7  # with fewer, one or two hiders would move their median
_PRIOR_FILES, _PRIOR_SOURCES = 8, 10  # what the corpus counts for, beside a person's files and a case's peers
_MOST_PER_FILE = 1.5  # standard errors that one file can add to a mean; a blatant file is left to the test of files
_FEW_FILES = 20  # up to so many, the whole of their spread counts
_WIDEST_DEVIATION = 3.0  # spreads that one file can count for in its owner's spread
LEAST_SPREAD = 0.02  # of a score
USUAL_SOURCE = 0.75  # the quantile of sources whose files' spread stands for all
# Of a normal variable: the median of its square, the variance of a median, and the relative error of a median square.
_MEDIAN_SQUARE, _MEDIAN_ERROR, _SCATTER_ERROR = 0.455, 1.57, 2.33
# Student's t is a normal variable whose variance is drawn at random. These are the variances that stand for it.
_VARIANCES = 4.0 ** np.arange(-1, 9)
_BY_TEST = ("centre", "within", "between", "drift", "freedom", "file_scale", "file_freedom", "doubt")


def log_t_tail(t: Array, freedom: Array | float) -> Array:
    """Wallace's approximation to the upper tail of Student's t, which is many times quicker than the exact one."""
    return np.asarray(log_ndtr(-np.sign(t) * np.sqrt((freedom - 0.5) * np.log1p(t * t / freedom))))


def t_at_tail(log_p: Array, freedom: Array) -> Array:
    """The inverse of `log_t_tail`."""
    z = -ndtri_exp(np.minimum(log_p, 0))
    with np.errstate(over="ignore"):
        return np.asarray(np.sign(z) * np.sqrt(freedom * np.expm1(z * z / (freedom - 0.5))))


def as_deviations(log_p: Array | float) -> Array:
    """The normal score with this tail. A p-value that was divided by a share may exceed 1, so p / (1 + p) is used."""
    return np.asarray(-ndtri_exp(-np.logaddexp(0, -np.asarray(log_p))))


@dataclass(frozen=True)
class Pool:
    """What one person's files say together."""

    files: Array  # [test]: how many have a score
    mean: Array  # [test]
    variance: Array  # [test]: of the files
    lower_variance: Array  # the same, as the lower half shows it
    controls: Array  # [control]: their mean
    controls_noise: Array  # [1]: its variance, summed over the controls

    @classmethod
    def of(cls, scores: Scores, within: Array) -> "Pool":
        ordered, controls = np.sort(scores.values.swapaxes(-1, -2)), scores.controls  # [test, file]; abstentions last
        scored = np.isfinite(ordered)
        count = np.maximum(files := np.einsum("...f->...", scored, dtype=int), 1)
        lower, upper = (np.take_along_axis(ordered, each[..., None] // 2, -1) for each in (count - 1, count))
        median, reach = (lower + upper) / 2, (_MOST_PER_FILE * np.sqrt(count) * within)[..., None]
        offsets = np.where(scored, ordered - median, 0).clip(-reach, reach)
        shift, below = np.einsum("...f->...", offsets) / count, offsets.clip(-_WIDEST_DEVIATION * within[:, None], 0)
        variance = (np.vecdot(offsets, offsets) - count * shift**2) / np.maximum(count - 1, 1)
        by_test = files, median[..., 0] + shift, variance, 2 * np.vecdot(below, below) / count
        controls_noise = controls.var(axis=-2).sum(axis=-1, keepdims=True) / max(controls.shape[-2] - 1, 1)
        return cls(*by_test, controls.mean(axis=-2), controls_noise)

    def distance(self, controls: Array | float) -> Array:
        """[1]: the squared distance from these controls that all the files share."""
        return np.maximum(((self.controls - controls) ** 2).sum(axis=-1, keepdims=True) - self.controls_noise, 0)

    def of_people(self, chosen: Array) -> "Pool":
        return Pool(*(each[chosen] for each in vars(self).values()))

    @classmethod
    def stacked(cls, pools: Sequence["Pool"], join: Callable[[Sequence[Array]], Array] = np.stack) -> "Pool":
        return cls(*map(join, zip(*(vars(each).values() for each in pools), strict=True)))


@dataclass(frozen=True)
class Null:
    """How the innocent scores of one stratum are spread. Each field but the last has a value for each test."""

    centre: Array
    within: Array  # the spread of one source's files
    between: Array  # the spread of sources
    drift: Array  # how much further a source strays for each unit of its controls' squared distance
    freedom: Array  # of Student's t, for sources
    file_scale: Array  # Student's t for single files
    file_freedom: Array
    doubt: Array  # the variance of a centre that came from peers
    controls: Array | float = 0.0  # where innocent controls lie

    @classmethod
    def of(cls, rows: Array) -> "Null":
        """From [test, field]: the seven that are measured."""
        return cls(*rows.T, doubt=np.zeros(len(rows)))  # type: ignore[misc]

    def only(self, tests: Array) -> "Null":
        return replace(self, **{name: each[tests] for name, each in vars(self).items() if name in _BY_TEST})

    @cached_property
    def _log_weights(self) -> Array:
        """[test, variance]"""
        half = self.freedom[:, None] / 2
        below = gammaincc(half, half / (2 * _VARIANCES[:-1]))
        return np.log(np.diff(below, prepend=0, append=1) + 1e-300)

    def drifted(self, pool: Pool) -> Array:
        """[test]: the variance that a source's distance adds. A model fails fast as it leaves its covers."""
        return (self.drift * pool.distance(self.controls)) ** 2

    def noise(self, pool: Pool) -> Array:
        """[test]: the variance of a person's mean. Their own files can only widen it.

        Among many files only the lower half counts, since embedding shows far more in some files than in others.
        So does an edit, and a mean of few files cannot tell the two apart.
        """
        count = np.maximum(pool.files, 1)
        upper = np.minimum(_FEW_FILES / count, 1) * np.maximum(pool.variance - pool.lower_variance, 0)
        excess = np.maximum(pool.lower_variance + upper - self.within**2, 0) * count / (count + _PRIOR_FILES)
        return (self.within**2 + excess) / count

    def error(self, pool: Pool) -> Array:
        """Of an ordinary source's mean."""
        return np.sqrt(self.between**2 + self.drifted(pool) + self.noise(pool) + self.doubt)

    def pooled(self, pool: Pool, negligible: float = -np.inf) -> Array:
        """[test]: the chance that an innocent source's mean is as high. It is infinite where too few files speak.

        Variances with a log weight under `negligible` are left out. Among many peers, most are.
        """
        kept = (self._log_weights >= negligible).any(axis=0)
        variances = (self.between**2 + self.drifted(pool))[..., None] * _VARIANCES[kept]
        t = (pool.mean - self.centre)[..., None] / np.sqrt(variances + (self.noise(pool) + self.doubt)[..., None])
        terms = self._log_weights[:, kept] + log_t_tail(np.nan_to_num(t), (pool.files + _PRIOR_FILES)[..., None])
        return np.where(pool.files >= FEWEST_POOLED, np.logaddexp.reduce(terms, axis=-1), np.inf)

    def spread(self, scores: Scores) -> Array:
        """[file, test]: that of files as strange as each is."""
        distance = (scores.controls**2).sum(axis=-1, keepdims=True)
        return np.sqrt(self.within**2 + self.between**2 + (self.drift * distance) ** 2)

    def deviations(self, scores: Scores) -> Array:
        """[file, test]: how many spreads each lies from the centre."""
        return (scores.values - self.centre) / self.spread(scores)

    def files(self, scores: Scores) -> Array:
        """[file, test]: the chance that an innocent file scores as high. It is infinite where a statistic abstains."""
        t = self.deviations(scores) / self.file_scale
        return np.where(np.isnan(t), np.inf, log_t_tail(t, self.file_freedom))

    def among(self, peers: Pool) -> "Null":
        """Shrink the centre, the spreads and the tail towards those of the peers. Their first axis is the person."""
        scored = peers.files >= FEWEST_POOLED
        count = np.where(scored.sum(axis=0) >= FEWEST_PEERS, scored.sum(axis=0), 0)  # [test]
        if not count.any():
            return self

        def typical(values: Array, quantile: float = 0.5) -> Array:
            """Of the peers who have a score. Where they are too few, it gets no weight."""
            return np.nanquantile(np.where(scored | (count == 0), np.nan_to_num(values), np.nan), quantile, axis=0)

        def shrunk(spread: Array, seen: Array) -> Array:
            return np.sqrt(spread**2 + count / (count + _PRIOR_SOURCES) * (seen - spread**2))

        centre, trust, at_least_one = typical(peers.mean), count / (count + 1), np.maximum(count, 1)
        scatter = typical((peers.mean - centre) ** 2) / _MEDIAN_SQUARE
        moved = replace(
            self,
            centre=self.centre + trust * (centre - self.centre),
            within=shrunk(self.within, typical(peers.variance, USUAL_SOURCE)),
            freedom=self.freedom + count / _PRIOR_SOURCES,
            doubt=(count > 0) * _MEDIAN_ERROR * scatter / at_least_one,
            controls=trust.max() * np.median(peers.controls, axis=0),
        )
        explained = typical(moved.noise(peers) + moved.drifted(peers)) * (1 + _SCATTER_ERROR / at_least_one**0.5)
        return replace(moved, between=shrunk(self.between, np.maximum(scatter - explained, 0)))
