"""Compute the maps of one image. This runs in a worker."""

import base64
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from mepesd_gui.case.file import open_case
from mepesd_gui.embedding.filters import separable
from mepesd_gui.embedding.methods import probability_map
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging import display, tiles
from mepesd_gui.imaging.blocks import blocks_to_plane
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong import maps
from mepesd_gui.papers.zhong.description import estimator_for
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import MepesdError, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.heat_maps import (
    CHANGES,
    COMPUTED,
    DIFFERENCE,
    ESTIMATED,
    GREY,
    HEAT,
    MAP_SIDE,
    RESIDUAL,
    SIGNED,
    HeatMap,
    Inspection,
    Scale,
    is_adaptive,
)
from mepesd_gui.records.inspection import PART_SIZE, upright_rectangle
from mepesd_gui.records.methods import METHODS, Target
from mepesd_gui.workflows.ranking import models_of, outcome_of

_SECOND_DIFFERENCE = np.array([-0.5, 1.0, -0.5])
_RESIDUAL_SCALE = Scale(GREY, -4, 4, "Noise, in grey levels")
_MOST_CELLS = 1024  # along the longer side of a lossless photo's map


@lru_cache(maxsize=1)
def _decoded(data: bytes) -> tuple[Picture, int]:
    """The picture and its orientation. The analyst goes from one map of a photo to the next."""
    return decode(data), display.stored_part(data, 0, 0, 1)[1]


@dataclass(frozen=True)
class _Region:
    """A square of the stored picture, or as much of it as the picture fills."""

    data: bytes
    size: tuple[int, int]  # the whole picture's width and height
    corner: tuple[int, int]  # top and left
    side: int

    @property
    def picture(self) -> Picture:
        return tiles.crop(_decoded(self.data)[0], *self.corner, self.side)

    def placed(self, cells: Array, cell: int, scale: Scale) -> HeatMap:
        (top, left), (rows, columns), orientation = self.corner, cells.shape, _decoded(self.data)[1]
        place = upright_rectangle((left, top, columns * cell, rows * cell), self.size, orientation)
        return HeatMap(display.upright(cells.astype(np.float32), orientation), place, scale)


def _in_cells(chances: Array, jpeg: bool) -> tuple[Array, int]:
    """The changes in each block of a JPEG, whose coefficients have no place within it; or the percentage of pixels."""
    cell = 8 if jpeg else -(-max(chances.shape) // _MOST_CELLS)
    padded = np.pad(chances, [(0, -side % cell) for side in chances.shape], "edge")
    sums = padded.reshape(len(padded) // cell, cell, -1).sum(axis=1, dtype=np.float32)
    return sums.reshape(len(sums), -1, cell).sum(axis=2) * (1 if jpeg else 100 / cell**2), cell


def _heat_scale(cells: Array, meaning: str) -> Scale:
    """It ends at a round figure near the highest cells."""
    high = max(float(np.percentile(cells, 99.5)), float(cells.max()) / 10, 0.01)
    step = 10 ** np.floor(np.log10(high)) / 2
    return Scale(HEAT, 0, float(np.ceil(high / step) * step), meaning)


@lru_cache(maxsize=1)
def _computed(region: _Region, target: Target) -> Array:
    return probability_map(target.method, region.picture, target.payload)


@lru_cache(maxsize=1)
def _estimated_costs(region: _Region, models: ModelSet) -> tuple[Array, float]:
    """With the network's omega. This is the slow part, and it is the same for every method and payload."""
    estimator = estimator_for(describer_for(models), region.picture)
    return maps.estimated_costs(estimator, region.picture), estimator.omega


def _likely_places(region: _Region, target: Target, models: ModelSet | None) -> Inspection:
    """With models, also the estimated map, on the scale of the computed one."""
    if not is_adaptive(target.method):
        raise MepesdError(f"{target.method} is not an adaptive method, so it has no map.")
    picture, computed = region.picture, _computed(region, target)
    jpeg = isinstance(picture, Jpeg)
    cells, cell = _in_cells(2 * computed, jpeg)  # a change is +1 or -1
    unit = "changes expected in a block of 8×8 pixels" if jpeg else "chance of a change to a pixel, in %"
    scale = _heat_scale(cells, unit.capitalize())
    found = {COMPUTED: region.placed(cells, cell, scale)}
    if models is None:
        return Inspection(found)
    costs, omega = _estimated_costs(region, models)
    estimated = maps.comparable_estimate(costs, computed)
    estimated_cells = _in_cells(2 * estimated, jpeg)[0]
    signed = Scale(SIGNED, -scale.high / 2, scale.high / 2, f"Estimated minus computed {unit}")
    found[ESTIMATED] = region.placed(estimated_cells, cell, scale)
    found[DIFFERENCE] = region.placed(estimated_cells - cells, cell, signed)
    if not (cells.std() and estimated_cells.std()):
        return Inspection(found)
    learned = DOMAINS[picture.domain].reference.target
    said = f"The maps have a correlation of {np.corrcoef(cells.ravel(), estimated_cells.ravel())[0, 1]:.2f}"
    if target == learned:  # the paper's errors are defined for this method and payload alone
        said += f" ({maps.map_errors(estimated, computed, omega)})"
    elif target.method != learned.method:
        said += f". The network learned only {METHODS[learned.method].label}"
    return Inspection(found, f"{said}.")


def _changes(region: _Region, cover: bytes) -> HeatMap:
    stego, original = region.picture, tiles.crop(decode(cover), *region.corner, region.side)
    if isinstance(stego, Jpeg) and isinstance(original, Jpeg):
        cells, cell = _in_cells(blocks_to_plane(stego.luminance.coefficients != original.luminance.coefficients), True)
        return region.placed(cells, cell, _heat_scale(cells, "Changes made in a block of 8×8 pixels"))
    return region.placed(stego.main_plane() != original.main_plane(), 1, Scale(HEAT))


def _residual(region: _Region) -> HeatMap:
    plane = np.pad(region.picture.main_plane().astype(np.float32), 1, "reflect")
    return region.placed(separable(plane, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE), 1, _RESIDUAL_SCALE)


def inspect_image(
    case_path: Path, file: EvidenceFile, corner: tuple[int, int], wanted: Collection[str], target: Target | None = None
) -> Inspection:
    """The residual is of the part at `corner`, and the other maps of the whole region that holds it.

    `target` is the adaptive method to map. Raises EvidenceUnavailable if the file is not the one that was imported.
    """
    with open_case(case_path) as case:
        outcome, copies = outcome_of(case), case.copies(file.sha256 or "")
        cover = case.detail(f"practice cover {file.sha256}")
    data, size = read_original(copies), (file.width, file.height)
    try:
        _decoded(data)
    except UnusableImage as error:
        return Inspection(note=f"This file has no such map: {error}.")
    if RESIDUAL in wanted:
        return Inspection({RESIDUAL: _residual(_Region(data, size, corner, PART_SIZE))})
    region = _Region(data, size, (corner[0] // MAP_SIDE * MAP_SIDE, corner[1] // MAP_SIDE * MAP_SIDE), MAP_SIDE)
    if CHANGES in wanted:
        if cover is None:
            return Inspection(note="Nothing was spread over this photo when the practice case was made.")
        return Inspection({CHANGES: _changes(region, base64.b64decode(cover))})
    assert target
    models = models_of(outcome) if outcome else ModelSet()
    return _likely_places(region, target, None if set(wanted) == {COMPUTED} else models)
