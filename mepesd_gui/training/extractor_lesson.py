"""The training data, loss and validation of the paper's extractor, and of the networks that it is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import ChangeMap
from mepesd_gui.features import maps
from mepesd_gui.imaging.blocks import Component, blocks_to_plane, plane_to_blocks
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.networks.baselines import DilatedResidual
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.extractor import Extractor
from mepesd_gui.networks.runtime import mixed_precision, run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.experiments import PAPER_PAYLOADS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.lessons import Course, first_tile, turned
from mepesd_gui.training.teacher import Teacher
from mepesd_gui.training.vote_fitting import fit_vote, twin_error

_VALIDATION_IMAGES, _VOTE_IMAGES = 128, 600
_PAIRS = 8
_SUREST = 0.1  # fitted to all stego images, the vote's Gaussians are so wide that covers vote nearly as often
_FIRST_BOOST, _EASY_SHARE = 2.5, 0.15  # a new network starts on so many times the changes, for this share of training
_BATCH_STATISTICS_STEPS = 50  # any longer, and they let the network compare twins, which it cannot do in use
_RATE, _UNTIED_RATE = 0.002, 0.001


def _changes(picture: Picture, payload: float) -> ChangeMap:
    """Of the reference method for this picture."""
    if isinstance(picture, Jpeg):
        return juniward.changes(picture.luminance, payload)
    return suniward.changes(picture.main_plane(), payload)


def _twin(picture: Picture, changes: ChangeMap, rng: np.random.Generator) -> Picture:
    if isinstance(picture, Jpeg):
        return Jpeg((Component(changes.sample(picture.luminance.coefficients, rng), picture.luminance.table),))
    return Raster(changes.sample(picture.main_plane(), rng)[None])


def with_twins(pictures: list[Picture], key: str) -> Iterator[tuple[Picture, Picture]]:
    return ((each, _twin(each, _changes(each, maps.MAP_PAYLOAD), keyed_rng(key, each.digest()))) for each in pictures)


@dataclass(frozen=True)
class _Prepared:
    """What is worked out once for a cover. The arrays are float16, since thousands are held."""

    up: Array
    down: Array | None  # None if it is the same
    map: Array  # its twins get this too: theirs would differ too little to matter
    odds: float  # the teacher's

    def changes(self, boost: float) -> ChangeMap:
        def boosted(chances: Array) -> Array:
            return np.minimum(boost * chances.astype(np.float32), 0.5)

        up = boosted(self.up)
        return ChangeMap(up, up if self.down is None else boosted(self.down))


def flipped(pixels: Array, weights: Array, jpeg: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """Tiles and their maps, [image, 1, row, column], turned or mirrored alike."""
    if not jpeg:
        turn = int(rng.integers(8))
        return turned(pixels, turn), turned(weights, turn)
    # A JPEG's table is not symmetric, so it is only mirrored. Its blocks move, and their frequencies stay in place.
    axes = tuple(axis for axis in (0, 1) if rng.integers(2))
    moved = [blocks_to_plane(np.flip(plane_to_blocks(plane), axes)) for plane in weights[:, 0]]
    return np.flip(pixels, tuple(2 + axis for axis in axes)), np.stack(moved)[:, None]


def _tiles(*pictures: Picture) -> Array:
    return np.stack([first_tile(picture.main_plane()) for picture in pictures])


def _freeze_batch_statistics(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.get_buffer("num_batches_tracked") >= _BATCH_STATISTICS_STEPS:
            layer.eval()


def _payload_loss(logits: Tensor, payloads: list[float]) -> Tensor:
    """MDNNSD's six classes: cover, and each payload. Half of a batch is covers, so they weigh less."""
    classes = [number for payload in payloads for number in (0, 1 + PAPER_PAYLOADS.index(payload))]
    weights = logits.new_tensor([1 / len(PAPER_PAYLOADS)] + [1] * len(PAPER_PAYLOADS))
    return functional.cross_entropy(logits, torch.tensor(classes, device=logits.device), weights)


def extractor_course(
    network: Extractor | DilatedResidual,
    estimator: Estimator | None,
    teacher: Teacher | None,
    continued: bool,
    training: list[Picture],
    held: list[Picture],
    monitor: Monitor,
) -> Course:
    """Every stego image is made afresh, with its own key."""

    def own_maps(*pictures: Picture) -> Array:
        found = [first_tile(maps.extractor_map(network.maps, estimator, picture)) for picture in pictures]
        return np.stack(found).astype(np.float16)

    def prepare(cover: Picture) -> _Prepared:
        changes = _changes(cover, maps.MAP_PAYLOAD)
        down = None if changes.down is changes.up else changes.down.astype(np.float16)
        return _Prepared(changes.up.astype(np.float16), down, own_maps(cover), teacher(cover) if teacher else 0.0)

    prepared = [prepare(cover) for cover in monitor.each("Preparing covers", training)]

    def pair(index: int, payload: float, boost: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """A cover and its twin: their pixels, their maps, and the teacher's log odds."""
        cover, known = training[index], prepared[index]
        stego = _twin(cover, known.changes(boost) if payload == maps.MAP_PAYLOAD else _changes(cover, payload), rng)
        pixels, weights = flipped(_tiles(cover, stego), known.map, isinstance(cover, Jpeg), rng)
        odds = np.array([known.odds, teacher(stego) if teacher else 0.0])
        return pixels, weights.astype(np.float32).repeat(2, axis=0), odds

    def loss(done: float, rng: np.random.Generator) -> Tensor:
        _freeze_batch_statistics(network)
        multiclass = isinstance(network, DilatedResidual)
        boost = 1.0 if continued or multiclass else float(np.interp(done, [0, _EASY_SHARE], [_FIRST_BOOST, 1]))
        payloads = rng.choice(PAPER_PAYLOADS if multiclass else [maps.MAP_PAYLOAD], _PAIRS).tolist()
        pairs = [pair(int(rng.integers(len(training))), payload, boost, rng) for payload in payloads]
        pixels, weights, taught = (tensor_for(network, np.concatenate(part)) for part in zip(*pairs, strict=True))
        with mixed_precision(network):
            features = network(pixels, weights)
        features = features.float()
        logits = network.classifier(features.detach() if multiclass else features)
        total = functional.cross_entropy(logits, torch.arange(len(logits), device=logits.device) % 2)
        if isinstance(network, DilatedResidual):
            logits = network.classifier(features)
            total = total + _payload_loss(network.payload_classifier(features), payloads)
        if teacher:
            total = total + functional.binary_cross_entropy_with_logits(logits[:, 1] - logits[:, 0], taught.sigmoid())
        return total

    held_twins = list(with_twins(held[:_VALIDATION_IMAGES], "Preparing validation"))
    held_pixels = np.concatenate([_tiles(*both) for both in held_twins])
    held_maps = np.concatenate([own_maps(*both) for both in monitor.each("Preparing validation", held_twins)])

    def held_features() -> Array:
        return run_batched(network, held_pixels, held_maps, batch=4)

    facts: dict[str, float] = {}

    def examine() -> str:
        indices = range(min(len(training), _VOTE_IMAGES))
        pairs = [pair(index, maps.MAP_PAYLOAD, 1.0, keyed_rng("vote", index)) for index in indices]
        pixels, weights = (np.stack([each[part][1] for each in pairs]) for part in (0, 1))
        figures, found = fit_vote(network, run_batched(network, pixels, weights, batch=4), _SUREST, held_features())
        facts.update(found)
        return figures

    rate = _RATE if network.settings.get("tied") else _UNTIED_RATE
    lesson = Lesson(network, loss, lambda: twin_error(network, held_features()), rate, decay=0.05)
    return Course(lesson, examine, facts)
