"""Embedding probability maps: true, estimated, and how far apart they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.filters import wavelet_residuals
from mepesd_gui.embedding.simulator import ChangeMap, gibbs, solve_payload
from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.blocks import blocks_to_plane
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.records.arrays import Array

if TYPE_CHECKING:
    from mepesd_gui.papers.zhong.networks.estimator import Estimator

MAP_PAYLOAD = 0.4
RELATIVE_ERROR_FLOOR = 0.01  # Eq. 12 divides by true probabilities, which reach zero
PROBABILITY_RANGE = (1e-6, 0.33)  # inside which a ternary change has a finite, positive cost
_BAND_CENTRES = ((13, 2), (2, 13), (2, 2))  # where each band's filters have their weight


def true_map(picture: Picture) -> Array:
    """The probability of +1 under S-UNIWARD, or for a JPEG under J-UNIWARD, laid out block by block."""
    if isinstance(picture, Jpeg):
        return blocks_to_plane(juniward.changes(picture.luminance, MAP_PAYLOAD).up)
    return suniward.changes(picture.main_plane(), MAP_PAYLOAD).up


def estimator_inputs(picture: Picture) -> Array:
    """The pixels and three log wavelet magnitudes; for a JPEG also each coefficient's step and size."""
    pixels = picture.main_plane()
    height, width = pixels.shape
    planes = [pixels / 128 - 1]
    for band, (top, left) in zip(wavelet_residuals(pixels), _BAND_CENTRES, strict=True):
        planes.append(np.log(band[top : top + height, left : left + width] + 0.5) - 0.7)
    if isinstance(picture, Jpeg):
        coefficients, table = picture.luminance.coefficients, picture.luminance.table
        planes.append(blocks_to_plane(np.broadcast_to(np.log(table) - 2.5, coefficients.shape)))
        planes.append(blocks_to_plane(np.log1p(np.minimum(np.abs(coefficients), 4))))
    return np.stack(planes, dtype=np.float32)


def _estimated_maps(estimator: "Estimator", pictures: Sequence[Picture]) -> list[Array]:
    from mepesd_gui.networks.runtime import run_batched

    inputs = [tiles.split(estimator_inputs(picture)) for picture in pictures]
    outputs = np.split(run_batched(estimator, np.concatenate(inputs), batch=1), np.cumsum(list(map(len, inputs)))[:-1])
    return [estimator.omega * tiles.join(found, each.shape) for found, each in zip(outputs, pictures, strict=True)]


def estimated_map(estimator: "Estimator", picture: Picture) -> Array:
    return _estimated_maps(estimator, [picture])[0]


def costs_of(probabilities: Array) -> Array:
    """A ternary change of probability p has the cost ln(1/p - 2), up to a factor."""
    return np.log(1 / np.clip(probabilities, *PROBABILITY_RANGE) - 2)


def _tiles_of(shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    corners = product(*(range(0, side, tiles.TILE) for side in shape))
    return [(slice(top, top + tiles.TILE), slice(left, left + tiles.TILE)) for top, left in corners]


def estimated_costs(estimator: "Estimator", picture: Picture) -> Array:
    """Up to a factor for each tile. Tiles are read one by one, so that a large picture needs little memory."""
    costs = np.zeros(picture.shape, np.float32)
    for rows, columns in _tiles_of(picture.shape):
        tile = tiles.crop(picture, rows.start, columns.start, tiles.TILE)
        costs[rows, columns] = costs_of(estimated_map(estimator, tile))
    return costs


def comparable_estimate(costs: Array, true: Array) -> Array:
    """The estimated map at the payload of the true one, whatever that is and however large the picture.

    The network sees one tile at a time and supposes that it holds MAP_PAYLOAD, so it would fill even a tile of sky.
    Each tile therefore gets as many bits as the true map gives it, and the network says where in the tile they go.
    """
    estimated = np.zeros(true.shape, np.float32)
    for tile in _tiles_of(true.shape):
        if (bits := ChangeMap(true[tile], true[tile]).bits()) >= 1:
            estimated[tile] = solve_payload(gibbs, (np.ascontiguousarray(costs[tile]),), bits).up
    return estimated


def extractor_maps(kind: str, estimator: "Estimator | None", pictures: Sequence[Picture]) -> list[Array]:
    """The maps that a variant of the extractor is fed. The JPEG variant's are not denormalised."""
    if kind == "none":
        return [np.zeros(picture.shape, np.float32) for picture in pictures]
    if estimator is None or kind == "true":
        return [true_map(picture) for picture in pictures]
    unit = estimator.omega if isinstance(pictures[0], Jpeg) else 1
    return [each / unit for each in _estimated_maps(estimator, pictures)]


@dataclass(frozen=True)
class MapErrors:
    """Zhong et al., Eqs. 10 to 12."""

    mae: float
    mre: float
    max_f_beta: float

    def __str__(self) -> str:
        return f"MAE {self.mae:.4f}, MRE {self.mre:.1%}, max F-beta {self.max_f_beta:.3f}"


def map_errors(estimated: Array, true: Array, omega: float) -> MapErrors:
    """F-beta takes the true map above omega / 2 as the target and sweeps the estimate's threshold."""
    error, target = np.abs(estimated - true), true > omega / 2
    levels = np.clip(estimated * (255 / omega), 0, 255).astype(np.uint8)
    chosen, hits = (np.bincount(part, minlength=256)[::-1].cumsum() for part in (levels.ravel(), levels[target]))
    f_beta = 1.3 * hits / np.maximum(0.3 * target.sum() + chosen, 1)
    return MapErrors(
        float(error.mean()), float((error / np.maximum(true, RELATIVE_ERROR_FLOOR)).mean()), float(f_beta.max())
    )


def mean_errors(errors: list[MapErrors]) -> MapErrors:
    return MapErrors(*np.mean([(each.mae, each.mre, each.max_f_beta) for each in errors], axis=0).tolist())
