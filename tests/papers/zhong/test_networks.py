import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from mepesd_gui.papers.zhong.networks.estimator import Estimator, MeanGrid
from mepesd_gui.papers.zhong.networks.extractor import KV_KERNEL, Extractor
from mepesd_gui.papers.zhong.networks.tied_layers import PairedTanh, over_cells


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
