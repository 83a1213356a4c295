"""Look at the start of every plausible bit stream of an image, and pick the few that are worth reading."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations
from math import log, log2
from typing import NamedTuple

import numpy as np
from numba import njit

from mepesd_gui.checks.payloads.file_types import FILE_START, SIGNATURE_PAIRS
from mepesd_gui.checks.payloads.text_evidence import evidence_bits, readable_length
from mepesd_gui.checks.pixels import routes
from mepesd_gui.checks.pixels.routes import Route, first_positions
from mepesd_gui.checks.pixels.sample_check import LARGEST_CHANCE
from mepesd_gui.checks.pixels.streams import REVERSED_BITS, Layout, Stream, channels_of, pack, pixels_at
from mepesd_gui.imaging.image_file import Samples
from mepesd_gui.records.arrays import Array

ROUTES = (
    routes.ROWS,
    *routes.STRAIGHT[1:],
    routes.PRIMES,
    routes.COMPOSITES,
    routes.TRIANGULAR,
    routes.EVEN,
    routes.ODD,
)
_HEAD = 96  # bytes of each stream that are looked at
_LATEST_START = 32  # a length, a name or a tool's mark may come first
_SHORT_HEAD = 40  # for the routes other than row by row, which are most of the streams
_SHORT_LATEST_START = 8
_SHORTEST_TEXT = 9
_LEAST_HEAD_BITS = -log2(LARGEST_CHANCE)
_COMMON_ROUTES, _COMMON_LAYOUTS = 3, 16  # the other routes get only these first layouts
_ONE_BYTE_A_PIXEL = ((3, 3, 2), (3, 2, 3), (2, 3, 3))
_PAIR_OFFSET = 4  # see SIGNATURE_PAIRS
_PAIRS = np.zeros((256, 256), bool)
_PAIRS[tuple(np.array([list(each) for each in SIGNATURE_PAIRS]).T)] = True
_TEXT = 2  # marks a hit, as 1 does a pair
_RUN = 16  # bytes: text twice as long holds an aligned run of them with every top bit clear
_LEAST_RUN_BITS = 40.0
_MOST_RUNS = 20_000  # weighed in one image, so that a picture of patterns cannot stall the check


class Candidate(NamedTuple):
    stream: Stream
    start: int  # in bytes
    places: float  # tried on average to find it: weights of a Bonferroni bound that favours the usual layouts


@cache
def _layouts(channels: str) -> tuple[list[Layout], Array]:
    """The most usual first. The table has pairs for each: (shift, low first), (field count, 0), then the fields."""
    groups = [channels] if len(channels) in (2, 4) and "RGB" not in channels and channels[0] != "P" else []
    if "RGB" in channels:
        groups += ["RGB", "BGR", *(["RGBA", "ABGR", "ARGB", "BGRA"] if "A" in channels else [])]
    groups += sorted(channels, key=lambda each: each not in "PL")
    layouts = [
        Layout(group, depth, low_first=low_first)
        for depth in range(1, 9)
        for group in groups
        for low_first in ((False, True) if depth > 1 else (False,))
    ]
    layouts += [Layout(group, shift=shift) for shift in range(1, 8) for group in groups]
    if "RGB" in channels:
        others = ("".join(each) for size in (2, 3) for each in permutations("RGB", size))
        layouts += [Layout(group, depth) for group in others for depth in (1, 2) if group not in groups]
        layouts += [Layout(group, depths=each) for each in _ONE_BYTE_A_PIXEL for group in ("RGB", "BGR")]
    table = np.zeros((len(layouts), 6, 2), np.int64)
    for rows, each in zip(table, layouts, strict=True):
        rows[: 2 + len(each.channels)] = (each.shift, each.low_first), (len(each.channels), 0), *each.fields(channels)
    return layouts, table


@njit(cache=True, nogil=True)
def _text_start(head: Array, latest: int) -> int:
    """Where text starts, in UTF-8 or as UTF-16 in Latin letters; -1 if nowhere."""
    start = 0
    while start <= min(latest, len(head) - _SHORTEST_TEXT):
        if head[start] < ord("\t") or 0x7F <= head[start] < 0xC2:
            start += 1
            continue
        text = head[start:]
        length = readable_length(text)
        wide = length == 1 and text[1] | text[3] | text[5] == 0 and text[2] > 0
        if (wide or length >= _SHORTEST_TEXT) and evidence_bits(text[::2].copy() if wide else text, _LEAST_HEAD_BITS):
            return start
        start += length + 1
    return -1


@njit(cache=True, nogil=True)
def _scan(pixels: Array, table: Array, latest: int, pairs: Array, heads: Array, hits: Array) -> None:
    """Fill `heads` [layout, reversed, byte], and mark in `hits` where text or a signature's pair starts."""
    for index in range(len(table)):
        rows, head, mirror = table[index], heads[index, 0], heads[index, 1]
        size = pack(pixels, rows[2 : 2 + rows[1, 0]], rows[0, 0], rows[0, 1] == 1, head)
        for at in range(size):
            mirror[at] = REVERSED_BITS[head[at]]
        for reverse in range(2):
            head = heads[index, reverse, :size]
            for at in range(min(latest + _PAIR_OFFSET + 1, size - 1)):
                hits[index, reverse, at] = pairs[head[at], head[at + 1]]
            start = _text_start(head, latest)
            if start >= 0:
                hits[index, reverse, start] = _TEXT


def _places(route: Route, rank: int, layouts: int, start: int) -> float:
    by_route = 2 * (1 if route is routes.ROWS else len(ROUTES) - 1)
    by_layout = 2 * (rank + 1) * (log(layouts) + 1)  # the weights 1/rank add up to less than that
    return by_route * by_layout * 2 * (_LATEST_START if start else 1)


def stream_starts(samples: Samples, among: tuple[Route, ...] = ROUTES) -> Iterator[Candidate]:
    """The streams that start, or nearly so, with text or with a file's signature."""
    height, width, _ = samples.values.shape
    layouts, table = _layouts(channels_of(samples))
    for number, route in enumerate(among):
        size, latest = (_HEAD, _LATEST_START) if route is routes.ROWS else (_SHORT_HEAD, _SHORT_LATEST_START)
        pixels = pixels_at(samples, first_positions(route, height, width, 8 * size))
        rows = table if number < _COMMON_ROUTES else table[:_COMMON_LAYOUTS]
        heads, hits = np.zeros((2, len(rows), 2, size), np.uint8)
        _scan(pixels, rows, latest, _PAIRS, heads, hits)
        for rank, reverse, at in np.argwhere(hits).tolist():
            # A program's signature is longer than a short head, so zeros stand in for the rest.
            head, is_text = heads[rank, reverse].tobytes().ljust(_HEAD, b"\0"), hits[rank, reverse, at] == _TEXT
            for start in (at,) if is_text else (at, at - _PAIR_OFFSET):
                if is_text or (start >= 0 and FILE_START.match(head, start)):
                    layout = replace(layouts[rank], reverse=bool(reverse))
                    yield Candidate(Stream(samples, layout, route), start, _places(route, rank, len(layouts), start))


@njit(cache=True, nogil=True)
def _lowest_bits(pixels: Array, channels: int) -> Array:
    packed = np.zeros(len(pixels) // 8 * channels + 1, np.uint8)
    for group in range(len(pixels) // 8):
        bits = 0
        for pixel in range(8 * group, 8 * group + 8):
            if channels == 1:
                bits = bits << 1 | pixels[pixel, 0] & 1
            else:
                bits = bits << 3 | (pixels[pixel, 0] & 1) << 2 | (pixels[pixel, 1] & 1) << 1 | pixels[pixel, 2] & 1
        for index in range(channels):
            packed[group * channels + index] = bits >> 8 * (channels - 1 - index) & 0xFF
    return packed


@njit(cache=True, nogil=True)
def _byte_at(packed: Array, bit: int) -> int:
    return (np.int64(packed[bit >> 3]) << 8 | packed[(bit >> 3) + 1]) >> (8 - (bit & 7)) & 0xFF


@njit(cache=True, nogil=True)
def _readable_at(packed: Array, bit: int) -> bool:
    byte = _byte_at(packed, bit)
    return 0x20 <= byte < 0x7F or byte in (9, 10, 13)


@njit(cache=True, nogil=True)
def _first_run(packed: Array) -> int:
    """The bit at which the first long stretch of ASCII text starts; -1 if there is none."""
    weighed, text = 0, np.empty(_HEAD, np.uint8)
    for block in range(0, len(packed) - _RUN - 1, _RUN):
        used = 0
        for at in range(block, block + _RUN):
            used |= packed[at]
        for phase in range(8 if 0 < used < 0xFF else 0):
            bit, length = 8 * block + phase, 0
            while length < _HEAD and (bit >> 3) + length + 1 < len(packed) and _readable_at(packed, bit + 8 * length):
                text[length] = _byte_at(packed, bit + 8 * length)
                length += 1
            if length >= _RUN:
                if evidence_bits(text[:length], _LEAST_RUN_BITS):
                    while bit >= 8 and _readable_at(packed, bit - 8):
                        bit -= 8
                    return bit
                weighed += 1
                if weighed == _MOST_RUNS:
                    return -1
    return -1


def text_anywhere(samples: Samples) -> Iterator[Candidate]:
    """Text that starts at any pixel, in the usual stream: the lowest bits, row by row."""
    channels = "RGB" if samples.channels.startswith("RGB") else samples.channels[0]
    bit = _first_run(_lowest_bits(samples.values.reshape(-1, len(samples.channels)), len(channels)))
    if bit >= 0:
        # Start at a whole pixel, some whole bytes earlier or later.
        start = next(each for each in (0, 1, 2) if (bit - 8 * each) % len(channels) == 0)
        skip = (bit - 8 * start) // len(channels)
        if skip > 0:
            yield Candidate(Stream(samples, Layout(channels), skip=skip), start, samples.values.size)
