import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from mepesd_gui.networks.estimator import Estimator, MeanGrid
from mepesd_gui.networks.extractor import KV_KERNEL, Extractor
from mepesd_gui.networks.optimiser import Soap
from mepesd_gui.networks.runtime import full_precision, halving, mixed_precision, restore, to_weights
from mepesd_gui.networks.tied_layers import PairedTanh, over_cells
from mepesd_gui.networks.training import Lesson, train
from mepesd_gui.networks.weights import ModelSet, Weights, read_weights, save_model, shipped_folder
from mepesd_gui.records.errors import Cancelled, MepesdError, ModelError
from mepesd_gui.records.progress import Monitor


def _moves(network, loss):
    before = [weight.detach().clone() for weight in network.parameters()]
    loss.backward()
    torch.optim.SGD(network.parameters(), 1.0).step()
    return np.mean([not torch.equal(old, new) for old, new in zip(before, network.parameters(), strict=True)])


def test_the_full_width_estimator_takes_a_step():
    torch.manual_seed(0)
    network = Estimator(width=1, widest=512, omega=0.15)
    assert sum(weight.numel() for weight in network.trunk.parameters()) > 14_700_000  # VGG-16's convolutions
    assert _moves(network, network.loss(torch.randn(1, 4, 64, 64), torch.rand(1, 1, 64, 64) / 5)) > 0.9


@given(st.integers(1, 30), st.integers(1, 30))
def test_the_estimators_grid_is_adaptive_pooling(height, width):
    planes = torch.randn(2, 3, height, width, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(MeanGrid(11)(planes), nn.functional.adaptive_avg_pool2d(planes, 11))


@pytest.mark.parametrize(
    ("variant", "features"),
    [
        ({"width": 1}, 1000),
        ({"maps": "none"}, 1000),
        ({"fusions": 1}, 1000),
        ({"combine": "sum"}, 1000),
        ({"tied": True}, 1000),
        ({"tied": True, "maps": "none"}, 1000),
        ({"tied": True, "combine": "sum"}, 1000),
        ({"backbone": "xunet"}, 128),
        ({"backbone": "xunet", "maps": "none"}, 128),
    ],
)
def test_every_extractor_variant_takes_a_step(variant, features):
    torch.manual_seed(0)
    network, pixels, maps = Extractor(**variant), 255 * torch.rand(2, 1, 256, 256), torch.rand(2, 1, 256, 256) / 6
    found = network(pixels, maps)
    assert found.shape == (2, features)
    assert torch.equal(found, network(pixels, maps.flip(2))) == (variant.get("maps") == "none")
    assert _moves(network, nn.functional.cross_entropy(network.classifier(found), torch.tensor([0, 1]))) > 0.9


@given(st.integers(2, 6), st.integers(2, 6), st.sampled_from([0.3, 3.0, 100.0]))
def test_both_quick_fronts_equal_the_papers_layers_and_so_do_their_gradients(rows, columns, noise):
    torch.manual_seed(rows)
    front, shape = PairedTanh(5, KV_KERNEL[None, None]), (2, 1, 4 * rows, 4 * columns)
    front.log_widths.data.normal_(0, 0.5)
    residuals, weights, pull = noise * torch.randn(shape), torch.rand(shape), torch.randn(2, 5, rows - 1, columns - 1)
    filters, widths = front.filters_and_widths()
    responses, widths = nn.functional.conv2d(residuals, filters[:, None], padding=2), widths[:, None, None]
    by_layers = over_cells(weights * (((widths + responses) / 2).tanh() + ((widths - responses) / 2).tanh()) / 2)
    compiled, multiplied, layered = (
        [means, *torch.autograd.grad((means * pull).sum(), list(front.parameters()))]
        for means in (front(residuals, weights), front.by_products(residuals, weights), by_layers)
    )
    torch.testing.assert_close([compiled, multiplied], [layered] * 2, atol=1e-4, rtol=1e-3)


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
        assert models.sha256(path.stem) and {"Data", "Command", "On the held-back images"} <= set(
            models.card(path.stem)
        )
