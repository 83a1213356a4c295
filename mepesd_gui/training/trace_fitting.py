"""Fit the trace model's committee, and score every sample by the member that never saw its source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.linalg import cholesky, solve_triangular
from torch import Tensor, nn
from torch.nn import functional

from mepesd_gui.features.jpeg_traces import HISTORY_FEATURES
from mepesd_gui.networks.runtime import mixed_precision
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.methods import family_of
from mepesd_gui.records.progress import Monitor
from mepesd_gui.statistics.traces.model import EXPERTS, FAMILIES, LEAST_SHIFT, SKETCH, Committee, Context
from mepesd_gui.training.fitting import principal_components
from mepesd_gui.training.trace_samples import Sample

FOLDS = 4
_COMPONENTS, _HIDDEN, _DROPOUT = 48, 96, 0.3
_RIDGE, _SKETCH_RIDGE = 0.7, 0.1  # added to the scatter of the covers before it whitens the features
_BATCH, _RATE = 64, 0.001
# Whitened features are all alike to the optimiser, so only a strong decay keeps it from learning their noise.
_DISCRIMINANT_RATE, _DISCRIMINANT_DECAY, _NETWORK_DECAY = 0.0003, 200.0, 0.1
_SHIFT_WEIGHT, _CENTRING_WEIGHT = 0.03, 0.3  # of the two losses beside the cross-entropy
_SHIFT_RANGE = (-2.0, 12.0)
_COMMON_TABLE = 1000  # rows of real photos with one table count for at most so many


@dataclass(frozen=True)
class Rows:
    """One for each group of tiles. The second axis is the cover, J-UNIWARD, or the second target."""

    offsets: Array
    context: Array
    second_family: Array
    weights: Array
    samples: Array  # the place of each row's sample


def rows_of(samples: Sequence[Sample]) -> tuple[Context, Rows]:
    owners = np.repeat(np.arange(len(samples)), [each.features.shape[1] for each in samples])
    features = np.concatenate([each.features.swapaxes(0, 1) for each in samples])
    covers = features[:, 0] - (centre := features[:, 0].mean(axis=0))
    components = principal_components(covers, _COMPONENTS)
    components *= 0.7 / ((covers @ components).std(axis=0) + 1e-3)
    context = Context(centre, components, 0.5 / (covers[:, -HISTORY_FEATURES:].std(axis=0) + 0.002))
    tables = np.stack([each.table for each in samples])[owners]
    contexts = np.stack([context(features[:, twin], tables) for twin in range(3)], axis=1)
    features -= centre
    keys = [b"" if samples[owner].pipeline else samples[owner].table.tobytes() for owner in owners.tolist()]
    counts = Counter(keys)
    weights = np.array([min(1, _COMMON_TABLE / counts[key]) if key else 1 for key in keys])
    families = np.array([FAMILIES.index(family_of(each.second_target.method)) for each in samples])
    return context, Rows(features, contexts, families[owners], weights, owners)


class _Member(nn.Module):
    def __init__(self, features: int, context: int) -> None:
        super().__init__()
        self.discriminants = nn.Linear(features, len(FAMILIES) * EXPERTS, bias=False)
        self.discriminants.weight.data *= 0.1
        self.layers = (
            nn.Linear(context, _HIDDEN),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.Linear(_HIDDEN, len(FAMILIES) * (EXPERTS + 2)),
        )
        self.mixer = nn.Sequential(
            nn.Dropout(_DROPOUT), self.layers[0], nn.SiLU(), self.layers[1], nn.SiLU(), self.layers[2]
        )

    def forward(self, whitened: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """The log-likelihood ratios and their expected shifts, [row, twin, family], as `Committee.scores` has them."""
        with mixed_precision(self):
            experts = self.discriminants(whitened).float().unflatten(-1, (len(FAMILIES), -1))
        outputs = self.mixer(context).unflatten(-1, (len(FAMILIES), -1))
        ratio = (experts * (outputs[..., :EXPERTS] + 1 / EXPERTS)).sum(dim=-1) + outputs[..., -2]
        return ratio, functional.softplus(outputs[..., -1] + 1)


def _loss(ratio: Tensor, shift: Tensor, twin: int, family: Tensor) -> Tensor:
    """Tell the cover from this twin, predict how far apart they lie, and keep the cover's score near 0."""
    rows = torch.arange(len(family))
    cover, stego, expected = ratio[rows, 0, family], ratio[rows, twin, family], shift[rows, 0, family]
    moved = (stego - cover).detach().clamp(*_SHIFT_RANGE)
    score = (cover + expected.detach() / 2) / (expected.detach() + LEAST_SHIFT).sqrt()
    return (
        (functional.softplus(cover) + functional.softplus(-stego)).mean() / 2
        + _SHIFT_WEIGHT
        * (functional.huber_loss(expected, moved) + functional.huber_loss(shift[rows, twin, family], moved))
        + _CENTRING_WEIGHT * functional.huber_loss(score, torch.zeros_like(score))
    )


def _root(scatter: Array, ridge: float) -> Array:
    return cholesky(scatter + ridge * np.eye(len(scatter), dtype=np.float32), overwrite_a=True, check_finite=False)


def _fit_member(rows: Rows, used: Array, steps: int, key: object, monitor: Monitor) -> list[Array]:
    covers = rows.offsets[used, 0]
    scatter = covers.T @ covers
    directions = keyed_rng("sketch", key).standard_normal((len(scatter), SKETCH), np.float32)
    sketch = solve_triangular(_root(scatter, _SKETCH_RIDGE), directions, check_finite=False)
    root = _root(scatter, _RIDGE) / np.float32(np.sqrt(len(used)))
    flat = solve_triangular(
        root, rows.offsets[used].reshape(-1, len(root)).T, "T", overwrite_b=True, check_finite=False
    )
    whitened, context = torch.from_numpy(flat.T).reshape(len(used), 3, -1), torch.from_numpy(rows.context[used])
    member, families = _Member(len(root), context.shape[-1]), torch.from_numpy(rows.second_family[used])
    groups = [
        {"params": member.discriminants.parameters(), "weight_decay": _DISCRIMINANT_DECAY},
        {"params": member.mixer.parameters(), "weight_decay": _NETWORK_DECAY},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [_DISCRIMINANT_RATE, _RATE], steps, pct_start=0.1)
    batches = keyed_rng("batches", key).choice(
        len(used), (steps, _BATCH), p=rows.weights[used] / rows.weights[used].sum()
    )
    for batch in monitor.each("Fitting", list(torch.from_numpy(batches))):
        ratio, shift = member(whitened[batch], context[batch])
        optimiser.zero_grad()
        torch.autograd.backward(_loss(ratio, shift, 1, 0 * batch) + _loss(ratio, shift, 2, families[batch]))
        optimiser.step()
        schedule.step()
    layers = [torch.cat([layer.weight.T, layer.bias[None]]).detach().numpy() for layer in member.layers]
    return [solve_triangular(root, member.discriminants.weight.detach().numpy().T), *layers, sketch]


def folds_of(samples: Sequence[Sample]) -> Array:
    """Whole sources where there are enough of them, and otherwise photographs."""
    sources = sorted({each.photo.source for each in samples})
    whole = len(sources) >= 2 * FOLDS
    return np.array([sources.index(each.photo.source) if whole else each.photo.place for each in samples]) % FOLDS


def fit_committee(
    samples: Sequence[Sample], steps: int, seed: int, monitor: Monitor
) -> tuple[Context, Committee, Array, Array]:
    """The last two results are the scores, [sample, twin, family], and the sketches, [sample, twin, direction]."""
    torch.manual_seed(seed)
    context, rows = rows_of(samples)
    folds = folds_of(samples)[rows.samples]
    members = [_fit_member(rows, np.flatnonzero(folds != fold), steps, (seed, fold), monitor) for fold in range(FOLDS)]
    committee = Committee(*(np.stack(arrays) for arrays in zip(*members, strict=True)))
    offsets, contexts = (each.reshape(-1, each.shape[-1]) for each in (rows.offsets, rows.context))

    def by_sample(by_member: Array) -> Array:
        unseen = by_member.reshape(FOLDS, len(folds), 3, -1)[folds, np.arange(len(folds))]
        sums = np.zeros((len(samples), *unseen.shape[1:]))
        np.add.at(sums, rows.samples, unseen)
        return sums / np.bincount(rows.samples)[:, None, None]

    return context, committee, by_sample(committee.scores(offsets, contexts)), by_sample(offsets @ committee.sketches)
