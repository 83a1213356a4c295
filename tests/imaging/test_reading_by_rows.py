"""The two ways of reading a JPEG's coefficients give one result, also for damaged files."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mepesd_gui.imaging import jpeg_reading
from mepesd_gui.records.errors import UnusableImage
from tests.support.samples import encoded, photo

KINDS = [{"subsampling": 0}, {"subsampling": 1, "optimize": True}, {"restart_marker_blocks": 3}, {"progressive": True}]
KINDS += [{"progressive": True, "restart_marker_blocks": 3}]
FILES = [encoded(photo(1, (75, 53), mode), "JPEG", **options) for mode in ("L", "RGB") for options in KINDS]


def reading(data, pixels):
    usual, jpeg_reading._WORTH_ROWS = jpeg_reading._WORTH_ROWS, pixels
    try:
        found = jpeg_reading.read_jpeg(data)
    except UnusableImage as error:
        return str(error)
    finally:
        jpeg_reading._WORTH_ROWS = usual
    return found.jpeg and found.jpeg.digest(), found.damage, found.coded_end


@settings(max_examples=300)
@given(st.sampled_from(FILES), st.integers(0, 4), st.integers(0, 2**32))
def test_any_file_reads_alike_both_ways(data, faults, seed):
    rng, changed = np.random.default_rng(seed), bytearray(data)
    for place in rng.integers(2, len(data), size=faults):
        changed[place] = rng.choice([0, 0xFF, rng.integers(256), changed[place] ^ 1])
    data = bytes(changed[: rng.integers(len(data))] if faults == 4 else changed)
    assert reading(data, range(1, 10**7)) == reading(data, range(0))
