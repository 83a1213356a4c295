"""The measured nulls of all statistics, as a model file. `mepesd train --part calibration` fits them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mepesd_gui.networks.weights import ModelSet, Weights
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.domains import Domain
from mepesd_gui.records.measurements import Readings
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.scoring.null import LEAST_SPREAD, Null
from mepesd_gui.statistics.interface import Filters, Scores, Statistic, Test
from mepesd_gui.statistics.registry import STATISTICS

# Times each field of a Null, for a model whose scores were never measured.
_OTHER_MODEL = np.array([0, 1.5, 2, 2, 1, 1, 1])
_BETWEEN, _FREEDOMS = np.array([[0, 0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0, 1]], bool)


def signature(statistic: Statistic, models: ModelSet, domain: Domain) -> str:
    """Names the code and the models behind a statistic's scores."""
    return f"{stable_number(statistic.version, *map(models.sha256, statistic.models_for(domain))):x}"


@dataclass(frozen=True)
class Cell:
    """One statistic in one stratum."""

    signature: str
    sources: int  # that it was measured on
    nulls: dict[str, list[float]]  # by test: the first seven fields of a Null

    def rows(self, filters: Filters, signature: str) -> Array:
        """[test, field]. A test that only the analyst's own model makes is taken to spread as the first."""
        rows = np.array([self.nulls.get(test.name) or next(iter(self.nulls.values())) for test in filters.tests])
        if signature == self.signature:
            return rows
        # The analyst's covers know the model, and the corpus knows the world. The wider null holds for both.
        unmeasured = zip(filters.tests, rows * _OTHER_MODEL, strict=True)
        own = np.array([filters.nulls.get(test.name, row) for test, row in unmeasured])
        rows = np.where(_FREEDOMS, np.minimum(rows, own), np.maximum(rows, own))
        return np.where(_BETWEEN & filters.one_source, LEAST_SPREAD, rows)


Cells = dict[str, dict[str, Cell]]  # by stratum, then by statistic. Where there is none, the statistic abstains.


def as_weights(cells: Cells) -> Weights:
    return Weights({}, {"cells": {key: {name: vars(each) for name, each in row.items()} for key, row in cells.items()}})


def cells_of(models: ModelSet) -> Cells:
    """A stratum that is newer than the analyst's own calibration has the shipped numbers."""
    stored = ModelSet().load(CALIBRATION).settings["cells"] | models.load(CALIBRATION).settings["cells"]
    return {stratum: {name: Cell(**each) for name, each in row.items()} for stratum, row in stored.items()}


@dataclass(frozen=True)
class Battery:
    """The statistics that speak in one stratum, with their tests side by side."""

    filters: Mapping[str, Filters]  # by statistic
    null: Null

    @cached_property
    def tests(self) -> list[Test]:
        return [test for each in self.filters.values() for test in each.tests]

    @cached_property
    def owners(self) -> Array:
        """The statistic of each test."""
        return np.array([name for name, each in self.filters.items() for _ in each.tests])

    def scores(self, readings: Readings) -> Scores:
        return Scores.joined([each(readings[name]) for name, each in self.filters.items()])

    def shift(self, moved: Readings) -> Array:
        """[test]: what a change of the readings does to the scores. It is NaN for the statistics that it leaves out."""
        return np.concatenate(
            [
                moved[name] @ each.along if name in moved else np.full(len(each.tests), np.nan)
                for name, each in self.filters.items()
            ]
        )


class Calibration:
    """Makes each battery once."""

    def __init__(self, models: ModelSet, cells: Cells | None = None) -> None:
        self._models, self._cells = models, cells_of(models) if cells is None else cells
        self._signature = lru_cache(maxsize=None)(signature)
        self.battery = lru_cache(maxsize=None)(self._battery)

    def _battery(self, domain: Domain, stratum: str, table: str) -> Battery | None:
        """None if every statistic abstains."""
        cells = self._cells.get(stratum, {})
        speaking = [each for name, each in STATISTICS.items() if name in cells]
        filters = {each.name: each.filters(self._models, domain, stratum, table) for each in speaking}
        rows = [
            cells[each.name].rows(filters[each.name], self._signature(each, self._models, domain)) for each in speaking
        ]
        return Battery(filters, Null.of(np.concatenate(rows))) if rows else None
