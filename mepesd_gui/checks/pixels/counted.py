"""Validate a payload whose length is stated in front of it, in a stream that runs row by row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.payloads import is_text, recognise
from mepesd_gui.checks.payloads.file_types import may_start_file
from mepesd_gui.checks.pixels.extent import chance_of_end
from mepesd_gui.checks.pixels.likeness import chance_as_picture
from mepesd_gui.checks.pixels.streams import Stream, channels_of, pixels_at

_FIRST_LOOK = 512  # bytes
_SHORTEST = 4
_AFTER_END = 8  # bytes that show whether a repeated pattern goes on
_LEAST_VARIETY = 0.4  # distinct values for each byte in a sample of encrypted ones, which give 0.7 or more
_VARIETY_SAMPLE = 128
_NOISE_SAMPLE, _NOISE_PART = 4000, 600  # pixels, and the bits of them that are judged together
_LEAST_FLIPS = 0.38  # between neighbours: a half in encrypted bytes
_EDGE_CHANCE = 1e-5  # that the corner of an edit falls on a given pixel, however sharp it is
_PLAIN_TEXT_CHANCE = 0.4  # that a byte of noise is readable
_MOST_REPEATS = 24  # bytes of plain text that count although they repeat others


class Counted(NamedTuple):
    payload: bytes
    description: str
    chance: float


def _noisy_throughout(stream: Stream, pixel_count: int) -> bool:
    """Whether the highest bit that the stream takes is noise in every part of the payload."""
    positions = np.arange(0, pixel_count - 1, pixel_count // _NOISE_SAMPLE + 1)
    channels = [channel for channel, _ in stream.layout.fields(channels_of(stream.samples))]
    differences = (pixels_at(stream.samples, positions) ^ pixels_at(stream.samples, positions + 1))[:, channels]
    flips = (differences >> (stream.layout.depth - 1) & 1).ravel()
    return all(each.mean() >= _LEAST_FLIPS for each in np.array_split(flips, len(flips) // _NOISE_PART + 1))


def _chance_of_length(stream: Stream, start: int, size: int, pixel_count: int) -> float:
    """That the picture's own bits would state so short a length. Plain or black areas give zeros for nothing."""
    width = stream.samples.values.shape[1]
    below = replace(stream, skip=-(pixel_count // -width) * width).read(start)
    own = sum(ours == 0 and theirs == 0 for ours, theirs in zip(stream.read(start), below, strict=False))
    channels = [channel for channel, _ in stream.layout.fields(channels_of(stream.samples))]
    black = (pixels_at(stream.samples, stream.positions(start))[:, channels] == 0).mean()
    return min(1.0, size / 256.0 ** (start - max(own, start * float(black))))


def counted_payload(stream: Stream, start: int, size: int) -> Counted | None:
    """The `size` bytes from `start`, if they validate or the picture is disturbed just as far as they reach."""
    if not _SHORTEST <= size <= stream.capacity - start:
        return None
    first = stream.read(start + min(size, _FIRST_LOOK))[start:]
    if may_start_file(first) or recognise(first) or is_text(first):
        data = stream.read(start + size + _AFTER_END)[start:]
        payload = data[:size]
        if found := recognise(payload):
            return Counted(payload, found.description, chance_as_picture(stream, start, found))
        # Too short or too repetitive to recognise; but deep bits of a flat area would go on past the end.
        if is_text(payload) and stream.layout.depth <= 2 and not set(data[size:]) & set(payload):
            return Counted(payload, "text", _PLAIN_TEXT_CHANCE ** min(size, _MOST_REPEATS))
    sample = first[:_VARIETY_SAMPLE]
    if len(set(sample)) < _LEAST_VARIETY * len(sample):
        return None
    pixel_count = -(8 * (start + size) // -stream.layout.bits)
    if not _noisy_throughout(stream, pixel_count) or (chance := chance_of_end(stream.samples, pixel_count)) == 1:
        return None
    chance = max(chance, _EDGE_CHANCE * _chance_of_length(stream, start, size, pixel_count))
    description = "unreadable bytes whose changes to the picture stop at that length"
    return Counted(stream.read(start + size)[start:], description, chance)
