"""Embed in some tiles of a JPEG's luminance as embedding in the whole picture would, at a fraction of the cost."""

from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from mepesd_gui.embedding import juniward, nsf5, uerd
from mepesd_gui.embedding.simulator import gibbs
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.busy_tiles import cut, tile_corners
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Target

_COSTS = {"j-uniward": juniward.costs, "uerd": uerd.costs}
_MARGIN = 1  # of blocks around a tile; those further off hardly change its costs
_EVEN_TILES = 32  # spread evenly, they stand for the whole picture when the payload is shared out
_THINNING = 7  # of their costs, one in so many is enough; it is odd, so that all frequencies are met
_LOG_MULTIPLIER_RANGE = (-25.0, 15.0)


class TileEmbedder:
    def __init__(self, part: Component, corners: Array) -> None:
        every = tile_corners(part)
        even = every[np.unique(np.linspace(0, len(every) - 1, _EVEN_TILES).astype(int))]
        needed, places = np.unique(np.concatenate([corners, even]), axis=0, return_inverse=True)
        self._table, self._wide = part.table, cut(part.coefficients, needed, _MARGIN)
        self._chosen, self._even = places[: len(corners)], places[len(corners) :]
        self._costs: dict[str, Array] = {}
        self.cover = _inner(self._wide)[self._chosen]

    @cached_property
    def _nonzero_share(self) -> float:
        even = _inner(self._wide)[self._even]
        return Component(even, self._table).nonzero_ac() / even.size

    def _multiplier(self, costs: Array, payload: float) -> np.float32:
        def excess(log_multiplier: float) -> float:
            return gibbs(np.float32(np.exp(log_multiplier)), costs).bits() / len(costs) - payload * self._nonzero_share

        low, high = _LOG_MULTIPLIER_RANGE
        at = low if excess(low) <= 0 else high if excess(high) >= 0 else brentq(excess, low, high, xtol=5e-3)
        return np.float32(np.exp(at))

    def embed(self, target: Target, rng: np.random.Generator) -> Array:
        """The stego twin of `cover`: [tile, block row, block column, 8, 8]."""
        if target.method == "nsf5":
            return nsf5.changes(Component(self.cover, self._table), target.payload).sample(self.cover, rng)
        if target.method not in self._costs:
            costs = _COSTS[target.method](Component(self._wide.reshape(-1, *self._wide.shape[2:]), self._table))
            self._costs[target.method] = _inner(costs.reshape(self._wide.shape)).astype(np.float32)
        costs = self._costs[target.method]
        multiplier = self._multiplier(costs[self._even].ravel()[::_THINNING].copy(), target.payload)
        return gibbs(multiplier, costs[self._chosen]).sample(self.cover, rng)


def _inner(tiles: Array) -> Array:
    return tiles[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
