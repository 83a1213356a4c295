"""Two arrays of pixels: do they differ as embedding makes them differ?

A key's changes follow neither the colour nor each other. They must also have one of three shapes: low bits are
overwritten; or one picture is the other plus lone steps, which two roundings of one picture are not; or lone steps
keep to a photograph's busiest parts.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np

from mepesd_gui.checks.pairs.changes import (
    CUE_DEVIATIONS,
    DEVIATIONS,
    FEWEST_CHANGES,
    MOST_AGREEMENT,
    MOST_UNEVEN,
    Changes,
    amount,
    follows_any,
    leaning,
    mean_rank,
    occurrences,
    unevenness,
    zones,
)
from mepesd_gui.checks.pairs.prediction import prediction_errors
from mepesd_gui.features.content import is_photograph
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.pairs import PROOF, TOLD, Difference

_MOST_BITS = 4
_SAMPLE, _COLOUR_SAMPLE, _FITTED = 6000, 1_000_000, 600  # values that stand for all
_WINDOW = np.mgrid[-2:3, -2:3].reshape(2, -1)  # offsets of row and column
_CENTRE = _WINDOW.shape[1] // 2
_NO_CARRY = log(1e-7)
_FEWEST_ALIKE, _MOST_ALIKE, _ALIKE_BY_CHANCE = 12, 0.75, 0.2
_CLEAR_CUE = 8  # levels: in calmer places a change makes its own cue
_SLOPE, _SLOPE_TOLERANCE = 0.5, 0.15
_LEAST_DEVIATIONS = 3.0
_LEAST_BUSY, _LEAST_BUSY_IF_TOLD = 0.72, 0.6  # mean ranks
_AS_ROUNDING = 4.0  # log odds for a slope of 0, past which lying in busy parts is not enough
_SPARSE = 0.06  # of the values around a change: the faintest noise that editors offer changes more


@dataclass
class Pixels:
    """Both arrays are uint8, [row, column, channel]. Each measure is worked out only when asked for."""

    first: Array
    second: Array
    changes: Changes
    from_first: bool  # whether the second is known to be the later
    guessed: bool  # whether the first was estimated from the second, so that the steps lean towards the picture

    def __post_init__(self) -> None:
        self._at = np.stack(np.unravel_index(self.changes.places, self.first.shape))  # [axis, change]
        self._sample = np.random.default_rng(0).integers(self.first.shape, size=(_SAMPLE, 3)).T
        # 0 and 255 can move one way only. Steps that end there must count, or those from 1 and 254 seem one-sided.
        inside = (each % 255 > 0 for each in (self.changes.first, self.changes.second))
        self._free = min(inside, key=lambda free: leaning(self.changes.steps[free], 0))

    def _around(self, values: Array, at: Array) -> Array:
        """[place, offset, channel], with each place's own channel first. The picture is mirrored at its edges."""
        height, width, channels = values.shape
        rows, columns = (
            last - abs(last - abs(at[axis, :, None] + _WINDOW[axis]))
            for axis, last in enumerate((height - 1, width - 1))
        )
        order = (at[2, :, None, None] + np.arange(channels)) % channels
        return values.take((rows * width + columns)[..., None] * channels + order).astype(np.float32)

    def _midway(self, at: Array) -> Array:
        return (self._around(self.first, at) + self._around(self.second, at)) / 2

    @cached_property
    def _steps_around(self) -> Array:
        return self._around(self.second, self._at) - self._around(self.first, self._at)

    @cached_property
    def density(self) -> float:
        """The share of the values around a change that have changed too."""
        return float(np.mean(np.delete(self._steps_around, _CENTRE, axis=1) != 0))

    @cached_property
    def agreement(self) -> float:
        """Between each step and those of its other channels, or of the next pixel across or down."""
        products = self._steps_around[self._free] * self.changes.steps[self._free, None, None]
        across, down = (products[:, _CENTRE + offset, 0] for offset in (1, 5))
        return max(map(leaning, (products[:, _CENTRE, 1:2], across, down)))

    @cached_property
    def follows_picture(self) -> bool:
        """Whether the steps go with the picture's curvature, slope, tone or tint, as those of a faint filter do."""
        window = self._midway(self._at)[self._free]
        own, grid = window[:, _CENTRE, 0], window[..., 0].reshape(-1, 5, 5)
        cues = [
            own - grid[:, 1:4, 1:4].mean(axis=(1, 2)),
            own - np.median(grid[:, 1:4, 1:4].reshape(-1, 9), axis=1),
            own - grid.mean(axis=(1, 2)),
            grid[:, 2, 3] - grid[:, 2, 1],
            grid[:, 3, 2] - grid[:, 1, 2],
            own - window[:, _CENTRE].mean(axis=1),
            own - 128,
        ]
        cues += [_CLEAR_CUE * (self._at[2, self._free] == channel) for channel in range(self.first.shape[2])]
        return follows_any(self.changes.steps[self._free], (cue * (abs(cue) >= _CLEAR_CUE) for cue in cues))

    @cached_property
    def bits(self) -> int:
        """So many of the lowest hold all the changes."""
        return int((self.changes.first ^ self.changes.second).max()).bit_length()

    @cached_property
    def chance_of_no_carry(self) -> float:
        """The log of the chance that such steps would leave the upper bits alone. Each level counts once.

        It must hold for rising and for falling levels, since rounding to even values moves one kind only.
        """
        chances = []
        for way in (self.changes.steps > 0, self.changes.steps < 0):
            chosen = np.unique(self.changes.first[way], return_index=True)[1]
            chances.append(np.log1p(-abs(self.changes.steps[way][chosen]) / 2**self.bits).sum())
        return float(max(2 * max(chances), sum(chances)))

    def alike(self, side: int, by_colour: bool = True) -> float:
        """How often another pixel with a changed one's level or colour on this side has changed in the same way."""
        channels, shares = self.first.shape[2], [0.0]
        both = [each.reshape(-1, channels) for each in (self.first, self.second)]
        stride = len(both[0]) // _COLOUR_SAMPLE + 1
        changed = self.changes.places // channels
        packings = [*np.eye(channels, dtype=int), *[256 ** np.arange(channels)] * (by_colour and channels > 1)]
        for weights in packings:
            own, usual = ([each[chosen] @ weights for each in both] for chosen in (changed, np.s_[::stride]))
            moved = own[0] != own[1]
            itself = (changed % stride == 0)[moved]
            same = occurrences((own[0] << 32 | own[1])[moved], usual[0] << 32 | usual[1]) - itself
            others = occurrences(own[side][moved], usual[side]) - itself
            if np.count_nonzero(others) >= _FEWEST_ALIKE:
                shares.append(float(np.mean(same[others > 0] / others[others > 0])))
        return max(shares)

    def _activity(self, at: Array) -> Array:
        """In the calmer of the two pictures, so that no change adds to its own."""
        windows = np.stack([self._around(each, at)[..., 0].reshape(-1, 5, 5) for each in (self.first, self.second)])
        down, across = (abs(np.diff(windows, 2, axis=axis)).mean(axis=(2, 3)) for axis in (2, 3))
        return (down * across).min(axis=0)

    @cached_property
    def _activities(self) -> tuple[Array, Array]:
        return self._activity(self._at), self._activity(self._sample)

    @cached_property
    def busyness(self) -> float:
        """The mean rank of the changed places, among those that are not flat, since rounding spares those too."""
        return mean_rank(*self._activities, self._activities[1] > 0)

    @cached_property
    def unevenness(self) -> float:
        """Among the busy parts, since a faint edit may happen to lie on one of them."""
        least = np.quantile(self._activities[0], 0.25)
        places = zip((self._at, self._sample), self._activities, strict=True)
        return unevenness(*(zones(at[0], at[1], self.first.shape)[activity >= least] for at, activity in places))

    @cached_property
    def slope(self) -> tuple[float, float]:
        """How far the midpoints of the changes lie from their prediction, along the step; and the standard error.

        It is a half if the steps were added to the first picture, minus a half if to the second, and 0 if both are
        roundings of one picture. A filter gives more.
        """
        chosen = np.s_[:: len(self.changes.places) // _FITTED + 1]
        steps = self.changes.steps[chosen]
        own, spread = prediction_errors(self.first, self.second, self._at[:, chosen])
        weights = 1 / (spread + own**2 / 4 + 0.25)
        total = weights @ steps**2
        slope = float(weights @ (own * steps) / total)
        variance = max((weights * steps) ** 2 @ each for each in ((own - slope * steps) ** 2, spread / 2))
        return slope, sqrt(variance) / float(total) + 0.01

    @property
    def odds(self) -> float:
        """The log odds that the second picture is the changed one."""
        slope, error = self.slope
        return PROOF if self.from_first else 2 * _SLOPE * slope / error**2

    def _follows_level(self) -> bool:
        """Whether the original's level, less its lowest bit, tells the step, as in a faint dither."""
        levels = (self.changes.first if self.odds > 0 else self.changes.second)[self._free]
        steps = self.changes.steps[self._free][np.argsort(levels // 2, kind="stable")]
        return leaning(steps[1:] * steps[:-1]) > MOST_AGREEMENT

    def _lone_steps(self) -> tuple[str, bool] | None:
        """How they lie, and whether noise lies so too."""
        if max(leaning(self.changes.steps[self._free], CUE_DEVIATIONS), self.agreement) > MOST_AGREEMENT:
            return None
        if not self.guessed and self.follows_picture:
            return None
        slope, error = self.slope
        slope = slope if self.from_first else abs(slope)
        if abs(slope - _SLOPE) > _SLOPE_TOLERANCE + DEVIATIONS * error or self.unevenness > MOST_UNEVEN:
            return None
        if self._follows_level():
            return None
        sparse, adaptive = self.density <= _SPARSE, ("in the busiest parts, as by S-UNIWARD or HILL", False)
        if slope >= max(_LEAST_DEVIATIONS * error, _SLOPE / 2):
            if self.busyness >= _LEAST_BUSY_IF_TOLD:
                return adaptive
            return f"at random, as by {'LSB matching' if sparse else 'a key or by faint noise'}", not sparse
        as_rounding = _SLOPE * (_SLOPE / 2 - slope) / error**2 > _AS_ROUNDING
        if (
            as_rounding
            or self._free.sum() < FEWEST_CHANGES
            or self.density > 2 * _SPARSE
            or self.busyness < _LEAST_BUSY
        ):
            return None
        return adaptive if is_photograph(Raster(np.moveaxis(self.first, 2, 0))) else None

    def difference(self) -> Difference | None:
        count = self.changes.count
        if self.bits <= _MOST_BITS and self.chance_of_no_carry <= _NO_CARRY:
            if self.alike(1, by_colour=False) > _MOST_ALIKE or self.alike(0, by_colour=False) > _MOST_ALIKE:
                return None  # either may have lost its low bits
            how = "in the lowest bit alone" if self.bits == 1 else f"in the lowest {self.bits} bits alone"
            carried, like_noise = amount(count, self.first.size, self.bits / (1 - 2**-self.bits)), False
            most_alike = _MOST_ALIKE
        elif abs(self.changes.steps).max() == 1 and (found := self._lone_steps()):
            how, carried, like_noise = f"by one step, {found[0]}", amount(count, self.first.size), found[1]
            most_alike = min(_MOST_ALIKE, _ALIKE_BY_CHANCE + self.density)
        else:
            return None
        # A change makes a rare colour, so only the side that may be the original is asked.
        if any(self.alike(side) > most_alike for side, sign in enumerate((1, -1)) if sign * self.odds > -TOLD):
            return None
        return Difference(count, f"{count:,} values differ {how}; that carries {carried}", self.odds, like_noise)


def pixels_of(first: Array, second: Array, from_first: bool, guessed: bool) -> Pixels | None:
    """None unless they differ by small steps alone."""
    changes = Changes.between(first, second, 2**_MOST_BITS - 1)
    if not changes or changes.count < FEWEST_CHANGES:
        return None
    return Pixels(np.ascontiguousarray(first), np.ascontiguousarray(second), changes, from_first, guessed)
