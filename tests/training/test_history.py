import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.training.history.colour import ColourHistory, random_colour_history
from mepesd_gui.training.history.retouch import retouched
from tests.support.samples import encoded, photo


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.floats(1, 12))
def test_a_history_keeps_the_size_and_about_the_colour(seed, room):
    rng, colour = np.random.default_rng(seed), (140, 110, 90)
    planes = random_colour_history(room, rng).apply(Image.new("RGB", (128, 150), colour), 24, rng)
    assert planes.shape == (3, 24, 24) and planes.dtype == np.uint8
    assert np.abs(np.log(planes.mean(axis=(1, 2)) / colour)).max() < 1


def test_an_empty_history_only_crops():
    image = photo(0, (40, 40), "RGB")
    assert np.array_equal(
        ColourHistory().apply(image, 32, np.random.default_rng(0)), np.asarray(image).transpose(2, 0, 1)[:, 4:36, 4:36]
    )


@given(
    st.integers(0, 10_000),
    st.sampled_from([(9, 9), (200, 20), (72, 88)]),
    st.sampled_from(["L", "RGB"]),
    st.integers(0, 2),
)
def test_a_retouched_jpeg_keeps_its_grid_its_tables_and_most_coefficients(seed, size, mode, subsampling):
    cover = decode(encoded(photo(seed % 5, size, mode), "JPEG", subsampling=subsampling))
    for before, after in zip(cover.components, retouched(cover, keyed_rng(seed)).components, strict=True):
        assert np.array_equal(before.table, after.table)
        assert (before.coefficients == after.coefficients).mean() > 0.6
