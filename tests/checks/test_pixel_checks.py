import base64
import gzip
import io
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from mepesd_gui.checks.pixels import PIXEL_CHECKS
from mepesd_gui.checks.pixels.converted_jpeg import NOISE_CHANCE
from mepesd_gui.checks.pixels.jpeg_lattice import changed_pixels, recover_lattice
from mepesd_gui.checks.pixels.routes import Lines
from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from tests.support import FIXTURES
from tests.support.hidden_bits import (
    CARRIERS,
    awkward_image,
    character_bits,
    hide_as_pixeljihad,
    hide_as_silenteye,
    hide_bits,
    palette_as_gifshuffle,
    saved,
    write_bits,
)
from tests.support.samples import encoded, photo
from tests.support.stream_schemes import SCHEMES

MESSAGE = b"Meet me at the old harbour on Friday, and bring the papers."
LETTER = MESSAGE + b" If it rains, wait inside the station until the last train has gone, and then call my sister."
PASSPHRASES = ["wrong", "sunshine1"]
NOISE = np.random.default_rng(1).bytes(2000)
INTERPOLATED = FIXTURES / "ffmpeg-odd-size.png"  # FFmpeg's copy of a JPEG of a sample photograph
CONFIRMING = 1e-7  # in a case of 10,000 files


def findings_of(data, passphrases=()):
    return run_checks(ImageFile(data), passphrases).findings


def located(data, finding):
    return CHECKS[finding.check].locate(ImageFile(data), finding)


def reproduce(finding, data, folder):
    (folder / "carrier").write_bytes(data)
    program, *arguments, _ = shlex.split(finding.reproduce)
    assert program == "python"
    return subprocess.run([sys.executable, *arguments, "carrier"], cwd=folder, capture_output=True, check=True).stdout


def cover(mode="RGB", size=(96, 80)):
    return np.array(photo(1, size, "RGB").convert(mode))


def converted(mode="RGB", number=1):
    return Image.open(io.BytesIO(encoded(photo(number, (320, 240), mode), "JPEG")))


def scattered(image, size):
    values = np.array(image)
    values.flat[np.random.default_rng(size).choice(values.size, 4 * size, replace=False)] ^= 1
    return values


@pytest.mark.parametrize("path", CARRIERS, ids=lambda each: each.stem)
def test_the_real_tools_carriers_are_read(path):
    data = path.read_bytes()
    first = findings_of(data, PASSPHRASES)[0]
    assert path.stem.startswith(first.check) and first.chance < CONFIRMING and "FILE" in first.reproduce
    assert (first.payload, first.payload_kind) == (MESSAGE, "txt")
    assert first.passphrase == ("sunshine1" if "passphrase" in path.stem else None)
    assert located(data, first).sum() >= len(MESSAGE) / 2


@pytest.mark.parametrize("path", [each for each in CARRIERS if each.stem in ("steggy-passphrase", "stegpy-passphrase")])
def test_a_header_confirms_without_the_passphrase(path):
    first = findings_of(path.read_bytes(), ["wrong"])[0]
    assert path.stem.startswith(first.check) and first.chance == 0 and first.payload != MESSAGE


@pytest.mark.parametrize(
    ("mode", "view", "options"),
    [
        ("RGB", lambda values: values, {}),
        ("RGB", lambda values: values[..., ::-1], {"depth": 3}),
        ("RGB", lambda values: values[..., 1], {"shift": 2, "bit_order": "little"}),
        ("RGB", lambda values: values.swapaxes(0, 1), {}),
        ("RGB", lambda values: values[::-1, ::-1], {"depth": 2}),
        ("RGB", lambda values: values.reshape(-1, 3)[1::2], {}),
        ("RGBA", lambda values: values, {}),
        ("RGBA", lambda values: values[..., 3], {"depth": 8}),
        ("L", lambda values: values, {"depth": 4}),
        ("LA", lambda values: values[..., 1], {}),
    ],
)
def test_text_in_any_simple_stream_is_found_once_and_drawn(mode, view, options, tmp_path):
    values, used = cover(mode), np.zeros_like(cover(mode))
    write_bits(view(values), b"\0\0\0" + bytes([len(MESSAGE)]) + MESSAGE, **options)
    write_bits(view(used), b"\xff" * (4 + len(MESSAGE)), **options)
    data = saved(values, "TIFF")
    (found,) = (each for each in findings_of(data) if each.check != "opaque-alpha")
    assert found.payload == MESSAGE and found.chance < CONFIRMING
    assert (located(data, found) == np.atleast_3d(used).any(axis=2)).all()
    assert reproduce(found, data, tmp_path)[4:].startswith(MESSAGE)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_message_comes_back_however_a_program_lays_it_out(scheme):
    SCHEMES[scheme](values := cover("RGBA", (150, 140)), LETTER)
    (found,) = CHECKS["bit-streams"].find(ImageFile(saved(values, "TIFF")), [""])
    assert found.payload == LETTER and found.chance < CONFIRMING


@pytest.mark.parametrize(
    "scheme",
    [
        "7 bits",
        "tiles of 8",
        "to and fro",
        "without a border",
        "digits in alpha",
        "spread over the samples",
        "digits in three pixels",
    ],
)
def test_the_command_of_an_unusual_stream_shows_the_message(scheme, tmp_path):
    SCHEMES[scheme](values := cover("RGBA", (150, 140)), LETTER)
    (found,) = findings_of(data := saved(values))
    assert LETTER in reproduce(found, data, tmp_path)


@given(
    st.tuples(st.integers(0, 1), st.tuples(*[st.integers(0, 2)] * 2)),
    st.tuples(*[st.booleans()] * 3),
    st.sampled_from([{}, {"tile": 4}, {"snake": True}]),
    st.tuples(*[st.integers(5, 13)] * 2),
)
def test_a_route_visits_the_pixels_that_its_command_does(left_out, corner, kind, shape):
    lines = Lines(*corner, *left_out, **kind)
    numbers = np.arange(np.prod(shape)).reshape(shape)
    assert lines.numbers(*shape, numbers.size).tolist() == eval(lines.numpy, {"i": numbers, "n": np}).tolist()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-16"])
def test_wide_characters_keep_every_script_and_end_before_noise(encoding):
    text = MESSAGE.decode() + " Привет 🙂 and “goodbye”"
    write_bits(values := cover(), text.encode(encoding) + NOISE[:200])
    assert findings_of(saved(values))[0].payload == text.encode(encoding if encoding == "utf-16" else "utf-8")


def test_mobistegos_message_runs_through_its_tile_in_a_wider_picture():
    values, numbers = cover(size=(600, 40)), np.arange(600 * 40).reshape(40, -1)
    hide_bits(values, character_bits(b"@!#" + 7 * LETTER + b"#!@"), depths=2, pixels=numbers[:, :512])
    assert [each.payload for each in findings_of(saved(values))] == [7 * LETTER]


def test_a_filler_that_repeats_lends_the_text_nothing():
    filler = np.resize(np.uint8([6, 7, 6, 0, 12]), 900) << 4 | np.resize(np.uint8([1, 5, 3, 2, 9, 4, 8]), 900)
    hide_bits(values := cover(), character_bits(LETTER + filler.tobytes()), (2, 1), 4)
    assert [each.payload for each in findings_of(saved(values))] == [LETTER]


def test_a_salt_and_a_token_in_another_tools_order_of_bits_are_not_left_to_stegpy():
    token = b"gAAAAA" + base64.urlsafe_b64encode(NOISE[:150])
    write_bits(values := cover(), bytes(range(128, 144)) + token + b"\0")
    assert [each.payload for each in findings_of(saved(values))] == [token]


@pytest.mark.parametrize("channels", [(3,), (0, 1, 2)])
@pytest.mark.parametrize("height", [128, 141])
def test_no_other_reading_of_a_generators_prompt_is_a_trace(channels, height):
    prompt, values = 4 * LETTER + b"\nSteps: 20, Sampler: Euler", cover("RGBA", (150, height))
    stored = (b"stealth_pnginfo" if channels == (3,) else b"stealth_rgbinfo") + (8 * len(prompt)).to_bytes(4) + prompt
    hide_bits(values, character_bits(stored), channels, pixels=np.arange(150 * height).reshape(height, -1).T)
    assert [each.check for each in findings_of(saved(values))] == ["generator-prompt"]


@pytest.mark.parametrize("passphrase", ["", "sunshine1"])
def test_pixeljihad(passphrase):
    hide_as_pixeljihad(values := cover(), json.dumps({"text": MESSAGE.decode()}, separators=(",", ":")), passphrase)
    (found,) = findings_of(data := saved(values), PASSPHRASES)
    assert (found.check, found.payload, found.passphrase) == ("pixeljihad", MESSAGE, passphrase or None)
    assert located(data, found)[(values != cover()).any(axis=2)].all()


@pytest.mark.parametrize("size", [(96, 80), (61, 200), (20, 20)])
@pytest.mark.parametrize(("prefix", "compress"), [(b"2", True), (b"2", False), (b"5note.txt<", True)])
def test_silenteye(size, prefix, compress):
    hide_as_silenteye(values := cover(size=size), prefix + LETTER, compress)
    first = findings_of(saved(values, "BMP"))[0]
    assert (first.check, first.payload) == ("silenteye-bmp", LETTER) and first.chance < CONFIRMING


def test_gifshuffle():
    colours = np.unique(np.frombuffer(NOISE[:768], np.uint8).reshape(-1, 3), axis=0)
    (found,) = findings_of(saved(cover("L"), "GIF", palette_as_gifshuffle(colours, LETTER)))
    assert (found.check, found.payload) == ("gifshuffle", LETTER)
    for innocent in (colours, colours[::-1], np.random.default_rng(1).permutation(colours)):
        assert findings_of(saved(cover("L"), "GIF", innocent.tobytes())) == ()


def test_two_channels_get_a_command_of_our_own_since_zsteg_misreads_them(tmp_path):
    write_bits((values := cover())[..., :2], MESSAGE + b"\0")
    (found,) = findings_of(data := saved(values))
    assert reproduce(found, data, tmp_path).startswith(MESSAGE)


def test_a_file_at_the_primes(tmp_path):
    values, archive = cover(), gzip.compress(MESSAGE)
    primes = [each for each in range(2, 3000) if all(each % factor for factor in range(2, int(each**0.5) + 1))]
    write_bits(chosen := values.reshape(-1, 3)[primes], archive)
    values.reshape(-1, 3)[primes] = chosen
    (found,) = findings_of(data := saved(values, "TIFF"))
    assert (found.payload, found.payload_kind) == (archive, "gz")
    assert reproduce(found, data, tmp_path).startswith(archive)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "16 bits", "palette", "BMP bytes", "mid-image"])
def test_every_kind_of_lossless_file(kind):
    values, palette, message = cover("L"), np.frombuffer(NOISE[:768], np.uint8).copy(), b"\0" + MESSAGE + b"\0"
    if kind == "BMP bytes":
        data = np.frombuffer(saved(cover(size=(65, 64)), "BMP"), np.uint8).copy()
        write_bits(data[54:], message)
    elif kind == "16 bits":
        write_bits(values := values.astype(np.uint16) * 257, message)
        data = saved(values)
    else:
        write_bits({"palette": palette, "mid-image": values.ravel()[3001:]}.get(kind, values), message)
        data = saved(values, "GIF" if kind == "GIF" else "PNG", palette.tobytes())
    assert [each.payload for each in findings_of(bytes(data))] == [MESSAGE]


def test_stegano_gives_both_readings_of_what_may_be_a_file_or_a_message():
    values, text = cover(), base64.b64encode(NOISE[:75])
    write_bits(values, b"100:" + text)
    assert [(each.check, each.payload) for each in findings_of(saved(values))] == [
        ("stegano", NOISE[:75]),
        ("stegano", text),
    ]


@pytest.mark.parametrize("payload", [NOISE[:150], b"A" * 150], ids=["encrypted", "one letter"])
def test_a_bare_length_confirms_only_if_the_picture_bears_it_out(payload):
    values = np.array(converted())
    write_bits(values, len(payload).to_bytes(3, "little"), 2)
    assert findings_of(saved(values)) == ()
    write_bits(values, len(payload).to_bytes(3, "little") + payload, 2)
    first = findings_of(saved(values))[0]
    assert (first.check, first.payload) == ("stego-lsb", payload) and first.chance < CONFIRMING


def test_wbstego():
    values = cover()
    write_bits(values[::-1, :, ::-1], (3 + len(MESSAGE)).to_bytes(3, "little") + b"txt" + MESSAGE)
    assert [(each.check, each.payload) for each in findings_of(saved(values, "BMP"))] == [("wbstego", MESSAGE)]


@pytest.mark.parametrize("size", [100, 2000])
@pytest.mark.parametrize("mode", ["RGB", "L", "FFmpeg"])
def test_keyed_changes_in_a_converted_jpeg_are_found_and_drawn(mode, size, tmp_path):
    image = Image.open(INTERPOLATED) if mode == "FFmpeg" else converted(mode).crop((3, 5, 320, 240))
    assert findings_of(saved(np.asarray(image))) == ()
    values = scattered(image, size)
    (found,) = findings_of(data := saved(values))
    assert found.check == "converted-jpeg" and found.chance < CONFIRMING
    changed, drawn = np.atleast_3d(values != np.asarray(image)).any(axis=2), located(data, found)
    assert changed[drawn].mean() > 0.95 and drawn[changed].mean() > 0.4
    reproduce(found, data, tmp_path)
    assert np.asarray(Image.open(tmp_path / "changes.png")).sum() == pytest.approx(drawn.sum(), rel=0.2)


def test_encrypted_bytes_from_the_first_pixel_with_no_header():
    write_bits(values := np.array(converted()), NOISE[:200])
    assert [each.check for each in findings_of(saved(values))] == ["converted-jpeg"]


def test_an_edit_that_spares_the_last_rows_is_no_payload():
    values = np.array(converted())
    write_bits(values, np.random.default_rng(1).bytes(3 * (320 * 238 + 100) // 8))
    assert findings_of(saved(values)) == ()


def test_a_caption_hides_no_changes_and_a_damaged_file_shows_none():
    ImageDraw.Draw(image := converted()).text((20, 20), "For sale, as new", "yellow", font_size=20)
    assert findings_of(saved(np.asarray(image))) == ()
    data = saved(scattered(image, 100))
    assert len(findings_of(data)) == 1
    assert "converted-jpeg" not in [each.check for each in findings_of(data[:-2000])]


@pytest.mark.parametrize("kind", ["RGB", "L", "FFmpeg"])
def test_ordinary_edits_and_pictures_that_never_were_jpegs_are_left_alone(kind):
    image = Image.open(INTERPOLATED) if kind == "FFmpeg" else converted(kind, 2)
    mode = image.mode
    edited = [
        *(
            edit(image).enhance(by)
            for edit in (ImageEnhance.Brightness, ImageEnhance.Sharpness)
            for by in (1.004, 1.05)
        ),
        image.filter(ImageFilter.UnsharpMask(1, 50, 6)),
        image.point(lambda value: round(round(0.93 * value) / 0.93)),
        image.resize((317, 238)),
        image.rotate(0.5, Image.Resampling.BICUBIC),
        Image.fromarray(scattered(Image.new(mode, (200, 200), "gray"), 100)),
        Image.fromarray(scattered(photo(2, (200, 200), mode), 100)),
        *(
            Image.fromarray(np.random.default_rng(1).normal(tone, 6, (99, 99)).astype(np.uint8))
            for tone in (52, 78, 110)
        ),
    ]
    assert [found for each in edited for found in findings_of(saved(np.asarray(each)))] == []


def test_a_decoder_that_dithers_is_not_taken_for_a_key():
    grey = np.asarray(photo(3, (256, 256)))  # a JPEG that an Adobe program opened
    lattice = recover_lattice(grey)
    assert lattice.chance < CONFIRMING and changed_pixels(grey, lattice) is None
    assert findings_of(saved(grey)) == findings_of(encoded(photo(3, (256, 256), "RGB"))) == ()


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_forged_and_damaged_carriers_never_crash_a_check(seed):
    file = ImageFile(awkward_image(np.random.default_rng(seed)))
    for check in (each for each in PIXEL_CHECKS if each.applies_to(file)):
        for finding in check.find(file, ["", "wrong"] if seed % 8 == 0 else [""]):
            assert (0 <= finding.chance <= 1e-5 or finding.chance == NOISE_CHANCE) and finding.reproduce
            drawn = check.locate(file, finding)
            assert drawn is None or drawn.shape == file.samples.values.shape[:2]


@pytest.mark.real_data
def test_every_lossless_carrier_of_the_data_set(data):
    folder = data / "carriers"
    for path in sorted(folder.glob("*.png")):
        first = findings_of(path.read_bytes())[0]
        assert first.chance < CONFIRMING, path.name
        if path.stem.endswith("-text") and "stegosuite" not in path.stem:
            assert first.payload == (folder / "message.txt").read_bytes(), path.name
        elif path.stem.endswith("-file") and "stegosuite" not in path.stem:
            assert (first.payload_kind, first.payload_bytes) == ("zip", (folder / "secret-for-png.zip").stat().st_size)


@pytest.mark.real_data
@pytest.mark.parametrize(
    "tool", ["stegify", "invoke-psimage", "steganography-js", "pixeljihad", "silenteye", "gifshuffle"]
)
def test_the_message_of_each_further_tool_comes_back(data, tool):
    folder = data / "more-carriers"
    paths = [each for each in folder.glob(f"{tool}-*") if each.suffix != ".jpg" and not each.match("*-key.gif")]
    assert len(paths) >= 2
    for path in paths:
        first = findings_of(path.read_bytes(), PASSPHRASES)[0]
        assert first.payload == (folder / "message.txt").read_bytes() and first.chance < CONFIRMING, path.name
