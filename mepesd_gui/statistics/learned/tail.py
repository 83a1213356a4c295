"""The last number of a reading: the log-likelihood ratio for a user who embeds heavily in one image in ten."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array

_SHARE, _OFFSET = 0.1, 1.5  # with no gate, an image counts as heavily embedded from so many standard deviations
_LARGEST_LOG_RATIO = 10  # so that no one image decides
_LEAST_SPREAD, _LEAST_GATED_SPREAD = 0.2, 0.08


def with_ones(rows: Array) -> Array:
    return np.concatenate([rows, np.ones((*rows.shape[:-1], 1), rows.dtype)], axis=-1)


@dataclass(frozen=True)
class Gate:
    """A score's log gain and offset, given the image: what proves embedding in a smooth one is noise in another."""

    hidden: Array  # [vector and 1, unit]
    outputs: Array  # [unit and 1, 2]

    @staticmethod
    def inputs(vectors: Array) -> Array:
        return with_ones(np.arcsinh(vectors))

    def log_ratio(self, vectors: Array, scores: Array) -> Array:
        found = with_ones(np.logaddexp(0, self.inputs(vectors) @ self.hidden)) @ self.outputs
        return np.asarray(np.exp(found[..., 0]) * scores + found[..., 1])


@dataclass(frozen=True)
class HeavyTail:
    direction: Array  # weights and offset of one score, in standard deviations, that finds a heavily embedded image
    gate: Gate | None = None

    @property
    def least_spread(self) -> float:
        """The tail is skewed, so a sample of covers looks too quiet. A gate keeps far fewer covers out in it."""
        return _LEAST_GATED_SPREAD if self.gate else _LEAST_SPREAD

    def scores(self, vectors: Array) -> Array:
        return np.asarray(vectors @ self.direction[:-1] + self.direction[-1])

    def log_ratio(self, vectors: Array) -> Array:
        """Of one image."""
        return self.gate.log_ratio(vectors, self.scores(vectors)) if self.gate else self.scores(vectors) - _OFFSET

    def appended_to(self, vectors: Array) -> Array:
        tail = np.log1p(_SHARE * np.expm1(np.minimum(self.log_ratio(vectors), _LARGEST_LOG_RATIO)))
        return np.concatenate([vectors, tail[..., None]], axis=-1).astype(np.float32)

    def to_arrays(self) -> dict[str, Array]:
        gate = {"gate.hidden": self.gate.hidden, "gate.outputs": self.gate.outputs} if self.gate else {}
        return {"tail": self.direction} | gate

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "HeavyTail":
        gate = Gate(arrays["gate.hidden"], arrays["gate.outputs"]) if "gate.hidden" in arrays else None
        return cls(arrays["tail"], gate)
