"""Find text in packed bits, wherever it starts and however many bits a character takes.

A few shifts of a 64-bit word say at which of its 64 places a readable byte starts, and four more passes say where 16
of them follow each other. Only those places are read and weighed.
"""

import numpy as np

from mepesd_gui.checks.payloads.text_evidence import evidence_bits, readable_length
from mepesd_gui.checks.pixels.streams import characters
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_DOUBLINGS = 4
_SHORTEST = 14  # bytes: a run of 16 may start or end within a character
_WEIGHED = 96
_STEP, _MOST_STEPS = 7, 12  # bytes within which a stretch must start, and how often the search moves on by them
_VARIETY_SAMPLE, _FEWEST_DISTINCT = 48, 8
_SPARE_WORDS = 6  # after the last, so that no shift of 8 characters of 32 bits leaves the array
_MOST_WEIGHED = 2000  # in one call, so that a picture of patterns cannot stall the check
_MOST_FOUND = 32


@njit(cache=True, nogil=True)
def _later(word: np.uint64, following: np.uint64, places: int) -> np.uint64:
    """The bits that come `places` after each of this word's."""
    return word << np.uint64(places) | following >> np.uint64(1) >> np.uint64(63 - places)


@njit(cache=True, nogil=True)
def _mark_readable(words: Array, varied: Array, period: int, reverse: bool, out: Array) -> None:
    """Where a byte starts that is printable, a tab or line end, or in its right place in UTF-8."""
    top, step = (min(period, 8) - 1, -1) if reverse else (0, 1)
    following = words[1:]
    if period == 7:  # every code is ASCII, so ask for small letters, digits or spaces
        for at in range(len(following)):
            out[at] = _later(words[at], following[at], top + step) & varied[at]
        return
    for at in range(len(following)):
        a, b = words[at], following[at]
        bit7, bit6, bit5 = _later(a, b, top), _later(a, b, top + step), _later(a, b, top + 2 * step)
        spacing = ~_later(a, b, top + 3 * step) & _later(a, b, top + 4 * step)
        continued = _later(a, b, period + top) & ~_later(a, b, period + top + step)
        plain = ~bit7 & (bit6 | bit5 | spacing) & ~continued
        out[at] = (plain | bit7 & (~bit6 | continued)) & varied[at]


@njit(cache=True, nogil=True)
def _mark_pairs(marks: Array, apart: int, out: Array) -> None:
    near, far = marks[apart >> 6 :], marks[(apart >> 6) + 1 :]
    for at in range(len(far)):
        out[at] = marks[at] & _later(near[at], far[at], apart & 63)


@njit(cache=True, nogil=True)
def is_varied(text: Array) -> bool:
    """A quick test that most patterns fail."""
    low = high = np.uint64(0)
    distinct = 0
    for code in text[:_VARIETY_SAMPLE]:
        bit = np.uint64(1) << np.uint64(code & 63)
        distinct += not (high if code & 64 else low) & bit
        low, high = (low, high | bit) if code & 64 else (low | bit, high)
    return distinct >= _FEWEST_DISTINCT


@njit(cache=True, nogil=True)
def _readable_stretch(packed: Array, bit: int, period: int, reverse: bool, text: Array) -> tuple[int, int]:
    """Read into `text`. Returns the start and end of the first long readable stretch; zeros if it starts too late."""
    count = min(len(text), (8 * len(packed) - bit) // period)
    read, start = min(count, 2 * _SHORTEST), 0
    characters(packed, bit, period, reverse, text[:read])
    while start < _STEP:
        length = readable_length(text[start:read])
        if length >= _SHORTEST:
            return start, start + readable_length(characters(packed, bit, period, reverse, text[:count])[start:])
        start += length + 1
    return 0, 0


@njit(cache=True, nogil=True)
def _text_runs(packed: Array, words: Array, pixel_bits: Array, periods: Array, least_bits: float) -> Array:
    varied, marks, spare = np.zeros_like(words), np.zeros_like(words), np.zeros_like(words)
    words_a_stream = (len(words) - _SPARE_WORDS) // len(pixel_bits)
    for stream in range(len(pixel_bits)):  # a word that repeats with each pixel is a flat area
        for at in range(stream * words_a_stream, (stream + 1) * words_a_stream):
            if words[at] != _later(words[at], words[at + 1], pixel_bits[stream]):
                varied[at] = ~np.uint64(0)
    found, text = np.empty((_MOST_FOUND, 3), np.int64), np.empty(_WEIGHED, np.uint8)
    count = weighed = 0
    for period in periods:
        for order in range(2):
            _mark_readable(words, varied, period, order == 1, marks)
            for doubling in range(_DOUBLINGS):
                _mark_pairs(marks, period << doubling, spare)
                marks, spare = spare, marks
            for at in range(len(words) - _SPARE_WORDS):
                if not marks[at]:
                    continue
                starts = marks[at] & ~_later(marks[at - 1], marks[at], 64 - period)
                for place in range(64 if starts else 0):
                    if not starts >> np.uint64(63 - place) & np.uint64(1):
                        continue
                    bit, start, end = 64 * at + place, 0, 0
                    for _ in range(_MOST_STEPS):  # the marks also pass some bytes that are no UTF-8
                        start, end = _readable_stretch(packed, bit, period, order == 1, text)
                        further = bit + _STEP * period
                        if end or not marks[further >> 6] >> np.uint64(63 - (further & 63)) & np.uint64(1):
                            break
                        bit = further
                    if not is_varied(text[start:end]):
                        continue
                    weighed += 1
                    if evidence_bits(text[start:end], least_bits):
                        found[count, 0], found[count, 1] = bit + start * period, period
                        found[count, 2] = order
                        count += 1
                    if count == _MOST_FOUND or weighed == _MOST_WEIGHED:
                        return found[:count]
    return found[:count]


def text_runs(heads: Array, pixel_bits: Array, periods: Array, least_bits: float) -> list[tuple[int, int, int, bool]]:
    """Stretches of text with that much evidence: the stream, the bit, the period, and whether low bits come first.

    `heads` is [stream, byte], in whole words, of which the last is zero. `pixel_bits` is what a pixel gives to each.
    """
    words = np.zeros(heads.size // 8 + _SPARE_WORDS, np.uint64)
    words[:-_SPARE_WORDS] = heads.ravel().view(">u8")
    runs = _text_runs(heads.ravel(), words, pixel_bits, periods, least_bits).tolist()
    size = 8 * heads.shape[1]
    return [(bit // size, bit % size, period, bool(order)) for bit, period, order in runs]
