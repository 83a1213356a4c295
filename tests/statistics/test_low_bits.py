"""Runs of random bits and scattered specks, in drawings, photographs, palettes and transparency."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from mepesd_gui.imaging.decode import picture_in
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.statistics.low_bits.runs import ALL_CHANNELS, strongest_run
from mepesd_gui.statistics.low_bits.statistic import RandomRun, Specks
from tests.support.plain_pictures import KINDS, plain_picture
from tests.support.samples import encoded, photo, write

HEIGHT, WIDTH = 300, 420
seeded = settings(max_examples=40, deadline=None, derandomize=True)


def screenshot(number=0):
    image = Image.new("RGB", (WIDTH, HEIGHT), (240 + number, 243, 246))
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, WIDTH, 24), fill=(40, 70, 130))
    for line in range(8):
        pen.text((20, 50 + 28 * line), f"Line {line} of page {number}", fill="black")
    return image


def replaced(values, places, bits=1):
    values = np.array(values)
    values.flat[places] = values.flat[places] >> bits << bits | np.random.default_rng(1).integers(
        2**bits, size=len(places)
    )
    return values


def anywhere(values, count):
    return np.random.default_rng(2).choice(np.asarray(values).size, count, replace=False)


def score(statistic, picture):
    picture = picture_in(ImageFile(encoded(picture))) if isinstance(picture, Image.Image) else picture
    return statistic.read(picture, None, 0)[0]


@seeded
@given(st.booleans(), st.booleans(), st.integers(1, 4), st.sampled_from([ALL_CHANNELS, 0, 2]), st.integers(4, 20))
def test_a_run_is_located_along_any_route(by_columns, backwards, bits, channel, lines):
    planes = np.array(screenshot()).transpose(2, 0, 1).copy()
    route = (planes.swapaxes(1, 2) if by_columns else planes)[:, :: -1 if backwards else 1]
    route = route if channel == ALL_CHANNELS else route[channel, None]
    stop = lines * route.shape[2] + 150
    noise = replaced(route, np.arange(route.size), bits)
    chosen = np.arange(route[0].size).reshape(route.shape[1:]) < stop
    route[:, chosen] = noise[:, chosen]
    run = strongest_run(planes)
    assert (run.by_columns, run.backwards, run.bits, run.channel) == (by_columns, backwards, bits, channel)
    assert run.start <= 128 and abs(run.stop - stop) <= 64 and run.evidence > 40


@pytest.mark.parametrize("cover", [screenshot(), photo(1, (WIDTH, HEIGHT), "RGB")], ids=["screenshot", "photograph"])
def test_a_run_is_found_in_the_middle_too(cover):
    start = 100 * WIDTH + 77
    run = strongest_run(replaced(cover, np.arange(3 * start, 3 * (start + 9000))).transpose(2, 0, 1).copy())
    assert abs(run.start - start) < WIDTH and abs(run.stop - start - 9000) < WIDTH
    assert run.evidence > 5 * strongest_run(np.array(cover).transpose(2, 0, 1).copy()).evidence


def test_a_hundred_scattered_bytes_show_in_a_screenshot():
    cover = screenshot()
    assert score(Specks(), cover) == 0
    assert score(Specks(), Image.fromarray(replaced(cover, anywhere(cover, 800)))) > 14


@pytest.mark.parametrize("kind", ["grey", "pattern", "corner"])
def test_specks_that_no_key_would_scatter_count_for_little(kind):
    values, rng = np.array(screenshot()), np.random.default_rng(0)
    if kind == "grey":
        values[rng.random((HEIGHT, WIDTH)) < 0.005] ^= 1
        values[..., 1:] = values[..., :1]
    elif kind == "pattern":
        for channel in range(3):
            values[5 * channel :: 15, ::15, channel] ^= 1
    else:
        values[:100, :140] ^= rng.random((100, 140, 3)) < 0.005
        values[200:, 280:] ^= rng.random((100, 140, 3)) < 0.005
    assert score(Specks(), Image.fromarray(values)) < 4


@pytest.mark.parametrize(("lowest", "levels"), [(254, 2), (245, 8), (0, 256)])
def test_data_in_the_alpha_of_an_opaque_picture(lowest, levels):
    image, alpha = photo(1, (WIDTH, HEIGHT), "RGB"), np.full((HEIGHT, WIDTH), 255, np.uint8)
    alpha.flat[:2000] = lowest + np.random.default_rng(0).integers(levels, size=2000)
    image.putalpha(Image.fromarray(alpha))
    reading = RandomRun().read(picture_in(ImageFile(encoded(image))), None, 0)
    assert reading[0] > 25 and "alpha" in RandomRun().describe(reading)


@seeded
@given(st.integers(0, 2**32), st.integers(2, 4))
def test_shapes_in_the_alpha_are_not_data(seed, stroke):
    """As in a sheet of letters that are cut out of an opaque ground."""
    alpha = np.full((HEIGHT, WIDTH), 255, np.uint8)
    alpha[: 20 * stroke] = 255 * np.random.default_rng(seed).integers(2, size=(20, WIDTH)).repeat(stroke, axis=0)
    alpha[20 * stroke - 1, WIDTH // 2 :] = 255
    assert score(RandomRun(), Raster(np.zeros((3, HEIGHT, WIDTH), np.uint8), alpha, drawn=True)) < 4


def test_a_choice_between_duplicate_colours_shows_wherever_they_lie_in_the_palette():
    palette = np.random.default_rng(0).integers(256, size=(64, 3)).astype(np.uint8)
    palette[41] = palette[6]
    indices = np.full((1, HEIGHT, WIDTH), 6, np.uint8)
    cover = Raster(indices, palette=palette, drawn=True)
    stego = indices.copy()
    stego.flat[anywhere(indices, 4000)] = 41
    assert score(Specks(), cover) == 0 and score(Specks(), replace(cover, planes=stego)) > 14


def test_a_generators_prompt_is_left_to_its_check():
    alpha = np.full((WIDTH, HEIGHT), 255, np.uint8)
    alpha.flat[:8100] = (
        254 | np.unpackbits(np.frombuffer(b"stealth_pngcomp" + np.random.default_rng(0).bytes(999), "u1"))[:8100]
    )
    assert score(RandomRun(), Raster(np.array(screenshot()).transpose(2, 0, 1).copy(), alpha.T.copy())) < 4


@seeded
@given(st.integers(0, 2**32), st.sampled_from(KINDS))
def test_plain_pictures_of_any_shape_score_low(seed, kind):
    image = Image.fromarray(plain_picture(np.random.default_rng(seed), kind))
    assert 0 <= score(RandomRun(), image) < 10 and 0 <= score(Specks(), image) < 10


def test_an_encrypted_message_in_a_screenshot_or_a_gif_makes_a_lead(mepesd, tmp_path):
    palette = screenshot(2).quantize(16)
    indexed = Image.fromarray(replaced(palette, np.arange(20_100)), "P")
    indexed.putpalette(palette.getpalette())
    files = {
        "ana/run.png": encoded(Image.fromarray(replaced(screenshot(), np.arange(8000)))),
        "bo/scattered.png": encoded(Image.fromarray(replaced(screenshot(1), anywhere(screenshot(), 8000)))),
        "cy/run.gif": encoded(indexed, "GIF", optimize=False),
        "di/plain.png": encoded(screenshot(3)),
        "di/plain.gif": encoded(screenshot(4), "GIF"),
    }
    case = tmp_path / "case.mepesd"
    mepesd("import", case, write(tmp_path / "evidence", files))
    mepesd("analyse", case)
    found = {each["path"]: each for each in json.loads(mepesd("files", case, "--json").stdout)["files"]}
    assert {path: each["status"] for path, each in found.items()} == {
        path: "nothing-found" if path.startswith("di") else "suspected" for path in files
    }
    assert "counting along rows from the top" in found["ana/run.png"]["reason"]
    verdicts = {each["name"]: each["verdict"] for each in json.loads(mepesd("rank", case, "--json").stdout)["users"]}
    assert verdicts == {"ana": "lead", "bo": "lead", "cy": "lead", "di": "inconclusive"}
