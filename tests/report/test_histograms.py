import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.records.results import UserDetail
from mepesd_gui.records.votes import MOST_VOTES, Abstention, Votes
from mepesd_gui.report.histograms import score_histogram, vote_histogram
from mepesd_gui.report.sections.pictures import histograms

SOME_VOTES = st.lists(st.integers(0, MOST_VOTES), min_size=1, max_size=40).map(np.array)
SCORES = UserDetail({}, np.array([0.5, 3.0]), np.array([0.0, -1.0, 1.0]))


@given(SOME_VOTES, SOME_VOTES, SOME_VOTES)
def test_every_photo_is_in_one_bar_and_no_bar_covers_another(own, others, again):
    made = vote_histogram(Votes(own, others, again, "jpeg", 3))
    assert made.span == (0, MOST_VOTES) and [each.shares.sum() for each in made.series] == pytest.approx([100] * 3)
    bars = np.array(sorted(bar for each in made.series for bar in zip(each.lefts, each.rights, strict=True)))
    assert np.all(bars[1:, 0] >= bars[:-1, 1] - 1e-9)


def test_a_person_alone_in_a_case_still_has_a_histogram_of_scores():
    [series] = score_histogram(UserDetail({}, np.array([1.0]), np.zeros(0))).series
    assert series.name == "This person" and series.shares.sum() == 100


def test_the_report_draws_the_windows_votes_or_gives_its_reason():
    votes = Votes(np.array([900]), np.array([10]), np.array([1000]), "jpeg", 3)
    _, drawn = histograms(SCORES, votes)
    assert drawn.caption == vote_histogram(votes).caption and "With test data added" in drawn.svg
    [scores] = histograms(SCORES, Votes(abstention=Abstention.BLIND))
    assert "cannot judge this source" in scores.caption
