"""The vote, the rankers and the protocol."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from mepesd_gui.papers.zhong import outliers
from mepesd_gui.papers.zhong.protocol import COVER, Ranker, run_trials
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.experiments import EvaluationSettings
from mepesd_gui.records.methods import Target
from mepesd_gui.records.progress import Monitor


def test_the_vote_equals_equations_7_to_9():
    training, images = (
        [[1.0, 10.0, 5.0], [2.0, 14.0, 5.0], [6.0, 12.0, 5.0]],
        [[3.0, 12.5, 5.0], [9.0, 11.0, 5.0], [0.0, 20.0, 7.0]],
    )
    expected = [0, 0, 0]
    for feature in (0, 1):  # the third is constant and never votes
        column = [row[feature] for row in training]
        mean = sum(column) / 3
        deviation = math.sqrt(sum((x - mean) ** 2 for x in column) / 3)
        density = [
            math.exp(-0.5 * ((x - mean) / deviation) ** 2) / (deviation * math.sqrt(2 * math.pi))
            for x in column + [row[feature] for row in images]
        ]
        expected = [votes + (own > sum(density[:3]) / 3) for votes, own in zip(expected, density[3:], strict=True)]
    assert GaussianVote.fit(np.array(training)).votes(np.array(images)).tolist() == expected == [2, 1, 0]


@pytest.mark.parametrize("ranker", [outliers.clustering_scores, outliers.outlier_factors])
@given(seed=st.integers(0, 999), users=st.integers(12, 40))
def test_an_outlier_ranks_first(ranker, seed, users):
    means = np.random.default_rng(seed).normal(size=(users, 5))
    means[seed % users] += 12
    assert ranker(pdist(means)).argmax() == seed % users


def test_the_protocol_gives_chance_without_a_signal_and_certainty_with_one(tmp_path):
    covers = np.random.default_rng(0).normal(size=(300, 1))
    settings = EvaluationSettings(
        tmp_path, tmp_path, "combined", ("pooled",), ("payloads",), (0.1, 0.4), users=10, images=20, trials=300
    )
    chance, certain = run_trials(
        {COVER: covers, Target("s-uniward", 0.1): covers, Target("s-uniward", 0.4): covers + 3},
        np.mean,
        {"pooled": Ranker(np.array)},
        settings,
        Monitor(),
    )
    assert chance.low < 0.1 < chance.high < 0.2
    assert certain.rate == 1 and certain.low < 1
