"""The second stage, on vectors drawn from the shipped references themselves."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from mepesd_gui.detectors.fld_ensemble import best_subspace, fit_ensemble, total_error
from mepesd_gui.detectors.measure import detector_for
from mepesd_gui.detectors.vote import GaussianVote
from mepesd_gui.experiments.protocol import COVER, Ranker, run_trials
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.experiments import EvaluationSettings
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring import outliers
from mepesd_gui.scoring.budget import threshold
from mepesd_gui.scoring.verdicts import judge

GENERAL, KNOWN = detector_for(ModelSet(), "grey").references_for("grey")


def user(key, images=60, amount=0.0, offset=0.0):
    rng = np.random.default_rng(key)
    vectors = rng.multivariate_normal(KNOWN.mean + amount * KNOWN.shifts[0] + offset, KNOWN.within, images)
    shifts = {"s-uniward": np.append(KNOWN.shifts[0], [0, 0])}
    return [
        Measurement(
            f"{key}/{number}", "grey", True, 1.0, vector, rng.normal(size=2), shifts=shifts if number < 6 else {}
        )
        for number, vector in enumerate(vectors)
    ]


def findings(users, false_alarm=0.05):
    return list(
        judge(dict(enumerate(users)), partial(detector_for, ModelSet()), false_alarm, Monitor()).findings.values()
    )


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


def test_the_guilty_are_leads_and_the_rest_are_cleared():
    found = findings([user(key, amount=float(key < 3)) for key in range(20)])
    assert [each.verdict for each in found] == ["lead"] * 3 + ["nothing-found"] * 17
    assert found[0].family == "s-uniward" and found[5].caught["s-uniward"] <= 0.4


def test_innocent_cases_rarely_show_a_lead():
    assert (
        sum(
            any(each.verdict == "lead" for each in findings([user((case, key)) for key in range(8)]))
            for case in range(40)
        )
        <= 3
    )


def test_other_sources_rarely_make_a_lead():
    offsets = np.random.default_rng(0).multivariate_normal(GENERAL.mean - KNOWN.mean, GENERAL.between, 30)
    peers = [user(key) for key in range(9)]
    assert (
        sum(
            findings([user(100 + key, 200, offset=offset), *peers])[0].verdict == "lead"
            for key, offset in enumerate(offsets)
        )
        <= 1
    )


def test_a_case_of_only_guilty_users_clears_nobody():
    assert "nothing-found" not in {each.verdict for each in findings([user(key, amount=1) for key in range(12)])}


def test_one_wild_image_makes_no_lead():
    images = user(0, 20)
    images[0] = replace(images[0], vector=images[0].vector + 500 * KNOWN.shifts[0], tests=np.array([99.0, 99.0]))
    assert findings([images])[0].verdict != "lead"


def test_too_little_is_inconclusive_with_a_reason():
    few, drawn = findings([user(0, 2), [replace(image, photograph=False) for image in user(1)]])
    assert few.verdict == drawn.verdict == "inconclusive"
    assert "too few images" in few.reason and "screenshots" in drawn.reason


@given(order=st.permutations(range(12)), copies=st.integers(1, 3))
def test_scores_depend_on_neither_order_nor_duplicates(order, copies):
    users = [user(key, 8) for key in range(12)]
    plain, shuffled = findings(users), findings([users[key][::-1] * copies for key in order])
    assert [each.score for each in shuffled] == pytest.approx([plain[key].score for key in order])


def test_the_threshold_counts_users_and_the_rate():
    assert threshold(1, 0.1) == pytest.approx(1) and threshold(100, 0.01) == pytest.approx(4)


@pytest.mark.parametrize("ranker", [outliers.clustering_scores, outliers.outlier_factors])
@given(seed=st.integers(0, 999), users=st.integers(12, 40))
def test_an_outlier_ranks_first(ranker, seed, users):
    means = np.random.default_rng(seed).normal(size=(users, 5))
    means[seed % users] += 12
    assert ranker(pdist(means)).argmax() == seed % users


def test_the_ensemble_nears_the_best_possible_error():
    rng = np.random.default_rng(0)
    covers, stegos = (
        rng.normal(size=(2, 2400, 60)) + np.array([0, 2 / 60**0.5])[:, None, None]
    )  # two deviations apart: 0.159
    ensemble = fit_ensemble(covers[:1200], stegos[:1200], best_subspace(covers[:1200], stegos[:1200], rng), rng)
    assert 0.13 < total_error(ensemble.votes(covers[1200:]), ensemble.votes(stegos[1200:])) < 0.2
    assert total_error(np.zeros(5), np.zeros(5)) == 0.5 and total_error(np.zeros(5), np.ones(5)) == 0


def test_the_protocol_gives_chance_without_a_signal_and_certainty_with_one(tmp_path):
    covers = np.random.default_rng(0).normal(size=(300, 1))
    settings = EvaluationSettings(
        tmp_path, tmp_path, "combined", ("pooled",), ("payloads",), (0.1, 0.4), users=10, images=20, trials=300
    )
    chance, certain = run_trials(
        {COVER: covers, "s-uniward@0.1": covers, "s-uniward@0.4": covers + 3},
        np.mean,
        {"pooled": Ranker(np.array)},
        settings,
        Monitor(),
    )
    assert chance.low < 0.1 < chance.high < 0.2
    assert certain.rate == 1 and certain.low < 1
