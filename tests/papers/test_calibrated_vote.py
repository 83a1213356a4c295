"""The calibrated vote on made-up margins, where the part of the source and the part of hiding are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.calibrated_vote import calibrated_votes, voting_models
from mepesd_gui.papers.like_sources import MOST_OWN, Photo, own_sample, peer_samples
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.votes import MOST_VOTES, Abstention

# A history, such as an earlier save, that raises the mean margin as hiding does, but each feature by its own amount.
HISTORY = 1 + 0.3 * np.random.default_rng(0).normal(size=MOST_VOTES)


def photos_of(owner, count=12, stratum="jpeg-coarse", table="a"):
    return [Photo(f"{number}/{owner}", owner, "jpeg", stratum, False, table) for number in range(count)]


def margins(photo, shift=3.0, hidden=0.0, noise=0.4):
    rng = np.random.default_rng(list(photo.key.encode()))
    plain = rng.uniform(2, 6) * HISTORY + rng.normal() + noise * rng.normal(size=MOST_VOTES) + hidden
    return np.stack([plain, plain + shift])


def votes_with(own=None, peers=5, **everyone):
    def read(photos):
        return [margins(each, **everyone | (own or {} if each.owner == 0 else {})) for each in photos]

    others = [photo for owner in range(1, peers + 1) for photo in photos_of(owner)]
    return calibrated_votes(photos_of(0, 24), others, ModelSet(), read)


def test_a_history_that_gets_every_plain_vote_is_taken_out_and_hiding_is_not():
    plain = GaussianVote.of(ModelSet().load("jpeg-extractor").arrays)
    assert np.median([plain.votes(np.tanh(margins(photo)[0])) for photo in photos_of(0)]) > 900
    innocent, hider = votes_with(), votes_with({"hidden": 3})
    assert np.mean(innocent.own >= 900) < 0.1 and np.mean(innocent.others >= 900) < 0.05
    assert np.median(innocent.own) < 100 and np.median(innocent.re_embedded) > 800
    assert np.median(hider.own) > 800 and hider.left_out == innocent.left_out
    assert np.array_equal(hider.others, innocent.others) and hider.peers == 5


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ({"peers": 3}, Abstention.NO_PEERS),
        ({"shift": 0.1}, Abstention.BLIND),
        ({"shift": 0.0}, Abstention.BLIND),
        ({"own": {"shift": 0.1}}, Abstention.BLIND),
        ({"own": {"noise": 2}}, Abstention.UNLIKE),
    ],
)
def test_there_are_no_votes_where_they_would_mislead(case, reason):
    votes = votes_with(**case)
    assert votes.abstention is reason and not len(votes.own) and not len(votes.others)


def test_photos_that_cannot_be_read_are_left_out():
    others = [photo for owner in range(1, 6) for photo in photos_of(owner)]

    def without(*owners):
        return calibrated_votes(
            photos_of(0), others, ModelSet(), lambda photos: [None if p.owner in owners else margins(p) for p in photos]
        )

    assert without(1).peers == 4
    assert (without(1, 2).abstention, without(0).abstention) == (Abstention.NO_PEERS, Abstention.FEW_PHOTOS)


def test_nothing_is_read_without_people_of_a_like_source():
    others = [photo for owner in range(1, 6) for photo in photos_of(owner, stratum="jpeg-fine")]
    assert calibrated_votes(photos_of(0), others, ModelSet(), None).abstention is Abstention.NO_PEERS


def test_the_shipped_discriminants_stand_in_for_the_papers_network():
    paper = model_library.paper_models()
    assert (voting_models(paper, "grey"), voting_models(paper, "jpeg")) == (ModelSet(), paper)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 14), st.booleans()), max_size=300), st.randoms())
def test_peers_share_the_source_and_no_photo_whatever_the_order(held, random):
    own = own_sample([Photo(str(key), 0, "jpeg", "jpeg-coarse", False, "a") for key in range(40, 80)])
    others = [Photo(str(key), owner, "jpeg", "jpeg-coarse", large, "a") for key, owner, large in held]
    samples = peer_samples(own, others)
    keys = [photo.key for sample in (own, *samples) for photo in sample]
    assert len(own) == MOST_OWN and len(keys) == len(set(keys))
    assert all({(photo.owner, photo.full_size) for photo in sample} == {(sample[0].owner, False)} for sample in samples)
    random.shuffle(others)
    assert peer_samples(own, others) == samples
