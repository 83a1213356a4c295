"""The training data, loss and validation of each network."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.detectors.vote import GaussianVote
from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features import maps
from mepesd_gui.features.neighbourhood import Neighbourhoods
from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.extractor import Extractor
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.progress import Monitor

_VALIDATION_IMAGES = 128
_PAIRS = 8


@dataclass(frozen=True)
class Course:
    """A lesson, and the final examination whose figures go on the card."""

    lesson: Lesson
    examine: Callable[[], str]
    facts: dict[str, float] = field(default_factory=dict)  # found by the examination, and saved with the weights


def _turned(array: Array, turn: int) -> Array:
    """One of the eight rotations and mirror images."""
    return np.rot90(array.swapaxes(-1, -2) if turn >= 4 else array, turn, axes=(-2, -1))


def _tile(plane: Array) -> Array:
    return tiles.split(plane[None])[0]


def mean_top_percentile(pictures: list[Picture]) -> float:
    """The paper's omega: the mean of each true map's 99th percentile."""
    return float(np.mean([np.percentile(maps.true_map(picture), 99) for picture in pictures[:400]]))


def estimator_course(network: Estimator, training: list[Picture], held: list[Picture]) -> Course:
    targets: dict[int, Array] = {}

    def example(index: int, turn: int) -> tuple[Array, Array]:
        picture = training[index]
        if isinstance(picture, Raster):  # the wavelets are not symmetric, so a turned image has a map of its own
            picture = Raster(_turned(picture.planes, turn))
            return tiles.split(maps.estimator_inputs(picture))[0], _tile(maps.true_map(picture))
        if index not in targets:
            targets[index] = _tile(maps.true_map(picture)).astype(np.float16)
        return tiles.split(maps.estimator_inputs(picture))[0], targets[index]

    def loss(_: float, rng: np.random.Generator) -> Tensor:
        inputs, true = zip(
            *(example(int(rng.integers(len(training))), int(rng.integers(8))) for _ in range(3)), strict=True
        )
        return network.loss(tensor_for(network, np.stack(inputs)), tensor_for(network, np.stack(true)))

    def errors(pictures: list[Picture]) -> maps.MapErrors:
        return maps.mean_errors(
            [
                maps.map_errors(maps.estimated_map(network, each), maps.true_map(each), network.omega)
                for each in pictures
            ]
        )

    return Course(Lesson(network, loss, lambda: errors(held[:32]).mae, rate=0.003), lambda: str(errors(held)))


def pixel_course(network: PixelModel, training: list[Picture], held: list[Picture], monitor: Monitor) -> Course:
    def prepare(pictures: list[Picture]) -> list[Neighbourhoods]:
        planes = [picture.main_plane() for picture in pictures]
        return [
            Neighbourhoods.of(_turned(plane, index % 8))
            for index, plane in enumerate(monitor.each("Preparing images", planes))
        ]

    def draw(images: list[Neighbourhoods], count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        drawn = [image.rows(rng.integers(0, image.ring.size, -(-count // len(images)))) for image in images]
        return np.concatenate([rows for rows, _ in drawn]), np.concatenate([offsets for _, offsets in drawn])

    images, batch = prepare(training), 2048
    held_rows = draw(prepare(held), 200_000, keyed_rng("held pixels"))
    batches: list[tuple[Array, Array]] = []

    def loss(_: float, rng: np.random.Generator) -> Tensor:
        if not batches:
            rows, offsets = draw(images, 200 * batch, rng)
            batches.extend((rows[part], offsets[part]) for part in rng.permutation(200 * batch).reshape(-1, batch))
        probabilities: Tensor = network(*(tensor_for(network, array) for array in batches.pop()))
        return -probabilities[1].log2().mean()

    def bits() -> float:
        return -float(np.log2(run_batched(network, *held_rows, batch=2048, axis=1)[1]).mean())

    return Course(Lesson(network, loss, bits, rate=0.003), lambda: f"{bits():.3f} bits a pixel")


def _embedder(picture: Picture) -> Callable[[float, np.random.Generator], Picture]:
    """The reference method for this picture, with its costs worked out once."""
    if isinstance(picture, Jpeg):
        cover, costs, size = (
            picture.luminance.coefficients,
            juniward.costs(picture.luminance),
            picture.luminance.nonzero_ac(),
        )
    else:
        cover, costs, size = picture.main_plane(), suniward.costs(picture.main_plane()), picture.main_plane().size

    def embed(payload: float, rng: np.random.Generator) -> Picture:
        stego = changes_from_costs(cover, payload * size, costs).sample(cover, rng)
        return Jpeg((Component(stego, picture.luminance.table),)) if isinstance(picture, Jpeg) else Raster(stego[None])

    return embed


def extractor_course(
    network: Extractor, estimator: Estimator | None, training: list[Picture], held: list[Picture], monitor: Monitor
) -> Course:
    embedders: dict[int, Callable[[float, np.random.Generator], Picture]] = {}
    twin_maps: dict[int, Array] = {}

    def twins(picture: Picture, stego: Picture) -> Array:
        return np.stack([_tile(picture.main_plane()), _tile(stego.main_plane())])

    def own_maps(*pictures: Picture) -> Array:
        return np.stack([_tile(maps.extractor_map(network.maps, estimator, picture)) for picture in pictures]).astype(
            np.float16
        )

    def pair(index: int, payload: float, rng: np.random.Generator) -> tuple[Array, Array]:
        cover = training[index]
        if index not in embedders:
            embedders[index] = _embedder(cover)
            # A JPEG is never turned, so a stored stego map would be learned by heart. Its twins share the cover's.
            stego = embedders[index](maps.MAP_PAYLOAD, rng) if isinstance(cover, Raster) else None
            twin_maps[index] = own_maps(cover, stego) if stego else own_maps(cover).repeat(2, axis=0)
        turn = int(rng.integers(8)) if isinstance(cover, Raster) else 0
        return _turned(twins(cover, embedders[index](payload, rng)), turn), _turned(twin_maps[index], turn)

    def loss(done: float, rng: np.random.Generator) -> Tensor:
        if done > 0.015:  # batch statistics would let the network compare twins, which it cannot do in use
            for layer in network.modules():
                if isinstance(layer, nn.BatchNorm2d):
                    layer.eval()
        payload = float(np.interp(done, [0, 0.3], [1.0, maps.MAP_PAYLOAD]))
        pixels, weights = zip(
            *(pair(int(index), payload, rng) for index in rng.integers(len(training), size=_PAIRS)), strict=True
        )
        features = network(tensor_for(network, np.concatenate(pixels)), tensor_for(network, np.concatenate(weights)))
        return functional.cross_entropy(
            network.classifier(features), torch.arange(2 * _PAIRS, device=features.device) % 2
        )

    def examples(pictures: list[Picture], stage: str) -> tuple[Array, Array]:
        both = [(each, _embedder(each)(maps.MAP_PAYLOAD, keyed_rng(stage, each.digest()))) for each in pictures]
        return np.concatenate([twins(*two) for two in both]), np.concatenate(
            [own_maps(*two) for two in monitor.each(stage, both)]
        )

    held_examples = examples(held[:_VALIDATION_IMAGES], "Preparing validation")

    def error() -> float:
        with torch.inference_mode():
            guesses = (
                network.classifier(tensor_for(network, run_batched(network, *held_examples, batch=4)))
                .argmax(dim=1)
                .cpu()
                .numpy()
            )
        return float(np.mean(guesses != np.arange(len(guesses)) % 2))

    facts: dict[str, float] = {}

    def examine() -> str:
        stegos = [
            pair(index, maps.MAP_PAYLOAD, keyed_rng("vote", index))
            for index in list(embedders or range(len(training)))[:600]
        ]
        features = run_batched(
            network, np.stack([each[0][1] for each in stegos]), np.stack([each[1][1] for each in stegos]), batch=4
        )
        cover_weights, stego_weights = network.classifier.weight.detach().cpu().numpy()
        surest = np.argsort(features @ (cover_weights - stego_weights))[: max(8, len(features) // 10)]
        vote = GaussianVote.fit(features[surest])
        for name, values in (
            ("vote_mean", vote.mean),
            ("vote_deviation", vote.deviation),
            ("vote_density", vote.mean_density),
        ):
            network.get_buffer(name).copy_(torch.from_numpy(values))
        votes = vote.votes(run_batched(network, *held_examples, batch=4))
        facts.update(cover_votes=float(votes[0::2].mean()), cover_votes_deviation=float(votes[0::2].std()))
        return (
            f"error {error():.3f} on {len(votes) // 2} pairs at payload 0.4; votes an image: covers "
            f"{votes[0::2].mean():.0f}, stego {votes[1::2].mean():.0f}"
        )

    return Course(Lesson(network, loss, error, rate=0.001, decay=0.05), examine, facts)
