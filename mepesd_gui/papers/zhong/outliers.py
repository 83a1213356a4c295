"""Rank users by how far their feature sets lie from the others': MMD, then clustering or LOF."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from mepesd_gui.records.arrays import Array

MOST_USERS = 5000  # the distances grow with the square of this
_NEIGHBOURS = 10


def linear_mmd(means: Array, deviation: Array) -> Array:
    """With a linear kernel, MMD is the distance between mean standardised features. Returns it condensed."""
    return np.asarray(pdist(means / np.where(deviation > 0, deviation, 1)))


def clustering_scores(distances: Array) -> Array:
    """Agglomerate by average linkage. A user scores the height at which they last joined a larger cluster."""
    merges = linkage(distances, "average")
    clusters, scores = [[user] for user in range(len(merges) + 1)], np.zeros(len(merges) + 1)
    for first, second, height, _ in merges:
        smaller, larger = sorted((clusters[int(first)], clusters[int(second)]), key=len)
        scores[smaller if len(smaller) < len(larger) else smaller + larger] = height
        clusters.append(smaller + larger)
    return scores + 1e-6 * squareform(distances).mean(axis=1)  # within a cluster, the farther first


def outlier_factors(distances: Array) -> Array:
    """The local outlier factor (Breunig et al., 2000)."""
    square = squareform(distances)
    np.fill_diagonal(square, np.inf)
    neighbours = np.argsort(square, axis=1)[:, : min(_NEIGHBOURS, len(square) - 1)]
    near = np.take_along_axis(square, neighbours, axis=1)
    density = 1 / (np.maximum(near, near[:, -1][neighbours]).mean(axis=1) + 1e-12)
    return density[neighbours].mean(axis=1) / density
