"""Tell text in a stream from a picture that happens to read as text."""

from functools import cache

import numpy as np

from mepesd_gui.checks.payloads import FILE_START, Recognised, from_base64
from mepesd_gui.checks.payloads.text_evidence import novel_bytes, readable_length, text_bits
from mepesd_gui.checks.pixels.streams import Stream, channels_of, pixels_at
from mepesd_gui.records.arrays import Array

_WEIGHED = 400  # bytes
_LEAST_CONTRAST = 0.6  # hidden text differs from its neighbours as much as from itself: about 1
_DEEPEST_EXACT = 4  # bits of a channel: more values than that are fitted as a smooth spread of tones
_TONE_WIDTH = 4  # tones this near are about as common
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
    used = counts > 0
    as_tones = -counts[used] @ np.log2((_kernel(depth) @ counts)[used] / counts.sum())
    ones = counts @ (np.arange(1 << depth)[:, None] >> np.arange(depth) & 1)
    bits = np.array([ones, counts.sum() - ones])
    return float(min(as_tones, -(bits[bits > 0] @ np.log2(bits[bits > 0] / counts.sum()))))


def _evidence(data: Array, first_bit: int, depths: Array, readings: list[Array]) -> float:
    """Log2 of how much better text explains `data` than any of the `readings` of its pixels: [pixel, channel].

    `first_bit` is where it starts in the first pixel. Bytes that repeat count for neither side.
    """
    letters = np.flatnonzero((data > 0) & (data < 0xFE))  # which leaves the Latin letters of UTF-16
    letters = letters[: readable_length(data[letters])]
    if not len(letters):
        return 0.0
    novel = novel_bytes(data[letters])
    counted = np.zeros(len(readings[0]) * depths.sum() + 8)
    counted[first_bit + 8 * letters[novel, None] + np.arange(8)] = 1
    by_pixel = counted[:-8].reshape(len(readings[0]), -1)
    weights = np.add.reduceat(by_pixel, np.cumsum(depths) - depths, axis=1) / depths
    as_picture = min(sum(map(_fitted_bits, each.T, weights.T, depths.tolist())) for each in readings)
    return float(as_picture - text_bits(data[letters], novel)[-1])


def chance_as_picture(stream: Stream, start: int, found: Recognised) -> float:
    """Correct the chance of some text for where it lies. A picture's bits resemble those beside and below them."""
    if not found.is_text:
        return found.chance
    height, width, _ = stream.samples.values.shape
    layout = stream.layout
    positions = stream.positions(start + min(found.length, _WEIGHED))[8 * start // layout.bits :]
    channels, depths = np.array(layout.fields(channels_of(stream.samples))).T
    rows, columns = np.divmod(positions, width)
    below, beside = np.where(rows + 1 < height, width, -width), np.where(columns + 1 < width, 1, -1)
    own, *neighbours = (
        pixels_at(stream.samples, positions + step)[:, channels].astype(int) >> layout.shift & (1 << depths) - 1
        for step in [0] + [below] * (height > 1) + [beside] * (width > 1)
    )
    spread = abs(own - np.random.default_rng(0).permutation(own)).mean()
    if any(abs(own - each).mean() < _LEAST_CONTRAST * spread for each in neighbours):
        return 1.0
    data = np.frombuffer(bytearray(stream.read(start + min(found.length, _WEIGHED))[start:]), np.uint8)
    if found.kind == "b64" and FILE_START.match(from_base64(data[: len(data) // 4 * 4].tobytes()) or b""):
        return found.chance
    # Each channel has its own tones, or its own steps from the pixel before or from a neighbour.
    readings = [own, np.diff(own, axis=0, prepend=own[:1]), *(own - each for each in neighbours)]
    evidence = max(_evidence(each, 8 * start % layout.bits, depths, readings) for each in (data[:_START], data))
    return max(found.chance, 2.0 ** -max(evidence, 0))
