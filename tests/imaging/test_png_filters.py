"""A PNG row with a filter that does not exist is damage."""

import zlib

import pytest

from mepesd_gui.imaging.image_file import ImageFile


def png(last_filter):
    rows = (b"\0" + bytes(range(16))) * 15 + bytes([last_filter, *range(16)])
    parts = (b"IHDR\0\0\0\x10\0\0\0\x10\x08\0\0\0\0", b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in parts
    )


@pytest.mark.parametrize("last_filter", [0, 4, 5, 255])
def test_only_the_five_filters_give_a_picture(last_filter):
    file = ImageFile(png(last_filter))
    assert file.damaged == (file.picture is None) == (last_filter > 4)
