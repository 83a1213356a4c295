"""Weigh bytes as text, by a likelihood ratio against noise and against the regularities of images.

If the bytes come from one of the null models, the ratio ever reaches 2^k with a chance of at most 2^-k (Ville's
inequality), so the best prefix may be taken.
"""

import string
from math import log2

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_MOST_BYTES = 400  # more adds nothing to a chance that is already negligible
_FEWEST_BYTES = 6
_SCRIPT_CHANGE_BITS = 12.0  # to name a block of 128 code points
_SAME_SCRIPT_BITS = 1.0  # that the next character is again outside ASCII
_MIXED_WORD_BITS = 5.0  # that a Latin letter stands next to one of another script
_LAST_LATIN = 0x24F
_FIRST_IDEOGRAPH, _LAST_HANGUL = 0x3000, 0xD7A3  # these count as one script
# Bits for a character, given its script. The letters of living alphabets are the cheapest.
_CHARACTER_BITS = np.full(0x10001, 16, np.uint8)  # the last stands for emoji and all else beyond
for _bits, _ranges in {
    6: ((0xC0, 0x17F), (0x391, 0x3CE), (0x410, 0x45F), (0x531, 0x586), (0x5D0, 0x5EA), (0x621, 0x64A)),
    8: ((0x900, 0xEFF), (0x1000, 0x137F), (0x1E00, 0x1EFF), (0x2010, 0x2026), (0x3001, 0x30FF), (0x10000, 0x10000)),
    13: ((0x4E00, 0x9FFF), (0xAC00, _LAST_HANGUL), (0xFF01, 0xFF1F)),
}.items():
    for _first, _last in _ranges:
        _CHARACTER_BITS[_first : _last + 1] = _bits
_REGULAR_PRIOR_BITS = 9.0  # each regular model is one of about twenty, and few streams follow any
# Per cent, a to z: a rough average over languages written in Latin letters.
_LETTERS = np.array(
    [9, 1.5, 3, 4, 13, 1.5, 2, 3, 7.5, 0.6, 1.2, 4.5, 3, 7, 7, 2.3, 0.4, 6.5, 6.5, 7, 3.7, 1.2, 1.2, 0.3, 1.2, 0.6]
)
_SYMBOLS = string.ascii_letters + string.digits + string.punctuation + " \t\r\n"


def _costs(*shares: tuple[str, float | Array]) -> Array:
    """Bits for each ASCII character, from groups of characters and their weights."""
    weights = np.full(128, 1e-4)
    for characters, weight in shares:
        weights[list(characters.encode())] += weight
    return -np.log2(weights / weights.sum())


_PROSE = _costs(
    (string.ascii_lowercase, _LETTERS),
    (string.ascii_uppercase, _LETTERS / 8),
    (" ", 18),
    (".,\n_", 1.5),
    (string.digits + "-:'!?{}", 0.4),
    (_SYMBOLS, 0.06),
)
_MODELS = (
    _PROSE,
    _costs((string.ascii_uppercase, _LETTERS), (" ", 18), (string.digits + "_.,\n", 0.5), (_SYMBOLS, 0.06)),
    _costs((string.ascii_lowercase, 1), (" \n", 1)),
    _costs((string.ascii_letters + string.digits + "+/", 1), ("=_- \r\n{}", 0.3), (_SYMBOLS, 0.02)),
    _costs((string.digits + "abcdef", 1), (" \n", 0.2)),
    _costs((string.digits + "ABCDEF", 1), (" \n", 0.2)),
    _costs((string.digits, 1), (" .,-:\n", 0.5), (_SYMBOLS, 0.02)),
    _costs((_SYMBOLS, 1)),
)
_WORD_MODELS = 2  # the first ones, in which vowels and consonants tend to take turns
_VOWEL, _CONSONANT, _OTHER = range(3)
_KINDS = np.array(
    [_VOWEL if chr(each) in "aeiouAEIOU" else _CONSONANT if chr(each).isalpha() else _OTHER for each in range(128)]
)
_NEXT_KIND_ODDS = np.array([[0.4, 1.5, 0.9], [1.5, 0.6, 1.1], [0.9, 1.4, 0.5]])  # [last kind, next kind]
_NO_LETTER = 26
_LETTER_NUMBERS = np.array([(each | 32) - ord("a") if chr(each).isalpha() else _NO_LETTER for each in range(128)])
# Bits for a to z and a word's end, after each of the same; counted in Python's manual and in software licences.
_ENGLISH_PAIRS = """
    854677695973538693436788694 497839994393885893673999395 396929945954982896834999894
    588629893997984997675899791 584466787996538673459785792 599945993996982994854999691
    598929634995747894564999992 399919993998884997858999993 654654597985523796338598986
    598909998999985798884999994 498929894997958697386979991 398526992993984998554889493
    358929994998584498575999993 594347486986874898336799592 755573797986526593544669993
    398739975993984493744999495 899979998999988998880999994 386628693958564795456879592
    696938954997985698435999791 498839923997884894556979692 545549695994437593339999994
    299919993999885998889999996 399849932997952995689979993 492839984999887398739997692
    788969995998863495559969881 399917994999986998789999892 354555664985554595436658697
"""


def _ascii_bits() -> Array:
    """[the last character's letter number, character, model]. The last model is English."""
    weights = np.tile(2.0 ** -np.stack([*_MODELS, _PROSE], axis=1), (_NO_LETTER + 1, 1, 1))
    last_kinds = _KINDS[list(f"{string.ascii_lowercase} ".encode())]
    weights[..., :_WORD_MODELS] *= _NEXT_KIND_ODDS[last_kinds][:, _KINDS, None]
    pairs = 2.0 ** -np.array([list(map(int, row)) for row in _ENGLISH_PAIRS.split()])
    weights[..., -1] *= (pairs / np.bincount(_LETTER_NUMBERS, 2.0**-_PROSE))[:, _LETTER_NUMBERS]
    return -np.log2(weights / weights.sum(axis=1, keepdims=True))


_ASCII_BITS = _ascii_bits()
_MODEL_BITS = np.log2([4] + [2 * (len(_MODELS) - 1)] * (len(_MODELS) - 1) + [4])  # half of all text is prose
# Models of samples, the likeliest first: (bits a symbol, symbols back to the one that predicts it, or 0 for none).
_STEP_MODELS = np.array([(width, lag) for width in (8, 4, 2, 1) for lag in (1, 3, 0, 4, 2)] + [(1, 6), (1, 9), (4, 6)])
_BIT_CONTEXT = 4  # previous bits: grey pixels repeat each bit three times


@njit(cache=True, nogil=True)
def _character_at(codes: Array, at: int) -> tuple[int, int]:
    """The code point and size of the readable UTF-8 character at a position; a size of 0 if there is none."""
    first = np.int64(codes[at])
    if first < 0x80:
        return int(first), int(0x20 <= first < 0x7F or first in (9, 10, 13))
    size = 0 if first < 0xC2 or first > 0xF3 else 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    if size == 0 or at + size > len(codes):
        return 0, 0
    point = first & (0x7F >> size)
    for index in range(at + 1, at + size):
        if codes[index] & 0xC0 != 0x80:
            return 0, 0
        point = point << 6 | codes[index] & 0x3F
    if point < (0, 0, 0xA0, 0x800, 0x10000)[size] or 0xD800 <= point < 0xF900 or 0xFFFD <= point <= 0xFFFF:
        return 0, 0
    return int(point), size


@njit(cache=True, nogil=True)
def readable_length(codes: Array) -> int:
    at = 0
    while at < len(codes):
        size = _character_at(codes, at)[1]
        if size == 0:
            break
        at += size
    return at


@njit(cache=True, nogil=True)
def novel_bytes(codes: Array) -> Array:
    """Patterns repeat, so a byte that only completes an earlier run of three counts for nothing."""
    novel, runs = np.ones(len(codes), np.bool_), np.empty(len(codes), np.uint32)
    for at in range(2, len(codes)):
        runs[at - 2] = run = np.uint32(codes[at - 2] << 16 | codes[at - 1] << 8 | codes[at])
        is_new = True
        for earlier in range(at - 2):
            is_new &= runs[earlier] != run
        novel[at] = is_new
    return novel


@njit(cache=True, nogil=True)
def text_bits(codes: Array, novel: Array) -> Array:
    """The cost of each prefix under the best model of text."""
    totals = _MODEL_BITS.copy()
    bits, least = np.empty(len(codes)), totals.min()
    at, last_letter, last_script, script_before = 0, _NO_LETTER, -2, -2
    while at < len(codes):
        point, size = _character_at(codes, at)
        cost = 0.0
        if size > 1:
            script = -1 if _FIRST_IDEOGRAPH <= point <= _LAST_HANGUL else point >> 7
            cost = float(_CHARACTER_BITS[min(point, len(_CHARACTER_BITS) - 1)])
            cost += _MIXED_WORD_BITS * (point > _LAST_LATIN and last_letter != _NO_LETTER)
            cost += _SAME_SCRIPT_BITS if script in (last_script, script_before) else _SCRIPT_CHANGE_BITS
            if script != last_script:
                last_script, script_before = script, last_script
        for index in range(at, at + size):
            if novel[index]:
                least = np.inf
                for model in range(len(_MODEL_BITS)):
                    totals[model] += cost / size if size > 1 else _ASCII_BITS[last_letter, point, model]
                    least = totals[model] if totals[model] < least else least
            bits[index] = least
        last_letter = _LETTER_NUMBERS[point] if size == 1 else _NO_LETTER
        at += size
    return bits


@njit(cache=True, nogil=True)
def _symbol(codes: Array, index: int, width: int) -> int:
    first_bit = max(index, 0) * width
    return np.int64(codes[first_bit >> 3]) >> (8 - width - (first_bit & 7)) & ((1 << width) - 1)  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _regular_bits(codes: Array, novel: Array, model: int) -> Array:
    """The cost of each prefix under a model that learns as it goes (Krichevsky and Trofimov).

    The first models learn the steps between samples. The next learns each bit of a byte, and the last what
    follows each run of bits.
    """
    width, lag = (_STEP_MODELS[model, 0], _STEP_MODELS[model, 1]) if model < len(_STEP_MODELS) else (1, 0)
    alphabet, per_byte = 1 << width, 8 // width
    prior = min(0.5, 8 / alphabet)
    counts, seen = np.zeros(256), np.zeros(1 << _BIT_CONTEXT)
    bits = np.empty(len(codes))
    total, history = _REGULAR_PRIOR_BITS, 0
    for at in range(len(codes)):
        probability = 1.0
        for index in range(at * per_byte, (at + 1) * per_byte):
            symbol = _symbol(codes, index, width)
            context = 0 if model < len(_STEP_MODELS) else index & 7 if model == len(_STEP_MODELS) else history
            history = (history << 1 | symbol) & (len(seen) - 1)
            if index >= lag > 0:
                symbol = (symbol - _symbol(codes, index - lag, width)) & (alphabet - 1)
            if novel[at]:
                probability *= (counts[context * alphabet + symbol] + prior) / (seen[context] + prior * alphabet)
                counts[context * alphabet + symbol] += 1
                seen[context] += 1
        total -= log2(probability)
        bits[at] = total
    return bits


@njit(cache=True, nogil=True)
def evidence_bits(codes: Array, least: float) -> float:
    """Log2 of the ratio for the readable start of some UTF-8; 0 as soon as it is known to be under `least`."""
    length = readable_length(codes[:_MOST_BYTES])
    if length < _FEWEST_BYTES:
        return 0.0
    novel = novel_bytes(codes[:length])
    as_text = text_bits(codes[:length], novel)
    evidence, best, as_noise = np.empty(length), 0.0, 0.0
    for at in range(length):
        as_noise += 8.0 * novel[at]
        evidence[at] = as_noise - as_text[at]
        best = max(best, evidence[at])
    for model in range(len(_STEP_MODELS) + 2):
        if best < least:
            break
        best, as_samples = 0.0, _regular_bits(codes[:length], novel, model)
        for at in range(length):
            evidence[at] = min(evidence[at], as_samples[at] - as_text[at])
            best = max(best, evidence[at])
    return best if best >= least else 0.0
