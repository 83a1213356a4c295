"""The trace model as a statistic. It reads a JPEG's busiest parts, where embedding goes."""

from collections.abc import Sequence
from functools import lru_cache

from mepesd_gui.embedding.in_tiles import TileEmbedder
from mepesd_gui.features.description import Describer
from mepesd_gui.features.jpeg_traces import GROUP_TILES, trace_features
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.busy_tiles import busy_corners, cut
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.imaging.provenance.tables import is_fine
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import COARSE, JPEG, Domain
from mepesd_gui.records.methods import Target, family_of
from mepesd_gui.records.models import TRACE_MODEL
from mepesd_gui.records.nulls import NoveltyNull, Tail, Test
from mepesd_gui.statistics.interface import SelfEmbedding
from mepesd_gui.statistics.traces.model import FAMILIES, SKETCH, TraceModel

# Groups of tiles. In a finely compressed photo the source's own bias outweighs the noise, so more would not help.
_GROUPS, _FINE_GROUPS = 3, 1
_POOLED_WEIGHTS, _FILE_WEIGHT = (0.7, 0.45), 0.15
_COARSE_WEIGHTS = (0.3, 0.12)  # there the trained detector is sharp too, where a case's users share one service
_ALONE, _AMONG_SIBLINGS = Tail(1.5, 7), Tail(1.3, 7)


@lru_cache(maxsize=4)
def _model(models: ModelSet) -> TraceModel:
    return TraceModel.from_weights(models.load(TRACE_MODEL))


def _corners(part: Component) -> Array:
    return busy_corners(part, GROUP_TILES * (_FINE_GROUPS if is_fine(part.table) else _GROUPS))


def _reading(picture: Jpeg, tiles: Array, describer: Describer) -> Array:
    table = picture.luminance.table
    return _model(describer.models).reading(trace_features(tiles, table), table, max(picture.shape))


class Traces(SelfEmbedding):
    name, label, domains = "traces", "the blockiness that adaptive methods and nsF5 add", (JPEG,)
    models = (TRACE_MODEL,)

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Jpeg)
        return _reading(picture, cut(picture.luminance.coefficients, _corners(picture.luminance)), describer)

    def read_twins(
        self, picture: Picture, targets: Sequence[Target], describer: Describer, key: object
    ) -> dict[Target, Array]:
        assert isinstance(picture, Jpeg)
        embedder = TileEmbedder(picture.luminance, _corners(picture.luminance))
        return {
            target: _reading(picture, embedder.embed(target, keyed_rng(self.name, key, target)), describer)
            for target in targets
            if family_of(target.method) in FAMILIES
        }

    def null(self, models: ModelSet, domain: Domain, stratum: str) -> NoveltyNull:
        tests = tuple(
            Test(family, weight, _FILE_WEIGHT, _ALONE, _AMONG_SIBLINGS)
            for family, weight in zip(FAMILIES, _COARSE_WEIGHTS if stratum == COARSE else _POOLED_WEIGHTS, strict=True)
        )
        return NoveltyNull(tests, 2 * len(tests) + SKETCH)
