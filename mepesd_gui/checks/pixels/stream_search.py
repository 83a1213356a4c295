"""Look at the start of every plausible bit stream of an image, and pick the few that are worth reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log, log2
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.payloads.file_types import SIGNATURE_PAIRS, may_start_file
from mepesd_gui.checks.pixels import routes
from mepesd_gui.checks.pixels.layouts import Breadth, layouts_of
from mepesd_gui.checks.pixels.routes import Lines, Route, along, first_positions
from mepesd_gui.checks.pixels.sample_check import LARGEST_CHANCE
from mepesd_gui.checks.pixels.streams import REVERSED_BITS, Layout, Stream, channels_at, channels_of, characters, pack
from mepesd_gui.checks.pixels.text_runs import text_runs
from mepesd_gui.imaging.image_file import Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

# Bits from one character to the next. Nine and 12 are a byte in whole pixels, as 18 is two bytes.
_EVERY_PERIOD, _USUAL_PERIODS = np.array([8, 9, 16, 7, 32, 12, 24, 10, 18]), np.array([8, 9, 16])
_BYTES = np.array([8])
_USUAL_HEADER = 32  # bytes: a length, a name or a tool's mark may come first
_LEAST_HEAD_BITS, _LEAST_RUN_BITS = -log2(LARGEST_CHANCE), 40.0
_PAIR_OFFSET = 4  # see SIGNATURE_PAIRS
_SIGNATURE = 96  # bytes that are matched
_MOST_SIGNATURES = 256
_BATCH = 4096  # pixels
_GATHER = np.uint64(0x8040201008040201)  # a product with it has the lowest bits of a word's bytes in its top byte
_PAIRS = np.zeros(1 << 16, np.uint8)  # bit 0 marks a signature's pair, and bit 1 the same with low bits first
for _first, _second in SIGNATURE_PAIRS:
    _PAIRS[_first << 8 | _second] |= 1
    _PAIRS[REVERSED_BITS[_first] << 8 | REVERSED_BITS[_second]] |= 2
SEARCHES = 3  # the looks, the whole image and the strides have equal shares of a finding's chance


class Candidate(NamedTuple):
    stream: Stream
    start: int  # in bytes
    places: float  # tried on average to find it: weights of a Bonferroni bound that favours the usual streams


class Look(NamedTuple):
    """The starts of some streams."""

    route: Route
    breadth: Breadth = Breadth.COMMON
    size: int = 72  # bytes of each, in whole words
    periods: Array = _USUAL_PERIODS
    file_bits: range = range(0, 8 * 13, 8)  # where a signature's pair may start


def _close_looks(route: Route) -> tuple[Look, ...]:
    return (
        Look(route, Breadth.COMMON, 96, _EVERY_PERIOD, range(8 * (_USUAL_HEADER + _PAIR_OFFSET + 1))),
        Look(route, Breadth.SHALLOW, 80, np.array([8, 9, 16, 7, 12])),
        Look(route, Breadth.DEEP, 72, _BYTES),
        Look(route, Breadth.USUAL, 1152, _BYTES, range(8 * _USUAL_HEADER, 8 * 320, 8)),  # past a header of 1 kB
    )


ROW_LOOKS = _close_looks(routes.ROWS)
LOOKS = (
    *ROW_LOOKS,
    *_close_looks(routes.COLUMNS),
    *(Look(each) for each in routes.STRAIGHT[2:]),
    *(Look(along(each.lines._replace(first_line=1))) for each in routes.STRAIGHT[:3] if each.lines),
    *(Look(each, Breadth.USUAL) for each in (routes.PRIMES, routes.COMPOSITES, routes.TRIANGULAR)),
    *(Look(each, Breadth.USUAL) for each in (routes.EVEN, routes.ODD, along(Lines(tile=8)), along(Lines(tile=16)))),
)
ICON_LOOKS = (*ROW_LOOKS[:3], *(Look(each) for each in routes.STRAIGHT[1:]))
BMP_LOOKS = (*_close_looks(routes.ROWS_UPWARDS), *(each for each in LOOKS if each.route is not routes.ROWS_UPWARDS))


def places_among(rank: int, count: int) -> float:
    """The inverse of a choice's share, where shares fall as 1/rank and add up to less than 1."""
    return (rank + 1) * (log(count) + 1)


def _places_of_start(bit: int, size: int) -> float:
    """A third each for the first bit, the bytes of a usual header, and every bit of `size` bytes."""
    return 3 * (1 if bit == 0 else _USUAL_HEADER if bit % 8 == 0 and bit <= 8 * _USUAL_HEADER else 8 * size)


@njit(cache=True, nogil=True)
def _heads(pixels: Array, table: Array, size: int) -> Array:
    """[layout, byte], with a word of zeros after each."""
    heads, inverse = np.zeros((len(table), size + 8), np.uint8), ~pixels
    for index in range(len(table)):
        rows = table[index]
        fields = rows[2 : 2 + rows[1, 0]]
        pack(inverse if rows[1, 1] else pixels, fields, rows[0, 0], rows[0, 1] == 1, heads[index, :size])
    return heads


@njit(cache=True, nogil=True)
def _signature_pairs(heads: Array, pairs: Array, first: int, end: int, step: int) -> Array:
    """Rows of the stream, the bit, and whether low bits come first."""
    found, count = np.empty((_MOST_SIGNATURES, 3), np.int64), 0
    for index in range(len(heads)):
        head = heads[index]
        for bit in range(first, end, step):
            three = np.int64(head[bit >> 3]) << 16 | np.int64(head[(bit >> 3) + 1]) << 8 | head[(bit >> 3) + 2]
            orders = pairs[three >> (8 - (bit & 7)) & 0xFFFF]
            for order in range(2 if orders else 0):
                if orders >> order & 1 and count < _MOST_SIGNATURES:
                    found[count, 0], found[count, 1], found[count, 2] = index, bit, order
                    count += 1
    return found[:count]


def _file_starts(heads: Array, bits: range) -> Iterator[tuple[int, int, int, bool]]:
    """As `text_runs` gives them."""
    for index, pair, order in _signature_pairs(heads, _PAIRS, bits.start, bits.stop, bits.step).tolist():
        reverse = bool(order)
        first = pair - 8 * _PAIR_OFFSET if pair >= 8 * _PAIR_OFFSET else pair
        size = min(_PAIR_OFFSET + _SIGNATURE, heads.shape[1] - 8 + -first // 8)
        head = characters(heads[index], first, 8, reverse, np.empty(size, np.uint8)).tobytes()
        for bit in dict.fromkeys((pair, first)):
            if may_start_file(head[(bit - first) // 8 :]):
                yield index, bit, 8, reverse


def _look_at(samples: Samples, look: Look, places: float) -> Iterator[Candidate]:
    height, width, _ = samples.values.shape
    positions, channels = first_positions(look.route, height, width, 8 * look.size), channels_of(samples)
    layouts = layouts_of(channels, look.breadth)
    pixels = channels_at(samples, positions, layouts.channels)
    if (pixels[1:] == pixels[:-1])[:, : len(channels)].all():
        return
    if "A" in channels and (pixels[:, channels.index("A")] == pixels[0, channels.index("A")]).all():
        every, layouts = layouts.channels, layouts_of(channels.replace("A", ""), look.breadth)
        pixels = pixels.take([every.index(each) for each in layouts.channels], axis=1)
    heads = _heads(pixels, layouts.table, look.size)
    texts = text_runs(heads, layouts.pixel_bits, look.periods, _LEAST_HEAD_BITS)
    for rank, bit, period, reverse in (*_file_starts(heads, look.file_bits), *texts):
        stream = Stream(samples, replace(layouts.each[rank], reverse=reverse), look.route)
        by_period = places_among(look.periods.tolist().index(period), len(look.periods))
        by_layout = 2 * places_among(rank, len(layouts.each))  # for either order of bits
        yield Candidate(
            *stream.reaching(bit, period), places * by_layout * by_period * _places_of_start(bit, look.size)
        )


def stream_starts(samples: Samples, looks: Sequence[Look]) -> Iterator[Candidate]:
    """The streams that hold text or a file's signature near their start."""
    for rank, look in enumerate(looks):
        yield from _look_at(samples, look, SEARCHES * places_among(rank, len(looks)))


@njit(cache=True, nogil=True)
def _lowest_bits(samples: Array) -> Array:
    """Of [1 or 3, pixel], in whole words of which the last is zero."""
    channels, count = samples.shape
    packed, bits = np.zeros((count // 8 * channels // 8 + 2) * 8, np.uint8), np.empty(channels * _BATCH, np.uint8)
    words = bits.view(np.uint64)
    for first in range(0, count // 8 * 8, _BATCH):
        size, out = min(_BATCH, count // 8 * 8 - first), packed[first * channels // 8 :]
        red, green, blue = samples[0, first:], samples[channels // 2, first:], samples[-1, first:]
        if channels == 1:
            for at in range(size):
                bits[at] = red[at] & 1
        else:
            for at in range(size):
                bits[3 * at], bits[3 * at + 1], bits[3 * at + 2] = red[at] & 1, green[at] & 1, blue[at] & 1
        for at in range(size * channels // 8):
            out[at] = words[at] * _GATHER >> np.uint64(56)
    return packed


def text_anywhere(samples: Samples) -> Iterator[Candidate]:
    """Text that starts at any bit of the usual stream: the lowest bits, row by row."""
    channels = "RGB" if samples.channels.startswith("RGB") else samples.channels[0]
    packed = _lowest_bits(samples.planes[: len(channels)].reshape(len(channels), -1))
    for _, bit, period, reverse in text_runs(packed[None], np.array([len(channels)]), _BYTES, _LEAST_RUN_BITS):
        stream = Stream(samples, Layout(channels, reverse=reverse))
        yield Candidate(*stream.reaching(bit, period), SEARCHES * 2 * 8 * len(packed))
