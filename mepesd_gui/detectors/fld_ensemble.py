"""The ensemble of Fisher discriminants on random subspaces (Kodovský, Fridrich and Holub, 2012)."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array

_LEARNERS, _SEARCH_LEARNERS = 51, 15
_SUBSPACES = (25, 50, 100, 200, 350)


def total_error(cover_scores: Array, stego_scores: Array) -> float:
    """P_E: the least mean of the false-alarm and missed-detection rates over all thresholds."""
    thresholds = np.concatenate([cover_scores, stego_scores])
    passed, missed = (
        np.searchsorted(np.sort(scores), thresholds, "right") / len(scores) for scores in (cover_scores, stego_scores)
    )
    return float(min(0.5, ((1 - passed + missed) / 2).min()))


@dataclass(frozen=True)
class Ensemble:
    weights: Array  # [feature, learner], zero outside each learner's subspace
    offsets: Array

    def votes(self, features: Array) -> Array:
        """The share of learners that say stego, from -1 to 1."""
        return np.sign(features @ self.weights - self.offsets).mean(axis=-1)


def _grow(covers: Array, stegos: Array, size: int, learners: int, rng: np.random.Generator) -> tuple[Ensemble, float]:
    """Also returns the out-of-bag error. Row i of both classes is drawn together, which keeps twins together."""
    weights, offsets = np.zeros((covers.shape[1], learners), np.float32), np.zeros(learners, np.float32)
    votes = np.zeros((2, len(covers)))
    for learner in range(learners):
        columns, rows = rng.choice(covers.shape[1], size, replace=False), rng.integers(len(covers), size=len(covers))
        both = np.stack([covers[:, columns], stegos[:, columns]])
        drawn = both[:, rows]
        means = drawn.mean(axis=1)
        centred = (drawn - means[:, None]).reshape(-1, size)
        scatter = (centred.T @ centred).astype(np.float64)
        direction = np.linalg.solve(
            scatter + (1e-6 * scatter.trace() / size + 1e-12) * np.eye(size), means[1] - means[0]
        ).astype(np.float32)
        weights[columns, learner], offsets[learner] = direction, direction @ means.mean(axis=0)
        unseen = np.bincount(rows, minlength=len(covers)) == 0
        votes += unseen * np.sign(both @ direction - offsets[learner])
    return Ensemble(weights, offsets), float(0.5 + (np.sign(votes[0]).mean() - np.sign(votes[1]).mean()) / 4)


def best_subspace(covers: Array, stegos: Array, rng: np.random.Generator) -> int:
    """The subspace size of least out-of-bag error."""
    sizes = [size for size in _SUBSPACES if size <= min(covers.shape)] or [max(1, min(covers.shape) // 2)]
    return min(sizes, key=lambda size: _grow(covers, stegos, size, _SEARCH_LEARNERS, rng)[1])


def fit_ensemble(covers: Array, stegos: Array, subspace: int, rng: np.random.Generator) -> Ensemble:
    return _grow(covers, stegos, subspace, _LEARNERS, rng)[0]
