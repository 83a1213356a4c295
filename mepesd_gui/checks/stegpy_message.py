"""stegpy's message, which is the same in every kind of cover."""

import base64
import hashlib
import hmac
import re
import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from Crypto.Cipher import AES

_HEADER = struct.Struct(">6sIB")  # magic, length, length of the file's name
_MAGIC = b"stegv3"
_SALT = 16
_TOKEN_START = b"gAAAAA"  # Fernet's version and the high bytes of a time, as base64
_TOKEN = re.compile(rb"[\w-]*=*")
_SHORTEST_TOKEN = 100
_FIRST_LOOK, _GROWTH = 1024, 16  # bytes read, until the token's end shows
_FERNET_PREFIX, _FERNET_MAC = 25, 32  # version, time and IV; the signature at the end
_ITERATIONS = 100_000
_LENT_BLOCKS = 2  # noise after a token may look like more of it
MOST_PASSPHRASES = 1000  # each costs about a twentieth of a second


class Message(NamedTuple):
    stored_size: int  # bytes of the stream that it takes
    payload: bytes | None  # None if it is encrypted, or runs past the cover's end
    payload_size: int | None
    encrypted: bool = False
    passphrase: str | None = None


def _first_bytes(data: bytes, count: int) -> bytes:
    return data[:count]


def _plain(read: Callable[[int], bytes]) -> Message | None:
    header = read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        return None
    _, size, name_size = _HEADER.unpack(header)
    start = _HEADER.size + name_size
    data = read(start + size)
    return Message(len(data), data[start:] if len(data) == start + size else None, size)


def _decrypt(salt: bytes, token: bytes, passphrase: str) -> bytes | None:
    key = hashlib.pbkdf2_hmac("sha256", passphrase.encode(), salt, _ITERATIONS)
    blocks = (len(token) - _FERNET_PREFIX - _FERNET_MAC) // AES.block_size
    for count in range(blocks, max(0, blocks - _LENT_BLOCKS), -1):
        end = _FERNET_PREFIX + count * AES.block_size
        if hmac.digest(key[:16], token[:end], "sha256") == token[end : end + _FERNET_MAC]:
            vector = token[_FERNET_PREFIX - AES.block_size : _FERNET_PREFIX]
            return AES.new(key[16:], AES.MODE_CBC, vector).decrypt(token[_FERNET_PREFIX:end])
    return None


def _encrypted(read: Callable[[int], bytes], passphrases: Sequence[str]) -> Message | None:
    if read(_SALT + len(_TOKEN_START))[_SALT:] != _TOKEN_START:
        return None
    size = _FIRST_LOOK
    while (token := _TOKEN.match(data := read(size), _SALT)) and token.end() == size:
        size *= _GROWTH
    if not token or len(token[0]) < _SHORTEST_TOKEN:
        return None
    letters = token[0].rstrip(b"=")
    decoded = base64.urlsafe_b64decode(letters + b"A" * (-len(letters) % 4))
    for passphrase in filter(None, passphrases[: MOST_PASSPHRASES + 1]):
        plain = _decrypt(data[:_SALT], decoded, passphrase)
        if plain and (inner := _plain(partial(_first_bytes, plain))):
            return Message(token.end(), inner.payload, inner.payload_size, True, passphrase)
    return Message(token.end(), None, None, True)


def read_message(read: Callable[[int], bytes], passphrases: Sequence[str]) -> Message | None:
    """`read(count)` gives the first bytes of the stream, or all of them if there are fewer."""
    return _plain(read) or _encrypted(read, passphrases)
