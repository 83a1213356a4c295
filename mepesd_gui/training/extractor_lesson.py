"""The training data, loss and validation of the paper's extractor."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.embedding import juniward, suniward
from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.features import maps
from mepesd_gui.imaging.blocks import Component, blocks_to_plane, plane_to_blocks
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.networks.estimator import Estimator
from mepesd_gui.networks.extractor import Extractor
from mepesd_gui.networks.runtime import run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.lessons import Course, first_tile, turned
from mepesd_gui.training.teacher import Teacher
from mepesd_gui.training.vote_fitting import fit_vote, twin_error

_VALIDATION_IMAGES, _VOTE_IMAGES = 128, 600
_PAIRS = 8
_SUREST = 0.1  # fitted to all stego images, the vote's Gaussians are so wide that covers vote nearly as often
_FIRST_PAYLOAD, _EASY_SHARE = 1.0, 0.3  # a new network starts on a payload that it can see, for this share of steps
_BATCH_STATISTICS_SHARE = 0.015  # any longer, and they let the network compare twins, which it cannot do in use

Embedder = Callable[[float, np.random.Generator], Picture]


def _embedder(picture: Picture) -> Embedder:
    """The reference method for this picture, with its costs worked out once."""
    if isinstance(picture, Jpeg):
        luminance = picture.luminance
        cover, costs, size = luminance.coefficients, juniward.costs(luminance), luminance.nonzero_ac()
    else:
        cover, costs, size = picture.main_plane(), suniward.costs(picture.main_plane()), picture.main_plane().size

    def embed(payload: float, rng: np.random.Generator) -> Picture:
        stego = changes_from_costs(cover, payload * size, costs).sample(cover, rng)
        return Jpeg((Component(stego, picture.luminance.table),)) if isinstance(picture, Jpeg) else Raster(stego[None])

    return embed


def with_twins(pictures: list[Picture], key: str) -> Iterator[tuple[Picture, Picture]]:
    return ((each, _embedder(each)(maps.MAP_PAYLOAD, keyed_rng(key, each.digest()))) for each in pictures)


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


def extractor_course(
    network: Extractor,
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

    @cache
    def prepared(index: int) -> tuple[Embedder, Array, float]:
        cover = training[index]
        embed = _embedder(cover)
        if isinstance(cover, Raster):
            both = own_maps(cover, embed(maps.MAP_PAYLOAD, keyed_rng("map", cover.digest())))
        else:  # with only four mirror images, a stored stego map would be learned by heart
            both = own_maps(cover).repeat(2, axis=0)
        return embed, both, teacher(cover) if teacher else 0.0

    def pair(index: int, payload: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """A cover and its twin: their pixels, their maps, and the teacher's log odds."""
        cover, (embed, both, cover_odds) = training[index], prepared(index)
        stego = embed(payload, rng)
        pixels, weights = flipped(_tiles(cover, stego), both, isinstance(cover, Jpeg), rng)
        return pixels, weights, np.array([cover_odds, teacher(stego) if teacher else 0.0])

    def loss(done: float, rng: np.random.Generator) -> Tensor:
        if continued or done > _BATCH_STATISTICS_SHARE:
            for layer in network.modules():
                if isinstance(layer, nn.BatchNorm2d):
                    layer.eval()
        first = maps.MAP_PAYLOAD if continued else _FIRST_PAYLOAD
        payload = float(np.interp(done, [0, _EASY_SHARE], [first, maps.MAP_PAYLOAD]))
        pairs = [pair(int(index), payload, rng) for index in rng.integers(len(training), size=_PAIRS)]
        pixels, weights, taught = (tensor_for(network, np.concatenate(part)) for part in zip(*pairs, strict=True))
        logits = network.classifier(network(pixels, weights))
        total = functional.cross_entropy(logits, torch.arange(len(logits), device=logits.device) % 2)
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
        pairs = [pair(index, maps.MAP_PAYLOAD, keyed_rng("vote", index)) for index in indices]
        pixels, weights = (np.stack([each[part][1] for each in pairs]) for part in (0, 1))
        figures, found = fit_vote(network, run_batched(network, pixels, weights, batch=4), _SUREST, held_features())
        facts.update(found)
        return figures

    lesson = Lesson(network, loss, lambda: twin_error(network, held_features()), rate=0.001, decay=0.05)
    return Course(lesson, examine, facts)
