"""The calibration's fitter, on scores that were measured on the corpus, and the command that runs it."""

import numpy as np
import pytest

from mepesd_gui.networks.weights import ModelSet, read_weights
from mepesd_gui.records.domains import COARSE, FINE, JPEG
from mepesd_gui.scoring.calibration import Calibration, cells_of, signature
from mepesd_gui.scoring.null import Null, Pool
from mepesd_gui.statistics.interface import Scores
from mepesd_gui.statistics.registry import STATISTICS
from mepesd_gui.training.null_fitting import FEWEST_SOURCES, fit_nulls
from tests.support import FIXTURES
from tests.support.samples import FORMAT_1_MODELS, jpeg_users

FILTERS = STATISTICS["learned"].filters(ModelSet(), JPEG, FINE, "")


@pytest.fixture(scope="module")
def sources():
    """Made by `python -m benchmarks measured_scores`."""
    saved = read_weights(FIXTURES / "measured-scores.safetensors")
    ends = np.cumsum(saved.settings["files"])[:-1]
    values, controls = (np.split(saved.arrays[name].astype(float), ends) for name in ("values", "controls"))
    return list(map(Scores, values, controls))


def fitted(sources):
    return Null.of(np.array(list(fit_nulls(FILTERS, sources).values())))


def test_sources_that_the_fit_never_saw_fall_below_each_level_about_as_often_as_it_says(sources):
    pooled, files = [], []
    for fold in range(3):
        null = fitted([each for place, each in enumerate(sources) if place % 3 != fold])
        pooled += [null.pooled(Pool.of(each, null.within)) for each in sources[fold::3]]
        files += [null.files(each) for each in sources[fold::3]]
    pooled, files = (np.exp(each[np.isfinite(each)]) for each in (np.array(pooled), np.concatenate(files)))
    assert len(pooled) > 250 and len(files) > 4000
    assert 0.1 < np.mean(pooled < 0.2) < 0.3 and np.mean(pooled < 0.01) < 0.025
    assert 0.02 < np.mean(files < 0.05) < 0.08 and np.mean(files < 0.001) < 0.002


def test_an_edit_that_looks_like_hiding_widens_the_null(sources):
    edited = [Scores(each.values + 4, each.controls) for each in sources if len(each.values) >= 10][:6]
    before, after = fitted(sources), fitted(sources + edited)
    old, new = (np.median([null.pooled(Pool.of(each, null.within)) for each in edited]) for null in (before, after))
    assert new > old + 1 and (after.between > before.between).all()


def test_too_few_sources_give_no_null(sources):
    assert not fit_nulls(FILTERS, [each for each in sources if len(each.values) >= 5][: FEWEST_SOURCES - 1])


def test_the_shipped_calibration_was_measured_with_the_shipped_statistics():
    for stratum, row in cells_of(ModelSet()).items():
        for name, cell in row.items():
            [domain] = [each for each in STATISTICS[name].domains if stratum.startswith(each.name)]
            assert cell.signature == signature(STATISTICS[name], ModelSet(), domain)


def test_a_detector_that_was_never_measured_gets_a_wider_null():
    shipped, released = (
        Calibration(each).battery(JPEG, COARSE, "") for each in (ModelSet(), ModelSet(FORMAT_1_MODELS))
    )
    first = list(shipped.owners).index("learned")
    assert released.null.between[first] > shipped.null.between[first]
    assert released.null.between[:first].tolist() == shipped.null.between[:first].tolist()


def test_the_command_replaces_only_the_strata_that_its_corpus_covers(mepesd, tmp_path):
    few = jpeg_users(tmp_path / "few", ["a", "b"], 5)
    refused = mepesd("train", few, "--part", "calibration", "--out", tmp_path / "none", status=1)
    assert "at least 12 sub-folders" in refused.stderr
    corpus = jpeg_users(tmp_path / "corpus", [f"source-{number}" for number in range(FEWEST_SOURCES)], 6)
    mepesd("train", corpus, "--part", "calibration", "--out", tmp_path / "out")
    own, shipped = cells_of(ModelSet(tmp_path / "out")), cells_of(ModelSet())
    assert [stratum for stratum in own if own[stratum] != shipped[stratum]] == [COARSE]
    assert {cell.sources for cell in own[COARSE].values()} == {FEWEST_SOURCES}
