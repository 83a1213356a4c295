import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.embedding.dense import LANES, dense, layer_of


@given(st.integers(1, 20), st.integers(1, 80), st.integers(1, 4), st.sampled_from([0.0, -np.inf]))
def test_a_layer_of_any_size_equals_numpys(units, inputs, tiles, floor):
    rng = np.random.default_rng(units)
    weight, bias = rng.normal(size=(units, inputs)), rng.normal(size=units)
    values = rng.standard_normal((inputs + 2, tiles * LANES), np.float32)
    expected = np.maximum(weight @ values[:inputs] + bias[:, None], floor)
    np.testing.assert_allclose(dense(layer_of(weight, bias), values, floor)[:units], expected, atol=1e-4)


@pytest.mark.parametrize("shape", [(3, LANES), (4, LANES + 1)])
def test_inputs_that_do_not_fill_a_tile_are_refused(shape):
    with pytest.raises(AssertionError):
        dense(layer_of(np.ones((2, 4))), np.ones(shape, np.float32), 0.0)
