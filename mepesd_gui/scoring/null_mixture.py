"""Pool a user's images, and ask how unlikely the result is for an innocent user.

A user's mean vector differs from a reference by image noise, which shrinks with more images, and by
the user's source, which does not. How far the source lies is judged from the directions in which no
embedding moves a user. A strange source therefore widens its own error bar and does not make a lead.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, log_softmax, logsumexp

from mepesd_gui.detectors.learned.model import Reference
from mepesd_gui.records.arrays import Array

# Multiples of the general spread between sources that are added to a reference's own, with their prior
# weights: a user who matches a reference in every visible way most likely shares its source.
_NEAR_SCALES = {0.0002: 1.0, 0.003: 0.1, 0.03: 0.003, 0.2: 0.001}
_FAR_SCALES = dict.fromkeys((0.7, 2.5, 10.0, 40.0, 200.0, 2000.0), 0.001)
_MOST_PER_IMAGE = 1.3  # standard errors that one image can add to its user's evidence
_SOURCES_FREEDOM = 25  # a spread between sources is known from a few dozen of them
_REFERENCE_IMAGES = 1500  # a reference's own mean is no surer than that of so many images
_TEMPERING = 0.5  # the covariances are estimates, so their likelihoods are overconfident
_WILDEST_IMAGE = 4.0  # times the user's median distance


@dataclass(frozen=True)
class Pool:
    """One user's images of one stratum."""

    mean: Array
    deviations: Array  # [image, vector]


def tamed(vectors: Array, whitener: Array) -> Array:
    """Pull wild images in towards the user's median, so that no one of them decides."""
    median = np.median(vectors, axis=0)
    distances = np.linalg.norm((vectors - median) @ whitener, axis=1)
    limit = _WILDEST_IMAGE * max(float(np.median(distances)), 0.8 * vectors.shape[1] ** 0.5)
    return median + (vectors - median) * np.minimum(1, limit / np.maximum(distances, 1e-9))[:, None]


def whitener_of(covariance: Array) -> Array:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def pool(vectors: Array, whitener: Array) -> Pool:
    kept = tamed(vectors.astype(np.float64), whitener)
    return Pool(kept.mean(axis=0), (kept - kept.mean(axis=0)).astype(np.float32))


@dataclass(frozen=True)
class Candidate:
    """One account of where an innocent user's mean should lie."""

    reference: Reference
    between: Array
    prior: float
    uncertainty: float = 1.0  # above 1 where the mean comes from few peers
    witnesses: tuple[Pool, ...] = ()  # the peers, whose own scores show whether the spread is wide enough


def near_candidates(
    reference: Reference, general: Reference, uncertainty: float = 1.0, witnesses: tuple[Pool, ...] = ()
) -> list[Candidate]:
    own = 0 if reference.general else reference.between
    return [
        Candidate(reference, own + scale * general.between, prior, uncertainty, witnesses)
        for scale, prior in _NEAR_SCALES.items()
    ]


def shipped_candidates(references: list[Reference]) -> list[Candidate]:
    general = references[0]
    far = [Candidate(general, scale * general.between, prior) for scale, prior in _FAR_SCALES.items()]
    return far + [candidate for reference in references[1:] for candidate in near_candidates(reference, general)]


def normal_equivalent(t: Array, freedom: Array | float) -> Array:
    """The normal score with about the tail probability of Student's t."""
    return np.sign(t) * np.sqrt((freedom - 0.5) * np.log1p(t * t / freedom))


@dataclass(frozen=True)
class Evidence:
    """One user under every candidate."""

    log_weights: Array  # [candidate]: how well each explains the user
    z: Array  # [candidate, target]
    directions: Array  # [candidate, target, vector]: z grows by a shift's product with these
    amounts: Array  # [target]: the estimated multiple of each target's embedding
    freedom: Array  # [candidate, 1]: of Student's t
    familiar: float  # the weight of candidates whose source is known
    means: Array  # [candidate, vector]
    image_spread: Array  # [candidate, target]: of one innocent image along each direction

    def likeliest(self) -> int:
        """The target whose direction explains the user best."""
        return int((np.exp(self.log_weights) @ self.z).argmax())

    def image_scores(self, vectors: Array, target: int) -> Array:
        """Each image's part in the evidence, in standard deviations of innocent images."""
        best = self.log_weights.argmax()
        return (vectors - self.means[best]) @ self.directions[best, target] / self.image_spread[best, target]

    def log_chance(self, z: Array) -> Array:
        """The log of the chance that an innocent user reaches z, which is [candidate, anything]."""
        return np.asarray(logsumexp(self.log_weights[:, None] + log_ndtr(-normal_equivalent(z, self.freedom)), axis=0))


class Scale:
    """Weighs users against a list of candidates. The matrices are worked out once for each number of images."""

    def __init__(self, candidates: list[Candidate]) -> None:
        references = [each.reference for each in candidates]
        self._means, self._within, self._shifts, self._wander = (
            np.stack([getattr(each, name) for each in references]) for name in ("mean", "within", "shifts", "wander")
        )
        self._between = np.stack([each.between for each in candidates])
        self._uncertainty = np.array([each.uncertainty for each in candidates])[:, None, None]
        self._log_priors = np.log([each.prior for each in candidates])
        self._solved: dict[int, tuple[Array, ...]] = {}
        self._freedom = np.array(
            [len(each.witnesses) or (_SOURCES_FREEDOM if each.reference.between.any() else 400) for each in candidates]
        )
        self._inflation = np.ones(self._shifts.shape[:2])
        if witnesses := candidates[-1].witnesses:
            z = [
                (self._solve(len(each.deviations))[0] @ (each.mean - self._means)[..., None])[..., 0]
                for each in witnesses
            ]
            observed = np.quantile(np.abs(z), 0.6, axis=0) / 0.84
            adapted = np.array([bool(each.witnesses) for each in candidates])
            self._inflation[adapted] = np.maximum(observed[adapted], 1)

    def _solve(self, images: int) -> tuple[Array, ...]:
        step = int(8 * np.log2(images) + 1e-9)
        if step not in self._solved:
            covariance = (self._within * (2 ** (-step / 8) + 1 / _REFERENCE_IMAGES) + self._between) * self._uncertainty
            filters = np.linalg.solve(covariance, self._shifts.swapaxes(1, 2)).swapaxes(1, 2)
            reach = np.sqrt((filters * self._shifts).sum(axis=2)) + 1e-9
            directions = filters / reach[..., None]
            image_variance = (directions @ self._within * directions).sum(axis=2)
            # Embedding of any kind and amount must not count as a strange source.
            lenient = np.linalg.cholesky(covariance + self._wander.swapaxes(1, 2) @ self._wander)
            log_volume = np.log(lenient.diagonal(axis1=1, axis2=2)).sum(axis=1)
            self._solved[step] = directions, reach, image_variance, np.linalg.inv(lenient), log_volume
        return self._solved[step]

    def weigh(self, user: Pool, deep: bool = False) -> Evidence:
        """`deep` users had more of each image examined, so theirs may be quieter than the reference's."""
        images = len(user.deviations)
        directions, reach, image_variance, whiteners, log_volume = self._solve(images)
        offsets = user.mean - self._means
        distances = ((whiteners @ offsets[..., None]) ** 2).sum(axis=(1, 2))
        log_weights = log_softmax(self._log_priors - _TEMPERING * (distances / 2 + log_volume))
        spread = np.sqrt(image_variance)[..., None]
        along = (directions.reshape(-1, len(user.mean)) @ user.deviations.T).reshape(*reach.shape, images)
        # Where the user's own images scatter more than the reference's, believe the user's. Only the
        # lower half counts: embedding shows far more in some images than in others, and widens the upper.
        below = np.minimum(along - np.median(along, axis=2, keepdims=True), 0)
        own_variance = (2 * np.minimum(below**2, 9 * spread**2).sum(axis=2) + 8 * image_variance) / (images + 7)
        excess = np.maximum(own_variance - image_variance, -0.5 * image_variance if deep else 0)
        widening = np.sqrt(self._inflation**2 + excess / images)
        raw = np.clip((along + directions @ offsets[..., None]) / images, -_MOST_PER_IMAGE, _MOST_PER_IMAGE).sum(axis=2)
        weights = np.exp(log_weights)
        familiar = 1 - weights[2 : len(_FAR_SCALES)].sum()
        return Evidence(
            log_weights,
            raw / widening,
            directions / widening[..., None],
            weights @ (raw / reach),
            np.minimum(4.0 + 1.5 * images, self._freedom)[:, None],
            float(familiar),
            self._means,
            np.sqrt(image_variance) / widening,
        )
