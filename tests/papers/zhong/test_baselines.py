"""Zhong et al.'s baselines, and the suites for their tables, at toy size."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong import protocol
from mepesd_gui.papers.zhong.description import extracted
from mepesd_gui.papers.zhong.evaluation import evaluate
from mepesd_gui.papers.zhong.rich_model import srmq1_features
from mepesd_gui.papers.zhong.timing import gaussian_mmd
from mepesd_gui.papers.zhong.training.rich_model import fit_classifier
from mepesd_gui.papers.zhong.training.vote_fitting import twin_error
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.experiments import PAPER_PAYLOADS, EvaluationSettings
from mepesd_gui.records.methods import Target
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings, Variant
from mepesd_gui.training.lessons import turned
from mepesd_gui.workflows.train import train
from tests.support.samples import encoded, photo, write

SURFACE = (np.random.default_rng(0).integers(-2, 3, (48, 64)).cumsum(0).cumsum(1) // 8 + 128).astype(np.uint8)


@pytest.fixture
def covers(tmp_path, monkeypatch):
    monkeypatch.setattr(WorkerPool, "call", lambda _, function, *arguments: function(*arguments))
    return write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(20)})


def test_srmq1_agrees_with_sealwatch_in_a_sum_that_ignores_the_order_of_bins():
    features = srmq1_features(SURFACE)
    assert len(features) == 12_753 and features.sum() == pytest.approx(45)
    assert np.square(features).sum() == pytest.approx(2.34441, rel=1e-3)


@settings(max_examples=6)
@given(st.integers(0, 7), st.booleans())
def test_srmq1_ignores_turns_and_negation(turn, negated):
    changed = turned(255 - SURFACE if negated else SURFACE, turn)
    np.testing.assert_allclose(srmq1_features(changed), srmq1_features(SURFACE), atol=1e-7)


def test_the_ridge_classifier_nears_the_best_error_whatever_the_features_scales():
    rng = np.random.default_rng(0)
    twins = (rng.standard_normal((900, 2, 16)) + [[0], [0.5]]) * [0, *np.logspace(-4, 2, 15)]  # the best is 0.166
    assert 0.13 < twin_error(fit_classifier(twins[:200].astype(np.float32)), twins[200:].reshape(-1, 16)) < 0.2


def test_mdnnsd_trains_both_its_classifiers(covers, tmp_path):
    chosen = TrainingSettings((covers,), tmp_path / "1", "extractor", variant=Variant(backbone="mdnnsd"), workers=1)
    train(replace(chosen, steps=1), Monitor())
    train(replace(chosen, out=tmp_path / "2", variant=Variant(), base=chosen.out, continued=True, steps=1), Monitor())
    before, after = (ModelSet(tmp_path / name).load("extractor").arrays for name in "12")
    for name in ("layers.0.weight", "payload_classifier.weight", "classifier.weight"):
        assert not np.array_equal(before[name], after[name])
    assert extracted(Describer(ModelSet(chosen.out)), Raster(SURFACE[None])).shape == (1, 320)


def test_srmq1_is_fitted_then_measured_on_single_images_by_clustering_and_for_time(covers, tmp_path):
    models, out = tmp_path / "models", tmp_path / "out"
    train(TrainingSettings((covers,), models, "extractor", variant=Variant(backbone="srmq1"), workers=1), Monitor())
    suites = ("payloads", "images", "time")
    chosen = EvaluationSettings(covers, out, "extractor", ("mmd-clustering",), suites, (0.4,), 3, 4, 2, models=models)
    printed = evaluate(chosen, Monitor())
    assert all(text in printed for text in ("mmd-clustering | first", "classifier | right", "Gaussian kernel"))
    assert "(SRMQ1)" in (out / "results.md").read_text() and "Gaussian vote" in (out / "times.md").read_text()
    with pytest.raises(MepesdError, match="images suite needs the extractor"):
        evaluate(replace(chosen, detector="residuals"), Monitor())
    with pytest.raises(MepesdError, match="--quality"):
        evaluate(replace(chosen, suites=("mixed-by-payload",), quality=80), Monitor())


def test_figures_9_and_12_run_at_every_payload(tmp_path):
    chosen = EvaluationSettings(
        tmp_path, tmp_path, "extractor", (), ("mixed-by-payload", "many-by-payload"), users=10, trials=2
    )
    rows = {protocol.COVER: np.zeros((5, 1))}
    rows |= {
        target: np.full((5, 1), target.payload) for each in protocol.conditions(chosen) for target, _ in each.mixture
    }
    rates = protocol.run_trials(rows, np.mean, {"mean": protocol.Ranker(np.array, 0.15)}, chosen, Monitor())
    found = {(rate.condition, rate.measure): rate.rate for rate in rates}
    for payload in PAPER_PAYLOADS:
        assert found[f"five methods at {payload}", "first"] == 1
        assert found[f"3 guilty at {payload}", "guilty flagged"] == (payload > 0.15)
        assert found[f"0 guilty at {payload}", "innocents flagged"] == 0


def test_single_images_are_right_on_their_own_side_of_zero(tmp_path):
    chosen = EvaluationSettings(tmp_path, tmp_path, "extractor", (), ("images",), (0.4,))
    scores = {protocol.COVER: np.array([-1, 1, np.nan]), Target("s-uniward", 0.4): np.array([2, 3, -1])}
    assert [rate.rate for rate in protocol.single_image_rates(scores, chosen)] == [0.75]


def test_the_gaussian_kernel_sees_a_user_who_differs_only_in_spread():
    users = np.random.default_rng(0).standard_normal((4, 100, 3)) * np.array([1, 1, 3, 1])[:, None, None]
    assert squareform(gaussian_mmd(users - users.mean(axis=1, keepdims=True))).mean(axis=1).argmax() == 2
