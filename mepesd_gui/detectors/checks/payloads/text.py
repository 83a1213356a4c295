"""Decide whether bytes are text, by a likelihood ratio against noise and against the regularities of images.

If the bytes come from one of the null models, a ratio of 2^k has a chance of at most 2^-k (Markov's inequality).
"""

import codecs
import re
import string
import unicodedata
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from mepesd_gui.records.arrays import Array

_WINDOWS = (16, 48, 160, 512)  # bytes weighed: short ones spare a text whose end is odd, long ones serve base64
_FEWEST_DISTINCT_BYTES = 5  # flat and striped areas repeat up to four
_SAMPLE = 2048  # bytes searched for the start of text, before the whole is read
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]")
_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{60,}+\r?\n)*+[A-Za-z0-9+/]*+(=?=?)")
_SHORTEST_BASE64 = 24  # a shorter run of letters and digits is as likely a word or a password
_BYTE_ORDER_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Per cent, a to z: a rounded average over languages written in Latin letters.
_LETTERS = (
    9,
    1.5,
    3,
    4,
    13,
    1.5,
    2,
    3,
    7.5,
    0.6,
    1.2,
    4.5,
    3,
    7,
    7,
    2.3,
    0.4,
    6.5,
    6.5,
    7,
    3.7,
    1.2,
    1.2,
    0.3,
    1.2,
    0.6,
)
_SCRIPT_CHANGE_BITS = 12.0  # to name a block of 128 code points
_ALPHABET_BITS, _SYLLABARY_BITS, _IDEOGRAPH_BITS = 6.0, 8.0, 14.0  # a character, given its script
_FIRST_IDEOGRAPH, _LAST_HANGUL = 0x3400, 0xD7A3
_ALPHABET_RUN_BITS = 1.0  # that the next character is again outside ASCII
_NULL_PRIOR_BITS = 6.0  # each regular model is one of about twenty, and most streams are plain noise


class Text(NamedTuple):
    length: int
    chance: float
    is_base64: bool = False


def _costs(*shares: tuple[str, float | tuple[float, ...]]) -> Array:
    """Bits for each ASCII character, from groups of characters and the weights of each."""
    weights = np.full(128, 1e-4)
    for characters, weight in shares:
        weights[list(characters.encode())] += weight
    return -np.log2(weights / weights.sum())


_SYMBOLS = string.ascii_letters + string.digits + string.punctuation + " \t\r\n"
_ASCII_MODELS = np.stack(
    [
        _costs(
            (string.ascii_lowercase, _LETTERS),
            (string.ascii_uppercase, tuple(each / 12 for each in _LETTERS)),
            (" ", 18),
            (".,\n", 1),
            (string.digits + "_-:'!?", 0.4),
            (_SYMBOLS, 0.06),
        ),
        _costs((string.ascii_uppercase, _LETTERS), (" ", 18), (string.digits + "_.,\n", 0.5), (_SYMBOLS, 0.06)),
        _costs((string.ascii_lowercase, 1), (" \n", 1)),
        _costs((string.ascii_letters + string.digits + "+/", 1), ("=_- \r\n{}", 0.3), (_SYMBOLS, 0.02)),
        _costs((string.digits, 1), ("abcdef", 1), (" \n", 0.2)),
        _costs((string.digits, 1), ("ABCDEF", 1), (" \n", 0.2)),
        _costs((string.digits, 1), (" .,-:\n", 0.5), (_SYMBOLS, 0.02)),
        _costs((_SYMBOLS, 1)),
    ]
)


def _readable_start(data: bytes, encoding: str) -> str:
    text = codecs.getincrementaldecoder(encoding)("surrogateescape" if encoding == "utf-8" else "replace").decode(data)
    if encoding != "utf-8":
        text = text.partition("\ufffd")[0]
    end = _CONTROLS.search(text)
    return text[: end.start()] if end else text


def _encoding(data: bytes) -> str:
    return _BYTE_ORDER_MARKS.get(data[:2], "utf-8")


def is_text(data: bytes) -> bool:
    """Whether all of `data` is readable characters, in UTF-8 or in UTF-16 with its mark. Noise may be, if short."""
    encoding = _encoding(data)
    return bool(data) and len(_readable_start(data, encoding).encode(encoding)) == len(data)


def _text_bits(text: str) -> Array:
    """The cost of each UTF-8 byte under each model of text: [model, byte]."""
    codes = np.frombuffer(text.encode(), np.uint8)
    bits = np.where(codes < 128, _ASCII_MODELS[:, codes & 127], 0.0)
    position, scripts = 0, set()
    for character in text:
        point, size = ord(character), len(character.encode())
        if size > 1:
            ideograph = _FIRST_IDEOGRAPH <= point <= _LAST_HANGUL
            script = -1 if ideograph else point >> 7
            cost = _IDEOGRAPH_BITS if ideograph else _ALPHABET_BITS if size == 2 else _SYLLABARY_BITS
            cost += _ALPHABET_RUN_BITS if script in scripts else _SCRIPT_CHANGE_BITS
            if unicodedata.category(character) == "Cn":
                cost = 8.0 * size
            bits[:, position : position + size] = cost / size
            scripts.add(script)
        position += size
    return bits


def _adaptive_bits(symbols: Array, alphabet: int) -> float:
    """Code length when each column has a distribution of its own, learnt on the way (Krichevsky and Trofimov)."""
    rows, columns = symbols.shape
    prior = min(0.5, 8 / alphabet)
    counts = np.bincount((symbols + alphabet * np.arange(columns)).ravel(), minlength=alphabet * columns)
    total = columns * (gammaln(rows + alphabet * prior) - gammaln(alphabet * prior))
    return float(total - (gammaln(counts[counts > 0] + prior) - gammaln(prior)).sum()) / np.log(2)


def _image_bits(codes: Array, novel: Array) -> float:
    """The cost of the novel bytes under the best model of samples: stuck bits, or small steps between neighbours."""
    bits = np.unpackbits(codes)
    costs = [_adaptive_bits(bits.reshape(-1, 8)[novel], 2)]
    for width in (1, 2, 4, 8):
        symbols = bits.reshape(-1, width) @ (1 << np.arange(width)[::-1])
        for lag in (1, 2, 3, 4):
            steps = (symbols - np.roll(symbols, lag)) % (1 << width)
            costs.append(_adaptive_bits(steps.reshape(len(codes), -1)[novel].reshape(-1, 1), 1 << width))
    return min(8.0 * novel.sum(), min(costs) + _NULL_PRIOR_BITS)


def _evidence_bits(text: str) -> float:
    sample = text.encode()[: _WINDOWS[-1]]
    if len(set(sample)) < _FEWEST_DISTINCT_BYTES:
        return 0.0
    # Patterns repeat, so a byte that only continues an earlier run of three counts for nothing.
    novel = np.array([at < 2 or sample.find(sample[at - 2 : at + 1]) == at - 2 for at in range(len(sample))])
    codes, as_text = np.frombuffer(sample, np.uint8), _text_bits(text[: _WINDOWS[-1]])
    best = 0.0
    for end in {min(each, len(sample)) for each in _WINDOWS}:
        cost = as_text[:, :end][:, novel[:end]].sum(axis=1).min() + np.log2(len(_ASCII_MODELS))
        best = max(best, _image_bits(codes[:end], novel[:end]) - cost)
    return best


def leading_text(data: bytes) -> Text:
    """The readable start of `data`. Where nothing marks its end, noise may lend it a character or two."""
    encoding = _encoding(data)
    chance = 2.0 ** -_evidence_bits(_readable_start(data[:_SAMPLE], encoding).removeprefix("\ufeff"))
    if chance == 1:
        return Text(0, 1.0)
    length = len(_readable_start(data, encoding).encode(encoding))
    match = _BASE64.match(data, 0, length)
    assert match  # it matches the empty string
    mixed_case = match[0] not in (match[0].lower(), match[0].upper())
    if match.end() >= _SHORTEST_BASE64 and mixed_case and len(b"".join(match[0].split())) % 4 == 0:
        rest = data[match.end() : length]
        if not rest.strip():
            return Text(length, chance, is_base64=True)
        if match[1] and len(rest) < _FEWEST_DISTINCT_BYTES:
            return Text(match.end(), chance, is_base64=True)
    return Text(length, chance)
