"""Find text that is spread evenly: in every nth pixel, or every nth sample."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import sqrt

import numpy as np

from mepesd_gui.checks.payloads.text_evidence import evidence_bits, readable_length
from mepesd_gui.checks.pixels import routes
from mepesd_gui.checks.pixels.stream_search import SEARCHES, Candidate
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.checks.pixels.text_runs import is_varied
from mepesd_gui.imaging.image_file import Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_HEADER, _TESTED = 8, 32  # bytes that are passed over, and then read
_GLANCE = 4  # bytes whose top bits rule out most places
_LEAST_BITS = 24.0
_MOST_CONTROLS = 4  # line ends among the tested bytes
_MOST_WEIGHED, _MOST_FOUND = 64, 4  # for one layout
_ROUND_STRIDE = 100  # tried in an image of any size
_LAYOUTS = (
    *(Layout(each) for each in ("RGB", "BGR", "R", "G", "B", "A", "L", "P")),
    Layout("RGB", 2),
    Layout("RGB", depths=(3, 3, 2)),
    *(Layout(each, 8) for each in "RBAL"),
)
_SAMPLE_ORDERS = ("RGB", "BGR", "RGBA")
_FIRSTS = 7  # see `_spread_text`


@njit(cache=True, nogil=True)
def _strides(units: int, unit_bits: int, width: int) -> Array:
    """Small ones, the diagonal, and those that fill the image with some whole bytes. Columns have their own looks."""
    shortest = 8 * (_HEADER + _TESTED) // unit_bits  # in units
    small = min(max(int(sqrt(units * unit_bits / 8)), _ROUND_STRIDE), units // shortest)
    strides, count = np.empty(2 * small + 1, np.int64), 0
    for stride in range(2, small + 1):
        strides[count] = stride
        count += stride != width
    for size in range(small, _HEADER + _TESTED - 1, -1):
        strides[count] = units // -(8 * size // -unit_bits)
        count += width != strides[count] > max(small, strides[count - 1] if count else 0)
    strides[count] = width + 1
    return strides[: count + (width > small)]


@njit(cache=True, nogil=True)
def _spread_text(flat: Array, channels: int, order: Array, bits: Array, unit_bits: int, strides: Array) -> Array:
    """Rows of (first unit, stride, low bits first). `bits` has each tested bit's unit, channel and shift.

    The first unit comes after nothing, a mark, a length of 16 or 32 bits, one stride or half of one.
    """
    per_pixel, whole_values = len(order), bits[0, 2] == 7
    units, short, long = len(flat) // channels * max(per_pixel, 1), -(16 // -unit_bits), -(32 // -unit_bits)
    found, text = np.empty((_MOST_FOUND, 3), np.int64), np.empty(_TESTED, np.uint8)
    count = weighed = 0

    def bit(first: int, stride: int, index: int) -> int:
        unit = first + bits[index, 0] * stride
        if not per_pixel:
            return flat[np.uint64(unit * channels + bits[index, 1])] >> bits[index, 2] & 1
        pixel = np.int64(np.uint64(unit) // np.uint64(3)) if per_pixel == 3 else unit >> 2
        return flat[np.uint64(pixel * channels + order[np.uint64(unit - pixel * per_pixel)])] & 1

    for stride in strides:
        for first in (0, 1, short, long, stride, stride // 2, long + stride):
            for reverse in range(2 - whole_values if first + bits[-1, 0] * stride < units else 0):
                flip, controls, tested, top_bits = 7 * reverse, 0, 0, 0
                for byte in range(_GLANCE):  # with no branch between them, the reads overlap
                    top_bits |= bit(first, stride, 8 * byte ^ flip)
                if top_bits:
                    continue
                while tested < _TESTED and controls <= _MOST_CONTROLS and not bit(first, stride, 8 * tested ^ flip):
                    if not bit(first, stride, 8 * tested + 1 ^ flip) | bit(first, stride, 8 * tested + 2 ^ flip):
                        controls += 1 if bit(first, stride, 8 * tested + 4 ^ flip) else _TESTED
                    tested += 1
                if tested < _TESTED:
                    continue
                text[:] = 0
                for index in range(8 * _TESTED):
                    text[index >> 3] |= bit(first, stride, index ^ flip) << (7 - (index & 7))
                weighed += 1
                # A dim picture's whole values are letters, but seldom spaces as well.
                likely = is_varied(text) and (not whole_values or ord(" ") in text)
                if likely and readable_length(text) == _TESTED and evidence_bits(text, _LEAST_BITS):
                    found[count, 0], found[count, 1], found[count, 2] = first, stride, reverse
                    count += 1
                if count == _MOST_FOUND or weighed == _MOST_WEIGHED:
                    return found[:count]
    return found[:count]


@cache
def _tested_bits(layout: Layout, channels: str) -> Array:
    """[bit, (unit, channel, shift)]"""
    places = np.array([(channel, shift) for channel, depth in layout.fields(channels) for shift in range(depth)[::-1]])
    unit, place = np.divmod(np.arange(8 * _HEADER, 8 * (_HEADER + _TESTED)), layout.bits)
    return np.column_stack([unit, places[place]])


def _search(samples: Samples, layout: Layout, order: str = "") -> list[tuple[Layout, routes.Route, float]]:
    """With an `order` of channels, the units are samples in that order; without, pixels."""
    height, width, channels = samples.values.shape
    strides = _strides(height * width * max(len(order), 1), layout.bits, 0 if order else width)
    numbers = np.array([samples.channels.index(each) for each in order], np.int64)
    bits = _tested_bits(layout, "L" if order else samples.channels)
    found = _spread_text(samples.values.ravel(), channels, numbers, bits, layout.bits, strides)
    tried = SEARCHES * (len(_LAYOUTS) + len(_SAMPLE_ORDERS)) * len(strides) * _FIRSTS * 2
    return [
        (replace(layout, reverse=bool(reverse)), routes.every(stride, first, "sample" if order else "pixel"), tried)
        for first, stride, reverse in found.tolist()
    ]


def _varied_channels(samples: Samples) -> set[str]:
    """Those worth searching: none of 16-bit samples, and no alpha that is the same everywhere."""
    return set(samples.channels) - set("A" * (samples.alpha is None)) if samples.values.dtype == np.uint8 else set()


def text_in_spread_pixels(samples: Samples) -> Iterator[Candidate]:
    channels = _varied_channels(samples)
    for listed in (each for each in _LAYOUTS if set(each.channels) <= channels):
        for layout, route, places in _search(samples, listed):
            yield Candidate(Stream(samples, layout, route), _HEADER, places)


def text_in_spread_samples(samples: Samples) -> Iterator[tuple[str, list[Candidate]]]:
    """For each order of channels that has any. Their streams read the samples as one grey row."""
    channels = _varied_channels(samples)
    for order in (each for each in _SAMPLE_ORDERS if set(each) <= channels):
        if found := _search(samples, Layout("L"), order):
            row = Samples(samples.values[..., [samples.channels.index(each) for each in order]].reshape(1, -1, 1), "L")
            yield order, [Candidate(Stream(row, layout, route), _HEADER, places) for layout, route, places in found]
