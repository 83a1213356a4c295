"""Tell text in a stream from a picture that happens to read as text."""

import re
from functools import cache
from math import gcd

import numpy as np

from mepesd_gui.checks.payloads import FILE_START, Recognised, from_base64
from mepesd_gui.checks.payloads.text_evidence import novel_bytes, readable_length, text_bits
from mepesd_gui.checks.pixels.streams import Stream, channels_at
from mepesd_gui.records.arrays import Array

_WEIGHED = 400  # bytes
_LEAST_CONTRAST = 0.6  # hidden text differs from its neighbours as much as from itself: about 1
_DEEPEST_EXACT = 4  # bits of a channel: more values than that are fitted as a smooth spread of tones
_TONE_WIDTH = 4  # tones this near are about as common
_FLAT_AREA = re.compile(rb"(.)\1{31}", re.DOTALL)
_START = 64  # bytes that are also weighed alone, since the picture may go on readably after a short text


@cache
def _kernel(depth: int) -> Array:
    tones = np.arange(1 << depth)
    if depth <= _DEEPEST_EXACT:
        return np.eye(len(tones))
    apart = abs(tones - tones[:, None])
    kernel = np.exp(-np.minimum(apart, len(tones) - apart) / _TONE_WIDTH)
    return kernel / kernel.sum(axis=0)


def _fitted_bits(values: Array, weights: Array, depth: int) -> float:
    """The cost of one channel's values under their own histogram, which no picture with such tones can beat.

    Colours of fewer than 8 bits, as in old palettes, are no smooth spread. So each bit is also fitted by itself.
    """
    counts = np.bincount(values % (1 << depth), weights, 1 << depth)
    if not counts.any():  # the channel falls in the gaps between characters
        return 0.0
    used = counts > 0
    as_tones = -counts[used] @ np.log2((_kernel(depth) @ counts)[used] / counts.sum())
    ones = counts @ (np.arange(1 << depth)[:, None] >> np.arange(depth) & 1)
    bits = np.array([ones, counts.sum() - ones])
    return float(min(as_tones, -(bits[bits > 0] @ np.log2(bits[bits > 0] / counts.sum()))))


def _weights(stream: Stream, start: int, counted: Array, pixel_count: int) -> Array:
    """The share of each sample's bits that belongs to the bytes `counted` from `start`: [pixel, channel]."""
    layout = stream.layout
    depths = np.array(layout.fields(layout.channels))[:, 1]
    bits = np.zeros(pixel_count * layout.bits)
    bits[stream.bit_of(start) % layout.bits + stream.period * counted[:, None] + np.arange(stream.width)] = 1
    return np.add.reduceat(bits.reshape(pixel_count, -1), np.cumsum(depths) - depths, axis=1) / depths


def _evidence(stream: Stream, start: int, data: Array, readings: list[Array]) -> float:
    """Log2 of how much better text explains `data` than any of the `readings` of its pixels: [pixel, channel].

    Bytes that repeat count for neither side.
    """
    letters = np.flatnonzero((data > 0) & (data < 0xFE))  # which leaves the Latin letters of UTF-16
    letters = letters[: readable_length(data[letters])]
    if not len(letters):
        return 0.0
    novel = novel_bytes(data[letters])
    weights = _weights(stream, start, letters[novel], len(readings[0]))
    depths = [depth for _, depth in stream.layout.fields(stream.layout.channels)]
    as_picture = min(sum(map(_fitted_bits, each.T, weights.T, depths)) for each in readings)
    return float(as_picture - text_bits(data[letters], novel)[-1])


def _shuffled(values: Array, cycle: int) -> Array:
    """Each pixel is swapped for one that holds the same part of a character, which recurs every `cycle` pixels."""
    phases = np.arange(len(values)) % cycle
    shuffled = np.empty_like(values)
    random_order = np.argsort(phases + np.random.default_rng(0).random(len(values)))
    shuffled[np.argsort(phases, kind="stable")] = values[random_order]
    return shuffled


def _before_flat_area(text: bytes) -> bytes:
    """One that happens to be readable resembles its neighbours, and would outweigh a short text in front of it."""
    flat = _FLAT_AREA.search(text)
    return text[: flat.start()] if flat and flat.start() >= _START else text


def chance_as_picture(stream: Stream, start: int, found: Recognised) -> float:
    """Correct the chance of some text for where it lies. A picture's bits resemble those beside and below them."""
    if not found.is_text:
        return found.chance
    height, width, _ = stream.samples.values.shape
    data = np.frombuffer(
        bytearray(_before_flat_area(stream.read(start + min(found.length, _WEIGHED))[start:])), np.uint8
    )
    layout, end = stream.layout, start + len(data)
    positions, depths = stream.positions(end, start), np.array(layout.fields(layout.channels))[:, 1]
    rows, columns = np.divmod(positions, width)
    below, beside = np.where(rows + 1 < height, width, -width), np.where(columns + 1 < width, 1, -1)
    own, *neighbours = (
        channels_at(stream.samples, positions + step, layout.channels).astype(int) >> layout.shift & (1 << depths) - 1
        for step in [0] + [below] * (height > 1) + [beside] * (width > 1)
    )
    weights = _weights(stream, start, np.arange(len(data)), len(own))
    spread = (weights * abs(own - _shuffled(own, stream.period // gcd(stream.period, layout.bits)))).sum()
    if any((weights * abs(own - each)).sum() < _LEAST_CONTRAST * spread for each in neighbours):
        return 1.0
    if found.kind == "b64" and FILE_START.match(from_base64(data[: len(data) // 4 * 4].tobytes()) or b""):
        return found.chance
    # Each channel has its own tones, or its own steps from the pixel before or from a neighbour.
    readings = [own, np.diff(own, axis=0, prepend=own[:1]), *(own - each for each in neighbours)]
    evidence = max(_evidence(stream, start, each, readings) for each in (data[:_START], data))
    return max(found.chance, 2.0 ** -max(evidence, 0))
