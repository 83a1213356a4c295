"""Read bytes out of an image's low bits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from mepesd_gui.checks.pixels.routes import ROWS, Route
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array

REVERSED_BITS = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little").astype(np.int64)
_BMP_PIXELS = slice(10, 14)  # the header's field for where they start
_CHANNEL_WORDS = {"L": "grey", "P": "palette index", "A": "alpha", "R": "red", "G": "green", "B": "blue"}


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


@njit(cache=True, nogil=True)
def pack(pixels: Array, fields: Array, shift: int, low_first: bool, out: Array) -> int:
    """Fill `out` from `fields`, rows of (channel, bits), above the lowest `shift`. Returns the bytes written."""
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
                    return written
    return written


@dataclass(frozen=True)
class Layout:
    """Which bits of a pixel are read, and in what order."""

    channels: str
    depth: int = 1
    shift: int = 0  # bits skipped below them
    low_first: bool = False  # within a sample
    reverse: bool = False  # each byte arrives lowest bit first
    depths: tuple[int, ...] = ()  # for each channel, where they differ

    def fields(self, channels: str) -> list[tuple[int, int]]:
        """Each channel's number among `channels`, and its bits."""
        depths = self.depths or (self.depth,) * len(self.channels)
        return [(channels.index(each), depth) for each, depth in zip(self.channels, depths, strict=True)]

    @property
    def bits(self) -> int:
        return sum(self.depths) or self.depth * len(self.channels)

    @property
    def description(self) -> str:
        count = ", ".join(map(str, self.depths or (self.depth,)))
        bits = f"bit {self.shift}" if self.shift else "the lowest bit" if count == "1" else f"the lowest {count} bits"
        order = " (low bits first)" if self.reverse or self.low_first else ""
        return f"{bits} of {_CHANNEL_WORDS.get(self.channels, self.channels)}{order}"


@dataclass(frozen=True)
class Stream:
    samples: Samples
    layout: Layout
    route: Route = ROWS
    skip: int = 0  # pixels of the route

    @property
    def description(self) -> str:
        skipped = f", after the first {self.skip:,}" if self.skip else ""
        return f"in {self.layout.description}, {self.route.description}{skipped}"

    @cached_property
    def capacity(self) -> int:
        """In bytes. A route that skips pixels holds less."""
        height, width, _ = self.samples.values.shape
        return (height * width - self.skip) * self.layout.bits // 8

    def positions(self, size: int) -> Array:
        height, width, _ = self.samples.values.shape
        return self.route.positions(height, width, self.skip - 8 * size // -self.layout.bits)[self.skip :]

    def read(self, size: int) -> bytes:
        """The first bytes; fewer where the image ends."""
        layout, out = self.layout, np.empty(max(0, min(size, self.capacity)), np.uint8)
        if not len(out):
            return b""
        pixels = pixels_at(self.samples, self.positions(len(out)))
        fields = np.array(layout.fields(channels_of(self.samples)))
        out = out[: pack(pixels, fields, layout.shift, layout.low_first, out)]
        return (REVERSED_BITS.astype(np.uint8)[out] if layout.reverse else out).tobytes()

    def mask(self, size: int) -> Array:
        """The pixels that hold the first bytes."""
        return mask_of(self.samples, self.positions(size))


def mask_of(samples: Samples, positions: Array) -> Array:
    mask = np.zeros(samples.values.shape[:2], bool)
    mask.flat[positions] = True
    return mask
