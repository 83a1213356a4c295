from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from mepesd_gui.embedding.methods import embed
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.interface import VOTES
from mepesd_gui.papers.zhong.description import backbone_label, extracted, extractor_name
from mepesd_gui.papers.zhong.evaluation import evaluate
from mepesd_gui.papers.zhong.second_opinions import Extractor
from mepesd_gui.papers.zhong.training.discriminants import fit_discriminants
from mepesd_gui.papers.zhong.training.twin_features import twin_features
from mepesd_gui.papers.zhong.training.vote_fitting import fit_vote, twin_error
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import Cancelled, MepesdError
from mepesd_gui.records.experiments import EvaluationSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings, Variant
from mepesd_gui.training.total_error import total_error
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.train import train
from tests.support.samples import encoded, photo, write


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(WorkerPool, "call", lambda _, function, *arguments: function(*arguments))
    covers = write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(20)})
    return TrainingSettings((covers,), tmp_path / "out", "extractor", workers=1)


def test_discriminants_come_near_the_best_error_and_stego_collects_more_votes():
    rng = np.random.default_rng(0)
    twins = (rng.standard_normal((1500, 2, 16)) + [[0], [0.5]]).astype(np.float32)  # 2 deviations apart: error 0.159
    network = fit_discriminants(twins[:1000], "none", None, 0, Monitor())
    stegos, held = (network(torch.from_numpy(rows)).numpy() for rows in (twins[:1000, 1], twins[1000:].reshape(-1, 16)))
    assert 0.13 < total_error(held[0::2].mean(axis=1), held[1::2].mean(axis=1)) < 0.19
    assert twin_error(network, held) < 0.25  # its threshold lies midway between the classes' saturated features
    figures, facts = fit_vote(network, stegos, 1.0, held)
    assert int(figures.split()[-1]) > 2 * facts["cover_votes"] > 0


def test_trained_discriminants_stand_alone_and_are_named(settings):
    train(replace(settings, variant=Variant(backbone="discriminants")), Monitor())
    models, picture = ModelSet(settings.out), Raster(np.asarray(photo(50))[None])
    assert backbone_label(models, "grey") == models.card("extractor")["Backbone"] == "map-weighted discriminants"
    own, shipped = models.load("extractor").arrays, models.load("pixel-model").arrays
    assert all(np.array_equal(own[f"pixel_model.{name}"], array) for name, array in shipped.items())
    features = extracted(Describer(models), picture)
    assert features.shape == (1, 1000) and features.std() > 0


def test_colour_has_its_own_extractor_unless_only_a_grey_one_was_chosen(settings, tmp_path):
    def names(models):
        return [extractor_name(models, domain) for domain in ("grey", "colour", "jpeg")]

    assert names(ModelSet()) == ["extractor", "colour-extractor", "jpeg-extractor"]
    assert names(model_library.paper_models()) == ["extractor", "extractor", "jpeg-extractor"]
    covers = write(tmp_path / "colour", {f"{n}.png": encoded(photo(n, (128, 128), "RGB")) for n in range(20)})
    chosen = replace(settings, covers=(covers,), part="colour-extractor", steps=2, base=Path("paper"))
    train(replace(chosen, variant=Variant(backbone="xunet")), Monitor())
    models = ModelSet(settings.out)
    assert [backbone_label(models, domain) for domain in ("grey", "colour")] == ["the paper's network", "XuNet"]
    assert extracted(Describer(models), decode((covers / "0.png").read_bytes())).shape == (1, 128)
    measured = EvaluationSettings(
        covers, tmp_path / "e", "extractor", ("vote",), ("images",), (0.4,), models=settings.out
    )
    for colour, backbone in ((True, "XuNet"), (False, "the paper's network")):
        evaluate(replace(measured, colour=colour), Monitor())
        assert f"({backbone})" in (measured.out / "results.md").read_text()
    assert len(list(measured.out.glob("scores/cover*"))) == 2
    with pytest.raises(MepesdError, match="colour images; found 0"):
        evaluate(replace(measured, covers=settings.covers[0], colour=True), Monitor())


def test_describing_resumes_unless_the_recipe_changed(tmp_path):
    covers, seen, monitor = [(Raster(np.asarray(photo(number))[None]), 0.4) for number in range(4)], [], Monitor()

    def describe(picture):
        seen.append(picture.digest())
        if len(seen) == 4:
            monitor.cancel()
        return picture.planes[0, 0]

    with pytest.raises(Cancelled):
        twin_features(covers, describe, "a", 0, tmp_path / "x", monitor)
    resumed = twin_features(covers, describe, "a", 0, tmp_path / "x", Monitor())
    assert len(seen) == len(set(seen)) == 8
    assert np.array_equal(twin_features(covers, describe, "b", 0, tmp_path / "x", Monitor()), resumed)
    assert len(seen) == 16


def test_training_continues_from_the_shipped_network_and_the_teacher_changes_it(settings, tmp_path):
    parent, settings = model_library.paper_models(), replace(settings, steps=2, continued=True)
    train(settings, Monitor())
    train(replace(settings, out=tmp_path / "taught", taught=True), Monitor())
    before, after, taught = (
        models.load("extractor").arrays["stages.1.0.weight"]
        for models in (parent, ModelSet(settings.out), ModelSet(tmp_path / "taught"))
    )
    assert 0 < np.abs(after - before).max() < 0.1 * before.std()
    assert not np.array_equal(after, taught)
    assert ModelSet(settings.out).card("extractor")["Continued from"].startswith(parent.sha256("extractor"))


@pytest.mark.parametrize(
    "choices",
    [
        {"continued": True, "part": "detector"},
        {"continued": True, "variant": Variant(fusions=1)},
        {"taught": True, "part": "estimator"},
        {"taught": True, "variant": Variant(backbone="discriminants")},
        {"minutes": 1, "steps": 5},
        {"minutes": 1, "variant": Variant(backbone="srmq1")},
    ],
)
def test_choices_that_would_be_ignored_are_refused(tmp_path, choices):
    with pytest.raises(MepesdError, match="--continue|--teach|--minutes"):
        train(TrainingSettings((tmp_path,), tmp_path / "out", **{"part": "extractor"} | choices), Monitor())


def test_rankings_never_mix_domains(mepesd, tmp_path, monkeypatch):
    def images(user, first, count, kind):
        return {f"{user}/{n}.{kind}": encoded(photo(n, (128, 128)), kind) for n in range(first, first + count)}

    files = images("ana", 0, 3, "jpeg") | images("ana", 3, 1, "png") | images("bo", 4, 2, "jpeg")
    files |= images("cy", 6, 4, "png") | images("di", 10, 2, "jpeg")
    case = tmp_path / "case.mepesd"
    mepesd("import", case, write(tmp_path / "evidence", files))
    monkeypatch.setattr(WorkerPool, "call", lambda _, function, *arguments: function(*arguments))
    analyse(case, AnalysisSettings("extractor", workers=1, searches=0), Monitor())

    def ranked(domain):
        shown = overview(case, "extractor", "vote", domain)
        assert shown.scope.backbone == "map-weighted discriminants" and "ranked apart" in shown.scope.sentence
        return {row.user.name for row in shown.rows if row.rank}

    assert ranked(None) == ranked("jpeg") == {"ana", "bo", "di"} and ranked("grey") == {"ana", "cy"}
    with pytest.raises(MepesdError, match="no lossless colour images"):
        ranked("colour")


@pytest.mark.real_data
@pytest.mark.parametrize("jpeg", [False, True])
def test_the_shipped_vote_tells_stego_from_covers(data, jpeg):
    describer, gains = Describer(ModelSet()), []
    for path in sorted((data / "bows2/test").iterdir())[::60]:
        cover = decode(encoded(Image.open(path), "JPEG", quality=80) if jpeg else path.read_bytes())
        twin = embed(DOMAINS[cover.domain].reference.method, cover, 0.4, np.random.default_rng(len(gains)))
        gains.append(np.subtract(*(Extractor().read(each, describer, None)[VOTES] for each in (twin, cover))))
    assert np.mean(gains) > 100
