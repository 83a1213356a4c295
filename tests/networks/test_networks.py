import shutil

import pytest
import torch
from torch import nn

from mepesd_gui.networks import model_library
from mepesd_gui.networks.optimiser import Soap
from mepesd_gui.networks.runtime import full_precision, halving, mixed_precision, restore, to_weights
from mepesd_gui.networks.training import Lesson, train
from mepesd_gui.networks.weights import ModelSet, Weights, read_weights, save_model, shipped_folder
from mepesd_gui.papers.zhong.networks.estimator import Estimator
from mepesd_gui.records.errors import Cancelled, MepesdError, ModelError
from mepesd_gui.records.progress import Monitor
from tests.support.samples import FORMAT_1_MODELS


def test_the_optimiser_solves_a_badly_scaled_problem():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(6, 2), torch.randn(200, 6).cumsum(1) * torch.logspace(-1, 1, 6)
    targets, optimiser = inputs @ torch.randn(6, 2), Soap(layer.parameters(), 0)
    for step in range(500):
        loss = (layer(inputs) - targets).square().mean()
        loss.backward()
        optimiser.prepare(0.1 * (1 - step / 500))
        optimiser.step()
    assert loss < 1e-4 * targets.var()


def test_stopped_training_resumes_where_it_was(tmp_path):
    seen, monitor, layer = [], Monitor(), nn.Linear(2, 1)
    layer.settings = {}

    def draw(done, _):
        seen.append(round(20 * done))
        if len(seen) == 7:
            monitor.cancel()
        return [torch.ones(2)]

    lesson = Lesson(layer, draw, lambda inputs: layer(inputs).square().sum(), lambda: 0.0, 0.01)
    with pytest.raises(Cancelled):
        train(lesson, "x", 20, 0, tmp_path / "x.checkpoint", monitor)
    train(lesson, "x", 20, 0, tmp_path / "x.checkpoint", Monitor())
    assert seen == list(range(20))


def test_a_budget_in_minutes_counts_every_sitting(tmp_path, monkeypatch):
    seen, monitor, layer = [], Monitor(), nn.Linear(2, 1)
    layer.settings = {}
    monkeypatch.setattr("time.process_time", lambda: 6.0 * len(seen))

    def draw(done, _):
        seen.append(round(10 * done))
        if len(seen) == 4:
            monitor.cancel()
        return [torch.ones(2)]

    lesson = Lesson(layer, draw, lambda inputs: layer(inputs).square().sum(), lambda: 0.0, 0.01)
    with pytest.raises(Cancelled):
        train(lesson, "x", 3, 0, tmp_path / "x.checkpoint", monitor, minutes=1)
    assert train(lesson, "x", 3, 0, tmp_path / "x.checkpoint", Monitor(), minutes=1) == 10
    assert seen == list(range(10))


def test_batches_shrink_until_they_fit():
    def work(batch):
        if batch > 5:
            raise RuntimeError("CUDA out of memory")
        return batch

    assert halving(work, 64) == 4
    with pytest.raises(MepesdError, match="out of memory"):
        halving(lambda batch: work(9), 4)


@pytest.mark.parametrize("able", [False, True])
def test_mixed_precision_follows_the_cpu_and_can_be_suspended(monkeypatch, able):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: able)
    layer, inputs = nn.Linear(4, 4), torch.ones(4, 4)
    with mixed_precision(layer):
        assert layer(inputs).dtype == (torch.bfloat16 if able else torch.float32)
        with full_precision():
            assert layer(inputs).dtype == torch.float32


def test_a_model_survives_saving_and_refuses_tampering(tmp_path):
    network = Estimator(omega=0.2).eval()
    save_model(tmp_path, "estimator", to_weights(network), {"Data": "none"})
    inputs, models = torch.randn(1, 4, 64, 64), ModelSet(tmp_path)
    torch.testing.assert_close(restore(Estimator, models.load("estimator"))(inputs), network(inputs))
    with pytest.raises(ModelError, match="never overwritten"):
        save_model(tmp_path, "estimator", to_weights(network), {})
    path = models.path("estimator")
    path.write_bytes(path.read_bytes()[:-1] + b"x")
    with pytest.raises(ModelError, match="altered"):
        models.load("estimator")
    path.unlink()
    with pytest.raises(ModelError, match="missing"):
        models.load("estimator")


def test_a_newer_model_format_is_refused(tmp_path):
    save_model(tmp_path, "spam", Weights({}, {"format": 2}), {})
    with pytest.raises(ModelError, match="newer version"):
        read_weights(tmp_path / "spam.safetensors")


def test_shipped_models_are_small_and_have_cards():
    paths = list(shipped_folder().rglob("*.safetensors"))
    assert len(paths) > 9 and sum(path.stat().st_size for path in paths) < 30e6
    for path in paths:
        models = ModelSet(path.parent)
        assert path.with_suffix(".json").exists() and models.card(path.stem)["SHA-256"] == models.sha256(path.stem)
        assert models.sha256(path.stem) and {"Data", "Command", "On the held-back images"} <= set(
            models.card(path.stem)
        )


def test_the_hash_comes_from_the_record_and_the_card_is_free_to_change(tmp_path):
    save_model(tmp_path, "spam", Weights({}, {"a": 1}), {})
    (tmp_path / "spam.md").write_text("My own notes")
    assert ModelSet(tmp_path).load("spam").settings == {"a": 1}
    (tmp_path / "spam.md").unlink()
    assert ModelSet(tmp_path).load("spam").settings == {"a": 1}
    (tmp_path / "spam.json").write_text("[")
    with pytest.raises(ModelError, match="damaged"):
        ModelSet(tmp_path).load("spam")


def test_a_model_with_only_a_card_is_listed_inherited_and_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("MEPESD_DATA", str(tmp_path))
    released, new = tmp_path / "models/released", tmp_path / "models/new"
    shutil.copytree(FORMAT_1_MODELS, released)
    save_model(new, "spam", Weights({}, {}), {})
    model_library.inherit(ModelSet(released), new)
    assert model_library.saved_folders() == [new, released]
    for models in map(ModelSet, (new, released)):
        assert models.sha256("detector-jpeg").startswith("97a933fd")
        models.path("detector-jpeg").write_bytes(b"altered")
        with pytest.raises(ModelError, match="altered"):
            models.load("detector-jpeg")
