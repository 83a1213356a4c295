"""The two generators of Java from which versions of F5 draw their shuffle."""

import hashlib
from functools import cache

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_DIGEST_BYTES = 20
_WORD = 0xFFFFFFFF
_SHA1_START = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0)
_MULTIPLIER, _INCREMENT = 0x5DEECE66D & _WORD, 11  # of java.util.Random; a byte never depends on the higher bits
_STRIDE = 4096  # states worked out from one


@njit(cache=True, nogil=True, inline="always")
def _turned(word: int, by: int) -> int:
    return (word << by | word >> (32 - by)) & _WORD


@njit(cache=True, nogil=True)
def _sha1(state: Array, words: Array, digest: Array) -> None:
    """SHA-1 of 20 bytes (FIPS 180-4, 6.1.2). A photo needs millions in a chain, too many for calls to hashlib."""
    words[:16] = 0
    for index in range(_DIGEST_BYTES):
        words[index >> 2] = words[index >> 2] << 8 | state[index]
    words[5], words[15] = 0x80000000, 8 * _DIGEST_BYTES
    a, b, c, d, e = _SHA1_START
    for step in range(80):
        if step >= 16:
            words[step] = _turned(words[step - 3] ^ words[step - 8] ^ words[step - 14] ^ words[step - 16], 1)
        if step < 20:
            mixed = (d ^ (b & (c ^ d))) + 0x5A827999
        elif 40 <= step < 60:
            mixed = ((b & c) | (d & (b | c))) + 0x8F1BBCDC
        else:
            mixed = (b ^ c ^ d) + (0x6ED9EBA1 if step < 40 else 0xCA62C1D6)
        a, b, c, d, e = (_turned(a, 5) + mixed + e + words[step]) & _WORD, a, _turned(b, 30), c, d
    for index, word in enumerate((a, b, c, d, e)):
        for byte in range(4):
            digest[4 * index + byte] = (word + _SHA1_START[index]) >> (24 - 8 * byte) & 255


@njit(cache=True, nogil=True)
def _fill(state: Array, digests: Array) -> None:
    """Each digest is of the state, which then grows by that digest and one, added as signed bytes."""
    words = np.empty(80, np.int64)
    for digest in digests:
        _sha1(state, words, digest)
        carry = 1
        for index in range(_DIGEST_BYTES):
            carry += int(np.int8(state[index])) + int(np.int8(digest[index]))
            state[index] = carry & 255
            carry >>= 8


class Sha1Random:
    """SHA1PRNG, in the original F5 and older Stegosuite."""

    def __init__(self, seed: bytes) -> None:
        self._state = np.frombuffer(hashlib.sha1(seed, usedforsecurity=False).digest(), np.uint8).copy()
        self._spare = np.empty(0, np.uint8)

    def take(self, count: int) -> Array:
        """The next bytes."""
        held = len(self._spare)
        digests = -(-max(0, count - held) // _DIGEST_BYTES)
        drawn = np.empty(held + digests * _DIGEST_BYTES, np.uint8)
        drawn[:held] = self._spare
        _fill(self._state, drawn[held:].reshape(digests, _DIGEST_BYTES))
        self._spare = drawn[count:]
        return drawn[:count]


@cache
def _strides() -> tuple[Array, Array]:
    """The state k + 1 steps after x is a[k] * x + c[k]."""
    a = np.cumprod(np.full(_STRIDE, _MULTIPLIER, np.uint32), dtype=np.uint32)
    return a, np.cumsum(np.append(np.uint32(1), a[:-1]), dtype=np.uint32) * np.uint32(_INCREMENT)


@njit(cache=True, nogil=True)
def _fill_linear(state: int, a: Array, c: Array, drawn: Array) -> int:
    for start in range(0, len(drawn), _STRIDE):
        part, x = drawn[start : start + _STRIDE], np.uint32(state)
        for index in range(len(part)):
            part[index] = np.uint32(a[index] * x + c[index]) >> 16
        state = int(np.uint32(a[len(part) - 1] * x + c[len(part) - 1]))
    return state


class LinearRandom:
    """java.util.Random, asked for one byte at a time, in Stegosuite 0.9."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _WORD

    def take(self, count: int) -> Array:
        drawn = np.empty(count, np.uint8)
        self._state = _fill_linear(self._state, *_strides(), drawn)
        return drawn
