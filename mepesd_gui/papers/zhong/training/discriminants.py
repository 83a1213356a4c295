"""Fit the discriminant backbone of the extractor."""

import numpy as np
import torch
from scipy.linalg import solve

from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.pixel_model import PixelModel
from mepesd_gui.networks.runtime import run_batched, to_weights
from mepesd_gui.networks.weights import ModelSet, Weights
from mepesd_gui.papers.zhong.description import estimator_for
from mepesd_gui.papers.zhong.map_weighted import map_weighted_features
from mepesd_gui.papers.zhong.maps import MAP_PAYLOAD, extractor_maps
from mepesd_gui.papers.zhong.networks.discriminants import Discriminants
from mepesd_gui.papers.zhong.networks.extractor import FEATURES
from mepesd_gui.papers.zhong.training.twin_features import twin_features
from mepesd_gui.papers.zhong.training.vote_fitting import fit_vote
from mepesd_gui.records.arrays import Array, keyed_rng
from mepesd_gui.records.models import PIXEL_MODEL
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings

_LOSSLESS_PAYLOAD = 0.3  # below the paper's 0.4, so that the discriminants also suit the small payloads
# The rest were chosen on held-back images.
_SUBSPACE = 500
_COVERS_A_STATISTIC = 4  # with fewer covers the subspaces shrink, or they would be learned by heart
_RIDGE = 5e-4  # times the mean variance of a statistic
_GAIN = 1.5  # a deviation of the covers, in the units of the tanh
_SUREST = 0.4  # the other stego images, mostly busy ones, look like covers


def fit_discriminants(
    twins: Array, maps: str, pixel_model: PixelModel | None, seed: int, monitor: Monitor
) -> Discriminants:
    """`twins` is [cover, itself or its twin, statistic]. Small payloads spread as covers do, so only covers whiten."""
    means, statistics = twins.mean(axis=0), twins.shape[2]
    centred, shift = twins[:, 0] - means[0], means[1] - means[0]
    covariance = centred.T @ centred / len(centred)
    covariance[np.diag_indices(statistics)] += _RIDGE * covariance.diagonal().mean() + 1e-12
    size, rng = min(_SUBSPACE, len(twins) // _COVERS_A_STATISTIC, statistics), keyed_rng("subspaces", seed)
    network = Discriminants(maps, statistics, size, pixel_model.settings if pixel_model else None)
    for number in monitor.each("Fitting discriminants", range(FEATURES)):
        columns = np.sort(rng.choice(statistics, size, replace=False))
        weights = solve(covariance[np.ix_(columns, columns)].astype(np.float64), shift[columns], assume_a="pos")
        network.columns[number] = torch.from_numpy(columns)
        network.weights[number] = torch.from_numpy(_GAIN * weights / np.sqrt(weights @ shift[columns] + 1e-12))
    network.centre.copy_(torch.from_numpy(means[0]))
    midway = run_batched(network, twins.reshape(-1, statistics), batch=4).mean()
    with torch.no_grad():  # the score is the mean feature, less its value midway between the classes
        network.classifier.weight.zero_()[1] = 1 / FEATURES
        network.classifier.bias.zero_()[1] = -float(midway)
    if network.pixel_model and pixel_model:
        network.pixel_model.load_state_dict(pixel_model.state_dict())
    return network


def train_discriminants(
    settings: TrainingSettings, training: list[Picture], held: list[Picture], device: str, monitor: Monitor
) -> tuple[Weights, str]:
    """The model, and its figures on the held-back images."""
    models, maps, jpeg = ModelSet(settings.base), settings.variant.maps, isinstance(training[0], Jpeg)
    describer = describer_for(models, device)
    pixel_model = None if jpeg else describer.network("pixel-model")

    def describe(picture: Picture) -> Array:
        [weights] = extractor_maps(maps, estimator_for(describer, picture), [picture])
        return map_weighted_features(picture, weights, describer, PIXEL_MODEL)

    recipe = " ".join([maps, *map(models.sha256, ["jpeg-estimator"] if jpeg else ["estimator", "pixel-model"])])
    payload = MAP_PAYLOAD if jpeg else _LOSSLESS_PAYLOAD
    covers = [(each, MAP_PAYLOAD) for each in held] + [(each, payload) for each in training]
    described = twin_features(covers, describe, recipe, settings.seed, settings.checkpoint, monitor)
    held_twins, twins = np.split(described, [len(held)])
    network = fit_discriminants(twins, maps, pixel_model, settings.seed, monitor)
    stegos, held_features = (
        run_batched(network, rows, batch=4) for rows in (twins[:, 1], np.concatenate(list(held_twins)))
    )
    figures, facts = fit_vote(network, stegos, _SUREST, held_features)
    return to_weights(network, **facts), figures
