"""How likely the changes between two JPEGs are, and so which file is the changed one. All logs are natural.

If the first is the cover, the pair's probability is that of its values in a natural picture, times that of a method
choosing just these places in it. The odds are that product over the same for the second file.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from mepesd_gui.checks.pairs.changes import Changes, occurrences
from mepesd_gui.embedding import juniward, uerd
from mepesd_gui.imaging.blocks import Component, forward_dct
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.networks import boundary_model
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.models import BOUNDARY_MODEL
from mepesd_gui.records.pairs import PROOF

_COMB_REACH, _COMB_COUNT, _COMB_DEPTH = 4, 12, 1.5  # values on either side; their least count; a log ratio
_BAND, _MARGIN = 64, 2  # rows of blocks whose costs are worked out at once, and those around that they depend on
_SHARPNESS = np.geomspace(1, 60, 60)  # Lagrange multipliers, over the median cost of the changes
_COST_BINS, _MOST_COST = 8192, 8.0  # in that median too
_STRAYS = 0.02  # the share of the changes that a real code puts anywhere
_POWERS, _ZERO_FACTORS = (0, 0.5, 1, 1.5, 2, 3, 4, 6), (0.3, 1, 2)  # see `_fit_of_rounding`
_OTHER_METHODS = 2.0  # log odds that places which look like J-UNIWARD's were chosen by other costs


@cache
def _boundary_weights() -> dict[str, Array]:
    """Always the shipped ones, since stored comparisons do not name a model."""
    return boundary_model.prepared(np, boundary_model.CONSTANTS | ModelSet().load(BOUNDARY_MODEL).arrays)


def _costs(method: Callable[[Component], Array], part: Component) -> Array:
    """[block, 64], in bands, which bounds the memory."""
    costs = np.empty(part.coefficients.shape, np.float32)
    for top in range(0, len(costs), _BAND):
        start = max(top - _MARGIN, 0)
        band = replace(part, coefficients=part.coefficients[start : top + _BAND + _MARGIN])
        costs[top : top + _BAND] = method(band)[top - start :][:_BAND]
    return abs(costs.reshape(-1, 64)).clip(max=1e30)  # flat blocks have no finite cost for UERD


def _as_decoded(file: ImageFile, part: Component) -> Component:
    """With the fractional coefficients of libjpeg's own rounding, from which most tools work out their costs."""
    with opened(file.data) as image:
        image.draft("L", image.size)
        grey = np.asarray(image.convert("L"), np.float32) - 128
    height, width = (8 * each for each in part.coefficients.shape[:2])
    grey = np.pad(grey[:height, :width], [(0, max(height - len(grey), 0)), (0, max(width - grey.shape[1], 0))], "edge")
    return replace(part, coefficients=forward_dct(grey) / np.maximum(part.table, 1).astype(np.float32))


def _best(chances: Array, places: int) -> float:
    """The best log likelihood, from the chance of each change's place among so many: [setting, change]."""
    return float(np.log((1 - _STRAYS) * chances + _STRAYS / places).sum(axis=1).max())


def _fit(costs: Array, places: Array) -> float:
    """The log likelihood of the places, if changes are the rarer the dearer (Filler and Fridrich, 2010), at best."""
    own = costs.ravel()[places].astype(float)
    unit = np.median(own) + 1e-30
    counts, edges = np.histogram(costs, _COST_BINS, (0, _MOST_COST * unit))
    totals = np.exp(-np.outer(_SHARPNESS, (edges[1:] + edges[:-1]) / 2 / unit)) @ counts
    chances = np.exp(-np.outer(_SHARPNESS, own / unit)) / (totals[:, None] + 1e-30)
    return _best(chances, costs.size)


def _tempered(votes: Array) -> float:
    """The sum of some log likelihood ratios, scaled down if they disagree more than true ones would.

    True ones sum to half their squares, on average. A model that does not suit the picture falls short of that.
    """
    total = float(votes.sum())
    return total * min(1, 2 * abs(total) / (float(votes @ votes) + 1e-9))


@dataclass
class Likelihoods:
    """Votes are [change]. They and the odds are log odds that the second file is the changed one."""

    files: tuple[ImageFile, ImageFile]
    parts: tuple[Component, Component]  # their luminances
    changes: Changes
    sample: Array  # blocks that stand for all

    def __post_init__(self) -> None:
        self._shape, self._table = self.parts[0].coefficients.shape[:2], self.parts[0].table.ravel()
        self._stored = [each.coefficients.reshape(-1, 64) for each in self.parts]
        self._blocks, self._modes = np.divmod(self.changes.places, 64)

    def _by_size(self) -> Array:
        """If coefficients are Laplacian.

        The scale comes from the same coefficient in the blocks around, and from those next to it in its own.
        """
        across, (rows, columns) = self._shape[1], np.divmod(self._modes, 8)
        around = np.add.outer([-1, 1, -across, across], self._blocks) % len(self._stored[0])
        beside = np.stack([rows, rows, abs(rows - 1), 7 - abs(6 - rows)]) * 8
        beside += np.stack([abs(columns - 1), 7 - abs(6 - columns), columns, columns])
        beside = np.where(beside == 0, 9, beside)
        blocks = np.concatenate([around, np.broadcast_to(self._blocks, beside.shape)])
        modes = np.concatenate([np.broadcast_to(self._modes, around.shape), beside])
        sizes = sum(abs(each[blocks, modes]) for each in self._stored) / 2 * self._table[modes]
        mean = sizes.mean(axis=0) / self._table[self._modes] + 0.3
        growth = abs(self.changes.second) - abs(self.changes.first)
        return np.where(self._modes > 0, growth * np.arcsinh(1 / mean), 0)

    def _by_boundaries(self) -> Array:
        """By the boundary model, in each file's surroundings in turn. By size where that model has no answer."""
        votes, places = self._by_size(), np.column_stack(np.divmod(self._blocks, self._shape[1]))
        inside = ((places > 0) & (places < np.subtract(self._shape, 1))).all(axis=1)
        known = inside & np.isin(self._modes, boundary_model.MODES) & (abs(self.changes.steps) == 1)
        if not known.any():
            return votes
        votes[known], at = 0, (np.arange(known.sum()), np.searchsorted(boundary_model.MODES, self._modes[known]))
        for part, sign in zip(self.parts, (1, -1), strict=True):
            inputs = boundary_model.inputs(part.coefficients, part.table, places[known])
            chances = boundary_model.likelihoods_on_cpu(_boundary_weights(), *inputs)
            votes[known] += sign * np.log(chances[1, *at] / chances[1 + sign * self.changes.steps[known], *at]) / 2
        return votes

    def _by_gaps(self) -> Array:
        """From the gaps that an earlier save left among each frequency's values, which changes fall into."""
        first, second = (each[self.sample].astype(int) for each in self._stored)
        unchanged = (first * 64 + np.arange(64))[first == second]
        lower = np.minimum(self.changes.first, self.changes.second)
        values = lower + np.arange(1 - _COMB_REACH, _COMB_REACH + 1)[:, None]
        below, above = np.split(occurrences(values * 64 + self._modes, unchanged), 2)
        trend = np.log((below.sum(axis=0) + 1) / (above.sum(axis=0) + 1)) / _COMB_REACH
        votes = np.log((below[-1] + 1) / (above[0] + 1)) - trend
        clear = (below[-1] + above[0] >= _COMB_COUNT) & (abs(votes) >= _COMB_DEPTH) & (abs(lower + 0.5) > 2)
        return np.where(clear, votes * np.sign(self.changes.steps), 0)

    @cached_property
    def _uniward_costs(self) -> list[Array]:
        return [_costs(juniward.costs, each) for each in self.parts]

    @cached_property
    def _fits(self) -> tuple[float, float, float]:
        """Of J-UNIWARD in the first file and in the second, with the rounding that suits it, and of UERD in either."""
        decoded = (_costs(juniward.costs, part) for part in map(_as_decoded, self.files, self.parts))
        first, second = (
            max(_fit(each, self.changes.places) for each in both)
            for both in zip(self._uniward_costs, decoded, strict=True)
        )
        return first, second, _fit(np.maximum(*(_costs(uerd.costs, each) for each in self.parts)), self.changes.places)

    def _fit_of_rounding(self) -> float:
        """A faint edit tips a coefficient the more often the finer its step, and by a power of its block's energy.

        A zero is tipped less often, the less its frequency is used.
        """
        own, usual = (np.minimum(*(abs(each[at]) for each in self._stored)) for at in (self._blocks, self.sample))
        energies = [each[:, 1:] @ self._table[1:].astype(float) + self._table[1] for each in (own, usual)]
        own[:, 0] = usual[:, 0] = 1
        used, stands_for = np.mean(usual > 0, axis=0) + 1e-3, len(self._stored[0]) / len(usual)
        chances = []
        for factor in _ZERO_FACTORS:
            at_zero = np.minimum(factor * np.sqrt(used), 1)
            chosen, weights = (np.where(each > 0, 1, at_zero) / self._table for each in (own, usual))
            chosen, totals = chosen[np.arange(len(own)), self._modes], weights.sum(axis=1) * stands_for
            chances += [chosen * energies[0] ** power / (totals @ energies[1] ** power) for power in _POWERS]
        return _best(np.array(chances), self._stored[0].size)

    def gain(self) -> float:
        """The log of how much better J-UNIWARD or UERD explains the places than the rounding of a faint edit does."""
        return max(self._fits) - self._fit_of_rounding()

    @cached_property
    def odds_by_values(self) -> float:
        return _tempered(self._by_boundaries() + self._by_gaps())

    def odds_by_places(self) -> float:
        """J-UNIWARD's costs are erratic, and a change shuffles those around it. So only its cover's fit the places.

        Another method's places fit one file better by chance, or because a change makes its own block busier. So a
        file must also beat its rivals: UERD, either file with the changes made once more or the other way, and the
        median of all four, which is less erratic.
        """
        first, second = (each.coefficients for each in self.parts)
        beyond = (replace(self.parts[0], coefficients=each) for each in (2 * first - second, 2 * second - first))
        maps = [*self._uniward_costs, *(_costs(juniward.costs, each) for each in beyond)]
        median = np.minimum(np.maximum(*maps[:2]), np.maximum(*maps[2:]))
        median += np.maximum(np.minimum(*maps[:2]), np.minimum(*maps[2:]))  # doubled, which the fit ignores
        rivals = self._fits[2], *(_fit(each, self.changes.places) for each in (*maps[2:], median))
        for_first, for_second = np.logaddexp(self._fits[:2], max(rivals) + _OTHER_METHODS)
        return float(for_first - for_second)

    def odds(self) -> float:
        """The costs take seconds in a large picture, so they are spared if the values leave no doubt."""
        return self.odds_by_values + (self.odds_by_places() if abs(self.odds_by_values) < PROOF else 0)
