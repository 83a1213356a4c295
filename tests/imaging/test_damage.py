"""Damage is told from what is merely unusual, and values are read as they are stored."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mepesd_gui.imaging import tiles
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.display import thumbnail
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import SCAN, walk
from mepesd_gui.imaging.picture import Jpeg
from tests.support.containers import COVERS, JPEG, PICTURE, PNG, chunk, noise, png_of, with_chunks, with_segments
from tests.support.hidden_pictures import apples_png, with_size
from tests.support.samples import encoded

JPEGS = [COVERS[name] for name in ("JPEG", "progressive JPEG", "JPEG with restarts")]
PIXELS = np.asarray(PICTURE)


def changed(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def scans(data):
    return [each for each in walk(data).all if each.marker == SCAN]


HARMLESS = {
    "no end marker": lambda data: data[:-2],
    "a later JFIF": lambda data: changed(data, 11, b"\x09"),
    "bytes between segments": lambda data: data[:20] + b"\0\1\2" + data[20:],
    "zeros after the last block": lambda data: data[:-2] + bytes(99) + data[-2:],
    "fill before the end marker": lambda data: data[:-2] + b"\xff" * 9 + data[-2:],
    "broken metadata": lambda data: with_segments(with_segments(data, 0xE2, b"ICC_PROFILE\0"), 0xE1, b"Exif\0\0II*"),
}


@pytest.mark.parametrize("oddity", HARMLESS)
@pytest.mark.parametrize("data", JPEGS, ids=len)
def test_an_unusual_jpeg_is_read_whole(data, oddity):
    assert decode(HARMLESS[oddity](data)).digest() == decode(data).digest()


def test_a_harmless_warning_does_not_hide_a_later_one():
    odd = changed(HARMLESS["a later JFIF"](JPEG), scans(JPEG)[0].header_end - 3, bytes(3))
    assert decode(odd).digest() == decode(JPEG).digest()
    assert ImageFile(odd[:-300] + odd[-2:]).skip_reason == "truncated JPEG"


def test_a_progressive_jpeg_cut_between_scans_is_truncated():
    data = COVERS["progressive JPEG"]
    assert ImageFile(data[: scans(data)[-2].end]).skip_reason == "truncated JPEG"


@pytest.mark.parametrize("data", JPEGS, ids=len)
def test_data_left_after_the_last_block_is_damage_but_the_coefficients_are_offered(data):
    file = ImageFile(data[:-2] + noise(200).replace(b"\xff", b"\1") + data[-2:])
    assert file.skip_reason.startswith("damaged JPEG") and file.damaged and file.picture is None
    assert file.jpeg.digest() == decode(data).digest()


def test_no_flipped_bit_of_a_png_goes_unnoticed():
    for at in np.random.default_rng(0).integers(8, len(PNG) - 12, 60):
        file = ImageFile(changed(PNG, at, bytes([PNG[at] ^ 4])))
        assert file.picture is None and file.skip_reason


def test_a_png_whose_own_checksum_is_wrong_is_damaged():
    stream = PNG[41:-16]
    assert ImageFile(PNG[:33] + chunk(b"IDAT", stream[:-1] + bytes([stream[-1] ^ 1])) + PNG[-12:]).damaged


@pytest.mark.parametrize("data", [changed(PNG, len(PNG) - 14, b"\0\0"), PNG[:-2000]], ids=["checksum", "cut"])
def test_a_damaged_png_offers_the_rows_that_can_be_read(data):
    file = ImageFile(data)
    assert file.damaged and file.picture is None and np.array_equal(file.samples.values[:40], PIXELS[:40])


@pytest.mark.parametrize(("name", "start"), [(b"iCCP", b"a\0\0"), (b"zTXt", b"a\0\0"), (b"iTXt", b"a\0\1\0\0\0")])
def test_large_metadata_does_a_png_no_harm(name, start):
    large = chunk(name, start + zlib.compress(bytes(3 << 20)))
    assert decode(PNG[:33] + large + PNG[33:]).digest() == decode(with_chunks(large)).digest() == decode(PNG).digest()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (encoded(PICTURE, "TIFF", tiffinfo={50706: b"\1\4\0\0", 254: 1}), "no detector for DNG"),
        (encoded(PICTURE, "TIFF", tiffinfo={271: "Maker", 254: 1}), "no detector for camera raw"),
        (b"II*\0\x10\0\0\0CR\x02\0" + bytes(99), "no detector for camera raw"),
        (encoded(PICTURE, "JPEG2000"), "no detector for JPEG 2000"),
        (b"\xff\x0a" + noise(99), "no detector for JPEG XL"),
        (COVERS["AVIF"], "no detector for AVIF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_with_no_detector_is_named_and_not_judged_by_its_thumbnail(data, reason):
    file = ImageFile(data)
    assert file.skip_reason == reason and file.samples is None and not file.damaged


def test_a_pgm_is_not_stretched():
    values = PIXELS[..., 0] % 201
    binary = b"P5 101 67 200\n" + values.tobytes()
    decimal = b"P2 101 67 200\n" + " ".join(map(str, values.ravel())).encode()
    assert np.array_equal(decode(binary).planes, [values]) and np.array_equal(decode(decimal).planes, [values])


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_colours_multiplied_by_alpha_are_not_divided(compression):
    stored = np.dstack([PIXELS // 2, np.full(PIXELS.shape[:2], 128, np.uint8)])
    data = encoded(Image.fromarray(stored), "TIFF", compression=compression)
    unassociated = struct.pack("<HHIH", 338, 3, 1, 2)
    assert unassociated in data
    assert np.array_equal(
        ImageFile(data.replace(unassociated, struct.pack("<HHIH", 338, 3, 1, 1))).samples.values, stored
    )


@pytest.mark.parametrize(("colour", "channels"), [(0, "L"), (4, "LA"), (2, "RGB"), (6, "RGBA")])
def test_sixteen_bit_samples_keep_their_low_bytes(colour, channels):
    values = np.random.default_rng(0).integers(1 << 16, size=(9, 9, len(channels))).astype(">u2")
    samples = ImageFile(png_of([row.tobytes() for row in values], 16, colour, 9)).samples
    assert samples.channels == channels and np.array_equal(samples.values, values)


def test_narrow_samples_are_not_widened():
    assert ImageFile(png_of([b"\x1b\x1b"] * 8, 2, 0, 8)).samples.values[0, :, 0].tolist() == [0, 1, 2, 3] * 2


def test_a_lossy_file_has_no_samples():
    assert ImageFile(COVERS["WEBP"]).samples is ImageFile(encoded(PICTURE, "TIFF", compression="jpeg")).samples is None


@pytest.mark.real_data
def test_the_odd_images(data):
    def reason(name):
        return ImageFile((data / "odd" / name).read_bytes()).skip_reason

    assert not any(map(reason, ("large-icc.png", "large-xmp.png", "no-end-marker.jpg", "subsampled-luma.jpg")))
    assert reason("flipped-bit.png").startswith("damaged PNG") and reason("extraneous-bytes.jpg").startswith("damaged")
    assert reason("jpeg-2000.jp2") == "no detector for JPEG 2000"


def test_colours_finer_than_the_luminance_are_cut_into_tiles():
    luminance, colour = (Component(np.zeros((side, side, 8, 8), np.int16), np.ones((8, 8))) for side in (8, 16))
    part = tiles.crop(Jpeg((luminance, colour, colour)), 32, 32, 32)
    assert [each.coefficients.shape[:2] for each in part.components] == [(4, 4), (8, 8), (8, 8)]


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_a_cut_file_keeps_the_rows_that_it_holds(kind):
    pixels = np.random.default_rng(0).integers(0, 256, (100, 80, 3), np.uint8)
    data = encoded(Image.fromarray(pixels), kind)
    file = ImageFile(data[: len(data) * 3 // 4])
    assert "truncated" in file.skip_reason and (file.samples.values == pixels).all(axis=(1, 2)).sum() >= 74


@pytest.mark.parametrize("kind", ["PNG", "BMP", "GIF"])
def test_no_room_is_made_for_a_huge_size_that_the_file_cannot_hold(kind):
    file = ImageFile(with_size(encoded(PICTURE.resize((16, 16)), kind), 15_000, 15_000))
    assert file.samples is None and file.damaged


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "1"), ("PNG", "L"), ("GIF", "L")])
def test_a_huge_blank_picture_is_read_however_well_it_compresses(kind, mode):
    file = ImageFile(encoded(Image.new(mode, (6000, 5000)), kind, optimize=True))
    assert file.samples.values.shape[:2] == (5000, 6000) and not file.damaged


def test_apples_png_gives_its_stored_values_and_shows_its_true_colours():
    rgba = np.dstack([PIXELS // 2, np.full(PIXELS.shape[:2], 128, np.uint8)])
    file = ImageFile(apples_png(rgba))
    assert file.skip_reason is None and np.array_equal(file.samples.values, rgba)
    assert np.abs(thumbnail(file.data, 200) - PIXELS.astype(int)).max() <= 2
    assert ImageFile(file.data[:-400]).skip_reason == "truncated PNG"


@pytest.mark.real_data
def test_an_apps_icon_is_read(data):
    assert decode((data / "odd-evidence/png-cgbi/ilka/icon.png").read_bytes()).shape == (32, 32)
