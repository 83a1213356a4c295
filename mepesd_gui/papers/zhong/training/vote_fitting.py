"""Fit the vote's Gaussians to a trained extractor, and examine both on held-back twins."""

import numpy as np
import torch

from mepesd_gui.papers.zhong.networks.backbones import Backbone
from mepesd_gui.papers.zhong.networks.extractor import VOTE_ARRAYS
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import Array

_FEWEST_STEGOS = 8


def _scores(network: Backbone, features: Array) -> Array:
    """Above 0, the extractor says stego."""
    weights, bias = (each.detach().cpu().numpy() for each in (network.classifier.weight, network.classifier.bias))
    return features @ (weights[1] - weights[0]) + bias[1] - bias[0]


def twin_error(network: Backbone, twins: Array) -> float:
    """`twins` holds the features of a cover, then of its twin, and so on."""
    return float(np.mean((_scores(network, twins) > 0) != np.arange(len(twins)) % 2))


def fit_vote(network: Backbone, stegos: Array, share: float, held_twins: Array) -> tuple[str, dict[str, float]]:
    """Fit to this share of the stego features, the surest. Returns the card's figures, and the facts for MEPESD_u."""
    surest = np.argsort(-_scores(network, stegos))[: max(_FEWEST_STEGOS, int(share * len(stegos)))]
    vote = GaussianVote.fit(stegos[surest])
    for name, values in zip(VOTE_ARRAYS, (vote.mean, vote.deviation, vote.mean_density), strict=True):
        network.get_buffer(name).copy_(torch.from_numpy(values))
    covers, twins = vote.votes(held_twins[0::2]), vote.votes(held_twins[1::2])
    figures = (
        f"error {twin_error(network, held_twins):.3f} on {len(covers)} pairs at payload 0.4; votes an image: covers "
        f"{covers.mean():.0f}, stego {twins.mean():.0f}"
    )
    return figures, {"cover_votes": float(covers.mean()), "cover_votes_deviation": float(covers.std())}
