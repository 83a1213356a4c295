"""The colour model: its simulated sources, its patches, its statistic and its training."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.colour_patches import PATCH, chosen_patches
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.networks.colour_layers import _given_other_channels
from mepesd_gui.networks.runtime import run_batched
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.models import COLOUR_MODEL
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.statistics.colour_noise import ColourNoise
from mepesd_gui.statistics.measure import FIRST_PASS, Request, measure
from mepesd_gui.training.colour_covers import Cut
from mepesd_gui.training.covers import hold_back_sources
from mepesd_gui.workflows.train import train
from tests.support.samples import encoded, photo, write


def raster(image):
    return Raster(np.asarray(image).transpose(2, 0, 1).copy())


def read(picture):
    return ColourNoise().read(picture, describer_for(ModelSet()), 0)


def test_numpy_gives_the_odds_that_torch_does():
    describer, patches = describer_for(ModelSet()), chosen_patches(raster(photo(1, (192, 128), "RGB")))[0]
    expected = run_batched(describer.network(COLOUR_MODEL), patches, batch=4)
    np.testing.assert_allclose(describer.colour_model(patches), expected, atol=1e-4)


def test_the_closed_form_is_the_conditional_gaussian():
    rng = np.random.default_rng(0)
    residuals = rng.normal(size=(3, 5, 5)) + 2 * rng.normal(size=(5, 5))
    others = np.delete(residuals.reshape(3, 25), 12, axis=1)
    precision = np.linalg.inv(others @ others.T / 24 + 0.15 * np.eye(3))
    strays, log_deviations = (each[0, :, 2, 2] for each in _given_other_channels(np, residuals[None]))
    standard = precision @ residuals[:, 2, 2] / np.sqrt(precision.diagonal())
    assert np.allclose(strays, standard / np.sqrt(1 + 0.5 * np.abs(standard)), atol=0.02)
    assert np.allclose(log_deviations, -0.5 * np.log(precision.diagonal()), atol=0.02)


@pytest.mark.parametrize("shape", [(32, 400), (64, 64), (100, 333), (1024, 256)])
def test_any_shape_and_the_hardest_edges_give_a_bounded_reading(shape):
    rng = np.random.default_rng(0)
    planes = (215 * rng.integers(0, 2, shape) + rng.integers(0, 40, shape) + np.arange(3)[:, None, None] // 2).astype(
        "u1"
    )
    patches, busy = chosen_patches(Raster(planes))
    assert busy <= len(patches) <= 26 and bool(busy) == (min(shape) >= PATCH)
    assert np.isfinite(read(Raster(planes))).all() if busy else np.isnan(read(Raster(planes))).all()


def test_flat_and_grey_parts_are_not_read():
    planes = raster(photo(1, (192, 64), "RGB")).planes
    planes[:, :, :64], planes[:, :, 64:128] = 200, planes[1, :, 64:128]
    assert np.array_equal(chosen_patches(Raster(planes))[0], planes[None, :, :, 128:])


def test_hiding_in_reduced_photographs_is_found_and_innocent_noise_is_not():
    rng = np.random.default_rng(0)
    covers = [raster(photo(4 * number + number % 2, (280, 280), "RGB").resize((192, 192))) for number in range(10)]
    noisy = [Raster(np.clip(each.planes + rng.normal(0.5, 1.5, (3, 192, 192)), 0, 255).astype("u1")) for each in covers]
    for innocent in (covers, noisy):
        assert np.mean(list(map(read, innocent)), axis=0).max() < 1
    for number, test in enumerate(ColourNoise().filters(ModelSet(), None, "", "").tests):
        stegos = [embed(test.family.method, each, test.family.payload, rng) for each in covers]
        assert np.mean(list(map(read, stegos)), axis=0)[number] > 1.6


def test_whole_sources_are_held_back():
    training, held = hold_back_sources([Cut(str(number % 12), np.zeros(0)) for number in range(60)])
    assert len(training) == 50 and len(held) == 10
    assert not {each.source for each in training} & {each.source for each in held}


def test_it_trains_on_colour_photographs_alone(tmp_path):
    files = {f"{number}.jpg": encoded(photo(number, (128, 128), "RGB"), "JPEG") for number in range(24)}
    covers = write(tmp_path / "covers", files | {"note.txt": b"no image", "grey.png": encoded(photo(0, (128, 128)))})
    with pytest.raises(MepesdError, match="at least 20 different colour photographs"):
        train(TrainingSettings((covers,), tmp_path / "out", COLOUR_MODEL, steps=2, limit=3, workers=1), Monitor())
    assert "LSB matching" in train(
        TrainingSettings((covers,), tmp_path / "out", COLOUR_MODEL, steps=2, workers=1), Monitor()
    )
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        f"colour-model.{kind}" for kind in ("json", "md", "safetensors")
    ]
    assert np.isfinite(
        ColourNoise().read(raster(photo(0, (128, 128), "RGB")), describer_for(ModelSet(tmp_path / "out")), 0)
    ).all()


def test_it_abstains_on_a_dithered_screenshot():
    page = Image.new("RGB", (320, 320), "white")
    for line in range(16):
        ImageDraw.Draw(page).text((4, 20 * line), "Data are organised by brand name, and by number", fill="black")
    dither = np.random.default_rng(0).random((320, 320, 3)) < 0.2
    data = encoded(Image.fromarray(np.maximum(np.array(page), 1) - dither.astype(np.uint8)))
    readings = measure(data, Request.of(FIRST_PASS, 0, ModelSet())).readings
    assert np.isnan(readings["colour-noise"]).all() and np.isfinite(readings["weighted-stego"]).all()
