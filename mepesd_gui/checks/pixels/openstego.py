"""OpenStego: RGB bits at positions drawn from Java's `Random`, seeded by the passphrase; or row by row, before 0.6."""

import hashlib
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from Crypto.Cipher import AES, DES

from mepesd_gui.checks.ciphers import unpadded
from mepesd_gui.checks.payloads import inflate, recognise
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.streams import Layout, Stream, mask_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.findings import Finding

_STAMP = b"OPENSTEGO"
_FIELDS = struct.Struct("<9sBIBB??")  # stamp, version, length, bits a channel, length of the name, gzip, encrypted
_CIPHER_NAME = 8  # bytes, from version 2
_DEFAULT_SEED = 98234782
_SALT, _ITERATIONS = bytes.fromhex("285f71c91e350a62"), 7
_MULTIPLIER, _INCREMENT, _STATE_MASK = 0x5DEECE66D, 11, (1 << 48) - 1  # java.util.Random
_FULLEST = 0.99  # of the positions: drawing the last free ones takes too long, for OpenStego as well
_LARGEST_PAYLOAD = 2**22  # bytes read out: each takes about 250 of memory on the way
_FILTER_BYTES = 3  # of the stamp, compared for every passphrase
_BATCH = 4096  # passphrases


@njit(cache=True, nogil=True)
def _next_int(state: int, bound: int) -> tuple[int, int]:
    while True:
        state = (state * _MULTIPLIER + _INCREMENT) & _STATE_MASK
        bits = state >> 17
        if bound & (bound - 1) == 0:
            return state, bound * bits >> 31
        if bits - bits % bound + bound - 1 < 1 << 31:
            return state, bits % bound


@njit(cache=True, nogil=True)
def _draw(seeds: Array, taken: Array, header_bits: int, depth: int, places: Array) -> None:
    """For each seed, a row of distinct places, as (pixel × 3 + channel) × 8 + bit. The header is in the lowest bits."""
    height, width, _ = taken.shape
    taken = taken.reshape(-1)
    for which in range(len(seeds)):
        state, index = (seeds[which] ^ _MULTIPLIER) & _STATE_MASK, 0
        while index < places.shape[1]:
            state, column = _next_int(state, width)
            state, row = _next_int(state, height)
            state, channel = _next_int(state, 3)
            state, bit = _next_int(state, 1 if index < header_bits else depth)
            sample = (row * width + column) * 3 + 2 - channel
            if not taken[sample] >> bit & 1:
                taken[sample] |= 1 << bit
                places[which, index] = sample * 8 + bit
                index += 1
        for index in range(places.shape[1]):
            taken[places[which, index] >> 3] = 0


def _places(samples: Samples, passphrases: Sequence[str], header_size: int, depth: int = 1, size: int = 0) -> Array:
    """[passphrase, bit], for a header and `size` bytes after it."""
    places = np.empty((len(passphrases), 8 * (header_size + size)), np.int64)
    taken = np.zeros((*samples.values.shape[:2], 3), np.uint8)
    _draw(np.array([_seed(each) for each in passphrases], np.int64), taken, 8 * header_size, depth, places)
    return places


def _bytes_at(samples: Samples, places: Array) -> Array:
    colours = np.ascontiguousarray(samples.values).reshape(-1, len(samples.channels))
    return np.packbits(colours[places // 24, places // 8 % 3] >> (places & 7).astype(np.uint8) & 1, axis=-1)


def _seed(passphrase: str) -> int:
    return int(hashlib.md5(passphrase.encode()).hexdigest()[:15], 16) if passphrase else _DEFAULT_SEED


class _Header(NamedTuple):
    size: int
    payload_size: int
    depth: int
    compressed: bool
    cipher: bytes | None


def _header(data: bytes) -> _Header | None:
    if len(data) < _FIELDS.size + _CIPHER_NAME or not data.startswith(_STAMP):
        return None
    _, version, payload_size, depth, name_size, compressed, encrypted = _FIELDS.unpack_from(data)
    cipher = data[_FIELDS.size : _FIELDS.size + _CIPHER_NAME].strip(b"\0 ").upper() if version > 1 else b"DES"
    size = _FIELDS.size + _CIPHER_NAME * (version > 1) + name_size
    return _Header(size, payload_size, min(max(depth, 1), 8), compressed, cipher if encrypted else None)


def _decrypt(secret: bytes, cipher: bytes, passphrase: str) -> bytes | None:
    """Java's ciphers. DER parameters come first, and for AES end with the IV; the oldest files have none."""
    if cipher == b"DES":
        material = passphrase.encode() + _SALT
        for _ in range(_ITERATIONS):
            material = hashlib.md5(material).digest()
        secret = secret[1 + secret[0] :] if _SALT in secret[: 1 + secret[0]] else secret
        if len(secret) % DES.block_size:
            return None
        return unpadded(DES.new(material[:8], DES.MODE_CBC, material[8:]).decrypt(secret), DES.block_size)
    start = 1 + secret[0]
    if not AES.block_size < start < len(secret) or (len(secret) - start) % AES.block_size:
        return None
    key = hashlib.pbkdf2_hmac("sha256", passphrase.encode(), _SALT, _ITERATIONS, 32 if cipher == b"AES256" else 16)
    plain = AES.new(key, AES.MODE_CBC, secret[start - AES.block_size : start]).decrypt(secret[start:])
    return unpadded(plain, AES.block_size)


def _content(stored: bytes, header: _Header, passphrase: str) -> bytes | None:
    content = _decrypt(stored, header.cipher, passphrase) if header.cipher is not None and stored else stored
    return inflate(content) if header.compressed and content else content


class OpenStego(SampleCheck):
    name = "openstego"
    label = "OpenStego"

    def applies_to(self, file: ImageFile) -> bool:
        samples = file.samples
        return (
            samples is not None
            and samples.channels.startswith("RGB")
            and samples.values.dtype == np.uint8
            and 3 * samples.values.shape[0] * samples.values.shape[1] > 16 * (_FIELDS.size + _CIPHER_NAME)
        )

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        for first in range(0, len(passphrases), _BATCH):
            batch = passphrases[first : first + _BATCH]
            starts = _bytes_at(samples, _places(samples, batch, _FILTER_BYTES))
            for index in np.flatnonzero((starts == list(_STAMP[:_FILTER_BYTES])).all(axis=1)):
                yield from self._scattered(samples, batch[int(index)])
        yield from self._row_by_row(samples, passphrases)

    def _scattered(self, samples: Samples, passphrase: str) -> Iterator[Trace]:
        height, width, _ = samples.values.shape
        room = int(_FULLEST * 3 * height * width / 8)
        header = _header(_bytes_at(samples, _places(samples, [passphrase], _FIELDS.size + _CIPHER_NAME)).tobytes())
        if header is None:
            return
        fits = header.size <= room and header.size + header.payload_size <= min(room * header.depth, _LARGEST_PAYLOAD)
        places = _places(samples, [passphrase], header.size * fits, header.depth, header.payload_size * fits)
        stored = _bytes_at(samples, places).tobytes()[header.size :]
        content = _content(stored, header, passphrase) if fits else None
        where = f"at the positions that {'the passphrase' if passphrase else 'its default seed'} picks"
        yield self._trace(header, content, passphrase, where, "RandomLSB", partial(mask_of, samples, places // 24))

    def _row_by_row(self, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        header = _header(Stream(samples, Layout("RGB")).read(_FIELDS.size + _CIPHER_NAME))
        if header is None:
            return
        stream = Stream(samples, Layout("RGB", header.depth), skip=-(8 * header.size // -3))
        stored = stream.read(header.payload_size)
        content, opener = None, ""
        for passphrase in passphrases if header.cipher is not None else [""]:
            attempt = _content(stored, header, passphrase) if len(stored) == header.payload_size else None
            if attempt and (header.compressed or header.cipher is None or recognise(attempt)):
                content, opener = attempt, passphrase
                break
        yield self._trace(
            header, content, opener, "row by row from the top left", "LSB", partial(stream.mask, len(stored))
        )

    def _trace(
        self,
        header: _Header,
        content: bytes | None,
        passphrase: str,
        where: str,
        method: str,
        draw: Callable[[], Array],
    ) -> Trace:
        command = f"openstego extract -a {method} -sf FILE -xd ." + (" -p PASSPHRASE" if passphrase else "")
        if content is not None:
            detail = f"OpenStego's header and payload, in the low RGB bits {where}"
            return Trace(self.recovered(detail, content, command, passphrase=passphrase or None), draw)
        state = "damaged or too large to read" if header.cipher is None else "encrypted"
        detail = f"OpenStego's header, in the lowest RGB bits {where}; the payload is {state}"
        size = header.payload_size
        return Trace(
            Finding(self.name, detail, payload_bytes=size, reproduce=command, passphrase=passphrase or None), draw
        )
