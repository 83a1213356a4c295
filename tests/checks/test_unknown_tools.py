"""Places where tools that we had not met put their data: a colour profile, an opaque alpha, and whole values."""

import numpy as np
import pytest
from PIL import Image

from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight
from tests.support.containers import MESSAGE, PICTURE, ZIP, colour_profile, noise
from tests.support.hidden_bits import character_bits, hide_as_imgsteg, hide_bits, saved, write_bits
from tests.support.samples import encoded, photo

SIZE = (240, 200)
COVER = np.array(photo(1, SIZE, "RGB"))
ROWS, COLUMNS = np.mgrid[: SIZE[1], : SIZE[0]]
NUMBERS = ROWS * SIZE[0] + COLUMNS
DRAWS = np.random.default_rng(0).random(ROWS.shape)
WORDS = "meet at the north gate of the harbour on friday, and bring the second set of keys with you."


def findings(data):
    results = run_checks(ImageFile(data))
    assert not results.failed
    return results.findings


def with_profile(profile, kind="JPEG"):
    return encoded(PICTURE, kind, icc_profile=profile)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("size", [300, 150_000])
def test_noise_that_no_tag_of_a_profile_refers_to_is_suspicious(kind, size):
    (found,) = findings(with_profile(colour_profile(bytes(range(40)) * 5 + noise(size)), kind))
    assert found.weight == Weight.SUSPICIOUS and f"{200 + size:,} bytes" in found.detail


def test_text_or_an_archive_after_a_profiles_tags_comes_back():
    (text,), (archive,) = (findings(with_profile(colour_profile(each), "PNG")) for each in (MESSAGE, ZIP))
    assert (text.weight, text.payload) == (Weight.UNEXPLAINED, MESSAGE)
    assert (archive.weight, archive.payload) == (Weight.TRACE, ZIP)


@pytest.mark.parametrize(
    "profile",
    [
        colour_profile(tag=noise(5000)),
        colour_profile(bytes(500)),
        colour_profile(colour_profile(tag=noise(5000))),
        colour_profile(tag=noise(5000))[:3000],
    ],
    ids=["a noisy table", "padding", "two profiles", "cut short"],
)
def test_an_ordinary_profile_has_no_finding(profile):
    assert not findings(with_profile(profile))


def with_alpha(lowered):
    return saved(np.dstack([COVER, 255 - np.uint8(lowered)]))


@pytest.mark.parametrize(
    "lowered",
    [
        (DRAWS < 0.5) & ((NUMBERS < 128) | (abs(NUMBERS - 20_000) < 150)),
        (DRAWS < 0.5) & (COLUMNS * SIZE[1] + ROWS < 700),
        DRAWS < 0.005,
    ],
    ids=["a header and a payload", "by columns", "scattered"],
)
def test_random_bits_in_an_opaque_alpha_are_suspicious(lowered):
    (found,) = findings(with_alpha(lowered))
    assert (found.check, found.weight) == ("opaque-alpha", Weight.SUSPICIOUS)


ROUNDED_ALPHAS = {
    "a noisy edge": (DRAWS < 0.5) & (ROWS == 0),
    "a line": (ROWS == 9) & (COLUMNS < 150),
    "a dotted line": (ROWS == 9) & (COLUMNS < 150) & (COLUMNS % 2 == 0),
    "a resize": (DRAWS < 0.3) & (ROWS % 7 == 0) & (COLUMNS % 5 == 0),
    "a dither": NUMBERS % 97 == 0,
    "noise everywhere": DRAWS < 0.3,
    "a soft spot": np.hypot(ROWS - 90, COLUMNS - 100) / 60 < DRAWS,
    "bright parts": (DRAWS < 0.05) & (COVER[..., 1] > np.median(COVER[..., 1])),
}


@pytest.mark.parametrize("name", ROUNDED_ALPHAS)
def test_rounding_in_an_alpha_has_no_finding(name):
    assert not findings(with_alpha(ROUNDED_ALPHAS[name]))


def test_imgstegs_message_comes_back():
    hide_as_imgsteg(values := COVER.copy(), WORDS)
    (found,) = findings(saved(values))
    assert (found.check, found.payload) == ("imgsteg", WORDS.encode()) and found.chance < 1e-9


def test_dark_noise_is_not_imgstegs_letters():
    random = np.random.default_rng(0)
    for top in range(20, 60, 2):
        values = random.integers(1, top, size=(20, 20, 3), dtype=np.uint8)
        values[0, 0, 2] = 200
        assert not findings(saved(values))


def test_hexadecimal_is_decoded_although_a_filler_follows():
    digits = MESSAGE.hex().encode() + bytes(np.random.default_rng(0).choice(list(b"abcdef"), COVER.size).tolist())
    values = COVER.copy()
    hide_bits(values, character_bits(digits, 7, 7)[: values.size])
    (found,) = findings(saved(values))
    assert found.payload.startswith(MESSAGE)


def test_a_short_text_comes_back_from_a_flat_area_that_is_readable():
    values = np.array(Image.new("RGB", SIZE, (ord("+"),) * 3))
    write_bits(values[..., 1], MESSAGE, 8)
    assert findings(saved(values))[0].payload == MESSAGE
