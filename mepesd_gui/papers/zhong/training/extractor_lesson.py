"""The training data, loss and validation of the paper's extractor, and of the networks that it is compared with."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.imaging.tiles import TILE
from mepesd_gui.networks.runtime import device_of, mixed_precision, run_batched, tensor_for
from mepesd_gui.networks.training import Lesson
from mepesd_gui.papers.zhong import maps
from mepesd_gui.papers.zhong.networks.baselines import DilatedResidual
from mepesd_gui.papers.zhong.networks.estimator import Estimator
from mepesd_gui.papers.zhong.networks.extractor import Extractor
from mepesd_gui.papers.zhong.training.teacher import Teacher
from mepesd_gui.papers.zhong.training.twin_source import TwinSource, whole_tile
from mepesd_gui.papers.zhong.training.vote_fitting import fit_vote, twin_error
from mepesd_gui.records.arrays import Array, keyed_rng, stable_number
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.experiments import PAPER_PAYLOADS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.training.lessons import Course, first_tile

_VALIDATION_IMAGES, _VOTE_IMAGES = 128, 600
_CPU_PAIRS, _GPU_PAIRS = 8, 32  # in a step
_MAPS_AT_ONCE = 32
_SUREST = 0.1  # fitted to all stego images, the vote's Gaussians are so wide that covers vote nearly as often
_FIRST_BOOST, _EASY_SHARE = 2.5, 0.15  # a new network starts on so many times the changes, for this share of training
_BATCH_STATISTICS_STEPS = 50  # any longer, and they let the network compare twins, which it cannot do in use
_RATE, _UNTIED_RATE = 0.002, 0.001


def with_twins(pictures: list[Picture], key: str) -> Iterator[tuple[Picture, Picture]]:
    for each in pictures:
        yield each, embed(DOMAINS[each.domain].reference.method, each, maps.MAP_PAYLOAD, keyed_rng(key, each.digest()))


def _payload_loss(logits: Tensor, payloads: Tensor) -> Tensor:
    """MDNNSD's six classes: cover, and each payload. Half of a batch is covers, so they weigh less."""
    classes = torch.stack([torch.zeros_like(payloads), 1 + payloads], dim=1).flatten()
    weights = functional.pad(logits.new_ones(len(PAPER_PAYLOADS)), (1, 0), value=1 / len(PAPER_PAYLOADS))
    return functional.cross_entropy(logits, classes, weights)


def extractor_course(
    network: Extractor | DilatedResidual,
    estimator: Estimator | None,
    teacher: Teacher | None,
    continued: bool,
    training: list[Picture],
    held: list[Picture],
    monitor: Monitor,
) -> Course:
    """Every stego image is made afresh, with its own key. It gets its cover's map: its own would differ too little."""

    def with_maps(task: str, pictures: Sequence[Picture]) -> Iterator[tuple[Picture, Array]]:
        for start in range(0, len(pictures), _MAPS_AT_ONCE):
            monitor.report(task, start, len(pictures))
            some = pictures[start : start + _MAPS_AT_ONCE]
            yield from zip(some, map(first_tile, maps.extractor_maps(network.maps, estimator, some)), strict=True)

    device, multiclass = device_of(network), isinstance(network, DilatedResidual)
    payloads, covers = PAPER_PAYLOADS if multiclass else (maps.MAP_PAYLOAD,), [whole_tile(each) for each in training]
    source, keys = TwinSource(with_maps("Preparing covers", covers), payloads, device), torch.Generator(device)
    cover_odds = [teacher(cover) for cover in monitor.each("Asking the teacher", covers)] if teacher else []
    pairs = _CPU_PAIRS if device.type == "cpu" else _GPU_PAIRS
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    steps_taken = count(int(norms[0].get_buffer("num_batches_tracked")))

    def draw(done: float, rng: np.random.Generator) -> list[Tensor]:
        keys.manual_seed(int(rng.integers(2**63)))
        boost = 1.0 if continued or multiclass else float(np.interp(done, [0, _EASY_SHARE], [_FIRST_BOOST, 1]))
        chosen, classes = (torch.randint(len(of), (pairs,), generator=keys, device=device) for of in (covers, payloads))
        twins = source.twins(chosen, classes, keys, boost)
        batch = [*source.inputs(chosen, twins, int(rng.integers(8)), rng.integers(TILE, size=2).tolist()), classes]
        if teacher:
            stegos = zip(chosen.tolist(), twins[:, 1], strict=True)
            odds = [(cover_odds[index], teacher(source.picture(index, values))) for index, values in stegos]
            batch.append(tensor_for(network, np.ravel(odds)))
        return batch

    def loss(pixels: Tensor, weights: Tensor, classes: Tensor, taught: Tensor | None = None) -> Tensor:
        if next(steps_taken) >= _BATCH_STATISTICS_STEPS:
            nn.ModuleList(norms).eval()
        with mixed_precision(network):
            features = network(pixels, weights)
        features = features.float()
        logits = network.classifier(features.detach() if multiclass else features)
        total = functional.cross_entropy(logits, torch.arange(len(logits), device=device) % 2)
        if isinstance(network, DilatedResidual):
            logits = network.classifier(features)
            total = total + _payload_loss(network.payload_classifier(features), classes)
        if taught is not None:
            total = total + functional.binary_cross_entropy_with_logits(logits[:, 1] - logits[:, 0], taught.sigmoid())
        return total

    held_twins = [each for both in with_twins(held[:_VALIDATION_IMAGES], "Preparing validation") for each in both]
    held_pixels = np.stack([first_tile(each.main_plane()) for each in held_twins])
    held_maps = np.stack([its_map for _, its_map in with_maps("Preparing validation", held_twins)])

    def held_features() -> Array:
        return run_batched(network, held_pixels, held_maps, batch=4)

    def stego_features(chosen: Tensor) -> Array:
        twins = source.twins(chosen, torch.full_like(chosen, payloads.index(maps.MAP_PAYLOAD)), keys)
        inputs = source.inputs(chosen, twins, int(chosen[0]) // pairs % 8)
        return run_batched(network, *(each[1::2].cpu().numpy() for each in inputs), batch=4)

    facts: dict[str, float] = {}

    def examine() -> str:
        keys.manual_seed(stable_number("vote"))
        batches = torch.split(torch.arange(min(len(covers), _VOTE_IMAGES), device=device), pairs)
        figures, found = fit_vote(network, np.concatenate(list(map(stego_features, batches))), _SUREST, held_features())
        facts.update(found)
        return figures

    rate = _RATE if network.settings.get("tied") else _UNTIED_RATE
    lesson = Lesson(
        network, draw, loss, lambda: twin_error(network, held_features()), rate, 0.05, _BATCH_STATISTICS_STEPS
    )
    return Course(lesson, examine, facts)
