"""Tell text in a stream from a picture that happens to read as text."""

import numpy as np

from mepesd_gui.checks.payloads import Recognised
from mepesd_gui.checks.payloads.text_evidence import readable_length, text_bits
from mepesd_gui.checks.pixels.streams import Stream, channels_of, pixels_at
from mepesd_gui.records.arrays import Array

_WEIGHED = 400  # bytes
_LEAST_CONTRAST = 0.6  # hidden text differs from its neighbours as much as from itself: about 1
_WHOLE_SAMPLE = 8  # bits: a textured mid-tone then reads as random letters
_TONE_KERNEL = np.exp(-abs(np.arange(256) - np.arange(256)[:, None]) / 4)  # tones this near are about as common
_TONE_KERNEL /= _TONE_KERNEL.sum(axis=0)


def _chance_as_tones(values: Array) -> float:
    """Text favours particular values, where a picture's tones spread smoothly around their own."""
    codes = values[: readable_length(values)]
    if not len(codes):
        return 1.0
    smooth = _TONE_KERNEL @ np.bincount(codes, minlength=256) / len(codes)
    evidence = -np.log2(smooth[codes]).sum() - text_bits(codes, np.ones(len(codes), bool))[-1]
    return 2.0 ** -max(evidence, 0)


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
    if layout.depth < _WHOLE_SAMPLE:
        return found.chance
    values = np.frombuffer(bytearray(stream.read(start + min(found.length, _WEIGHED))[start:]), np.uint8)
    return max(found.chance, _chance_as_tones(values))
