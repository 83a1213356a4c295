"""Read bytes out of an image's low bits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.pixels.routes import ROWS, Route
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

REVERSED_BITS = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little").astype(np.int64)
_BMP_PIXELS = slice(10, 14)  # the header's field for where they start
_CHANNEL_WORDS = {"L": "grey", "P": "palette index", "A": "alpha", "R": "red", "G": "green", "B": "blue"}
_BEFORE_A_FAR_START = 32  # characters that are kept in front of a payload, for its length


class Derived(NamedTuple):
    """A number that some tools store in a pixel other than as its low bits. It is read as one more channel."""

    words: str
    source: str  # the channels that it is made from
    numpy: str  # the same as `values`, from `a` and `k`
    values: Callable[[Array, Array], Array]  # from the source [pixel, channel] and the pixels' numbers


_DECIMAL_PLACES = np.array([100, 10, 1], np.uint8)
_CODES = np.frombuffer(
    f"\0{ascii_lowercase}1234567890 !@#$%^&*()-_+=~[]{{}}:;.,?/'\\{ascii_uppercase}".encode().ljust(256, b"\0"),
    np.uint8,
)
DERIVED = {
    "s": Derived("the sum of RGB", "RGB", "a.sum(1)", lambda a, k: a[:, 0] + a[:, 1] + a[:, 2]),
    "t": Derived(
        "red, green and blue in turn", "RGB", "a[range(len(a)), k % 3]", lambda a, k: a[np.arange(len(a)), k % 3]
    ),
    "d": Derived(
        "the last decimal digits of RGB", "RGB", "a % 10 @ [100, 10, 1]", lambda a, k: a % 10 @ _DECIMAL_PLACES
    ),
    "e": Derived(  # as in stega-saurus
        "the last decimal digits of three pixels, of red, green and blue in turn",
        "RGB",
        "sum(n.roll(a, -j, 0)[range(len(a)), k % 3] % 10 * 10 ** (2 - j) for j in range(3))",
        lambda a, k: (
            a.take(np.arange(0, a.size, 3)[:, None] + [0, 3, 6] + k[:, None] % 3, mode="wrap") % 10 @ _DECIMAL_PLACES
        ),
    ),
    "c": Derived("imgsteg's codes in blue", "B", f"n.take({_CODES.tolist()}, a[:, 0])", lambda a, k: _CODES[a[:, 0]]),
    "a": Derived("alpha above 245", "A", "a[:, 0] - 245", lambda a, k: a[:, 0] - 245),  # as in steganography.js
}


def bmp_bytes(file: ImageFile) -> Samples | None:
    """A BMP's pixel bytes as one row: tools that know nothing of pixels run through the rows' padding too."""
    start = int.from_bytes(file.data[_BMP_PIXELS], "little")
    if file.header.format != "BMP" or start >= len(file.data):
        return None
    return Samples(np.frombuffer(file.data, np.uint8)[None, start:, None], "L")


def channels_of(samples: Samples) -> str:
    """A palette image offers its indices, and the colours that they stand for."""
    return samples.channels + ("RGB" if samples.palette is not None and samples.channels[0] == "P" else "")


def pixels_at(samples: Samples, positions: Array) -> Array:
    """The low bytes of some pixels: [pixel, channel], in the order of `channels_of`."""
    _, width, channels = samples.values.shape
    if samples.values.flags.c_contiguous:
        pixels = samples.values.reshape(-1, channels).take(positions, axis=0)
    else:
        pixels = samples.values[np.divmod(positions, width)]
    if samples.palette is not None and samples.channels[0] == "P":
        pixels = np.hstack([pixels, samples.palette.take(pixels[:, 0], axis=0, mode="clip")])
    return np.ascontiguousarray(pixels, np.uint8)


def channels_at(samples: Samples, positions: Array, channels: str) -> Array:
    """Stored or derived channels of some pixels: [pixel, channel], as bytes."""
    pixels, stored = pixels_at(samples, positions), channels_of(samples)
    if channels == stored:
        return pixels
    values = np.empty((len(pixels), len(channels)), np.uint8)
    for index, channel in enumerate(channels):
        if derived := DERIVED.get(channel):
            first = stored.index(derived.source)
            values[:, index] = derived.values(pixels[:, first : first + len(derived.source)], positions)
        else:
            values[:, index] = pixels[:, stored.index(channel)]
    return values


@njit(cache=True, nogil=True)
def pack(pixels: Array, fields: Array, shift: int, low_first: bool, out: Array) -> None:
    """Fill `out` from `fields`, rows of (channel, bits), above the lowest `shift`."""
    pending, held, written = 0, 0, 0
    for pixel in range(len(pixels)):
        for field in range(len(fields)):
            channel, depth = fields[field, 0], fields[field, 1]
            value = np.int64(pixels[pixel, channel]) >> shift & ((1 << depth) - 1)
            pending = (pending << depth | (REVERSED_BITS[value] >> (8 - depth) if low_first else value)) & 0xFFFF
            held += depth
            if held >= 8:
                held -= 8
                out[written] = pending >> held & 0xFF
                written += 1
                if written == len(out):
                    return
    out[written] = pending << (8 - held) & 0xFF


@njit(cache=True, nogil=True)
def characters(packed: Array, first_bit: int, period: int, reverse: bool, out: Array) -> Array:
    """Fill `out` with a byte from every `period` bits, or with 7 bits if that is the period."""
    for index in range(len(out)):
        bit = first_bit + index * period
        pair = np.int64(packed[bit >> 3]) << 8 | packed[min((bit >> 3) + 1, len(packed) - 1)]
        byte = pair >> (8 - (bit & 7)) & 0xFF
        if period == 7:
            out[index] = REVERSED_BITS[byte] & 0x7F if reverse else byte >> 1
        else:
            out[index] = REVERSED_BITS[byte] if reverse else byte
    return out


@njit(cache=True, nogil=True)
def _read(
    pixels: Array, fields: Array, shift: int, low_first: bool, offset: int, period: int, reverse: bool, out: Array
) -> None:
    packed = np.zeros((offset + len(out) * period) // 8 + 1, np.uint8)
    pack(pixels, fields, shift, low_first, packed)
    characters(packed, offset, period, reverse, out)


@dataclass(frozen=True)
class Layout:
    """Which bits of a pixel are read, and in what order."""

    channels: str
    depth: int = 1
    shift: int = 0  # bits skipped below them
    low_first: bool = False  # within a sample
    reverse: bool = False  # each byte arrives lowest bit first
    depths: tuple[int, ...] = ()  # for each channel, where they differ
    inverted: bool = False

    def fields(self, channels: str) -> list[tuple[int, int]]:
        """Each channel's number among `channels`, and its bits."""
        depths = self.depths or (self.depth,) * len(self.channels)
        return [(channels.index(each), depth) for each, depth in zip(self.channels, depths, strict=True)]

    @cached_property
    def bits(self) -> int:
        return sum(self.depths) or self.depth * len(self.channels)

    @property
    def description(self) -> str:
        count = ", ".join(map(str, self.depths or (self.depth,)))
        bits = f"bit {self.shift}" if self.shift else "the lowest bit" if count == "1" else f"the lowest {count} bits"
        order = " (low bits first)" if self.reverse or self.low_first else ""
        derived = DERIVED.get(self.channels)
        channels = derived.words if derived else _CHANNEL_WORDS.get(self.channels, self.channels)
        if derived and self.depth == 8:
            return f"{channels}{order}"
        return f"{bits} of {channels}{order}{', inverted' * self.inverted}"


@cache
def _field_table(layout: Layout, channels: str) -> Array:
    return np.array(layout.fields(channels))


@dataclass(frozen=True)
class Stream:
    samples: Samples
    layout: Layout
    route: Route = ROWS
    skip: int = 0  # pixels of the route
    offset: int = 0  # bits after them
    period: int = 8  # bits from one byte to the next: 7 leaves out the top bit, and more than 8 leaves a gap

    @property
    def description(self) -> str:
        skipped = f", after the first {self.skip:,}" if self.skip else ""
        period = f", at {self.period} bits a character" if self.period != 8 else ""
        return f"in {self.layout.description}, {self.route.description}{skipped}{period}"

    @property
    def width(self) -> int:
        """The bits that are read for each byte."""
        return min(self.period, 8)

    @cached_property
    def capacity(self) -> int:
        """In bytes. A route that skips pixels holds less."""
        height, width, _ = self.samples.values.shape
        return ((height * width - self.skip) * self.layout.bits - self.offset - self.width) // self.period + 1

    def bit_of(self, byte: int) -> int:
        """Where a byte starts, counted from the route's first pixel."""
        return self.skip * self.layout.bits + self.offset + byte * self.period

    def reaching(self, bit: int, period: int, nearest: int = 4096) -> tuple["Stream", int]:
        """A stream in which a byte starts at that bit, and the byte's number. It skips ahead to any but the nearest."""
        skip = 0 if bit < nearest * period else (bit - _BEFORE_A_FAR_START * period) // self.layout.bits
        start, offset = divmod(bit - skip * self.layout.bits, period)
        return replace(self, skip=skip, offset=offset, period=period), start

    def positions(self, size: int, start: int | None = None) -> Array:
        """The pixels that hold the first bytes, or those of them from byte `start`."""
        height, width, _ = self.samples.values.shape
        end = -((self.bit_of(size - 1) + self.width) // -self.layout.bits)
        first = self.skip if start is None else self.bit_of(start) // self.layout.bits
        return self.route.positions(height, width, max(end, 0))[first:]

    def read(self, size: int) -> bytes:
        """The first bytes; fewer where the image ends."""
        layout, size = self.layout, min(size, self.capacity)
        if size <= 0:
            return b""
        channels = layout.channels if layout.channels in DERIVED else channels_of(self.samples)
        pixels = channels_at(self.samples, self.positions(size), channels)
        size = min(size, (len(pixels) * layout.bits - self.offset - self.width) // self.period + 1)
        pixels, out = ~pixels if layout.inverted else pixels, np.empty(max(size, 0), np.uint8)
        fields = _field_table(layout, channels)
        _read(pixels, fields, layout.shift, layout.low_first, self.offset, self.period, layout.reverse, out)
        return out.tobytes()

    def mask(self, size: int) -> Array:
        """The pixels that hold the first bytes."""
        return mask_of(self.samples, self.positions(size))


def mask_of(samples: Samples, positions: Array) -> Array:
    mask = np.zeros(samples.values.shape[:2], bool)
    mask.flat[positions] = True
    return mask
