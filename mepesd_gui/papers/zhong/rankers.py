"""The ways of ranking users by a second opinion's rows of [score, votes, features...]."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mepesd_gui.papers.interface import FEATURES, SCORE, VOTES
from mepesd_gui.papers.zhong import outliers
from mepesd_gui.papers.zhong.vote import vote_threshold
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import MepesdError


@dataclass(frozen=True)
class UserFeatures:
    images: int
    mean: Array
    variance: Array

    @classmethod
    def of(cls, rows: Array) -> "UserFeatures":
        return cls(len(rows), rows.mean(axis=0), rows.var(axis=0))


def rank_users(ranking: str, users: Sequence[UserFeatures], extractor_facts: Mapping[str, Any]) -> Array:
    """Higher is more suspicious. Votes are counted per image, so users need not hold equally many."""
    means = np.stack([user.mean for user in users])
    if ranking == "pooled":
        return means[:, SCORE]
    if ranking == "vote":
        return means[:, VOTES]
    if ranking == "vote-threshold":
        facts = extractor_facts["cover_votes"], extractor_facts["cover_votes_deviation"]
        return means[:, VOTES] - np.array([vote_threshold(*facts, user.images) for user in users])
    if len(users) > outliers.MOST_USERS:
        raise MepesdError(f"MMD compares every pair of users, and is limited to {outliers.MOST_USERS:,} of them.")
    if len(users) < 3:
        return np.zeros(len(users))
    deviation = np.sqrt(np.mean([user.variance for user in users], axis=0) + means.var(axis=0))
    distances = outliers.linear_mmd(means[:, FEATURES], deviation[FEATURES])
    return outliers.clustering_scores(distances) if ranking == "mmd-clustering" else outliers.outlier_factors(distances)
