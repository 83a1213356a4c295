"""Stegano (Python): its LSB method with each of its generators, its red channel, and its histogram shifting."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from math import log2

import numpy as np

from mepesd_gui.checks.payloads import from_base64, is_text, recognise
from mepesd_gui.checks.pixels import routes
from mepesd_gui.checks.pixels.likeness import chance_as_picture
from mepesd_gui.checks.pixels.routes import Route, first_positions
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace, base64_content
from mepesd_gui.checks.pixels.streams import Layout, Stream, channels_of, mask_of, pixels_at
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_SHIFTS = 1024  # values of --shift that are tried; the bit-stream check finds longer messages further on
_MOST_DIGITS = 9
_HEADER_PIXELS = 8 * (_MOST_DIGITS + 1) // 3 + 1
_FIRST_LOOK = 64  # bytes of a message that must be characters before the rest is read
_MOST_HEADERS = 8  # for one generator: noise holds about one, and only a forgery holds many
_DIGIT_BITS, _COLON_BITS = log2(256 / 10), 8
_CHARACTER_BITS = 1.0  # noise is valid UTF-8 for a byte about half of the time
_MOST_REPEATS = 24  # characters that count although they repeat others, as a pattern's would
_LATIN_1 = re.compile(rb"[\t\n\r -~\xa0-\xff]*")  # early versions wrote one byte a character
_LATIN_1_BITS = 0.35
# Stegano's feedback taps for each size of register.
_TAPS = {
    **dict.fromkeys((2, 3, 4, 6, 7, 15, 22), (1,)),
    **dict.fromkeys((5, 11, 21, 29), (2,)),
    **dict.fromkeys((10, 17, 20, 25, 28, 31), (3,)),
    **{8: (4, 3, 2), 9: (4,), 12: (6, 4, 1), 13: (4, 3, 1), 14: (8, 6, 1), 16: (12, 3, 1), 18: (7,), 19: (5, 2, 1)},
    **{23: (5,), 24: (7, 2, 1), 26: (6, 2, 1), 27: (5, 2, 1), 30: (23, 2, 1)},
}
_LEAST_ASCII_SHARE = 0.75  # of a message in Latin-1
_SHIFTING_MAGIC, _SHIFTING_HEADER_BITS = b"RD", 64
_SHIFTING_MAGIC_CHANCE = 2.0**-16


@njit(cache=True, nogil=True)
def _register_states(size: int, taps: Array, count: int) -> Array:
    states, state = np.empty(count, np.int64), 1
    for index in range(count):
        feedback = state >> (size - 1)
        for tap in taps:
            feedback ^= state >> (tap - 1)
        states[index] = state = (state << 1 | feedback & 1) & ((1 << size) - 1)
    return states


def _shift_register(height: int, width: int, count: int) -> Array:
    size = (height * width).bit_length() - 1
    return _register_states(size, np.array(_TAPS[size]), count) if size in _TAPS else np.arange(0)


_GENERATORS = {
    "": routes.ROWS,
    "eratosthenes": routes.PRIMES,
    "composite": routes.COMPOSITES,
    "triangular_numbers": routes.TRIANGULAR,
    "LFSR": Route("in the pixels that a shift register picks", None, "", _shift_register),
    "ackermann 2": routes.ODD_FROM_THREE,
    "fibonacci": routes.FIBONACCI,
    "log_gen": routes.ROUND_NUMBERS,
}


@njit(cache=True, nogil=True)
def _headers(rgb: Array) -> list[tuple[int, int, int]]:
    """Wherever digits and a colon start at a pixel: the pixels before, the number of digits, and their value."""
    found = []
    for skip in range(len(rgb) - 3):
        value = pending = held = digits = 0
        for pixel in range(skip, min(skip + _HEADER_PIXELS, len(rgb))):
            pending = pending << 3 | (rgb[pixel, 0] & 1) << 2 | (rgb[pixel, 1] & 1) << 1 | rgb[pixel, 2] & 1
            held += 3
            if held >= 8:
                held -= 8
                digit = (pending >> held) - ord("0")
                pending &= (1 << held) - 1
                if digit == ord(":") - ord("0") and value:
                    found.append((skip, digits, value))
                if not 0 <= digit <= 9 or digit == value == 0:
                    break
                value, digits = 10 * value + digit, digits + 1
    return found


def _as_utf8(message: bytes) -> bytes | None:
    for encoding in ("utf-32-le", "utf-8"):
        try:
            return message.decode(encoding).encode()
        except UnicodeDecodeError:
            continue
    return None


def _message_bits(message: bytes) -> float:
    """Evidence that the bytes after a length are a message. Flat areas give zeros, which count for nothing."""
    if (utf8 := _as_utf8(message)) is None and not _LATIN_1.fullmatch(message):
        return -np.inf
    if (found := recognise(utf8 or message)) and found.is_text:
        return -log2(found.chance) if found.chance else np.inf
    characters = message.replace(b"\0", b"")
    counted = max(len(set(characters)), min(len(characters), _MOST_REPEATS) if is_text(message) else 0)
    return counted * (_LATIN_1_BITS if utf8 is None else _CHARACTER_BITS)


def _may_be_characters(start: bytes) -> bool:
    return any(_as_utf8(start[:end]) for end in range(len(start), len(start) - 4, -1)) or bool(
        _LATIN_1.fullmatch(start)
    )


class Stegano(SampleCheck):
    name = "stegano"
    label = "Stegano"
    version = 4

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        if "RGB" in channels_of(samples):
            yield from self._lowest_bits(samples)
            yield from self._red_channel(samples)
        yield from self._histogram_shifting(samples)

    def _lowest_bits(self, samples: Samples) -> Iterator[Trace]:
        height, width, _ = samples.values.shape
        red = channels_of(samples).index("RGB")
        for generator, route in _GENERATORS.items():
            pixels = pixels_at(samples, first_positions(route, height, width, _SHIFTS + _HEADER_PIXELS))
            for skip, digits, size in _headers(np.ascontiguousarray(pixels[:, red : red + 3]))[:_MOST_HEADERS]:
                stream, start = Stream(samples, Layout("RGB"), route, skip), digits + 1
                if not _may_be_characters(stream.read(start + min(size, _FIRST_LOOK))[start:]):
                    continue
                if len(message := stream.read(start + size)[start:]) < size:
                    continue
                places = 2 * (2 * len(_GENERATORS) if generator else 2) * (_SHIFTS if skip else 1)
                chance = places * 2.0 ** -(digits * _DIGIT_BITS + _COLON_BITS + max(_message_bits(message), -99))
                if chance < 1:
                    options = (f" -g {generator}" if generator else "") + (f" -s {skip}" if skip else "")
                    for what, payload, output in _readings(message):
                        detail = f"Stegano's length, then {what}, {stream.description}"
                        finding = self.recovered(
                            detail, payload, f"stegano-lsb reveal -i FILE{options}{output}", chance
                        )
                        yield Trace(finding, partial(stream.mask, start + size))
                    return

    def _red_channel(self, samples: Samples) -> Iterator[Trace]:
        stream = Stream(samples, Layout("R", 8))
        data = stream.read(256)
        message = data[1 : 1 + data[0]].decode("latin-1")
        letters = message.encode("ascii", "ignore")  # the others are evidence of nothing but a bright area
        if len(data) <= data[0] or len(letters) < _LEAST_ASCII_SHARE * len(message) or not is_text(message.encode()):
            return
        if found := recognise(letters):
            detail = "Stegano's length, then text, in place of the red values of the first pixels"
            chance = chance_as_picture(stream, 1, found)
            yield Trace(
                self.recovered(detail, message.encode(), "stegano-red reveal -i FILE", chance),
                partial(stream.mask, 1 + data[0]),
            )

    def _histogram_shifting(self, samples: Samples) -> Iterator[Trace]:
        header = Stream(samples, Layout(samples.channels)).read(_SHIFTING_HEADER_BITS // 8)
        if not header.startswith(_SHIFTING_MAGIC) or len(header) < _SHIFTING_HEADER_BITS // 8:
            return
        peak, gap, bits = header[2], header[3], int.from_bytes(header[4:])
        values = samples.values.ravel()[_SHIFTING_HEADER_BITS:]
        carriers = np.flatnonzero((values == peak) | (values == peak + (1 if peak < gap else -1)))[:bits]
        message = np.packbits(values[carriers[_SHIFTING_HEADER_BITS:]] != peak).tobytes()
        if len(carriers) == bits and bits % 8 == 0 and (found := recognise(message)):
            drawn = (carriers + _SHIFTING_HEADER_BITS) // len(samples.channels)
            detail = f"Stegano's header, then {found.description}, in the samples at the histogram's peak"
            finding = self.recovered(
                detail, message, "stegano-rdh reveal -i FILE", found.chance * _SHIFTING_MAGIC_CHANCE
            )
            yield Trace(finding, partial(mask_of, samples, drawn))


def _readings(message: bytes) -> Iterator[tuple[str, bytes, str]]:
    """Words, payload and Stegano's options. It stores a file as base64, but a message may look like that too."""
    text = _as_utf8(message) or message
    encoding = "" if text == message else " -e UTF-32LE"
    if content := base64_content(text):
        yield content[1], content[0], f"{encoding} -o payload"
        return
    if (decoded := from_base64(text)) and (found := recognise(text)) and found.kind == "b64":
        yield "a file as base64", decoded, f"{encoding} -o payload"
    yield "text", text, encoding
