from dataclasses import replace

import numpy as np
import pytest

from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.papers.progonov import grid as progonov_grid
from mepesd_gui.papers.progonov.experiment import calibrate
from mepesd_gui.records.experiments import FEATURE_KINDS, CalibrationSettings, ErrorPoint
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.calibration_words import chance_error, conclusion
from mepesd_gui.report.experiments import grid_files
from mepesd_gui.training.total_error import total_error
from tests.support.samples import encoded, photo, write


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(WorkerPool, "call", lambda _, function, *arguments: function(*arguments))
    monkeypatch.setattr("mepesd_gui.papers.progonov.fld_ensemble._LEARNERS", 5)
    covers = write(tmp_path / "covers", {f"{number}.png": encoded(photo(number, (64, 64))) for number in range(30)})
    return CalibrationSettings(covers, payloads=(0.5,), splits=2, workers=1)


def test_the_grid_holds_every_single_calibration_and_resumes(settings, tmp_path, monkeypatch):
    grid = progonov_grid.calibrate_grid(settings, tmp_path / "out", Monitor())
    assert len({(each.embedder, each.re_embedder, each.paired, each.shared_key) for each in grid.points}) == 16 * 2 * 2
    for embedder, re_embedder, paired, shared in (("hugo", "mg", False, True), ("mipod", "hugo", True, False)):
        alone = replace(settings, embedder=embedder, re_embedder=re_embedder, paired=paired, shared_key=shared)
        assert grid.curves(embedder, re_embedder, paired, shared) == calibrate(alone, Monitor()).points
    assert np.std([point.error for point in grid.points]) > 0
    files = grid_files(grid)
    assert files["results.md"].count("| 50% |") - 4 == sum(name.endswith(".svg") for name in files) == 64
    plain = np.mean([each.error for each in grid.points if each.paired and each.features == "F_nc"])
    assert f"| Independent | Paired | 50% | {plain:.3f} |" in files["results.md"]
    monkeypatch.delattr(progonov_grid, "spam_rows")
    assert progonov_grid.calibrate_grid(settings, tmp_path / "out", Monitor()) == grid


@pytest.mark.parametrize("covers", [500, 2700])
def test_the_noise_that_re_embedding_adds_is_no_gain(covers):
    rng = np.random.default_rng(covers)
    noise = np.mean([total_error(*rng.random((2, covers // 10))) for _ in range(500)])
    assert chance_error(covers) == pytest.approx(noise, abs=0.006)
    points = [ErrorPoint(kind, 0.03, 0.495 if kind == "F_nc" else noise, 0.007) for kind in FEATURE_KINDS]
    assert "no clear difference" in conclusion(points, False, covers)


@pytest.mark.parametrize("option", [("--embedder", "mg"), ("--shared-key",), ("--save", "F_DF")])
def test_the_grid_refuses_options_that_it_would_ignore(mepesd, tmp_path, option):
    assert "--grid" in mepesd("calibrate", tmp_path, "--grid", *option, status=1).stderr


def test_the_best_use_is_the_lowest_curve_even_where_all_are_near_chance():
    points = [ErrorPoint(kind, 0.3, 0.28 if kind == "F_CC" else 0.36, 0.1) for kind in FEATURE_KINDS]
    assert "both before and after re-embedding. That gets 28.0%" in conclusion(points, False, 32)
