"""The colours that a JPEG decoder can produce.

A decoder turns whole numbers Y, Cb and Cr into R, G and B by adding to Y three offsets that depend on Cb and Cr alone.
Unless a channel is clipped, (R - G, B - G) therefore takes only a quarter of its values, whatever the quality, crop or
turn. Such a pair is called a tint here. A change of one step in one channel usually makes an impossible tint.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy  # which imports its parts when they are first used

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_SIDE = 512
_STEPS = np.array([_SIDE, -_SIDE, 1, -1, _SIDE + 1, -_SIDE - 1])  # of R, B and G
_POSSIBLE_SHARE = 0.3  # of tints: a quarter, and a little more near grey
_GREY = 256 * _SIDE + 256  # every decoder gives it
_PEAK_SAMPLE, _LOWEST_PEAK = 60_000, 3  # pixels
_CLIPPED = 255  # such a pixel tells nothing, so every decoder may have given it


class Decoder(NamedTuple):
    """What it adds to Y for R, G and B is made of four terms, factor × chroma + rounding, in 65,536ths rounded down."""

    name: str
    factors: tuple[float, float, float, float]  # Cr to R, Cb to G, Cr to G, Cb to B
    roundings: tuple[int, int, int, int] = (0, 0, 0, 0)
    rounds_twice: bool = False  # the two terms of G, each for itself

    def offsets(self, cb: Array, cr: Array) -> Array:
        terms = zip(self.factors, (cr, cb, cr, cb), self.roundings, strict=True)
        red, first, second, blue = ((factor * chroma + rounding) / _ONE for factor, chroma, rounding in terms)
        return np.floor([red, (first // 1 if self.rounds_twice else first) + second, blue]).astype(int)

    @property
    def formula(self) -> str:
        """The same in Python, of `u` and `v`."""
        terms = zip(self.factors, "vuvu", self.roundings, strict=True)
        red, first, second, blue = (
            f"({factor} * {chroma} + {rounding}) / {_ONE}" for factor, chroma, rounding in terms
        )
        return f"n.floor([{red}, {first}{' // 1' * self.rounds_twice} + {second}, {blue}])"


_ONE = 1 << 16
_NEAREST = (_ONE // 2, _ONE // 2, 0, _ONE // 2)
_FFMPEG_13_BITS = (91880, -22552, -46800, 116128)
DECODERS = (
    Decoder("libjpeg", (91881, -22554, -46802, 116130), _NEAREST),  # Pillow's, Java's and the browsers'
    Decoder("jpeg-js", (1.402 * _ONE, -0.3441363 * _ONE, -0.71413636 * _ONE, 1.772 * _ONE)),
    # FFmpeg has vector code for subsampled colour, other code for full colour, and tables for odd sizes.
    Decoder("FFmpeg", _FFMPEG_13_BITS, rounds_twice=True),
    Decoder("FFmpeg", _FFMPEG_13_BITS, _NEAREST),
    Decoder("FFmpeg", (91881, -22553, -46801, 116129), (29824, 62336, 38784, 53376), rounds_twice=True),
)
_LACKS_DECODER = ~np.arange(_CLIPPED + 1) >> np.arange(len(DECODERS))[:, None] & 1


@cache
def _decoders_by_tint() -> Array:
    """For each tint, a bit for each decoder that gives it."""
    table = np.zeros((_SIDE, _SIDE), np.uint8)
    for number, decoder in enumerate(DECODERS):
        red, green, blue = decoder.offsets(*np.mgrid[-128:128, -128:128])
        inside = (abs(red - green) < 256) & (abs(blue - green) < 256)
        table[(red - green)[inside] + 256, (blue - green)[inside] + 256] |= 1 << number
    return table.ravel()


@njit(cache=True, nogil=True)
def _look_up(pixels: Array, table: Array, decoders: Array, counts: Array) -> None:
    """A run of one colour is looked up and counted once."""
    last, found, since = -1, 0, 0
    for at in range(len(pixels)):
        red, green, blue = np.int64(pixels[at, 0]), np.int64(pixels[at, 1]), np.int64(pixels[at, 2])
        colour = int(red | green << 8 | blue << 16)
        if colour != last:
            counts[np.uint8(found)] += at - since
            clipped = min(red, green, blue) == 0 or max(red, green, blue) == 255
            found = _CLIPPED if clipped else table[np.uint64((red - green + 256) * _SIDE + blue - green + 256)]
            last, since = colour, at
        decoders[at] = found
    counts[found] += len(pixels) - since


class Colours:
    """Which decoders could have given each of some pixels: [pixel, channel], which starts with 8-bit R, G and B."""

    def __init__(self, pixels: Array) -> None:
        self._decoders, counts = np.empty(len(pixels), np.uint8), np.zeros(_CLIPPED + 1, np.int64)
        read_only = pixels.view()
        read_only.flags.writeable = False  # as decoded images are, so that numba compiles once
        _look_up(read_only, _decoders_by_tint(), self._decoders, counts)
        impossible = _LACKS_DECODER @ counts
        self._pixels = pixels
        self.decoder = int(impossible.argmin())  # the one that explains most
        self.impossible_count = int(impossible.min())
        self.unclipped_count = len(pixels) - int(counts[_CLIPPED])

    @property
    def unclipped(self) -> Array:
        return self._decoders != _CLIPPED

    def impossible(self, decoder: int) -> Array:
        return self._decoders & (1 << decoder) == 0

    def chance_without_jpeg(self) -> float:
        """That a picture which never was a JPEG would favour the possible tints so much.

        Only tints commoner than all their neighbours count, since those stay the cover's own under any changes.
        """
        step = len(self._pixels) // _PEAK_SAMPLE | 1
        red, green, blue = self._pixels[::step][self.unclipped[::step], :3].T.astype(np.int32)
        counts = np.bincount((red - green + 256) * _SIDE + blue - green + 256, minlength=_SIDE * (_SIDE + 2))
        tints = np.flatnonzero(counts >= _LOWEST_PEAK)
        peaks = tints[(counts[tints] > counts[tints + _STEPS[:, None]].max(axis=0)) & (tints != _GREY)]
        possible = np.count_nonzero(_decoders_by_tint()[peaks] >> self.decoder & 1)
        return min(1.0, len(DECODERS) * float(scipy.special.bdtrc(possible - 1, len(peaks), _POSSIBLE_SHARE)))
