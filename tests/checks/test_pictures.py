import io
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.checks.pictures.low_planes import DOUBTFUL_CHANCE, LowPlanes
from mepesd_gui.checks.pictures.true_sizes import lzw_pixels
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight
from mepesd_gui.records.layout import Role
from tests.support.containers import JPEG, MESSAGE, mutated, noise, png_of
from tests.support.hidden_bits import saved
from tests.support.hidden_pictures import lettering, squares, with_low_bits, with_size
from tests.support.samples import encoded, photo

SIZE = (240, 200)
COVER, SECRET = photo(1, SIZE, "RGB"), np.array(photo(2, SIZE, "RGB"))
ROWS, COLUMNS = np.mgrid[: SIZE[1], : SIZE[0]]


def pixels(data):
    return np.array(Image.open(io.BytesIO(data)).convert("RGB"))


def in_planes(values):
    return list(LowPlanes().find(ImageFile(saved(np.uint8(values))), ("",)))


def reproduced(finding, data, folder, name):
    (folder / "given").write_bytes(data)
    command = finding.reproduce.replace("FILE", "given").replace("python", sys.executable, 1)
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    return pixels((folder / name).read_bytes())


@pytest.mark.parametrize(
    ("secret", "bits", "shift"),
    [
        *((SECRET >> 8 - bits, bits, 0) for bits in (1, 2, 3, 4)),
        (lettering(*SIZE), 1, 0),
        (squares(*SIZE), 1, 0),
        (squares(*SIZE), 1, 2),
    ],
)
def test_a_picture_in_the_low_bits_comes_back(secret, bits, shift):
    (found,) = in_planes(with_low_bits(COVER, secret, bits, shift))
    expected = (Weight.SUSPICIOUS, 0) if bits > 2 else (Weight.TRACE, DOUBTFUL_CHANCE)
    assert (found.weight, found.chance, found.payload_kind) == (*expected, "png")
    assert (pixels(found.payload) == secret * (255 // (2**bits - 1))).all()


def test_a_small_picture_is_found_in_its_corner_and_another_program_shows_it(tmp_path):
    data = saved(with_low_bits(COVER, SECRET[:100, :120] >> 4, 4))
    (found,) = LowPlanes().find(ImageFile(data), ("",))
    assert (reproduced(found, data, tmp_path, "hidden.png") == pixels(found.payload)).all()
    marked = LowPlanes().locate(ImageFile(data), found)
    assert marked[:80, :100].all() and not marked[140:].any()


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_one_channel_may_be_packed_data_and_so_confirms_nothing(mode):
    values = np.atleast_3d(np.array(COVER.convert(mode)))
    values[..., -1:] = with_low_bits(values[..., -1:], squares(*SIZE), 1)
    (found,) = in_planes(values)
    assert found.chance == DOUBTFUL_CHANCE and (pixels(found.payload) == 255 * squares(*SIZE)).all()


PHOTO = np.array(COVER)
INNOCENT = {
    "photo": PHOTO,
    "posterised": PHOTO & 0xF0,
    "posterised to full range": (PHOTO >> 4) * 17,
    "stretched": np.clip(2 * PHOTO.astype(int) - 100, 0, 255),
    "enlarged": PHOTO[:50, :60].repeat(4, 0).repeat(4, 1),
    "gradients": np.dstack([2 * COLUMNS + ROWS, ROWS * COLUMNS // 64, 4 * ROWS + COLUMNS // 8]) % 256,
    "noise": np.random.default_rng(0).integers(256, size=PHOTO.shape),
}
_TINTS = np.random.default_rng(0).integers(120, size=(60, 60, 3))
OVERLAID = {
    "two conversions side by side": PHOTO & 0xF8 | np.uint8(4 * (COLUMNS > 120))[..., None],
    "translucent areas on a map": PHOTO // 32 * 16
    + np.kron(_TINTS, np.ones((7, 9, 1), int))[: len(PHOTO), : PHOTO.shape[1]],
    "a glow": (PHOTO // 2 & 0xF8) + (np.hypot(ROWS - 90, COLUMNS - 100) // 3)[..., None],
    "a glow on a stretched picture": (PHOTO // 2 & 0xFC) + (np.hypot(ROWS - 90, COLUMNS - 100) // 9)[..., None],
}


@pytest.mark.parametrize("name", INNOCENT)
def test_low_bits_that_the_upper_ones_explain_are_no_picture(name):
    assert not in_planes(INNOCENT[name])


@pytest.mark.parametrize("name", OVERLAID)
def test_an_overlay_on_a_posterised_picture_confirms_nothing(name):
    assert all(each.chance == DOUBTFUL_CHANCE for each in in_planes(OVERLAID[name]))


@pytest.mark.real_data
@pytest.mark.parametrize("cover", ["jpeg", "photo", "screen"])
def test_kelvins_picture_comes_back(data, cover):
    carrier = (data / "more-carriers" / f"kelvins-{cover}.png").read_bytes()
    (found,) = LowPlanes().find(ImageFile(carrier), ("",))
    assert found.weight == Weight.SUSPICIOUS and (pixels(found.payload) == (pixels(carrier) & 15) * 17).all()


WHOLE = {
    "PNG": encoded(COVER),
    "palette PNG": encoded(COVER.quantize(16)),
    "BMP": encoded(COVER, "BMP"),
    "GIF": encoded(COVER, "GIF", interlace=False),
    "interlaced GIF": encoded(COVER, "GIF"),
    "JPEG": encoded(COVER.resize((240, 208)), "JPEG"),
    "grey JPEG": encoded(COVER.convert("L"), "JPEG"),
    "progressive JPEG": encoded(COVER, "JPEG", progressive=True),
    "JPEG with restarts": encoded(COVER, "JPEG", restart_marker_rows=1, subsampling=1),
}


@pytest.mark.parametrize("stated", [(240, 100), (120, 200), (150, 90)])
@pytest.mark.parametrize("name", WHOLE)
def test_a_picture_that_was_cut_in_the_header_comes_back_whole(name, stated):
    results = run_checks(ImageFile(with_size(WHOLE[name], *stated)))
    (found,) = (each for each in results.findings if each.weight != Weight.NOTE)
    assert (found.check, found.weight, results.failed) == ("cut-size", Weight.TRACE, ())
    assert np.array_equal(pixels(found.payload)[:198], pixels(WHOLE[name])[:198])  # a JPEG ends with a whole block


@pytest.mark.parametrize("name", ["PNG", "JPEG", "BMP", "GIF"])
def test_the_command_restores_the_size(name, tmp_path):
    (found,) = run_checks(ImageFile(cut := with_size(WHOLE[name], 240, 100))).findings
    assert np.array_equal(reproduced(found, cut, tmp_path, f"whole.{name.lower()}"), pixels(WHOLE[name]))


def test_a_stale_checksum_proves_even_a_cut_of_two_rows():
    (found,) = run_checks(ImageFile(with_size(WHOLE["PNG"], 240, 198, mend_checksum=False))).findings
    assert "checksum" in found.detail and np.array_equal(pixels(found.payload), PHOTO)


def saved_over(older, newer):
    return newer + older[len(newer) :]


@pytest.mark.parametrize(
    "data",
    [
        with_size(encoded(COVER.resize((240, 192)), "JPEG"), 240, 150),
        saved_over(WHOLE["BMP"], encoded(COVER.crop((0, 0, 240, 100)), "BMP")),
        WHOLE["GIF"][:8] + b"\x40\0" + WHOLE["GIF"][10:],
    ],
    ids=["rounded up", "saved over", "small screen"],
)
def test_rows_that_software_may_have_left_are_shown_but_confirm_nothing(data):
    (found,) = run_checks(ImageFile(data)).findings
    assert (found.check, found.weight, found.payload_kind) == ("cut-size", Weight.UNEXPLAINED, "png")


def test_two_photos_that_a_recovery_joined_confirm_nothing():
    joined = Image.fromarray(np.vstack([PHOTO[:64], SECRET[:144]]))
    (found,) = run_checks(ImageFile(with_size(encoded(joined, "JPEG"), 240, 112))).findings
    assert found.weight == Weight.UNEXPLAINED and "joined" in found.detail


@pytest.mark.parametrize("row", [lambda _: bytes(240), lambda seed: noise(240, seed)], ids=["blank", "noise"])
def test_spare_rows_that_show_nothing_are_no_picture(row):
    data = png_of(PHOTO[..., 0], 8, 0, 240, b"".join(b"\0" + row(seed) for seed in range(40)))
    assert all(each.weight != Weight.TRACE for each in run_checks(ImageFile(data)).findings)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 150), st.integers(1, 150), st.integers(1, 256))
def test_a_gifs_pixels_are_counted_exactly(width, height, colours):
    values = np.random.default_rng(colours).integers(colours, size=(height, width), dtype=np.uint8)
    file = ImageFile(encoded(Image.fromarray(values), "GIF"))
    (frame,) = (each for each in file.layout.spans if each.role == Role.PICTURE)
    codes = np.frombuffer(frame.content(file.data), np.uint8)
    assert lzw_pixels(codes, file.data[frame.start + frame.head - 1]) == width * height


@pytest.mark.parametrize(("content", "weight"), [(MESSAGE, Weight.TRACE), (noise(500), Weight.UNEXPLAINED)])
@pytest.mark.parametrize("header", [b"", b"\x07\x01\x02\x03"])
def test_a_zlib_stream_in_leftover_bytes_is_inflated(content, weight, header):
    found = run_checks(ImageFile(JPEG + header + zlib.compress(content))).findings[0]
    assert (found.payload, found.weight) == (content, weight)


@pytest.mark.parametrize("name", WHOLE)
def test_no_check_fails_on_a_mutated_cut_file(name):
    for seed in range(6):
        assert not run_checks(ImageFile(mutated(with_size(WHOLE[name], 240, 100), np.random.default_rng(seed)))).failed
