"""The ensemble of Fisher discriminants on random subspaces (Kodovský, Fridrich and Holub, 2012)."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array

_LEARNERS, _SEARCH_LEARNERS = 51, 15
_SUBSPACES = (25, 50, 100, 200, 350)


@dataclass(frozen=True)
class Ensemble:
    weights: Array  # [feature, learner], zero outside each learner's subspace
    offsets: Array

    def votes(self, features: Array) -> Array:
        """The share of learners that say stego, from -1 to 1."""
        return np.sign(features @ self.weights - self.offsets).mean(axis=-1)


def _by_feature(covers: Array, stegos: Array) -> Array:
    """[feature, class, image], in which a subspace is quick to take."""
    return np.ascontiguousarray(np.stack([covers, stegos]).transpose(2, 0, 1))


def _grow(both: Array, size: int, learners: int, rng: np.random.Generator) -> tuple[Ensemble, float]:
    """Also returns the out-of-bag error. Image i of both classes is drawn together, which keeps twins together."""
    features, _, images = both.shape
    weights, offsets = np.zeros((features, learners), np.float32), np.zeros(learners, np.float32)
    votes = np.zeros((2, images))
    for learner in range(learners):
        columns = rng.choice(features, size, replace=False)
        # The bootstrap as weights, which spares the third of its rows that are repeats.
        counts = np.bincount(rng.integers(images, size=images), minlength=images).astype(both.dtype)
        subspace, seen = both[columns].reshape(size, -1), np.flatnonzero(counts)
        drawn = subspace.take(np.concatenate([seen, images + seen]), axis=1).reshape(size, 2, -1)
        means = (drawn.reshape(2 * size, -1) @ counts[seen]).reshape(size, 2) / images
        drawn -= means[..., None]
        drawn *= np.sqrt(counts[seen])
        centred = drawn.reshape(size, -1)
        scatter = (centred @ centred.T).astype(np.float64)
        scatter[np.diag_indices(size)] += 1e-6 * scatter.trace() / size + 1e-12
        direction = np.linalg.solve(scatter, means[:, 1] - means[:, 0]).astype(np.float32)
        weights[columns, learner], offsets[learner] = direction, direction @ means.mean(axis=1)
        votes += (counts == 0) * np.sign(direction @ subspace - offsets[learner]).reshape(2, -1)
    return Ensemble(weights, offsets), float(0.5 + (np.sign(votes[0]).mean() - np.sign(votes[1]).mean()) / 4)


def best_subspace(covers: Array, stegos: Array, rng: np.random.Generator) -> int:
    """The subspace size of least out-of-bag error."""
    sizes = [size for size in _SUBSPACES if size <= min(covers.shape)] or [max(1, min(covers.shape) // 2)]
    both = _by_feature(covers, stegos)
    return min(sizes, key=lambda size: _grow(both, size, _SEARCH_LEARNERS, rng)[1])


def fit_ensemble(covers: Array, stegos: Array, subspace: int, rng: np.random.Generator) -> Ensemble:
    return _grow(_by_feature(covers, stegos), subspace, _LEARNERS, rng)[0]
