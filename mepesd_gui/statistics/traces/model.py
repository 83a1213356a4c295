"""Linear discriminants of the trace features, mixed by a small network that knows the table, scene and history.

It runs in numpy, so that JPEG work never loads torch.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import expit

from mepesd_gui.features.jpeg_traces import HISTORY_FEATURES
from mepesd_gui.imaging.provenance.family import MOZJPEG
from mepesd_gui.imaging.provenance.tables import mozjpeg_quality, table_name
from mepesd_gui.networks.weights import Weights
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import ADAPTIVE_JPEG, F5

FAMILIES = (ADAPTIVE_JPEG, F5)
EXPERTS = 6  # discriminants for each family
LEAST_SHIFT = 0.5  # added to the expected shift, so that a picture which can show nothing does not score by noise
SKETCH = 64  # random directions that keep the lengths of whitened features
UNKNOWN_SERVICE = 0.42**2  # the variance between sources that novelty does not explain; it covers simulated ones too


def service_of(table: Array, long_side: int) -> str:
    """Names what a service gives all its photos, and what no embedding changes: the table and the size."""
    if mozjpeg_quality(table):  # its users choose the quality photo by photo
        return MOZJPEG
    return f"{table_name(table)}/{long_side}"


@dataclass(frozen=True)
class Context:
    """What the mixing network is told."""

    centre: Array  # of the features
    components: Array  # [feature, component]: the principal ones, scaled
    history_scale: Array

    def __call__(self, features: Array, tables: Array) -> Array:
        """From [row, feature] and [row, 8, 8]."""
        offsets, steps = features - self.centre, 0.4 * (np.log(tables.reshape(-1, 64)) - 2)
        parts = offsets @ self.components, offsets[:, -HISTORY_FEATURES:] * self.history_scale, steps
        return np.concatenate(parts, axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Committee:
    """The first axis of each array is the member: one fit, made without one fold of the sources."""

    discriminants: Array  # [feature, family and expert]
    first: Array  # the mixing network's layers, each with its bias as a last row
    second: Array
    last: Array
    sketches: Array  # [feature, direction]: they whiten by the covers that the member saw, and then project at random

    def scores(self, offsets: Array, context: Array) -> Array:
        """[member, row, family]: about 0 on an innocent picture, in units of its own noise.

        A log-likelihood ratio that embedding moves by s lies at -s/2 on covers, with variance s.
        """
        hidden = context
        for layer in (self.first, self.second):
            hidden = hidden @ layer[:, :-1] + layer[:, -1:]
            hidden = hidden * expit(hidden)
        outputs = (hidden @ self.last[:, :-1] + self.last[:, -1:]).reshape(*hidden.shape[:2], len(FAMILIES), -1)
        experts = (offsets @ self.discriminants).reshape(*outputs.shape[:3], EXPERTS)
        ratio = (experts * (outputs[..., :EXPERTS] + 1 / EXPERTS)).sum(axis=-1) + outputs[..., -2]
        shift = np.logaddexp(0, outputs[..., -1] + 1)
        return (ratio + shift / 2) / np.sqrt(shift + LEAST_SHIFT)


@dataclass(frozen=True)
class TraceModel:
    context: Context
    committee: Committee
    services: dict[str, list[float]]  # those known from several sources: for each family, the variance between them

    def reading(self, features: Array, table: Array, long_side: int) -> Array:
        """From [group of tiles, feature] to a reading of a NoveltyNull."""
        offsets, tables = features - self.context.centre, np.broadcast_to(table, (len(features), 8, 8))
        scores = self.committee.scores(offsets, self.context(features, tables)).mean(axis=(0, 1))
        floors = self.services.get(service_of(table, long_side), [UNKNOWN_SERVICE] * len(FAMILIES))
        return np.concatenate(
            [scores, floors, (offsets.mean(axis=0) @ self.committee.sketches).ravel()], dtype=np.float32
        )

    def to_weights(self) -> Weights:
        arrays = {name: array.astype(np.float32) for name, array in (vars(self.context) | vars(self.committee)).items()}
        return Weights(arrays, {"services": self.services})

    @classmethod
    def from_weights(cls, weights: Weights) -> Self:
        context, committee = ([weights.arrays[each.name] for each in fields(kind)] for kind in (Context, Committee))
        return cls(Context(*context), Committee(*committee), weights.settings["services"])
