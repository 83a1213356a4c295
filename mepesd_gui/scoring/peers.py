"""Adapt the shipped references to a case, using other users' images and what re-embedding did to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.detectors.learned.model import Reference
from mepesd_gui.records.arrays import Array
from mepesd_gui.scoring.null_mixture import Candidate, Pool, near_candidates, whitener_of

_FEWEST_PEERS = 6
_MOST_WITNESSES = 60
_KEPT_SHARE = 0.6
# How many images the shipped estimates count for, beside the case's own.
_WITHIN_PRIOR, _SHIFT_PRIOR = 600, 60


@dataclass(frozen=True)
class Peer:
    """Another user's images, less any that someone else also holds."""

    pool: Pool
    shifts: dict[int, Array]  # by target number: [image, vector]


def _core(peers: Sequence[Peer], general: Reference) -> list[Peer]:
    """The largest alike part of the peers. Other sources and users who hide data fall outside it."""
    images = np.median([len(peer.pool.deviations) for peer in peers])
    points = np.array([peer.pool.mean for peer in peers]) @ whitener_of(general.within / images + 0.1 * general.between)
    centre = np.median(points, axis=0)
    for _ in range(4):
        distances = ((points - centre) ** 2).sum(axis=1)
        limit = np.quantile(distances, _KEPT_SHARE)
        centre = points[distances <= limit].mean(axis=0)
    return [peer for peer, distance in zip(peers, distances, strict=True) if distance <= 1.5 * limit]


def case_candidates(references: list[Reference], peers: Sequence[Peer]) -> list[Candidate]:
    """Each reference again, centred on the peers and with their noise and their response to embedding."""
    if len(peers) < _FEWEST_PEERS:
        return []
    core = _core(peers, references[0])
    weights = np.minimum([len(peer.pool.deviations) for peer in core], 30)
    centre = np.average([peer.pool.mean for peer in core], axis=0, weights=weights)
    deviations = np.concatenate([peer.pool.deviations[:200] for peer in core]).astype(np.float64)
    witnesses = tuple(peer.pool for peer in peers[:_MOST_WITNESSES])
    candidates = []
    for reference in references:
        within = (deviations.T @ deviations + _WITHIN_PRIOR * reference.within) / (
            len(deviations) - len(core) + _WITHIN_PRIOR
        )
        within[-1, -1] = max(within[-1, -1], reference.within[-1, -1])  # the tail
        shifts = reference.shifts.copy()
        for target in {target for peer in core for target in peer.shifts}:
            measured = np.concatenate([peer.shifts[target] for peer in core if target in peer.shifts])
            shifts[target] = (measured.sum(axis=0) + _SHIFT_PRIOR * shifts[target]) / (len(measured) + _SHIFT_PRIOR)
        adapted = replace(reference, mean=centre, within=within, shifts=shifts)
        near = near_candidates(adapted, references[0], 1 + 1.5 / len(core), witnesses)
        candidates += near[1:] if reference.general else near
    return candidates
