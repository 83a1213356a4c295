"""Train the pixel model and the boundary model, which learn from covers alone."""

import numpy as np
from torch import Tensor

from mepesd_gui.embedding import juniward
from mepesd_gui.features.boundary_evidence import likely_blocks
from mepesd_gui.features.neighbourhood import Neighbourhoods
from mepesd_gui.features.pixel_evidence import WEIGHTING_PAYLOAD
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks import boundary_model
from mepesd_gui.networks.boundary_network import BoundaryNetwork
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.training.lessons import Course, turned
from mepesd_gui.training.network import Sitting, Trained, by_steps, train_network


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


def train_pixel_model(settings: TrainingSettings, monitor: Monitor) -> str:
    def fit(sitting: Sitting) -> Trained:
        return by_steps(sitting, PixelModel, lambda new: pixel_course(new, sitting.training, sitting.held, monitor))

    return train_network(settings, monitor, fit)


def train_boundary_model(settings: TrainingSettings, monitor: Monitor) -> str:
    def fit(sitting: Sitting) -> Trained:
        return by_steps(
            sitting, BoundaryNetwork, lambda new: boundary_course(new, sitting.training, sitting.held, monitor)
        )

    return train_network(settings, monitor, fit)
