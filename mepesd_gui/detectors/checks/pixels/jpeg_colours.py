"""The colours that a JPEG decoder can produce.

A decoder turns whole numbers Y, Cb and Cr into R, G and B by adding to Y three offsets that depend on Cb and Cr alone.
Unless a channel is clipped, (R - G, B - G) therefore takes only a quarter of its values, whatever the quality, crop or
turn. Such a pair is called a tint here. A change of one step in one channel usually makes an impossible tint.
"""

from functools import cache

import numpy as np
from numba import njit

from mepesd_gui.records.arrays import Array

TINT_SIDE = 512
STEPS = np.array([TINT_SIDE, -TINT_SIDE, 1, -1, TINT_SIDE + 1, -TINT_SIDE - 1])  # of R, B and G
DECODERS = ("libjpeg", "jpeg-js", "FFmpeg", "FFmpeg", "FFmpeg")
_CLIPPED = 255  # such a pixel tells nothing, so every decoder may have given it
_LACKS_DECODER = ~np.arange(_CLIPPED + 1) >> np.arange(len(DECODERS))[:, None] & 1


def _offsets() -> list[tuple[Array, Array, Array]]:
    """What each decoder adds to Y for R, G and B, before rounding down."""
    cb, cr = np.meshgrid(np.arange(-128, 128), np.arange(-128, 128))
    red, blue, green_cb, green_cr = 1.402 * cr, 1.772 * cb, -0.3441363 * cb, -0.71413636 * cr
    half = 1 << 15
    return [
        ((91881 * cr + half) >> 16, (half - 22554 * cb - 46802 * cr) >> 16, (116130 * cb + half) >> 16),
        (red, green_cb + green_cr, blue),
        # FFmpeg has vector code for subsampled colour, 13-bit factors for full colour, and tables for the rest.
        (11485 * cr >> 13, (-2819 * cb >> 13) + (-5850 * cr >> 13), 14516 * cb >> 13),
        ((11485 * cr + 4096) >> 13, (4096 - 2819 * cb - 5850 * cr) >> 13, (14516 * cb + 4096) >> 13),
        (
            (91881 * (cr + 128) >> 16) - 179,
            (-22553 * (cb + 128) >> 16) + (-46801 * (cr + 128) >> 16) + 137,
            (116129 * (cb + 128) >> 16) - 226,
        ),
    ]


@cache
def _decoders_by_tint() -> Array:
    """For each tint, a bit for each decoder that gives it."""
    table = np.zeros((TINT_SIDE, TINT_SIDE), np.uint8)
    for decoder, offsets in enumerate(_offsets()):
        red, green, blue = (np.floor(each).astype(int) for each in offsets)
        inside = (abs(red - green) < 256) & (abs(blue - green) < 256)
        table[(red - green)[inside] + 256, (blue - green)[inside] + 256] |= 1 << decoder
    return table.ravel()


def possible(tints: Array, decoder: int) -> Array:
    return _decoders_by_tint()[tints] >> decoder & 1 == 1


def tints_of(pixels: Array) -> Array:
    """From [pixel, channel], which starts with 8-bit R, G and B."""
    red, green, blue = pixels[:, :3].T.astype(np.int32)
    return (red - green + 256) * TINT_SIDE + blue - green + 256


@njit(cache=True, nogil=True)
def _look_up(pixels: Array, table: Array, decoders: Array, counts: Array) -> None:
    for at in range(len(pixels)):
        red, green, blue = np.int64(pixels[at, 0]), np.int64(pixels[at, 1]), np.int64(pixels[at, 2])
        clipped = min(red, green, blue) == 0 or max(red, green, blue) == 255
        decoders[at] = _CLIPPED if clipped else table[(red - green + 256) * TINT_SIDE + blue - green + 256]
        counts[decoders[at]] += 1


class Colours:
    """Which decoders could have given each of some pixels: [pixel, channel], which starts with 8-bit R, G and B."""

    def __init__(self, pixels: Array) -> None:
        self._decoders, counts = np.empty(len(pixels), np.uint8), np.zeros(_CLIPPED + 1, np.int64)
        read_only = pixels.view()
        read_only.flags.writeable = False  # as decoded images are, so that numba compiles once
        _look_up(read_only, _decoders_by_tint(), self._decoders, counts)
        impossible = _LACKS_DECODER @ counts
        self.decoder = int(impossible.argmin())  # the one that explains most
        self.impossible_count = int(impossible.min())
        self.unclipped_count = len(pixels) - int(counts[_CLIPPED])

    @property
    def unclipped(self) -> Array:
        return self._decoders != _CLIPPED

    def impossible(self, decoder: int) -> Array:
        return self._decoders & (1 << decoder) == 0
