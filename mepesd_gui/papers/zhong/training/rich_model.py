"""Fit the SRMQ1 baseline's classifier."""

import numpy as np
import torch

from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.runtime import to_weights
from mepesd_gui.networks.weights import Weights
from mepesd_gui.papers.zhong.maps import MAP_PAYLOAD
from mepesd_gui.papers.zhong.networks.baselines import RichModel
from mepesd_gui.papers.zhong.rich_model import srmq1_features
from mepesd_gui.papers.zhong.training.twin_features import twin_features
from mepesd_gui.papers.zhong.training.vote_fitting import fit_vote
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import SRMQ1, TrainingSettings

_RIDGES = np.logspace(-5, 1, 13)  # times the mean eigenvalue
_TRIAL_SHARE = 5  # one pair in so many chooses the ridge


def _ridge_directions(twins: Array, ridges: Array) -> Array:
    """[feature, ridge]. There are more features than images, so this solves in the space of the images."""
    centred = (twins - twins.mean(axis=(0, 1))).reshape(-1, twins.shape[2])
    values, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    labels = vectors.T @ np.tile([-1.0, 1.0], len(twins))
    return centred.T @ (vectors @ (labels[:, None] / (values[:, None] + ridges * values.mean()))).astype(np.float32)


def fit_classifier(twins: Array) -> RichModel:
    """A ridge discriminant of standardised features. `twins` is [cover, itself or its twin, feature]."""
    centre, deviation = twins.mean(axis=(0, 1)), twins.std(axis=(0, 1))
    scale = 1 / np.where(deviation > 0, deviation, np.inf)
    standard = (twins - centre) * scale
    trial, rest = np.split(standard, [len(twins) // _TRIAL_SHARE])
    scores = trial @ _ridge_directions(rest, _RIDGES)
    best = ((scores[:, 1] - scores[:, 0]).mean(axis=0) / (scores.std(axis=(0, 1)) + 1e-12)).argmax()
    direction = _ridge_directions(standard, _RIDGES[best, None])[:, 0] * scale
    network = RichModel(len(direction))
    with torch.no_grad():
        network.classifier.weight.zero_()[1] = torch.from_numpy(direction)
        network.classifier.bias.zero_()[1] = -float(centre @ direction)
    return network


def train_rich_model(
    settings: TrainingSettings, training: list[Picture], held: list[Picture], monitor: Monitor
) -> tuple[Weights, str]:
    """The model, and its figures on the held-back images."""
    covers = [(each, MAP_PAYLOAD) for each in held + training]
    described = twin_features(
        covers, lambda picture: srmq1_features(picture.main_plane()), SRMQ1, settings.seed, settings.checkpoint, monitor
    )
    held_twins, twins = np.split(described, [len(held)])
    monitor.report("Fitting the classifier")
    network = fit_classifier(twins)
    figures, facts = fit_vote(network, twins[:, 1], 1.0, np.concatenate(list(held_twins)))
    return to_weights(network, **facts), figures
