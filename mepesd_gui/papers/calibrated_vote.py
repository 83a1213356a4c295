"""Zhong et al.'s Gaussian vote, calibrated on one case by Progonov's re-embedding.

A photo's source and history move the extractor's features as far as hidden data does, so the paper's vote gives
most innocent messenger photos every vote. But hiding moves all the features alike, and a source moves each in its own
way. Other people's photos and their re-embedded twins show both, so the source's part can be taken out before the
paper's Gaussians count the votes. `python -m benchmarks votes` measures the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.interface import cached_weights
from mepesd_gui.papers.like_sources import Photo, own_sample, peer_samples
from mepesd_gui.papers.zhong.description import discriminant_margins, extractor_name
from mepesd_gui.papers.zhong.second_opinions import Extractor
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.training import DISCRIMINANTS
from mepesd_gui.records.votes import Abstention, Votes
from mepesd_gui.statistics.interface import Measure

# Fewer peers show too little of how sources differ: beside two or three, one innocent photo in seven got most votes.
_FEWEST_OWN, _FEWEST_PEERS, _FEWEST_PEER_PHOTOS = 5, 4, 20
_RIDGE = 1.0  # in the squared units of a margin
_STRANGEST = 1.3  # times the peers' median strangeness; a stranger photo gets no vote
_LEAST_SHIFT = 0.5  # that re-embedding must cause, in deviations of the peers' photos
_GAIN = 1.1  # a deviation of the peers' photos, in the units of a margin. The top tenth of the votes starts near 2.3.

# Gives each photo's margins as [as it is or re-embedded, feature], or None if it cannot be read.
ReadTwins = Callable[[Sequence[Photo]], Sequence[Array | None]]


class TwinMargins(Measure):
    """The discriminants' margins for a photo, and for the photo with the reference amount hidden in it."""

    name, label, domains = "twin-margins", "the features of the calibrated vote", Extractor.domains
    models = Extractor.models

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        method, payload = DOMAINS[picture.domain].reference.target
        twin = embed(method, picture, payload, keyed_rng(self.name, key))
        return np.stack([discriminant_margins(describer, each) for each in (picture, twin)])


def voting_models(models: ModelSet, domain: str) -> ModelSet:
    """Only discriminants can be calibrated, so the shipped ones stand in for any other backbone."""
    backbone = cached_weights(models, extractor_name(models, domain)).settings["network"]["backbone"]
    return models if backbone == DISCRIMINANTS else ModelSet()


@dataclass(frozen=True)
class _Discriminant:
    """Fisher's, between photos and their twins. Each array is [feature]."""

    centre: Array
    shift: Array
    weights: Array

    @classmethod
    def fit(cls, twins: Array) -> Self:
        means = twins.mean(axis=0)
        shift, spread = means[1] - means[0], np.concatenate(twins - means) / np.sqrt(2 * len(twins))
        # There are fewer photos than features, so the ridge is solved in its dual form.
        weights = shift - spread.T @ np.linalg.solve(spread @ spread.T + _RIDGE * np.eye(len(spread)), spread @ shift)
        return cls(means[0], shift, weights / (weights @ shift + 1e-12))

    def __call__(self, twins: Array) -> tuple[Array, Array]:
        """The scores as [photo, twin], where re-embedding adds about 1; and [photo], how strange each is besides."""
        scores = (twins - self.centre) @ self.weights
        return scores, (twins[:, 0] - self.centre - np.outer(scores[:, 0], self.shift)).std(axis=1)


def _compare(peers: Sequence[Array], read_own: Callable[[], Array], vote: GaussianVote, domain: str) -> Votes:
    """The person's own photos are read only if the vote can judge their peers'."""
    # Each peer is scored by a fit to the rest, so that they are as new to it as the person is.
    held_out = [
        _Discriminant.fit(np.concatenate([*peers[:number], *peers[number + 1 :]]))(twins)
        for number, twins in enumerate(peers)
    ]
    others, (scores, strangeness) = np.concatenate(peers), map(np.concatenate, zip(*held_out, strict=True))
    limit = _STRANGEST * np.median(strangeness)
    usual = strangeness <= limit
    centre, deviation = scores[usual, 0].mean(), scores[usual, 0].std()

    def is_blind(scores: Array) -> bool:
        return not np.median(scores[:, 1] - scores[:, 0]) > _LEAST_SHIFT * deviation > 0

    def votes(twins: Array, scores: Array) -> Array:
        margins = twins - twins.mean(axis=2, keepdims=True) + (_GAIN * (scores - centre) / deviation)[..., None]
        return vote.votes(np.tanh(margins))

    if is_blind(scores[usual]):
        return Votes(domain=domain, abstention=Abstention.BLIND)
    if len(own := read_own()) < _FEWEST_OWN:
        return Votes(domain=domain, abstention=Abstention.FEW_PHOTOS)
    own_scores, own_strangeness = _Discriminant.fit(others)(own)
    alike = own_strangeness <= limit
    if alike.sum() < max(_FEWEST_OWN, len(own) / 2):
        return Votes(domain=domain, abstention=Abstention.UNLIKE)
    if is_blind(own_scores[alike]):
        return Votes(domain=domain, abstention=Abstention.BLIND)
    as_they_are, re_embedded = votes(own[alike], own_scores[alike]).T
    theirs = votes(others[usual], scores[usual])[:, 0]
    return Votes(as_they_are, theirs, re_embedded, domain, len(peers), int(np.sum(~alike)))


def calibrated_votes(
    photos: Sequence[Photo], others: Sequence[Photo], models: ModelSet, read_twins: ReadTwins
) -> Votes:
    """Of one person's photos, beside the photos of other people who are presumed innocent."""

    def enough(peers: Sequence[Sequence[Photo] | Array]) -> bool:
        return len(peers) >= _FEWEST_PEERS and sum(map(len, peers)) >= _FEWEST_PEER_PHOTOS

    def read(samples: Sequence[Sequence[Photo]]) -> list[Array]:
        """Each sample as [photo, twin, feature]. They are read together, so that all workers have work."""
        every = [photo for sample in samples for photo in sample]
        found = dict(zip(every, read_twins(every), strict=True))
        return [np.array([found[photo] for photo in each if found[photo] is not None], float) for each in samples]

    if len(own := own_sample(photos)) < _FEWEST_OWN:
        return Votes(abstention=Abstention.FEW_PHOTOS)
    domain, samples = own[0].domain, peer_samples(own, others)
    peers = [twins for twins in read(samples) if len(twins)] if enough(samples) else []
    if not enough(peers):
        return Votes(domain=domain, abstention=Abstention.NO_PEERS)
    models = voting_models(models, domain)
    vote = GaussianVote.of(cached_weights(models, extractor_name(models, domain)).arrays)
    return _compare(peers, lambda: read([own])[0], vote, domain)
