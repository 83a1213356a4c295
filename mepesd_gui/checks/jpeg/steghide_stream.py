"""Where Steghide 0.5 keeps its bits: samples drawn by a Fisher-Yates shuffle that depends on a 32-bit seed alone."""

import hashlib
import struct
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

MULTIPLIER = 1367208549  # each draw is x <- MULTIPLIER * x + 1, modulo SEEDS
SEEDS = 1 << 32
MAGIC, MAGIC_BITS = 0x73688D, 25  # lowest bit first; the last is the format's version, zero
LEAST_SAMPLES = 256  # fewer cannot hold a header and a message

_BMP_GROUPS = {1: (2, 1), 4: (2, 1), 8: (3, 2), 24: (2, 2)}  # by depth: samples in a symbol, and its bits


@njit(cache=True, nogil=True)
def _parities(coefficients: Array, samples: Array, count: int) -> int:
    at = np.uint64(count)
    for value in coefficients:
        samples[at] = value & 1
        at += np.uint64(value != 0)
    return int(at)


@njit(cache=True, nogil=True, inline="always")
def _draw(samples: Array, state: int, number: int, swaps: Array) -> int:
    """Swap the next sample into place `number`, note where it came from, and return the generator's state."""
    state = (MULTIPLIER * state + 1) & (SEEDS - 1)
    other = number + int((len(samples) - number) * (state / SEEDS))
    samples[number], samples[other] = samples[other], samples[number]
    swaps[number] = other
    return state


@njit(cache=True, nogil=True, inline="always")
def _put_back(samples: Array, swaps: Array, count: int) -> None:
    for number in range(count - 1, -1, -1):
        samples[number], samples[swaps[number]] = samples[swaps[number]], samples[number]


@njit(cache=True, nogil=True)
def _first_samples(samples: Array, seed: int, count: int) -> Array:
    swaps = np.empty(count, np.int32)
    for number in range(count):
        seed = _draw(samples, seed, number, swaps)
    drawn = samples[:count].copy()
    _put_back(samples, swaps, count)
    return drawn


@njit(cache=True, nogil=True)
def _spell_magic(samples: Array, group: int, width: int, seeds: Array) -> Array:
    """Whether each seed's first symbols are the magic number."""
    swaps, matches = np.empty(MAGIC_BITS * group, np.int32), np.ones(len(seeds), np.bool_)
    for index in range(len(seeds)):
        state, count = int(seeds[index]), 0
        for bit in range(0, MAGIC_BITS, width):
            total = 0
            for _ in range(group):
                state = _draw(samples, state, count, swaps)
                total += samples[count]
                count += 1
            if (total ^ (MAGIC >> bit)) & ((1 << min(width, MAGIC_BITS - bit)) - 1):
                matches[index] = False
                break
        _put_back(samples, swaps, count)
    return matches


@dataclass(frozen=True)
class Stream:
    """A symbol of `width` bits is the sum of `group` samples."""

    samples: Array  # uint8; shuffled while it is read, then put back
    group: int
    width: int

    @property
    def capacity(self) -> int:
        """In bits."""
        return len(self.samples) // self.group * self.width

    @cached_property
    def symbol_shares(self) -> Array:
        """How often each symbol comes from samples drawn at random."""
        shares = np.array([np.count_nonzero(self.samples == value) for value in range(1 << self.width)])
        return np.fft.ifft(np.fft.fft(shares / len(self.samples)) ** self.group).real

    def spell_magic(self, seeds: Array) -> Array:
        return _spell_magic(self.samples, self.group, self.width, seeds)

    def symbols(self, seed: int, bits: int) -> Array:
        """Enough symbols to hold so many bits, which must not exceed the capacity."""
        drawn = _first_samples(self.samples, seed, -(-bits // self.width) * self.group)
        return drawn.reshape(-1, self.group).sum(axis=1, dtype=np.uint8) % (1 << self.width)

    def bits(self, symbols: Array) -> Array:
        return np.unpackbits(symbols[:, None], axis=1, count=self.width, bitorder="little").ravel()


def seed_of(passphrase: str) -> int:
    a, b, c, d = struct.unpack("<4I", hashlib.md5(passphrase.encode(), usedforsecurity=False).digest())
    return a ^ b ^ c ^ d


def bmp_rows(data: bytes) -> tuple[Array, int, int] | None:
    """The stored rows, width and depth of a BMP that Steghide accepts. It takes the rows to follow the palette."""
    if not data.startswith(b"BM") or len(data) < 54:
        return None
    if data[14:18] == b"\x28\0\0\0":
        width, height, _, depth, compression, colours = struct.unpack_from("<IIHHI12xI", data, 18)
        start, entry = 54, 4
    elif data[14:18] == b"\x0c\0\0\0":
        width, height, _, depth = struct.unpack_from("<4H", data, 18)
        start, entry, compression, colours = 26, 3, 0, 0
    else:
        return None
    if compression or depth not in _BMP_GROUPS:
        return None
    start += 0 if depth == 24 else entry * (colours or 1 << depth)
    stride = (width * depth + 31) // 32 * 4
    if width * height < LEAST_SAMPLES or start + stride * height > len(data):
        return None
    return np.frombuffer(data, np.uint8, stride * height, start).reshape(height, stride), width, depth


def _bmp_stream(rows: Array, width: int, depth: int) -> Stream:
    if depth == 24:
        blue, green, red = (rows[:, channel : 3 * width : 3] for channel in range(3))
        samples = ((red ^ green) & 1) * 2 + ((red ^ blue) & 1)
    elif depth == 8:
        samples = rows[:, :width] & 3
    else:
        samples = np.unpackbits(rows, axis=1)[:, depth - 1 : width * depth : depth]
    return Stream(samples.flatten(), *_BMP_GROUPS[depth])


def read_stream(file: ImageFile) -> Stream | None:
    """In a JPEG the samples are the parities of all non-zero coefficients, a component at a time."""
    if bmp := bmp_rows(file.data):
        return _bmp_stream(*bmp)
    if file.jpeg is None:
        return None
    planes = [part.coefficients.ravel() for part in file.jpeg.components]
    samples, count = np.empty(sum(map(len, planes)), np.uint8), 0  # pages that stay unwritten cost nothing
    for plane in planes:
        count = _parities(plane, samples, count)
    return Stream(samples[:count], 3, 1) if count >= LEAST_SAMPLES else None
