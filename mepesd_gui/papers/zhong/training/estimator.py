"""Train the map estimator."""

import numpy as np
from torch import Tensor

from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.networks.runtime import tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.papers.zhong import maps
from mepesd_gui.papers.zhong.networks.estimator import Estimator
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import DEFAULT_WIDTH, TrainingSettings
from mepesd_gui.training.lessons import Course, first_tile, turned
from mepesd_gui.training.network import Sitting, Trained, by_steps, train_network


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


def _fit(sitting: Sitting) -> Trained:
    def new() -> Estimator:
        variant, planes = sitting.settings.variant, 6 if sitting.settings.model.jpeg else 4
        omega = mean_top_percentile(sitting.training) if variant.normalise else 1.0
        return Estimator(
            variant.width or DEFAULT_WIDTH, round(512 * variant.width) if variant.width else 32, planes, omega
        )

    return by_steps(sitting, new, lambda network: estimator_course(network, sitting.training, sitting.held))


def train_estimator(settings: TrainingSettings, monitor: Monitor) -> str:
    return train_network(settings, monitor, _fit)
