import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.blocks import ZIGZAG, Component, forward_dct
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.domains import JPEG
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.statistics.coefficient_counts import CONTEXTS, MAGNITUDES, count_coefficients
from mepesd_gui.statistics.measure import survey
from mepesd_gui.statistics.sign_test import SignTest, sign_scores
from mepesd_gui.statistics.strata import strata_of
from tests.support.samples import encoded, photo

CALIBRATION = Calibration(ModelSet())
STEPS = np.arange(MAGNITUDES) + 0.5
SEEDS = st.integers(0, 1000)
# How a quantiser's thresholds differ between the signs, by [component, frequency, threshold].
BIASES = {
    "offset": lambda rng: 1,
    "gain": lambda rng: STEPS / 3,
    "dead zone": lambda rng: STEPS < 1,
    "all but the dead zone": lambda rng: STEPS > 1,
    "by frequency": lambda rng: rng.uniform(-1, 1, (64, 1)),
    "by component": lambda rng: rng.uniform(-1, 1, (3, 1, 1)),
    "by threshold": lambda rng: rng.uniform(-0.5, 0.5, (3, 64, MAGNITUDES)),
}


def read(picture):
    return SignTest().read(picture, None, 0)


def rounded_score(kind, seed, amount, sign, blocks):
    rng = np.random.default_rng(seed)
    bias = sign * amount * np.broadcast_to(BIASES[kind](rng), (3, 64, MAGNITUDES))
    thresholds = (STEPS + bias[..., None, :] * np.array([[-1], [1]]))[:, :, None]
    decay = np.exp(-rng.uniform(0.1, 0.3) * np.add.outer(range(8), range(8))).ravel()
    scales = np.einsum("p,f,c->pfc", [1, 0.4, 0.4], decay, np.geomspace(0.3, 5, CONTEXTS))[..., None, None]
    beyond = np.exp(-((thresholds / scales) ** rng.uniform(0.8, 2))) / 2
    signed = rng.poisson(np.maximum(-np.diff(beyond, append=0), 0) * blocks / CONTEXTS).swapaxes(-1, -2)
    return sign_scores(signed).max()


@pytest.mark.parametrize("kind", [each for each in BIASES if each != "all but the dead zone"])
@given(SEEDS, st.sampled_from([0.01, 0.03, 0.1, 0.5]), st.sampled_from([-1, 1]), st.sampled_from([3e3, 3e4, 2e5]))
def test_no_rounding_is_accused_up_to_twelve_megapixels(kind, seed, amount, sign, blocks):
    assert rounded_score(kind, seed, amount, sign, blocks) < 3.5


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("amount", [0.01, 0.03, 0.1])
def test_a_small_bias_that_spares_the_dead_zone_is_not_accused_in_a_small_photo(amount, sign):
    assert max(rounded_score("all but the dead zone", seed, amount, sign, 3e3) for seed in range(20)) < 3.5


@pytest.mark.xfail(strict=True, reason="the fit is linear in the bias; docs/error-rates.md states the limit")
def test_a_large_bias_that_spares_the_dead_zone_is_not_accused():
    assert rounded_score("all but the dead zone", 0, 0.5, 1, 2e5) < 3.5


@given(SEEDS)
def test_no_coefficient_chooses_its_own_context(seed):
    block = np.random.default_rng(seed).poisson(0.5, 64).astype(np.int16)
    for frequency in (1, 8, 9, 1 + seed % 63):
        contexts = set()
        for block[frequency] in range(1, 8):
            counts = count_coefficients(Jpeg((Component(block.reshape(1, 1, 8, 8), standard_table(75)),)))
            contexts.add(counts.signed[0, frequency].sum(axis=(1, 2)).argmax())
        assert len(contexts) == 1


def compressed(pixels, table, rounding=np.rint):
    return Jpeg((Component(rounding(forward_dct(pixels - 128.0) / table).astype(np.int16), table),))


ROUNDINGS = [
    np.rint,
    np.floor,
    np.ceil,
    np.trunc,
    lambda x: np.rint(x - 0.06),
    lambda x: np.rint(np.where(x < 0, 1.07 * x, x)),  # -1, -2 and -3 outnumber +1, +2 and +3 more and more
    lambda x: np.where((x > -0.5) & (x < 0.7), 0, np.rint(x)),
    lambda x: np.sign(x) * np.floor(np.abs(x) + 0.3),  # shrinks, as a trellis does
]


@pytest.mark.parametrize("rounding", ROUNDINGS)
@given(SEEDS, st.sampled_from([50, 70, 75, 90]), st.sampled_from([75, 80, 85, 95]))
def test_nor_is_a_second_save_of_it(rounding, seed, first, second):
    once = compressed(np.asarray(photo(seed, (288, 288))), standard_table(first), rounding)
    twice = compressed(once.main_plane(), standard_table(second))
    assert read(once).max() < 4 and read(twice)[:2].max() < 4
    # A second save can level pairs as the Go jsteg does, which the calibration of its stratum must allow for.
    battery = CALIBRATION.battery(JPEG, strata_of([survey(twice)])[0], "")
    null = battery.null.only(battery.owners == SignTest.name)
    assert null.files(battery.filters[SignTest.name](read(twice)[None])).min() > np.log(1e-5)


@pytest.mark.parametrize(("first", "second"), [(10, 8), (10, 4), (5, 4), (6, 4)])
def test_a_second_save_that_splits_every_value_evenly_is_not_jsteg(first, second):
    for number in range(4):
        once = compressed(np.asarray(photo(number, (288, 288))), np.full((8, 8), first))
        assert read(compressed(once.main_plane(), np.full((8, 8), second))).max() < 4


@pytest.mark.parametrize("frequencies", [[2], [2, 16], [3, 9, 24]])
def test_a_few_frequencies_alone_cannot_make_a_score(frequencies):
    """Sharpening before a second save tips the values of some frequencies over a threshold, as OutGuess does in all."""
    pixels = np.vstack([photo(number, (288, 288)) for number in range(9)])
    cover = compressed(pixels, standard_table(80))
    stego = embed("outguess", cover, 1.0, np.random.default_rng(0))
    counts, everywhere = count_coefficients(cover).signed, count_coefficients(stego).signed
    counts[:, frequencies] = everywhere[:, frequencies]
    assert sign_scores(counts)[0] < 3 < 10 < sign_scores(everywhere)[0]


def test_outguess_is_seen_after_a_second_save():
    for key in range(4):
        first = Image.open(io.BytesIO(encoded(photo(key, (280, 280), "RGB"), "JPEG", quality=70)))
        assert read(embed("outguess", decode(encoded(first, "JPEG")), 0.5, np.random.default_rng(key)))[0] > 4


@pytest.mark.parametrize("bits", [2000, None])
@pytest.mark.parametrize("number", range(4))
def test_the_go_jsteg_is_seen_in_a_prefix_or_in_all(number, bits):
    cover = decode(encoded(photo(number, (288, 288), "RGB"), "JPEG"))
    units = cover.luminance.coefficients.reshape(18, 2, 18, 2, 64).swapaxes(1, 2)
    values = units[..., ZIGZAG[1:]].flatten()
    used = np.flatnonzero(np.abs(values) > 1)[:bits]
    message = np.random.default_rng(number).integers(2, size=len(used))
    values[used] = np.sign(values[used]) * (np.abs(values[used]) & ~1 | message)
    assert read(cover)[2] < 2
    units[..., ZIGZAG[1:]] = values.reshape(18, 18, 2, 2, 63)
    assert read(cover)[2] > 6


@pytest.mark.parametrize("number", range(4))
def test_a_sky_whose_slope_lies_between_two_values_is_not_the_go_jsteg(number):
    pixels, table = np.array(photo(number, (288, 288))), standard_table(80)
    slope = 2.5 * table[1, 0] / 18.2  # a slope of one level a row gives that coefficient
    pixels[:96] = 90 + slope * np.arange(96)[:, None] + np.random.default_rng(number).normal(0, 0.7, (96, 288))
    assert read(compressed(pixels, table))[2] < 3
