"""Zhong et al.'s Table 4: how long each ranking takes to get from one case's features to its suspect."""

import time
from collections.abc import Callable
from itertools import combinations

import numpy as np

from mepesd_gui.papers.zhong import outliers
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import Array


def gaussian_mmd(users: Array) -> Array:
    """Between each two of [user, image, feature], condensed. The kernel's width is a usual distance between images."""
    spread = np.sqrt(2 * users.var(axis=(0, 1)).sum()) or 1
    scaled = (users - users.mean(axis=(0, 1))) / spread
    lengths = np.square(scaled).sum(axis=2)

    def likeness(first: int, second: int) -> float:
        return float(np.exp(2 * scaled[first] @ scaled[second].T - lengths[first][:, None] - lengths[second]).mean())

    own, pairs = [likeness(user, user) for user in range(len(users))], combinations(range(len(users)), 2)
    return np.sqrt([max(own[first] + own[second] - 2 * likeness(first, second), 0) for first, second in pairs])


def ranking_seconds(users: Array, vote: GaussianVote) -> dict[str, float]:
    """CPU seconds. The paper names no kernel; a linear one needs only each user's mean, and so hides MMD's cost."""
    rankings: dict[str, Callable[[], object]] = {
        "Gaussian vote": lambda: [vote.votes(images).sum() for images in users],
        "MMD with a linear kernel, and clustering": lambda: outliers.clustering_scores(
            outliers.linear_mmd(users.mean(axis=1), users.std(axis=(0, 1)))
        ),
        "MMD with a Gaussian kernel, and clustering": lambda: outliers.clustering_scores(gaussian_mmd(users)),
    }
    seconds = {}
    for name, rank in rankings.items():
        started = time.process_time()
        rank()
        seconds[name] = time.process_time() - started
    return seconds
