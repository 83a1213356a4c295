import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.imaging.picture import standard_table
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.training.history.colour import ColourHistory, random_colour_history
from mepesd_gui.training.history.luminance import random_pipeline
from tests.support.samples import photo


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


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from([(9, 9), (900, 20), (200, 150)]))
def test_any_pipeline_gives_a_jpeg_of_any_picture(seed, size):
    image = Image.fromarray(keyed_rng(seed).integers(0, 256, size, np.uint8))
    steps = random_pipeline([standard_table(60), standard_table(96)], keyed_rng("pipeline", seed))
    part = steps(image, keyed_rng(seed))
    assert part.coefficients.size and np.array_equal(part.table, steps.last_save.table)
