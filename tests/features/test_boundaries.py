"""The boundary model of JPEG coefficients, and its features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.features.boundary_evidence import likely_blocks
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.networks.boundary_model import MODES, inputs
from mepesd_gui.networks.runtime import run_batched
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.models import BOUNDARY_MODEL
from tests.support.samples import photo

DESCRIBER = describer_for(ModelSet())
QUALITIES = st.sampled_from([20, 75, 90, 100])


def compressed(number, quality, size=(96, 96)):
    return Component.compress(np.asarray(photo(number, size)), standard_table(quality))


@given(st.integers(0, 3), QUALITIES, st.integers(0, len(MODES) - 1), st.integers(1, 10), st.integers(1, 10))
def test_the_model_never_sees_the_coefficient_it_predicts(number, quality, mode, row, column):
    """So raising the coefficient by one only moves it along the same distribution."""
    part, place = compressed(number, quality), np.array([[row, column]])
    raised = part.coefficients.copy()
    raised[row, column, *divmod(MODES[mode], 8)] += 1
    before, after = (DESCRIBER.boundary_model(*inputs(each, part.table, place)) for each in (part.coefficients, raised))
    np.testing.assert_allclose(after[:2, 0, mode], before[1:, 0, mode], rtol=5e-3, atol=1e-6)


@given(st.integers(0, 3), QUALITIES)
def test_numpy_and_torch_agree(number, quality):
    part = compressed(number, quality)
    given_inputs = inputs(part.coefficients, part.table, np.argwhere(np.ones((10, 10))) + 1)
    expected = run_batched(DESCRIBER.network(BOUNDARY_MODEL), *given_inputs, batch=64, axis=1)
    np.testing.assert_allclose(DESCRIBER.boundary_model(*given_inputs), expected, rtol=5e-3, atol=1e-6)


def test_no_block_is_read_across_the_seam_of_two_tiles_or_the_border():
    places, _ = likely_blocks(np.random.default_rng(0).random((64, 32, 8, 8)))
    assert set(places[:, 0]) == set(range(64)) - {0, 31, 32, 63} and set(places[:, 1]) == set(range(1, 31))


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (9, 9)])
@pytest.mark.parametrize("reach", [0, 1023])
@pytest.mark.parametrize("step", [1, 255])
def test_the_features_of_any_coefficients_are_finite(shape, reach, step):
    coefficients = np.random.default_rng(0).integers(-reach, reach + 1, (*shape, 8, 8)).astype(np.int16)
    picture = Jpeg((Component(coefficients, np.full((8, 8), step)),))
    assert np.isfinite(DESCRIBER.combined(picture, ["jpeg-boundaries"])).all()
