import warnings

import conseal
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mepesd_gui.embedding import (
    hill,
    hugo,
    juniward,
    lsb,
    mg,
    mipod,
    nsf5,
    suniward,
    uerd,
    vector_math,
    wow,
)
from mepesd_gui.embedding.methods import embed, probability_map
from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.methods import METHODS
from tests.support import real_tools
from tests.support.samples import encoded, photo

PIXELS = np.asarray(photo(1, (72, 56)))
JPEG = decode(encoded(photo(2, (136, 104), "RGB"), "JPEG", quality=80))
ADAPTIVE = (suniward, wow, hill, hugo, mipod, mg)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (suniward.costs, lambda x: conseal.suniward._costmap.compute_cost(x.astype(float))),
        (wow.costs, conseal.wow._costmap._compute_cost),
        (hill.costs, conseal.hill._costmap._compute_cost),
        (hugo.costs, conseal.hugo.compute_cost_adjusted),
        (mipod.fisher_information, conseal.mipod._costmap.compute_cost),
    ],
)
def test_spatial_costs_equal_conseals(ours, theirs):
    pixels = np.clip(PIXELS, 1, 254)
    with warnings.catch_warnings(action="ignore"):
        np.testing.assert_allclose(ours(pixels), theirs(pixels), rtol=1e-4)


@given(st.floats(-69, 69, width=32))
def test_the_vectorised_exp_and_log_equal_numpys(value):
    assert vector_math.exp(np.float32(value)) == pytest.approx(np.exp(value), rel=5e-6, abs=0)
    assert vector_math.log(np.float32(np.exp(value))) == pytest.approx(value, rel=1e-6, abs=2e-7)


def test_jpeg_costs_equal_conseals():
    part = JPEG.luminance
    np.testing.assert_allclose(
        juniward.costs(part),
        conseal.juniward._costmap.compute_cost(part.rounded_pixels().astype(float), part.table),
        rtol=1e-3,
    )
    np.testing.assert_allclose(
        uerd.costs(part), conseal.uerd._costmap.compute_cost(part.coefficients, part.table), rtol=1e-9
    )


def test_probabilities_equal_conseals():
    (up, down), _ = conseal.simulate._ternary.probability(
        conseal.suniward.compute_cost_adjusted(PIXELS), 0.4, PIXELS.size
    )
    np.testing.assert_allclose(suniward.changes(PIXELS, 0.4).up, up, atol=1e-3)
    with warnings.catch_warnings(action="ignore"):
        (up, _), _ = conseal.mipod._simulate.probability(PIXELS, 0.4)
    np.testing.assert_allclose(mipod.changes(PIXELS, 0.4).up, up, atol=2e-3)
    (up, down), _ = conseal.nsF5._costmap.probability(JPEG.luminance.coefficients, 0.2)
    ours = nsf5.changes(JPEG.luminance, 0.2)
    np.testing.assert_allclose([ours.up, ours.down], [up, down], atol=1e-3)


@pytest.mark.parametrize("method", ADAPTIVE)
@given(payload=st.floats(0.01, 1.0))
def test_the_map_carries_the_payload(method, payload):
    assert method.changes(PIXELS, payload).bits() / PIXELS.size == pytest.approx(payload, rel=5e-3)


@pytest.mark.parametrize("method", [juniward, uerd])
@given(payload=st.floats(0.02, 0.8))
def test_the_jpeg_map_carries_the_payload(method, payload):
    assert method.changes(JPEG.luminance, payload).bits() / JPEG.luminance.nonzero_ac() == pytest.approx(
        payload, rel=5e-3
    )


def test_mg_meets_the_optimality_condition_of_equation_7():
    rates, information = mg.changes(PIXELS, 0.3).up.astype(float), mg.fisher_information(PIXELS)
    inner = (rates > 1e-5) & (rates < 0.33)
    multipliers = (np.log((1 - 2 * rates) / rates) / (rates * information))[inner]
    assert inner.mean() > 0.9
    np.testing.assert_allclose(multipliers, np.median(multipliers), rtol=2e-3)


def test_the_sampler_follows_the_map():
    pixels = np.clip(np.asarray(photo(0, (256, 256))), 1, 254)
    changes = suniward.changes(pixels, 0.4)
    moved = changes.sample(pixels, np.random.default_rng(0)).astype(int) - pixels
    assert (moved == 1).sum() == pytest.approx(changes.up.sum(), rel=0.06)
    assert (moved == -1).sum() == pytest.approx(changes.down.sum(), rel=0.06)
    assert changes.up[moved != 0].mean() > changes.up.mean()


@pytest.mark.parametrize("changes", [*(method.changes for method in ADAPTIVE), lsb.matching, lsb.replacement])
@given(pixels=arrays(np.uint8, (16, 24), elements=st.sampled_from([0, 1, 128, 254, 255])))
def test_no_pixel_moves_more_than_one_level(changes, pixels):
    stego = changes(pixels, 0.5).sample(pixels, np.random.default_rng(1))
    assert np.abs(stego.astype(int) - pixels).max() <= 1


def test_replacement_from_the_top_touches_only_lowest_bits_there():
    stego = lsb.replacement_from_top(PIXELS, 0.25).sample(PIXELS, np.random.default_rng(0))
    assert np.array_equal(stego >> 1, PIXELS >> 1) and np.array_equal(stego[14:], PIXELS[14:])
    assert (stego != PIXELS)[:14].mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_keyed_and_leaves_the_cover(name):
    cover = JPEG if METHODS[name].jpeg else decode(encoded(photo(0, mode="RGB")))
    before = cover.digest()
    first, again, other = (embed(name, cover, 0.3, np.random.default_rng(key)).digest() for key in (1, 1, 2))
    assert first == again and len({first, other, before}) == 3 and cover.digest() == before
    assert probability_map(name, cover, 0.3).shape == cover.shape


def test_a_method_refuses_the_other_domain():
    with pytest.raises(MepesdError, match="does not work on JPEG"):
        embed("hill", JPEG, 0.1, np.random.default_rng())


@pytest.mark.real_data
@pytest.mark.parametrize("tool", real_tools.TOOLS)
def test_the_imitations_change_as_much_as_the_real_tools(tool):
    image, rng = photo(1, (400, 320), "RGB"), np.random.default_rng(0)
    data = encoded(image, "JPEG", quality=75)
    cover = decode(data)
    stegos = decode(real_tools.hide(tool, data, 0.5, rng)), embed(tool, cover, 0.5, rng)
    real, imitated = ((stego.luminance.coefficients != cover.luminance.coefficients).sum() for stego in stegos)
    assert imitated == pytest.approx(real, rel=0.35)
