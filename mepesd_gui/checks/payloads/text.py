"""Find the text or base64 with which some bytes start."""

import base64
import codecs
import re
from math import log2
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.payloads.text_evidence import evidence_bits, readable_length, text_bits
from mepesd_gui.records.arrays import Array

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{60,}+\r?\n)*+[A-Za-z0-9+/]*+(=?=?)")
_SHORTEST_BASE64 = 24  # a shorter run of letters and digits is as likely a word or a password
_LENT_BY_NOISE = 8  # readable bytes after a payload's end: more come once in 6,000 times
_UTF16 = (
    ("utf-16-le", re.compile(rb"\xff\xfe|(?:[\t-~]\x00){4}")),
    ("utf-16-be", re.compile(rb"\xfe\xff|(?:\x00[\t-~]){4}")),
)
_FIRST_THREE_BYTE_CHARACTER = "\u0800"
_WEIGHED_CHARACTERS = 400
_LATIN_END, _PUNCTUATION, _IDEOGRAPHS = 0x180, np.arange(0x2010, 0x2027), range(0x3000, 0xD7A4)


class Text(NamedTuple):
    length: int
    chance: float
    is_base64: bool = False


def _codes(data: bytes) -> Array:
    return np.frombuffer(bytearray(data), np.uint8)  # numba would compile everything again for a read-only array


def _readable(utf8: bytes) -> bytes:
    return utf8[: readable_length(_codes(utf8))]


def _chance(utf8: bytes, largest: float) -> float:
    """1 as soon as it is known to be over `largest`."""
    return 2.0 ** -evidence_bits(_codes(utf8), -log2(largest))


def fluency_bits(data: bytes) -> float:
    """How many bits the best model of text saves on the readable start of `data`. It compares readings."""
    codes = _codes(_readable(data))
    return float(8 * len(codes) - text_bits(codes, np.ones(len(codes), bool))[-1]) if len(codes) else 0.0


def _leading_utf16(data: bytes, largest_chance: float = 1.0) -> Text | None:
    for encoding, start in _UTF16:
        if start.match(data):
            text = _readable(codecs.decode(data, encoding, "replace").encode()).decode()
            weighed = text.removeprefix("\ufeff")[:_WEIGHED_CHARACTERS]
            # Nearly any two bytes are such a character, so it is no evidence here, although it is in UTF-8.
            narrow = "".join(each for each in weighed if each < _FIRST_THREE_BYTE_CHARACTER)
            return Text(len(text.encode(encoding)), _chance(narrow.encode(), largest_chance))
    return None


def leading_wide_text(data: bytes, encoding: str) -> str:
    """The start of some UTF-16 or UTF-32. Nearly any two bytes are a character, so it ends where it is likeliest to."""
    text = _readable(codecs.decode(data, encoding, "replace").encode()).decode()
    points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    scripts = np.where((points >= _IDEOGRAPHS.start) & (points < _IDEOGRAPHS.stop), 0xFFFF, points >> 8)
    follows = (scripts == np.roll(scripts, 1)) & (points != np.roll(points, 1))
    usual = (points < _LATIN_END) | (points > 0xFFFF) | np.isin(points, _PUNCTUATION)
    bits = np.select([usual, follows & (scripts < 0xFFFF), follows], [7, 7, 1], -6)  # in favour of text, roughly
    return text[: np.append(0, bits.cumsum()).argmax()]


def leading_text(data: bytes, largest_chance: float = 1.0) -> Text:
    """The readable start of `data`. Where nothing marks its end, noise may lend it a character or two.

    A chance over `largest_chance` is given as 1, which is quicker to tell.
    """
    if wide := _leading_utf16(data, largest_chance):
        return wide
    text = _readable(data)
    chance = _chance(text, largest_chance)
    run = _BASE64.match(text)
    assert run  # it matches the empty string
    mixed_case = run[0] not in (run[0].lower(), run[0].upper())
    if run.end() >= _SHORTEST_BASE64 and mixed_case and len(b"".join(run[0].split())) % 4 == 0:
        rest = text[run.end() :]
        if not rest.strip():
            return Text(len(text), chance, is_base64=True)
        if run[1] and len(rest) <= _LENT_BY_NOISE:
            return Text(run.end(), chance, is_base64=True)
    return Text(len(text), chance)


def is_text(data: bytes) -> bool:
    """Whether all of `data` is readable characters, in UTF-8 or UTF-16. Noise may be, if it is short."""
    wide = _leading_utf16(data)
    return bool(data) and (wide.length if wide else len(_readable(data))) == len(data)


def from_base64(data: bytes) -> bytes | None:
    """What `data` encodes, if all of it is base64."""
    packed = b"".join(data.splitlines())
    if not packed or len(packed) % 4 or not _BASE64.fullmatch(packed):
        return None
    return base64.b64decode(packed)
