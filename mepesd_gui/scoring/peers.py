"""Adapt the shipped references to a case, using other users' images and what re-embedding did to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.nulls import Reference
from mepesd_gui.scoring.null_mixture import Component, Sample, near_components, whitener_of

FEWEST_PEERS = 6  # with fewer, one or two hiders would move their centre
_MOST_CONTROLS, _MOST_WEIGHT, _MOST_IMAGES = 60, 30, 200  # no one peer may dominate, nor many cost too much
_KEPT_SHARE, _CORE_REACH = 0.6, 1.5  # the share of peers that finds their centre, and how far past them the core goes
_CORE_SOURCE_SPREAD = 0.1  # of the general one: peers this close count as one source
_CENTRE_ERROR = 1.5  # times the variance of a plain mean, since the core was chosen
# How many images the shipped estimates count for, beside the case's own.
_WITHIN_PRIOR, _SHIFT_PRIOR = 600, 60


@dataclass(frozen=True)
class Peer:
    """Another user's images, less any that someone else also holds."""

    sample: Sample
    shifts: dict[int, Array]  # by test: [image, vector]


def _core(peers: Sequence[Peer], general: Reference) -> list[Peer]:
    """The largest alike part of the peers. Other sources and users who hide data fall outside it."""
    images = np.median([len(peer.sample) for peer in peers])
    points = np.array([peer.sample.mean for peer in peers]) @ whitener_of(
        general.within / images + _CORE_SOURCE_SPREAD * general.between
    )
    centre = np.median(points, axis=0)
    for _ in range(4):
        distances = ((points - centre) ** 2).sum(axis=1)
        limit = np.quantile(distances, _KEPT_SHARE)
        centre = points[distances <= limit].mean(axis=0)
    return [peer for peer, distance in zip(peers, distances, strict=True) if distance <= _CORE_REACH * limit]


def case_components(references: Sequence[Reference], peers: Sequence[Peer]) -> list[Component]:
    """Each reference again, centred on the peers and with their noise and their response to embedding."""
    if len(peers) < FEWEST_PEERS:
        return []
    core = _core(peers, references[0])
    weights = np.minimum([len(peer.sample) for peer in core], _MOST_WEIGHT)
    centre = np.average([peer.sample.mean for peer in core], axis=0, weights=weights)
    deviations = np.concatenate([peer.sample.deviations[:_MOST_IMAGES] for peer in core]).astype(np.float64)
    controls = tuple(peer.sample for peer in peers[:_MOST_CONTROLS])
    components = []
    for reference in references:
        within = (deviations.T @ deviations + _WITHIN_PRIOR * reference.within) / (
            len(deviations) - len(core) + _WITHIN_PRIOR
        )
        within[-1, -1] = max(within[-1, -1], reference.within[-1, -1])  # the tail
        shifts = reference.shifts.copy()
        for test in {test for peer in core for test in peer.shifts}:
            measured = np.concatenate([peer.shifts[test] for peer in core if test in peer.shifts])
            shifts[test] = (measured.sum(axis=0) + _SHIFT_PRIOR * shifts[test]) / (len(measured) + _SHIFT_PRIOR)
        adapted = replace(reference, mean=centre, within=within, shifts=shifts)
        near = near_components(adapted, references[0], 1 + _CENTRE_ERROR / len(core), controls)
        components += near[1:] if reference.general else near
    return components
