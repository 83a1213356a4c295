"""Count the coefficients of a Telegram photo that its two saves cannot have made.

Some of its apps save a photo at quality 80, and the service saves it again at 87. That leaves gaps in the histograms,
and any method that changes coefficients fills them. So does a faint edit between two saves, which is why only this pair
of tables is read, at the service's sizes: nobody can edit between its two saves.
"""

from collections.abc import Sequence

import numpy as np

from mepesd_gui.embedding.in_tiles import TileEmbedder
from mepesd_gui.features.description import Describer
from mepesd_gui.features.first_save import cells_of, fits_first_save, margins, unclipped
from mepesd_gui.imaging.busy_tiles import busy_corners, cut
from mepesd_gui.imaging.picture import Jpeg, Picture, standard_table
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import JPEG, Domain
from mepesd_gui.records.methods import ADAPTIVE_JPEG, F5, Target, family_of
from mepesd_gui.records.nulls import ScalarNull, Tail, Test
from mepesd_gui.statistics.interface import SelfEmbedding

_FAMILIES, _TILES = (ADAPTIVE_JPEG, F5), 48
_FIRST_TABLE, _LAST_TABLE, _LONG_SIDES = standard_table(80), standard_table(87), (1280, 2560)
_MARGINS = margins(_FIRST_TABLE, _LAST_TABLE)
# Rounding to pixels adds noise of deviation 0.3 to a coefficient, so it reaches a gap seldom, and a far one never.
_GAPS, _FAR_GAPS = _MARGINS >= 1, _MARGINS >= 1.5
_NATURAL_RATE, _MODEL_ERROR = 0.002, 0.011  # of the coefficients beside a gap, and of that rate's root
_FULLEST = 0.12  # a histogram with no gaps gives about 0.4, and J-UNIWARD at 0.4 bpnzAC up to 0.07
_FAR_SHARE = 0.35  # of the rate, that embedding gives the far gaps at the least; noise gives them less
_EDITED = 0.2  # the rate in blocks with another filled gap: an edit gives about 0.33, and embedding up to 0.15
_FEWEST_PAIRS = 40  # that rate is taken as if so many more pairs had shown none
_ADAPTIVE_DEVIATIONS, _OTHER_FAMILY = 2.5, 0.5  # the likelier family gets the score, and the other so much less
_TAIL = Tail(1.0, 7)


def _beside(gaps: Array) -> Array:
    """How many gaps a change of 1 can reach from each size."""
    return np.roll(gaps, 1, axis=1).astype(int) + np.roll(gaps, -1, axis=1)


def _highest_rate(filled: Array, exposed: Array) -> float:
    """About 1.5 standard errors above the estimate."""
    return float((np.sqrt(filled.sum()) + 0.9) ** 2 / (exposed.sum() + 1e-9))


def _prefers_busy_blocks(blocks: Array, filled: Array, at_risk: Array) -> bool:
    """Adaptive methods do, and nsF5 takes no notice."""
    detail = np.log1p(np.count_nonzero(blocks, axis=(1, 2)))
    detail -= np.average(detail, weights=at_risk)
    return bool(filled @ detail > _ADAPTIVE_DEVIATIONS * np.sqrt(filled.sum() * np.average(detail**2, weights=at_risk)))


def _scores(picture: Jpeg, corners: Array, tiles: Array) -> Array:
    usable = unclipped(picture, corners, tiles)
    blocks, places = tiles[usable], corners[np.nonzero(usable)[0]]
    cells = cells_of(blocks)
    filled, exposed, far_filled, far_exposed = (
        each.ravel()[cells].sum(axis=1) for each in (_GAPS, _beside(_GAPS), _FAR_GAPS, _beside(_FAR_GAPS))
    )
    if not exposed.any() or not fits_first_save(cells, _FIRST_TABLE, _LAST_TABLE):
        return np.zeros(len(_FAMILIES), np.float32)
    rate = filled.sum() / exposed.sum()
    clustering = filled @ (filled - 1) / (filled @ (filled + exposed - 1) + _FEWEST_PAIRS)
    if rate > _FULLEST or clustering > _EDITED:
        return np.zeros(len(_FAMILIES), np.float32)
    # A caption or a logo fills the gaps of only a part.
    first_halves = (places <= np.median(np.repeat(places, exposed, axis=0), axis=0)).T
    limits = [_highest_rate(filled[half], exposed[half]) for half in (*first_halves, *~first_halves)]
    rate = min(rate, _highest_rate(far_filled, far_exposed) / _FAR_SHARE, *limits)
    spread = np.sqrt(1 / (4 * exposed.sum()) + _MODEL_ERROR**2)  # a count's root has a variance of 1/4
    score = (np.sqrt(rate) - np.sqrt(_NATURAL_RATE)) / spread
    adaptive = _prefers_busy_blocks(blocks, filled, filled + exposed)
    return np.array([score - _OTHER_FAMILY * (not adaptive), score - _OTHER_FAMILY * adaptive], np.float32)


def _is_read(picture: Jpeg) -> bool:
    return max(picture.shape) in _LONG_SIDES and np.array_equal(picture.luminance.table, _LAST_TABLE)


class FilledGaps(SelfEmbedding):
    """Reads a score for adaptive methods and one for nsF5. They are 0 where there are no such gaps."""

    name, label, domains = "filled-gaps", "values that a messenger's two saves cannot have made", (JPEG,)

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Jpeg)
        if not _is_read(picture):
            return np.zeros(len(_FAMILIES), np.float32)
        corners = busy_corners(picture.luminance, _TILES)
        return _scores(picture, corners, cut(picture.luminance.coefficients, corners))

    def read_twins(
        self, picture: Picture, targets: Sequence[Target], describer: Describer, key: object
    ) -> dict[Target, Array]:
        assert isinstance(picture, Jpeg)
        targets = [target for target in targets if family_of(target.method) in _FAMILIES]
        if not _is_read(picture):
            return dict.fromkeys(targets, np.zeros(len(_FAMILIES), np.float32))
        corners = busy_corners(picture.luminance, _TILES)
        embedder = TileEmbedder(picture.luminance, corners)
        return {
            target: _scores(picture, corners, embedder.embed(target, keyed_rng(self.name, key, target)))
            for target in targets
        }

    def null(self, models: ModelSet, domain: Domain, stratum: str) -> ScalarNull:
        return ScalarNull(tuple(Test(family, 0.03, 0.05, _TAIL, _TAIL) for family in _FAMILIES))
