import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from mepesd_gui.imaging import display, tiles
from mepesd_gui.imaging.decode import decode, picture_in
from mepesd_gui.imaging.header import read_header
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.records.errors import UnusableImage
from tests.support.samples import HEIC, encoded, photo

COLOUR = photo(0, (101, 67), "RGB")
JPEG = encoded(COLOUR, "JPEG", quality=85)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("BMP", {}),
        ("TIFF", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("TIFF", {"exif": turned(6)}),
        ("PNG", {"exif": turned(6)}),
        ("PPM", {}),
        ("WEBP", {"lossless": True}),
    ],
)
def test_the_container_does_not_change_the_picture(mode, kind, options):
    image = COLOUR.convert(mode)
    assert decode(encoded(image, kind, **options)).digest() == decode(encoded(image)).digest()


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_grey_is_grey_however_it_is_stored(mode):
    grey = COLOUR.convert("L")
    assert np.array_equal(decode(encoded(grey.convert(mode))).planes, [np.asarray(grey)])


@pytest.mark.parametrize(
    "options", [{"progressive": True}, {"optimize": True}, {"exif": turned(3)}, {"restart_marker_blocks": 2}]
)
def test_entropy_coding_and_metadata_do_not_change_a_jpeg(options):
    assert decode(encoded(COLOUR, "JPEG", quality=85, **options)).digest() == decode(JPEG).digest()


def test_a_jpeg_with_hundreds_of_markers_decodes():
    assert decode(JPEG[:2] + b"\xff\xfe\x00\x04hi" * 300 + JPEG[2:]).digest() == decode(JPEG).digest()


@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_coefficients_decompress_to_the_luminance(subsampling):
    data = encoded(COLOUR, "JPEG", quality=70, subsampling=subsampling)
    picture, image = decode(data), Image.open(io.BytesIO(data))
    image.draft("L", image.size)
    assert np.abs(picture.main_plane()[:67, :101].astype(int) - np.asarray(image)).max() <= 1
    assert picture.quality == 70


@pytest.mark.parametrize(
    "data",
    [
        JPEG,
        encoded(COLOUR, "JPEG", progressive=True),
        encoded(COLOUR),
        encoded(COLOUR, "BMP"),
        encoded(COLOUR, "WEBP", lossless=True),
    ],
    ids=lambda data: str(len(data)),
)
@given(share=st.floats(0.01, 0.97))
def test_a_cut_file_is_never_decoded(data, share):
    with pytest.raises(UnusableImage, match="truncated"):
        decode(data[: int(share * len(data))])


def test_a_cut_jpeg_with_its_end_marker_restored_is_still_truncated():
    with pytest.raises(UnusableImage, match="truncated JPEG"):
        decode(JPEG[: len(JPEG) * 2 // 3] + b"\xff\xd9")


@given(
    kind=st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM"]),
    place=st.integers(2, 200),
    noise=st.binary(min_size=1, max_size=6),
)
def test_a_damaged_header_never_raises(kind, place, noise):
    data = encoded(COLOUR, kind)
    header = read_header(data[:place] + noise + data[place + len(noise) :])
    assert header.skip_reason or header.width


def huge_png():
    fields = b"IHDR" + struct.pack(">IIBBBBB", 40000, 40000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + fields + struct.pack(">I", zlib.crc32(fields)) + encoded(photo())[33:]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty file"),
        (b"hello", "not an image"),
        (encoded(COLOUR, "WEBP"), "no detector for lossy WebP"),
        (HEIC, "no detector for HEIC"),
        (encoded(COLOUR.convert("CMYK"), "JPEG"), "no detector for CMYK JPEG"),
        (huge_png(), "over the limit of 256 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_skip_names_its_cause(data, reason):
    assert read_header(data).skip_reason == reason


@pytest.mark.parametrize("kind", ["GIF", "palette", "1 bit", "16-bit PNG", "16-bit PGM"])
def test_samples_that_are_no_8_bit_levels_make_a_drawn_image(kind):
    wide = Image.fromarray(np.arange(1600, dtype=np.uint16).reshape(40, 40))
    data = {
        "GIF": encoded(COLOUR, "GIF"),
        "palette": encoded(COLOUR.quantize()),
        "1 bit": encoded(COLOUR.convert("1")),
        "16-bit PNG": encoded(wide),
        "16-bit PGM": encoded(wide, "PPM"),
    }[kind]
    assert read_header(data).skip_reason is None and picture_in(ImageFile(data)).domain == "drawn"
    with pytest.raises(UnusableImage, match="no model of noise"):
        decode(data)


def test_pictures_that_differ_only_in_alpha_are_not_copies():
    changed = COLOUR.convert("RGBA")
    opaque = picture_in(ImageFile(encoded(changed))).digest()
    changed.putpixel((0, 0), (*COLOUR.getpixel((0, 0)), 254))
    assert picture_in(ImageFile(encoded(COLOUR))).digest() == opaque != picture_in(ImageFile(encoded(changed))).digest()


@pytest.mark.parametrize(
    ("tail", "words"),
    [
        (b"", ""),
        (b"\0" * 9, ""),
        (b"PK\x03\x04abc", "7 bytes: a ZIP archive"),
        (b"abc", "3 bytes: data of an unknown kind"),
        (bytes(20) + b"\x14\0\0\0ctrace\0\0", "32 bytes: Huawei's sensor log"),
    ],
)
@pytest.mark.parametrize("data", [JPEG, encoded(COLOUR)], ids=["jpeg", "png"])
def test_data_after_the_image_is_listed_and_changes_nothing(data, tail, words):
    assert read_header(data + tail).trailer == words
    assert decode(data + tail).digest() == decode(data).digest()


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_display_turns_as_exif_says(kind, orientation):
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(COLOUR, exif=turned(orientation)))))
    assert np.array_equal(
        display.upright(*display.stored_part(encoded(COLOUR, kind, exif=turned(orientation)), 0, 0, 1024)), expected
    )


@given(height=st.integers(8, 600), width=st.integers(8, 600))
def test_tiles_join_to_the_image(height, width):
    plane = np.arange(height * width).reshape(height, width)
    assert np.array_equal(tiles.join(tiles.split(plane[None]), plane.shape), plane)


@given(height=st.integers(40, 1500), width=st.integers(40, 1500))
def test_a_view_is_bounded_stable_and_repeats_no_pixel(height, width):
    picture = Raster(np.arange(height * width).reshape(1, height, width))
    view = tiles.view_of(picture, "key").planes
    assert len(np.unique(view)) == view.size <= tiles.VIEW_PIXELS
    assert np.array_equal(view, tiles.view_of(picture, "key").planes)


@pytest.mark.real_data
def test_no_valid_file_is_called_damaged(data):
    decoded = 0
    for path in (data / "formats").glob("*/*"):
        try:
            decoded += bool(picture_in(ImageFile(path.read_bytes())))
        except UnusableImage as error:
            assert str(error).startswith(("no detector for", "too small")), (path, error)
    assert decoded >= 35
