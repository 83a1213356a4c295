"""Pool a user's vectors, and ask how unlikely the result is for an innocent user. See docs/method.md for the equations.

A user's mean vector differs from a reference by image noise, which shrinks with more images, and by
the user's source, which does not. How far the source lies is judged from the directions in which no
embedding moves a user. A strange source therefore widens its own error bar and does not make a lead.

Arrays of one user may have leading axes, which hold many simulated versions of that user.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, logsumexp

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import COARSE, LOSSLESS
from mepesd_gui.records.nulls import MixtureNull, Reference, Tail
from mepesd_gui.scoring.tails import log_t_tail

# Multiples of the general spread between sources that are added to a reference's own, with their prior
# weights: a user who matches a reference in every visible way most likely shares its source.
_NEAR_SCALES = {0.0002: 1.0, 0.003: 0.1, 0.03: 0.003, 0.2: 0.001}
_FAR_SCALES = dict.fromkeys((0.7, 2.5, 10.0, 40.0, 200.0, 2000.0), 0.001)
_STRANGE = slice(2, len(_FAR_SCALES))  # the components of sources that are unlike any in training
_MOST_PER_IMAGE = 1.3  # standard errors that one image can add; a blatant file is left to the test of files
_SOURCES_FREEDOM, _ONE_SOURCE_FREEDOM = 25, 400  # a spread between sources is known from a few dozen of them
_FINE_SERVICE_FREEDOM = 10  # fine compression keeps more of what came before it, so a few users lie far out
_PEERS_FREEDOM = 16  # at least: peers can only widen the spread that training found
_LEAST_FREEDOM, _FREEDOM_AN_IMAGE = 4.0, 1.5  # single images have heavy tails, which averaging thins
_REFERENCE_IMAGES = 1500  # a reference's own mean is no surer than that of so many images
_TEMPERING = 0.5  # the covariances are estimates, so their likelihoods are overconfident
_WILDEST_IMAGE = 4.0  # times the user's median distance
_LEAST_MEDIAN_DISTANCE = 0.8  # times the reference's: a few alike images must not make the next one wild
_SPREAD_PRIOR_IMAGES = 8  # the reference's spread of images counts for so many beside the user's own
_WIDEST_DEVIATION = 3.0  # standard deviations that one image can count for in the user's spread
_QUIETEST_DEEP = 0.5  # of the reference's variance, for users whose images were read in more tiles
_CONTROL_QUANTILE, _NORMAL_AT_THAT = 0.6, 0.84  # a robust spread of the peer controls: some of them may hide data
_STEPS_AN_OCTAVE = 8  # numbers of images this close share their matrices


@dataclass(frozen=True)
class Sample:
    """One user's vectors of one stratum."""

    mean: Array
    deviations: Array  # [..., image, vector]

    def __len__(self) -> int:
        return int(self.deviations.shape[-2])


def median_along(values: Array, axis: int) -> Array:
    """Keeps the axis. Sorting vectorises, so on short rows it is several times quicker than numpy's median."""
    ordered, count = np.sort(values, axis), values.shape[axis]
    return (ordered.take([(count - 1) // 2], axis) + ordered.take([count // 2], axis)) / 2


def winsorised(vectors: Array, whitener: Array) -> Array:
    """Pull wild images in towards the user's median, so that no one of them decides."""
    median = median_along(vectors, -2)
    distances = np.linalg.norm((vectors - median) @ whitener, axis=-1, keepdims=True)
    usual = np.maximum(median_along(distances, -2), _LEAST_MEDIAN_DISTANCE * len(whitener) ** 0.5)
    return median + (vectors - median) * np.minimum(1, _WILDEST_IMAGE * usual / np.maximum(distances, 1e-9))


def whitener_of(covariance: Array) -> Array:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def sample_of(vectors: Array, whitener: Array) -> Sample:
    kept = winsorised(vectors.astype(np.float64), whitener)
    return Sample(kept.mean(axis=-2), (kept - kept.mean(axis=-2, keepdims=True)).astype(np.float32))


@dataclass(frozen=True)
class Component:
    """One account of where an innocent user's mean should lie."""

    reference: Reference
    between: Array
    prior: float
    variance_inflation: float = 1.0  # above 1 where the mean comes from few peers
    peer_controls: tuple[Sample, ...] = ()  # whose own scores show whether the spread is wide enough
    unfamiliar: Tail | None = None  # of z, where the source is known only as one of many

    @property
    def tail(self) -> Tail:
        if self.unfamiliar:
            return self.unfamiliar
        if self.reference.table and self.reference.stratum != COARSE:
            return Tail(1, _FINE_SERVICE_FREEDOM)
        if self.peer_controls:
            return Tail(1, max(len(self.peer_controls), _PEERS_FREEDOM))
        return Tail(1, _SOURCES_FREEDOM if self.reference.between.any() else _ONE_SOURCE_FREEDOM)


def near_components(
    reference: Reference, general: Reference, variance_inflation: float = 1.0, peer_controls: tuple[Sample, ...] = ()
) -> list[Component]:
    own = 0 if reference.general else reference.between
    return [
        Component(reference, own + scale * general.between, prior, variance_inflation, peer_controls)
        for scale, prior in _NEAR_SCALES.items()
    ]


def shipped_components(null: MixtureNull, table: str) -> list[Component]:
    """For a user whose JPEGs have this table. It is empty for lossless images, and where they have no one table."""
    general, *collections = null.references
    far = [
        Component(general, scale * general.between, prior, unfamiliar=null.unfamiliar)
        for scale, prior in _FAR_SCALES.items()
    ]
    near = [component for reference in collections for component in near_components(reference, general)]

    def vouches(reference: Reference) -> bool:
        """To resemble a crowd of JPEG sources says little, unless one service wrote their files and the user's."""
        if reference.table:
            return reference.table == table
        return not reference.between.any() or any(reference.stratum == each.stratum(0) for each in LOSSLESS)

    return far + [each if vouches(each.reference) else replace(each, unfamiliar=null.unfamiliar) for each in near]


@dataclass(frozen=True)
class Posterior:
    """One user under every component."""

    log_weights: Array  # [..., component]: how well each explains the user
    z: Array  # [..., component, test]
    amounts: Array  # [..., test]: the estimated multiple of each test's embedding
    freedom: Array  # [component, 1]: of Student's t

    @property
    def log_p(self) -> Array:
        return np.asarray(logsumexp(self.log_weights[..., None] + log_t_tail(self.z, self.freedom), axis=-2))

    @property
    def familiar(self) -> bool:
        return bool(np.exp(self.log_weights[_STRANGE]).sum() < 0.5)


@dataclass(frozen=True)
class _Solved:
    """The matrices for one number of images. The first axis of each is the component."""

    directions: Array  # [test, vector]: matched filters of unit variance
    reach: Array  # [test]: the z that each test's embedding gives
    image_variance: Array  # [test]: of one image along each direction
    whiteners: Array  # in which the embedding subspace hardly counts
    log_volume: Array


class NullMixture:
    """Weighs users against a list of components. The matrices are worked out once for each number of images."""

    def __init__(self, components: list[Component]) -> None:
        references = [each.reference for each in components]
        self._means, self._within, self._shifts, self._subspace = (
            np.stack([getattr(each, name) for each in references]) for name in ("mean", "within", "shifts", "subspace")
        )
        self._between = np.stack([each.between for each in components])
        self._variance_inflation = np.array([each.variance_inflation for each in components])[:, None, None]
        self._log_priors = np.log([each.prior for each in components])
        self._freedom = np.array([each.tail.freedom for each in components])
        self._solved: dict[int, _Solved] = {}
        self._spread = np.outer([each.tail.scale for each in components], np.ones(self._shifts.shape[1]))
        if controls := components[-1].peer_controls:
            z = [
                (self._solve(len(each)).directions @ (each.mean - self._means)[..., None])[..., 0] for each in controls
            ]
            observed = np.quantile(np.abs(z), _CONTROL_QUANTILE, axis=0) / _NORMAL_AT_THAT
            adapted = np.array([bool(each.peer_controls) for each in components])
            self._spread[adapted] = np.maximum(observed[adapted], self._spread[adapted])

    def _solve(self, images: int) -> _Solved:
        step = int(_STEPS_AN_OCTAVE * np.log2(images) + 1e-9)
        if step not in self._solved:
            noise = self._within * (2 ** (-step / _STEPS_AN_OCTAVE) + 1 / _REFERENCE_IMAGES)
            covariance = (noise + self._between) * self._variance_inflation
            filters = np.linalg.solve(covariance, self._shifts.swapaxes(1, 2)).swapaxes(1, 2)
            reach = np.sqrt((filters * self._shifts).sum(axis=2)) + 1e-9
            directions = filters / reach[..., None]
            # Embedding of any kind and amount must not count as a strange source.
            lenient = np.linalg.cholesky(covariance + self._subspace.swapaxes(1, 2) @ self._subspace)
            self._solved[step] = _Solved(
                directions,
                reach,
                (directions @ self._within * directions).sum(axis=2),
                np.linalg.inv(lenient),
                np.log(lenient.diagonal(axis1=1, axis2=2)).sum(axis=1),
            )
        return self._solved[step]

    def unit_shift(self, component: int, test: int, images: int) -> Array:
        """The part of a test's embedding that raises z by 1."""
        reach = self._solve(images).reach[component, test] / self._spread[component, test]
        return self._shifts[component, test] / reach

    def weigh(self, user: Sample, deep: bool = False) -> Posterior:
        """`deep` users had more of each image examined, so theirs may be quieter than the reference's."""
        images, solved = len(user), self._solve(len(user))
        offsets = (user.mean[..., None, :] - self._means)[..., None]
        distances = ((solved.whiteners @ offsets) ** 2).sum(axis=(-2, -1))
        log_weights = log_softmax(self._log_priors - _TEMPERING * (distances / 2 + solved.log_volume), axis=-1)
        along = solved.directions.reshape(-1, offsets.shape[-2]) @ user.deviations.swapaxes(-2, -1)
        along = along.reshape(*user.mean.shape[:-1], *solved.reach.shape, images)
        # Where the user's own images scatter more than the reference's, believe the user's. Only the
        # lower half counts: embedding shows far more in some images than in others, and widens the upper.
        below, usual = np.minimum(along - median_along(along, -1), 0), solved.image_variance
        squares = 2 * np.minimum(below**2, _WIDEST_DEVIATION**2 * usual[..., None]).sum(axis=-1)
        own_variance = (squares + _SPREAD_PRIOR_IMAGES * usual) / (images - 1 + _SPREAD_PRIOR_IMAGES)
        excess = np.maximum(own_variance - usual, (_QUIETEST_DEEP - 1) * usual if deep else 0)
        raw = np.clip((along + solved.directions @ offsets) / images, -_MOST_PER_IMAGE, _MOST_PER_IMAGE).sum(axis=-1)
        return Posterior(
            log_weights,
            raw / np.sqrt(self._spread**2 + excess / images),
            (np.exp(log_weights)[..., None] * raw / solved.reach).sum(axis=-2),
            np.minimum(_LEAST_FREEDOM + _FREEDOM_AN_IMAGE * images, self._freedom)[:, None],
        )
