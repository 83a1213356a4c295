"""The boundary model of JPEG coefficients, and its features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.features.boundary_evidence import likely_blocks
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.jpeg_on_device import block_likelihoods
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.networks.boundary_model import MODES, steps_of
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
    before, after = (
        DESCRIBER.boundary_model(Component(each, part.table), place) for each in (part.coefficients, raised)
    )
    np.testing.assert_allclose(after[:2, 0, mode], before[1:, 0, mode], rtol=5e-3, atol=1e-6)


@given(st.integers(0, 3), QUALITIES)
def test_the_device_reads_a_batch_of_views_as_numpy_reads_each(number, quality):
    parts = [compressed(number, quality), compressed(3 - number, 60)]
    places = np.random.default_rng(number).integers(1, 11, (2, 50, 2))
    coefficients, steps = (
        np.stack([each.coefficients for each in parts]),
        np.stack([steps_of(each.table) for each in parts]),
    )
    found = block_likelihoods(describer_for(ModelSet(), "auto").network(BOUNDARY_MODEL), coefficients, steps, places)
    np.testing.assert_allclose(found, list(map(DESCRIBER.boundary_model, parts, places)), rtol=5e-3, atol=1e-6)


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
