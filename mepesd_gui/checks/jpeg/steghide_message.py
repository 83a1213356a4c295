"""Steghide's header, the chance of reading one in an innocent file, and the message behind it."""

import hashlib
import math
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from Crypto.Cipher import AES, ARC2, ARC4, CAST, DES, DES3, Blowfish

from mepesd_gui.checks.jpeg.bits import little_endian, packed
from mepesd_gui.checks.jpeg.steghide_stream import MAGIC_BITS, Stream
from mepesd_gui.checks.payloads import inflate
from mepesd_gui.records.arrays import Array


class Cipher(NamedTuple):
    name: str
    block: int  # bytes; 1 for a stream cipher
    module: Any = None  # where we can decrypt it
    key: int = 0  # bytes


# In the order of their numbers in the header.
_CIPHERS = (
    Cipher("none", 1), Cipher("twofish", 16), Cipher("rijndael-128", 16, AES, 32), Cipher("rijndael-192", 24),
    Cipher("rijndael-256", 32), Cipher("saferplus", 16), Cipher("rc2", 8, ARC2, 128), Cipher("xtea", 8),
    Cipher("serpent", 16), Cipher("safer-sk64", 8), Cipher("safer-sk128", 8), Cipher("cast-256", 16),
    Cipher("loki97", 16), Cipher("gost", 8), Cipher("threeway", 12), Cipher("cast-128", 8, CAST, 16),
    Cipher("blowfish", 8, Blowfish, 56), Cipher("des", 8, DES, 8), Cipher("tripledes", 8, DES3, 24),
    Cipher("enigma", 1), Cipher("arcfour", 1, ARC4, 256), Cipher("panama", 1), Cipher("wake", 1),
)  # fmt: skip
_MODES = ("ecb", "cbc", "ofb", "cfb", "nofb", "ncfb", "ctr", "stream")
_HEADER_BITS = MAGIC_BITS + 5 + 3 + 32  # then the cipher, its mode, and the message's length in bits
_LEAST_BITS = 18  # two flags, an empty name and one byte
_PACKED, _PLAIN = 1, 2  # bits past a whole byte in a compressed message and in another

# What people choose, as we expect it. Any shares that sum to one keep `chance` valid.
_DEFAULT_SHARE = 0.9  # of the cipher, and of compression
_OTHER_CIPHERS = len(_CIPHERS) * len(_MODES)
_WEIGHED_BITS = 1 << 17  # of ciphertext; more would add time and no certainty
_MOST_COUNTED_BITS = 1 << 20  # a longer message is judged by its ciphertext alone
_WORD = 32  # bits: whole symbols of any width


@dataclass(frozen=True)
class Header:
    seed: int
    cipher: Cipher
    mode: str
    bits: int  # of the message, before encryption

    @property
    def encrypted(self) -> bool:
        return self.cipher.name != "none"

    @property
    def vector_bytes(self) -> int:
        return self.cipher.block if self.encrypted and self.mode not in ("ecb", "stream") else 0

    @property
    def end(self) -> int:
        """The bits that the header and the message take together."""
        block = 8 * self.cipher.block if self.encrypted else 1
        return _HEADER_BITS + 8 * self.vector_bytes + -(-self.bits // block) * block


def read_header(stream: Stream, seed: int) -> Header | None:
    """For a seed that spells the magic number: its header, if Steghide could have written that in this file."""
    bits = stream.bits(stream.symbols(seed, _HEADER_BITS))[MAGIC_BITS:_HEADER_BITS]
    cipher, mode, length = (little_endian(field) for field in np.split(bits, (5, 8)))
    if cipher >= len(_CIPHERS) or length < _LEAST_BITS or length % 8 not in (_PACKED, _PLAIN):
        return None
    header = Header(seed, _CIPHERS[cipher], _MODES[mode], length)
    if header.encrypted and (header.cipher.block == 1) != (header.mode == "stream"):
        return None
    return header if header.end <= stream.capacity else None


def _log_innocent(stream: Stream, symbols: Array) -> Array:
    """Of each row of symbols, in a file whose samples lean as these do."""
    return np.log(np.maximum(stream.symbol_shares, 1e-15))[symbols].sum(axis=-1)


def _log_as_short(stream: Stream, header: Header) -> float:
    """That an innocent seed gives this header with this length or a shorter one."""
    if header.bits > _MOST_COUNTED_BITS:
        return 0.0
    start, tail = np.split(stream.symbols(header.seed, _HEADER_BITS), [_WORD // stream.width])
    tails = np.arange(header.bits, 0, -8) << 1 | int(tail[0] & 1)  # the mode's last bit comes before the length
    symbols = tails[:, None] >> np.arange(0, _WORD, stream.width) & (1 << stream.width) - 1
    return float(_log_innocent(stream, start) + np.logaddexp.reduce(_log_innocent(stream, symbols)))


def _log_likelihood_ratio(stream: Stream, header: Header) -> float:
    """P(bits | innocent) / P(bits | Steghide), with every order of magnitude of the length as likely."""
    noise = header.encrypted and header.mode != "ecb"
    symbols = stream.symbols(header.seed, min(header.end, _WEIGHED_BITS) if noise else _HEADER_BITS)
    lengths = header.bits // 8 * math.log(stream.capacity / 8)
    ciphertext_bits = len(symbols) * stream.width - _HEADER_BITS
    return float(_log_innocent(stream, symbols)) + math.log(lengths) + ciphertext_bits * math.log(2)


def chance(stream: Stream, header: Header, seeds_tried: int) -> float:
    """A bound on the chance that so many seeds give so good a header in an innocent file with these samples.

    A chance header is seldom short. And innocent bits lean as the file's samples do, which ciphertext does not:
    Markov's inequality turns that likelihood ratio into a chance. The better of the two is taken, so it is doubled.
    """
    default = (header.cipher.name, header.mode) == ("rijndael-128", "cbc")
    share = _DEFAULT_SHARE if default else (1 - _DEFAULT_SHARE) / _OTHER_CIPHERS
    share *= _DEFAULT_SHARE if header.bits % 8 == _PACKED else 1 - _DEFAULT_SHARE
    log_one_seed = min(_log_as_short(stream, header), _log_likelihood_ratio(stream, header))
    return math.exp(min(0.0, math.log(2 * seeds_tried / share) + log_one_seed))


def _key(passphrase: str, size: int) -> bytes:
    """libmhash's "mcrypt" key: each MD5 digest is of the passphrase and the key so far."""
    key = b""
    while len(key) < size:
        key += hashlib.md5(passphrase.encode() + key, usedforsecurity=False).digest()
    return key[:size]


def _decrypted(header: Header, data: bytes, passphrase: str) -> bytes:
    module, key = header.cipher.module, _key(passphrase, header.cipher.key)
    vector, data = data[: header.vector_bytes], data[header.vector_bytes :]
    match header.mode:
        case "stream":
            return module.new(key).decrypt(data)
        case "ecb":
            return module.new(key, module.MODE_ECB).decrypt(data)
        case "cbc":
            return module.new(key, module.MODE_CBC, vector).decrypt(data)
        case "nofb":
            return module.new(key, module.MODE_OFB, vector).decrypt(data)
        case "ctr":
            return module.new(key, module.MODE_CTR, nonce=b"", initial_value=vector).decrypt(data)
        case "cfb" | "ncfb":
            step = 8 if header.mode == "cfb" else 8 * len(vector)
            return module.new(key, module.MODE_CFB, vector, segment_size=step).decrypt(data)
    block, pad = module.new(key, module.MODE_ECB), bytearray(vector)  # "ofb" feeds back a byte at a time
    for _ in data:
        pad.append(block.encrypt(pad[-len(vector) :])[0])
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(pad, np.uint8)[len(vector) :]).tobytes()


def _without_flag(data: bytes) -> tuple[bool, bytes]:
    """The lowest bit, and the bytes that start at the next one."""
    return bool(data[0] & 1), (int.from_bytes(data, "little") >> 1).to_bytes(len(data), "little")


def _crc(data: bytes) -> bytes:
    """libmhash's CRC-32 takes each byte's highest bit first, as bzip2's does."""
    mirror = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
    return zlib.crc32(data.translate(mirror)).to_bytes(4, "big").translate(mirror)


class Message(NamedTuple):
    payload: bytes
    verified: bool  # by a checksum, Steghide's own or zlib's


def _unpacked(plain: bytes, bits: int) -> Message | None:
    compressed, data = _without_flag(plain)
    if bits % 8 != (_PACKED if compressed else _PLAIN):
        return None
    if compressed:
        bits, data = int.from_bytes(data[:4], "little"), inflate(data[4 : bits // 8]) or b""
        if len(data) != bits // 8 + 1:
            return None
    summed, data = _without_flag(data)
    crc, data = data[: 4 * summed], data[4 * summed : bits // 8]
    _, separator, payload = data.partition(b"\0")  # the file's name comes first, and is never used
    if not separator or (summed and crc != _crc(payload)):
        return None
    return Message(payload, compressed or summed)


def read_message(stream: Stream, header: Header, passphrase: str | None) -> Message | None:
    """None if it needs a passphrase or a cipher that we lack, is damaged, or inflates past the limit."""
    if header.encrypted and (passphrase is None or header.cipher.module is None):
        return None
    bits: Array = stream.bits(stream.symbols(header.seed, header.end))
    data = packed(bits[_HEADER_BITS : header.end], "little")
    return _unpacked(_decrypted(header, data, passphrase or "") if header.encrypted else data, header.bits)
