"""The two tests that read every lossless image whole."""

import numpy as np

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DRAWN, LOSSLESS, Domain
from mepesd_gui.records.methods import LSB_MATCHING, LSB_REPLACEMENT
from mepesd_gui.statistics.interface import Filters, Statistic, Test
from mepesd_gui.statistics.low_bits.alpha import busy_start
from mepesd_gui.statistics.low_bits.layers import ALPHA, LAYERS, layers_of
from mepesd_gui.statistics.low_bits.runs import ALL_CHANNELS, Run, strongest_run
from mepesd_gui.statistics.low_bits.specks import scattered_specks


def _first_only(test: Test, numbers: int) -> Filters:
    """The rest of the reading says where the score comes from."""
    return Filters((test,), np.zeros(numbers), np.eye(numbers, 1), np.zeros((numbers, 0)))


class RandomRun(Statistic):
    """Reads √(2 × evidence), which spreads like a deviation, then the layer, and the rest of the run."""

    name, label, domains = "random-run", "a run of random low bits", (*LOSSLESS, DRAWN)
    whole_file, version = True, 2

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        layers = layers_of(picture)
        found = [(strongest_run(each.planes), each.name) for each in layers]
        found += [(busy_start(each.planes[0]), each.name) for each in layers if each.name == ALPHA]
        run, layer = max(found, default=(Run(), LAYERS[0]))
        return np.array([np.sqrt(2 * run.evidence), LAYERS.index(layer), *run[1:]], np.float32)

    def describe(self, reading: Array) -> str:
        layer, by_columns, backwards, bits, channel, start, stop = map(int, reading[1:])
        where = LAYERS[layer] if channel == ALL_CHANNELS else ("red", "green", "blue")[channel]
        route = (("rows from the top", "rows from the bottom"), ("columns from the left", "columns from the right"))
        return (
            f"the {f'{bits} lowest bits' if bits > 1 else 'lowest bits'} of the {where} look random from about pixel "
            f"{start + 1:,} to {stop:,}, counting along {route[by_columns][backwards]}"
        )

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return _first_only(Test("run", LSB_REPLACEMENT, 0.0, 2.0), len(Run._fields) + 1)


class Specks(Statistic):
    """Reads the root of the number of specks, and then their layer."""

    name, label, domains = "specks", "lone changes that are scattered over flat areas", (*LOSSLESS, DRAWN)
    whole_file = one_null = True

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Raster)
        found = ((scattered_specks(each.planes), LAYERS.index(each.name)) for each in layers_of(picture))
        specks, layer = max(found, default=(0, 0))
        return np.array([np.sqrt(specks), layer], np.float32)

    def describe(self, reading: Array) -> str:
        return f"lone changes of the {LAYERS[int(reading[1])]} are spread evenly over flat areas"

    def filters(self, models: ModelSet, domain: Domain, stratum: str, table: str) -> Filters:
        return _first_only(Test("specks", LSB_MATCHING, 0.0, 2.0), 2)
