"""The training data, loss and validation of the estimator, the pixel model and the boundary model."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from mepesd_gui.embedding import juniward
from mepesd_gui.features import maps
from mepesd_gui.features.boundary_evidence import likely_blocks
from mepesd_gui.features.neighbourhood import Neighbourhoods
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD
from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.networks import boundary_model
from mepesd_gui.networks.boundary_network import BoundaryNetwork
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor


@dataclass(frozen=True)
class Course:
    """A lesson, and the final examination whose figures go on the card."""

    lesson: Lesson
    examine: Callable[[], str]
    facts: dict[str, float] = field(default_factory=dict)  # found by the examination, and saved with the weights


def turned(array: Array, turn: int) -> Array:
    """One of the eight rotations and mirror images."""
    return np.rot90(array.swapaxes(-1, -2) if turn >= 4 else array, turn, axes=(-2, -1))


def first_tile(plane: Array) -> Array:
    return tiles.split(plane[None])[0]


def mean_top_percentile(pictures: list[Picture]) -> float:
    """The paper's omega: the mean of each true map's 99th percentile."""
    return float(np.mean([np.percentile(maps.true_map(picture), 99) for picture in pictures[:400]]))


def estimator_course(network: Estimator, training: list[Picture], held: list[Picture]) -> Course:
    targets: dict[int, Array] = {}

    def example(index: int, turn: int) -> tuple[Array, Array]:
        picture = training[index]
        if isinstance(picture, Raster):  # the wavelets are not symmetric, so a turned image has a map of its own
            picture = Raster(turned(picture.planes, turn))
            return tiles.split(maps.estimator_inputs(picture))[0], first_tile(maps.true_map(picture))
        if index not in targets:
            targets[index] = first_tile(maps.true_map(picture)).astype(np.float16)
        return tiles.split(maps.estimator_inputs(picture))[0], targets[index]

    def batch(_: float, rng: np.random.Generator) -> list[Tensor]:
        inputs, true = zip(
            *(example(int(rng.integers(len(training))), int(rng.integers(8))) for _ in range(3)), strict=True
        )
        return [tensor_for(network, np.stack(each)) for each in (inputs, true)]

    def errors(pictures: list[Picture]) -> maps.MapErrors:
        return maps.mean_errors(
            [
                maps.map_errors(maps.estimated_map(network, each), maps.true_map(each), network.omega)
                for each in pictures
            ]
        )

    lesson = Lesson(network, batch, network.loss, lambda: errors(held[:32]).mae, rate=0.003)
    return Course(lesson, lambda: str(errors(held)))


def pixel_course(network: PixelModel, training: list[Picture], held: list[Picture], monitor: Monitor) -> Course:
    def prepare(pictures: list[Picture]) -> list[Neighbourhoods]:
        planes = [picture.main_plane() for picture in pictures]
        return [
            Neighbourhoods.of(turned(plane, index % 8))
            for index, plane in enumerate(monitor.each("Preparing images", planes))
        ]

    def draw(images: list[Neighbourhoods], count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        drawn = [image.rows(rng.integers(0, image.ring.size, -(-count // len(images)))) for image in images]
        return np.concatenate([rows for rows, _ in drawn]), np.concatenate([offsets for _, offsets in drawn])

    images, batch = prepare(training), 2048
    held_rows = draw(prepare(held), 200_000, keyed_rng("held pixels"))
    batches: list[tuple[Array, Array]] = []

    def next_batch(_: float, rng: np.random.Generator) -> list[Tensor]:
        if not batches:
            rows, offsets = draw(images, 200 * batch, rng)
            batches.extend((rows[part], offsets[part]) for part in rng.permutation(200 * batch).reshape(-1, batch))
        return [tensor_for(network, array) for array in batches.pop()]

    def loss(rows: Tensor, offsets: Tensor) -> Tensor:
        probabilities: Tensor = network(rows, offsets)
        return -probabilities[1].log2().mean()

    def bits() -> float:
        return -float(np.log2(run_batched(network, *held_rows, batch=2048, axis=1)[1]).mean())

    return Course(Lesson(network, next_batch, loss, bits, rate=0.003, settled=0), lambda: f"{bits():.3f} bits a pixel")


def _mirrored(windows: Array, rng: np.random.Generator) -> Array:
    """Each mirror image, and the negative, half of the time. A JPEG's table does not allow turning."""
    blocks, signs = windows.reshape(-1, 3, 3, 8, 8), np.array([1, -1] * 4, np.float32)
    if rng.integers(2):
        blocks = blocks[:, ::-1] * signs[:, None]
    if rng.integers(2):
        blocks = blocks[:, :, ::-1] * signs
    return signs[rng.integers(2)] * blocks.reshape(windows.shape)


def boundary_course(network: BoundaryNetwork, training: list[Picture], held: list[Picture], monitor: Monitor) -> Course:
    """Coefficients count as far as J-UNIWARD would change them."""

    def prepare(pictures: list[Picture]) -> list[tuple[Component, Array, Array]]:
        parts = [picture.luminance for picture in pictures if isinstance(picture, Jpeg)]
        found = [
            (part, *likely_blocks(juniward.changes(part, WEIGHTING_PAYLOAD).up))
            for part in monitor.each("Preparing images", parts)
        ]
        if not (usable := [each for each in found if len(each[1])]):
            raise MepesdError("These covers are too small or too flat to train on.")
        return usable

    def draw(images: list[tuple[Component, Array, Array]], count: int, rng: np.random.Generator) -> list[Array]:
        drawn = []
        for part, places, chances in images:
            chosen = rng.integers(len(places), size=-(-count // len(images)))
            windows, steps = boundary_model.inputs(part.coefficients, part.table, places[chosen])
            drawn.append((_mirrored(windows, rng), steps, np.sqrt(chances[chosen])))
        return [np.concatenate(each) for each in zip(*drawn, strict=True)]

    images, batch = prepare(training), 128
    *held_inputs, held_weights = draw(prepare(held), 20_000, keyed_rng("held blocks"))
    batches: list[list[Array]] = []

    def next_batch(_: float, rng: np.random.Generator) -> list[Tensor]:
        if not batches:
            drawn = draw(images, 600 * batch, rng)
            order = rng.permutation(len(drawn[0]))[: 600 * batch].reshape(-1, batch)
            batches.extend([each[part] for each in drawn] for part in order)
        return [tensor_for(network, array) for array in batches.pop()]

    def loss(windows: Tensor, steps: Tensor, weights: Tensor) -> Tensor:
        probabilities: Tensor = network(windows, steps)
        return -(probabilities[1].log2() * weights).sum() / weights.sum()

    def bits() -> float:
        found = run_batched(network, *held_inputs, batch=batch, axis=1)
        return -float(np.average(np.log2(found[1]), weights=held_weights))

    return Course(Lesson(network, next_batch, loss, bits, rate=0.005), lambda: f"{bits():.3f} bits a coefficient")
