"""OutGuess 0.2 to 0.4: RC4 picks the coefficients and encrypts the bytes. There is no magic number."""

import hashlib
import math
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.jpeg.bits import packed
from mepesd_gui.checks.jpeg.scan_order import NATURAL, Walk
from mepesd_gui.checks.payloads import FILE_START, kind_of, recognise
from mepesd_gui.checks.payloads.chances import LARGEST_QUICK, content_chance, length_odds, stated
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance.tools import OUTGUESS
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.findings import Finding

DEFAULT_KEY = "Default key"
_WALK = Walk(NATURAL, skipped=range(2))
_HEADER_STEP = 32  # the longest step between the header's bits
_HEADER_BYTES = 4  # a seed and a length, 16 bits each
_HEADER_REACH = 8 * _HEADER_BYTES * _HEADER_STEP
_SEEDS_TRIED = 256  # OutGuess keeps the one that changes least
_SAMPLE_BYTES = 256  # of a long message, read first to see whether the rest is worth reading
_WORTH_READING = 0.05  # the chance of that sample's balance
_I, _J = 256, 257  # RC4's two counters follow its permutation in the state


@njit(cache=True, nogil=True)
def _stir(state: Array, key: Array) -> None:
    """RC4's key schedule, from the state as it is. OpenBSD's version does not reset the counters afterwards."""
    i, j = state[_I] - 1, np.int64(state[_J])
    for count in range(256):
        i = (i + 1) & 255
        j = (j + state[i] + key[count % len(key)]) & 255
        state[i], state[j] = state[j], state[i]
    state[_I], state[_J] = i, j


@njit(cache=True, nogil=True)
def _started(digest: Array) -> Array:
    state = np.zeros(258, np.uint8)
    for index in range(256):
        state[index] = index
    _stir(state, digest)
    return state


@njit(cache=True, nogil=True, inline="always")
def _number(state: Array, size: int) -> int:
    """The next `size` bytes, highest first."""
    i, j, number = np.int64(state[_I]), np.int64(state[_J]), 0
    for _ in range(size):
        i = (i + 1) & 255
        j = (j + state[i]) & 255
        state[i], state[j] = state[j], state[i]
        number = number << 8 | state[(state[i] + state[j]) & 255]
    state[_I], state[_J] = i, j
    return number


@njit(cache=True, nogil=True)
def _pad(digest: Array, length: int) -> Array:
    state, pad = _started(digest), np.empty(length, np.uint8)
    for index in range(length):
        pad[index] = _number(state, 1)
    return pad


@njit(cache=True, nogil=True)
def _header_places(digest: Array) -> tuple[Array, Array]:
    """The places of the header's bits and of the message's first, and the state after them."""
    state, places, place = _started(digest), np.empty(8 * _HEADER_BYTES + 1, np.int16), -1
    for index in range(len(places)):
        place += _number(state, 4) % _HEADER_STEP + 1
        places[index] = place
    return places, state


@njit(cache=True, nogil=True)
def _message_places(state: Array, place: int, seed: int, length: int, wanted: int, count: int) -> tuple[Array, Array]:
    """The places of the first `wanted` bytes' bits, and the longest step that each could have come by.

    Steps are drawn so as to spread the rest of the message over the rest of the `count` coefficients. They can
    overshoot, and then OutGuess drops the last bits without a word.
    """
    _stir(state, np.array([seed & 255, seed >> 8], np.uint8))
    places, steps = np.empty(8 * wanted, np.int64), np.ones(8 * wanted + 1, np.int64)
    for byte in range(wanted):
        left, tail, stretch = count - place, count // 32, np.float32(2)
        if left <= tail:
            stretch -= np.float32(tail - left) / np.float32(tail)
        step = int(stretch * np.float32(left) / np.float32(8 * (length - byte)))  # single precision, as in the tool
        for bit in range(8 * byte, 8 * byte + 8):
            if step < 1 or place >= count:
                return places[:bit], steps[:bit]
            places[bit], steps[bit + 1] = place, step
            place += _number(state, 4) % step + 1
    return places, steps[:-1]


def _digest(purpose: bytes, key: str) -> Array:
    return np.frombuffer(hashlib.md5(purpose + key.encode(), usedforsecurity=False).digest(), np.uint8)


@lru_cache(maxsize=1)
def _header_keys(keys: tuple[str, ...]) -> tuple[Array, Array]:
    """For each key, the header's places and its pad. Neither depends on the file."""
    places = [_header_places(_digest(b"Seeding", key))[0][:-1] for key in keys]
    return np.array(places), np.array([_pad(_digest(b"Encryption", key), _HEADER_BYTES) for key in keys])


def _headers(values: Array, keys: tuple[str, ...]) -> Iterator[tuple[str, int, int]]:
    """The key, seed and length of each header whose seed is one that OutGuess tries."""
    places, pads = _header_keys(keys)
    bits = np.resize(values & 1, _HEADER_REACH).astype(np.uint8)
    seeds, lengths = (np.packbits(bits[places], axis=1, bitorder="little") ^ pads).view("<u2").T
    for index in np.flatnonzero((seeds < _SEEDS_TRIED) & (lengths > 0)):
        yield keys[index], int(seeds[index]), int(lengths[index])


class _Reading(NamedTuple):
    data: bytes
    chance: float
    dropped_bits: int


class _Carrier:
    def __init__(self, values: Array) -> None:
        self.bits = (values & 1).astype(np.uint8)
        self.inner = self.bits == (values < 0)  # the member of its pair that is nearer to zero: -1, 2, -3, 4...
        self.inner_before = np.zeros(len(values) + 1, np.int32)
        np.cumsum(self.inner, out=self.inner_before[1:])

    def balance_chance(self, places: Array, steps: Array) -> float:
        """Photographs favour the inner member of each pair, and encrypted bits do not.

        Under a wrong key each step lands anywhere within its reach, so the inner members missed are a martingale
        whatever the picture, and the Azuma-Hoeffding inequality bounds their chance.
        """
        first = places[:-1] + 1
        stop = np.minimum(first + steps[1:], len(self.bits))
        expected = (self.inner_before[stop] - self.inner_before[first]) / (stop - first)
        missed = max(0.0, expected.sum() - np.count_nonzero(self.inner[places[1:]]))
        return math.exp(-2 * missed**2 / len(expected))

    def read(self, key: str, seed: int, length: int, wanted: int) -> _Reading:
        """The first `wanted` bytes of the message. Dropped bits count as zero, as they do for the tool."""
        header, state = _header_places(_digest(b"Seeding", key))
        places, steps = _message_places(state, int(header[-1]), seed, length, wanted, len(self.bits))
        stored = np.frombuffer(packed(self.bits[places], "little"), np.uint8)
        data = stored ^ _pad(_digest(b"Encryption", key), len(stored))
        balance = self.balance_chance(places, steps) if len(places) > 1 else 1.0
        return _Reading(data.tobytes(), balance, 8 * wanted - len(places))


def _message(carrier: _Carrier, key: str, seed: int, length: int) -> _Reading | None:
    """The payload, and the chance of so good a one under a wrong key: the better of two tests, so doubled."""
    if 16 * length > len(carrier.bits):
        return None  # OutGuess uses at most half of the coefficients
    if length > _SAMPLE_BYTES:
        start = carrier.read(key, seed, length, _SAMPLE_BYTES)
        if start.chance > _WORTH_READING and not (FILE_START.match(start.data) or recognise(start.data)):
            return None
    whole = carrier.read(key, seed, length, length)
    content = content_chance(whole.data[:-1] if whole.dropped_bits else whole.data)
    return whole._replace(chance=_SEEDS_TRIED / 2**16 * length_odds(length, 16) * 2 * min(whole.chance, content))


class OutGuess(Check):
    name = "outguess"
    label = "OutGuess, with its default key or a listed one"
    version = 2

    def applies_to(self, file: ImageFile) -> bool:
        return OUTGUESS.can_have_hidden_in(file)

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        keys = tuple(dict.fromkeys((DEFAULT_KEY, *passphrases)))
        headers = list(_headers(_WALK.values(file, _HEADER_REACH), keys))
        if not headers:
            return
        carrier = _Carrier(_WALK.values(file))
        for key, seed, length in headers:
            message = _message(carrier, key, seed, length)
            if message is None or message.chance * len(keys) > LARGEST_QUICK:
                continue
            default = key == DEFAULT_KEY
            detail = f"an OutGuess message under {'its default key' if default else 'a key'}, in the coefficients"
            if message.dropped_bits:
                detail += f"; the tool ran out of room for the last {message.dropped_bits} bits, which may be wrong"
            yield Finding(
                self.name,
                detail,
                chance=stated(message.chance * len(keys)),
                payload=message.data,
                payload_kind=kind_of(message.data),
                reproduce="outguess -r FILE payload" if default else f"outguess -k {shlex.quote(key)} -r FILE payload",
                passphrase=None if default else key,
            )
