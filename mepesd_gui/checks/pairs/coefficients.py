"""Two JPEGs with the same size and tables: do their coefficients differ as embedding makes them differ?

Editors, encoders and rounding move coefficients by one step too. So the changes must also have one of three shapes
that none of those leaves: they only shrink, as by F5; they spare the zeros, as by Steghide, JPHide, OutGuess and
jsteg; or they keep to the busiest blocks, or to the places that are cheapest for J-UNIWARD or UERD.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mepesd_gui.checks.pairs.changes import (
    DEVIATIONS,
    FEWEST_CHANGES,
    MOST_AGREEMENT,
    MOST_UNEVEN,
    Changes,
    amount,
    follows_any,
    is_balanced,
    leaning,
    mean_rank,
    occurrences,
    rank_error,
    unevenness,
    zones,
)
from mepesd_gui.checks.pairs.likelihoods import Likelihoods
from mepesd_gui.imaging.blocks import BLOCK_BASIS
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.pairs import PROOF, Difference

_LARGEST_STEP, _MOST_DOUBLE = 2, 0.05  # a few tools sometimes take two steps
_SAMPLE = 20_000  # blocks that stand for all
_TOWARDS, _MOST_PREDICTED = 0.25, 0.85  # a second save predicts a change if it moves the value so far towards it
_TONES = (16, 64, 128, 192, 240)
_RANK_TOLERANCE = 0.04
_MOST_BY_VALUE = 4.0  # jsteg, which spares the ones, has about 2.5
_MOST_BY_VALUE_IF_TOLD, _MOST_GROWTH_IF_TOLD = 6.0, 0.25
_MOST_BY_VALUE_IF_DENSE = 2.0  # in busy blocks; a few changes there keep to rare, large values
_FEWEST_IN_BUSY_BLOCKS, _FEWEST_WITH_COLOUR = 40, 150
_BUSY_IF_COLOUR_IS_SPARED, _BUSY, _BUSY_WITH_COLOUR = 0.55, 0.62, 0.72  # mean ranks
_BUSY_AS_A_FILTER = 0.8
_MOST_IN_COLOUR = 0.5  # for each change of the luminance
_SPARED = 6.0  # log odds: as many changes as rounding would have made, for their absence to mean something
_GAIN_A_CHANGE, _GAIN_BY_CHANCE = 0.7, 12.0  # log odds. Faint edits reach 0.6 a change, and J-UNIWARD about 2.
_GAIN_A_CHANGE_IF_BUSY = 0.35  # less, since other methods have other costs
_SPARSE = 0.02  # of the nonzero coefficients
_ADAPTIVE = "in the busiest blocks, as by J-UNIWARD or UERD"


def _rounding_weights(blocks: Array, table: Array) -> Array:
    """How many changes a small error would cause in each block, to a common factor: [block, 64] to [block]."""
    return (blocks[:, 1:] != 0) @ (1 / table[1:]) + 1 / table[0]


def _saved_again(file: ImageFile, jpeg: Jpeg, blocks: Array) -> Array:
    """Some blocks' coefficients before rounding, after decoding to brightness and to colour: [2, block, 64]."""
    table, stored = jpeg.luminance.table.ravel(), jpeg.luminance.coefficients
    plain = np.rint((stored.reshape(-1, 64)[blocks] * table) @ BLOCK_BASIS).clip(-128, 127)
    with opened(file.data) as image:
        grey = np.asarray(image.convert("L"))
    rows, columns = (8 * each[:, None] + np.arange(8) for each in np.divmod(blocks, stored.shape[1]))
    clipped = grey[rows.clip(max=grey.shape[0] - 1)[:, :, None], columns.clip(max=grey.shape[1] - 1)[:, None]]
    return np.stack([plain, clipped.reshape(-1, 64) - 128.0]) @ BLOCK_BASIS.T / table


@dataclass
class Coefficients:
    """The measures are of the luminance, and each is worked out only when asked for."""

    files: tuple[ImageFile, ImageFile]
    jpegs: tuple[Jpeg, Jpeg]
    changes: Changes
    in_colour: int  # changes in the chrominance

    def __post_init__(self) -> None:
        self._shape, self._table = self.jpegs[0].luminance.coefficients.shape, self.jpegs[0].luminance.table.ravel()
        self._stored = [each.luminance.coefficients.reshape(-1, 64) for each in self.jpegs]
        self._blocks, self._modes = np.divmod(self.changes.places, 64)
        total = len(self._stored[0])
        self._sample = np.random.default_rng(0).permutation(total)[:_SAMPLE]
        self.likelihoods = Likelihoods(
            self.files, (self.jpegs[0].luminance, self.jpegs[1].luminance), self.changes, self._sample
        )
        self.growth = abs(self.changes.second) - abs(self.changes.first)
        self.nonzero = np.count_nonzero(self._larger(self._sample)[:, 1:]) * total / len(self._sample)

    def _larger(self, blocks: Array) -> Array:
        return np.maximum(*(abs(each[blocks]) for each in self._stored))

    def _smaller(self, blocks: Array) -> Array:
        return np.minimum(*(abs(each[blocks]) for each in self._stored))

    def _zones(self, blocks: Array) -> Array:
        return zones(*np.divmod(blocks, self._shape[1]), self._shape)

    @cached_property
    def _energies(self) -> tuple[Array, Array]:
        """Of the changed blocks and of the sample. No change adds to its own block's."""
        own, usual = (self._smaller(each)[:, 1:] @ self._table[1:] for each in (self._blocks, self._sample))
        return own, usual

    @cached_property
    def busyness(self) -> float:
        """The mean rank of the changed blocks, among those that rounding errors would change."""
        return mean_rank(*self._energies, _rounding_weights(self._smaller(self._sample), self._table))

    @cached_property
    def unevenness(self) -> float:
        """Among the busy blocks, since a faint edit may happen to lie on some of them."""
        own, usual = self._energies
        least = np.median(own)
        return unevenness(self._zones(self._blocks[own >= least]), self._zones(self._sample[usual >= least]))

    @cached_property
    def spared_in_colour(self) -> float:
        """If the chrominance is untouched: the changes that work on the pixels would have made in it."""
        if self.in_colour:
            return 0.0
        exposures = []
        for each in self.jpegs[0].components:
            blocks = each.coefficients.reshape(-1, 64)
            weights = _rounding_weights(blocks[:: len(blocks) // _SAMPLE + 1], each.table.ravel())
            exposures.append(float(weights.mean()) * len(blocks))
        return self.changes.count * sum(exposures[1:]) / exposures[0]

    @cached_property
    def odds_against_rounding(self) -> float:
        """The log odds that nonzero AC coefficients were picked alike, and not the more the finer their step."""
        blocks = self._larger(self._sample)
        usual = _rounding_weights(blocks, self._table).sum() / max(np.count_nonzero(blocks[:, 1:]), 1)
        return float(np.log(usual * self._table[self._modes]).sum()) + self.spared_in_colour

    @cached_property
    def by_value(self) -> float:
        """How many times likelier a coefficient is to have changed if it has the frequency and size of a changed one.

        In a picture that was saved twice, some values lie just between two steps, and any error tips them.
        """
        own = np.maximum(abs(self.changes.first), abs(self.changes.second)) * 64 + self._modes
        changed = (occurrences(own, own) - 1).sum() / len(own)
        alike = occurrences(own, self._larger(self._sample).astype(int) * 64 + np.arange(64)).sum()
        return float(changed * self.nonzero * len(self._sample) / len(self._stored[0]) / max(alike, 1))

    @cached_property
    def bias_among_nonzero(self) -> float:
        """How far the changed coefficients' sizes or steps rank from those of all nonzero ones, beyond chance."""
        sizes, own = self._larger(self._sample)[:, 1:], np.maximum(abs(self.changes.first), abs(self.changes.second))
        steps = np.broadcast_to(self._table[1:], sizes.shape)[sizes > 0]
        ranks = mean_rank(own, sizes[sizes > 0]), mean_rank(self._table[self._modes], steps)
        return max(abs(each - 0.5) for each in ranks) - DEVIATIONS * rank_error(len(own))

    @cached_property
    def agreement(self) -> float:
        """Between each step and that of the same coefficient in the next block, across and down."""
        after = np.add.outer([1, self._shape[1]], self._blocks) % len(self._stored[0])
        theirs = self._stored[1][after, self._modes] - self._stored[0][after, self._modes]
        return max(map(leaning, theirs * self.changes.steps))

    @cached_property
    def follows_picture(self) -> bool:
        """Whether the steps go with what a change of some tones, or a slight shift, would do to their blocks."""
        pixels = (self._stored[0][self._blocks] + self._stored[1][self._blocks]) / 2 * self._table @ BLOCK_BASIS + 128
        effects = [pixels > level for level in _TONES] + [pixels < level for level in _TONES]
        effects += [each.reshape(-1, 64) for each in np.gradient(pixels.reshape(-1, 8, 8), axis=(1, 2))]
        cues = ((each * BLOCK_BASIS[self._modes]).sum(axis=1).round(3) for each in effects)
        return follows_any(self.changes.steps, cues)

    @cached_property
    def predicted(self) -> float:
        """The share of the changes that decoding either file and saving it again would tend to make."""
        values, shares = (self.changes.first, self.changes.second), []
        for file, jpeg, before, after in zip(self.files, self.jpegs, values, values[::-1], strict=True):
            moved = _saved_again(file, jpeg, self._blocks)[:, np.arange(len(before)), self._modes] - before
            shares.append((moved * (after - before) > _TOWARDS).any(axis=0).mean())
        return float(max(shares))

    def _only_shrinks(self) -> bool:
        """A blur prefers large coefficients, a thrifty encoder small ones, and rounding those with fine steps."""
        if abs(self.growth.sum()) != len(self.growth) or not self._modes.all():
            return False
        picked_alike = self.bias_among_nonzero <= _RANK_TOLERANCE and self.by_value <= _MOST_BY_VALUE
        return picked_alike and self.odds_against_rounding >= _SPARED

    def _spares_zeros(self) -> bool:
        """Rounding moves at least as many coefficients between 0 and 1 as there are ones among the rest."""
        if not (self.changes.first * self.changes.second).all() or np.mean(self._modes == 0) > 0.5:
            return False
        sizes = self._larger(self._sample)[:, 1:]
        spared = len(self.growth) * int((sizes == 1).sum()) / max(int((sizes > 0).sum()), 1)
        if spared < _SPARED or self.busyness >= _BUSY_AS_A_FILTER:
            return False
        if self.by_value <= _MOST_BY_VALUE and is_balanced(self.growth):
            return True
        # Steghide prefers the values that it can exchange. So do ties in rounding, but they spoil neither file.
        nearly = self.by_value <= _MOST_BY_VALUE_IF_TOLD and leaning(self.growth, 2) <= _MOST_GROWTH_IF_TOLD
        return nearly and abs(self.likelihoods.odds_by_values) >= PROOF

    def _keeps_to_busy_blocks(self) -> bool:
        """So do a few changes between two exports of a barely retouched picture, which seldom spare the colour."""
        count = self.changes.count
        if self.in_colour:
            enough = count >= max(_FEWEST_WITH_COLOUR, self.in_colour / _MOST_IN_COLOUR)
            least = _BUSY_WITH_COLOUR
        else:
            enough = count >= _FEWEST_IN_BUSY_BLOCKS
            least = _BUSY_IF_COLOUR_IS_SPARED if self.spared_in_colour >= _SPARED else _BUSY
        dense = count > _SPARSE * self.nonzero
        if not enough or (dense and (least > _BUSY_IF_COLOUR_IS_SPARED or self.by_value > _MOST_BY_VALUE_IF_DENSE)):
            return False
        if self.busyness < least + rank_error(len(self.growth)) or self.unevenness > MOST_UNEVEN or self.is_edit:
            return False
        return bool(dense or self.likelihoods.gain() >= _GAIN_A_CHANGE_IF_BUSY * len(self.growth))

    def _keeps_to_cheap_places(self) -> bool:
        """This shows in an evenly textured picture too, and where many of the changed values were 0 or 1."""
        if self.in_colour or self.changes.count < _FEWEST_IN_BUSY_BLOCKS or self.unevenness > MOST_UNEVEN:
            return False
        # In the cover, and only there, the nonzero values grow as often as they shrink.
        if not any(is_balanced(self.growth[each != 0]) for each in (self.changes.first, self.changes.second)):
            return False
        return not self.is_edit and self.likelihoods.gain() >= _GAIN_A_CHANGE * len(self.growth) + _GAIN_BY_CHANCE

    @cached_property
    def is_edit(self) -> bool:
        """Whether the steps follow their neighbours, the picture or a second save. Shrinking follows any picture."""
        follows = self.agreement > MOST_AGREEMENT or not self._only_shrinks() and self.follows_picture
        return follows or self.predicted > _MOST_PREDICTED

    def difference(self) -> Difference | None:
        count, shrinks = self.changes.count + self.in_colour, self._only_shrinks()
        if np.mean(abs(self.changes.steps) > 1) > _MOST_DOUBLE or not (shrinks or is_balanced(self.changes.steps)):
            return None
        even = is_balanced(self.growth[self.changes.first * self.changes.second != 0])
        if shrinks:
            how = "all towards zero, as by F5"
        elif even and self._keeps_to_busy_blocks():
            how = _ADAPTIVE
        elif self._spares_zeros():
            how = "none to or from zero, as by Steghide or JPHide"
        elif self._keeps_to_cheap_places():
            how = _ADAPTIVE
        else:
            return None
        if self.is_edit:
            return None
        words = f"{count:,} coefficients differ by one step, {how}; that carries {amount(count, self.nonzero)}"
        return Difference(count, words, -PROOF * int(self.growth[0]) if shrinks else self.likelihoods.odds())


def coefficients_of(first: ImageFile, second: ImageFile) -> Coefficients | None:
    """None unless both have the same tables and size, and differ by small steps alone."""
    assert first.jpeg and second.jpeg
    found = []
    if len(first.jpeg.components) != len(second.jpeg.components):
        return None
    for one, other in zip(first.jpeg.components, second.jpeg.components, strict=True):
        if one.coefficients.shape != other.coefficients.shape or not np.array_equal(one.table, other.table):
            return None
        if not (changes := Changes.between(one.coefficients, other.coefficients, _LARGEST_STEP)):
            return None
        found.append(changes)
    if found[0].count < FEWEST_CHANGES:
        return None
    return Coefficients((first, second), (first.jpeg, second.jpeg), found[0], sum(each.count for each in found[1:]))


def changed_blocks(first: Jpeg, second: Jpeg) -> Array:
    """The pixels of the blocks whose luminance differs."""
    changed = (first.luminance.coefficients != second.luminance.coefficients).any(axis=(2, 3))
    return changed.repeat(8, axis=0).repeat(8, axis=1)
