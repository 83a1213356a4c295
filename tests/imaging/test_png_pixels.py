"""Our own reading of PNG rows gives what Pillow gives."""

import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mepesd_gui.imaging.png_pixels import read_png
from mepesd_gui.imaging.samples import read_raster
from tests.support.containers import chunk

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def png(lines, colour, chunk_size=1 << 20, between=b""):
    height, width = len(lines), (lines.shape[1] - 1) // CHANNELS[colour]
    stream = zlib.compress(lines.tobytes(), 1)
    return b"".join(
        (
            b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, colour)),
            chunk(b"PLTE", bytes(range(240))) * (colour == 3),
            between.join(chunk(b"IDAT", stream[at : at + chunk_size]) for at in range(0, len(stream), chunk_size)),
            chunk(b"IEND", b""),
        )
    )


def filtered_lines(random, height, size, busy=1.0):
    lines = random.integers(256, size=(height, 1 + size), dtype=np.uint8) * (random.random((height, 1 + size)) < busy)
    lines[:, 0] = random.integers(5, size=height)
    return lines


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    st.sampled_from(list(CHANNELS)),
    st.sampled_from([1, 2, 33, 300]),
    st.sampled_from([1, 2, 97, 300]),
    st.sampled_from([0.002, 0.1, 1.0]),
    st.sampled_from([500, 1 << 20]),
)
def test_every_filter_and_kind_of_pixel(colour, height, width, busy, chunk_size):
    lines = filtered_lines(np.random.default_rng(0), height, width * CHANNELS[colour], busy)
    data = png(lines, colour, chunk_size)
    (stream, ours), theirs = read_png(data), read_raster(data).samples
    assert stream.damage is None
    assert (ours.channels, ours.drawn) == (theirs.channels, theirs.drawn)
    assert np.array_equal(ours.values, theirs.values)
    assert np.array_equal(ours.palette, theirs.palette)
    assert np.array_equal(ours.planes, np.moveaxis(theirs.values, 2, 0))


@pytest.mark.parametrize("fault", ["filter", "parted", "cut"])
def test_a_faulty_file_is_left_to_pillow(fault):
    lines = filtered_lines(np.random.default_rng(0), 40, 120)
    lines[20, 0] = 5 if fault == "filter" else 0
    data = png(lines, 2, 500, chunk(b"tEXt", b"a\0b") * (fault == "parted"))
    data = data[:3000] if fault == "cut" else data
    assert read_png(data)[1] is None
