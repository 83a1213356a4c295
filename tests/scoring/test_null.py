"""The arithmetic from scores to p-values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mepesd_gui.scoring.null import FEWEST_POOLED, Null, Pool, log_t_tail
from mepesd_gui.statistics.interface import Scores

NULL = Null.of(np.array([[0.0, 1.0, 0.3, 0.5, 3.0, 1.0, 5.0]]))


def scores(values, distance=0.0):
    return Scores(np.reshape(values, (-1, 1)).astype(float), np.full((len(values), 1), distance))


def pooled(values, distance=0.0, null=NULL):
    return null.pooled(Pool.of(scores(values, distance), NULL.within)).item()


@given(t=st.floats(0, 12), freedom=st.floats(5, 400))
def test_the_quick_tail_is_near_students(t, freedom):
    assert log_t_tail(np.array(t), freedom) == pytest.approx(stats.t.logsf(t, freedom), rel=0.08)


@given(mean=st.floats(0.5, 20))
def test_with_many_files_only_the_tail_of_sources_is_left(mean):
    assert pooled([mean] * 2000) == pytest.approx(stats.t.logsf(mean / 0.3, 3), abs=0.35)


@given(st.integers(0, 999), st.integers(FEWEST_POOLED, 30), st.integers(1, 9))
def test_a_file_on_which_a_statistic_abstains_changes_nothing(seed, files, abstentions):
    values = np.random.default_rng(seed).normal(1, 2, files)
    assert pooled([*[np.nan] * abstentions, *values]) == pytest.approx(pooled(values))


def test_an_abstention_is_no_score_of_zero():
    assert NULL.files(scores([np.nan, 0])).ravel().tolist() == [np.inf, pytest.approx(np.log(0.5))]
    assert pooled([np.nan] * 9) == pooled([9] * (FEWEST_POOLED - 1)) == np.inf


@given(st.integers(0, 999), st.floats(0.1, 3))
def test_higher_scores_accuse_more_and_a_strange_source_less(seed, step):
    values = np.random.default_rng(seed).normal(2, 1, 12)
    assert pooled(values + step) < pooled(values) < pooled(values, distance=step)


def test_one_wild_file_does_not_decide_a_mean():
    assert pooled([0] * 19 + [1e6]) > np.log(0.05)


def test_peers_move_the_centre_and_narrow_the_null_only_if_they_agree():
    def among(means):
        return NULL.among(Pool.stacked([Pool.of(scores([each] * 50), NULL.within) for each in means]))

    alike, scattered = among([1.0] * 30), among(np.linspace(-2, 4, 30))
    assert pooled([1] * 50, null=alike) > np.log(0.3) > pooled([1] * 50)
    assert pooled([3] * 50, null=alike) < np.log(1e-4) and pooled([3] * 50, null=scattered) > np.log(0.05)
    assert among([1.0] * 6) is NULL
