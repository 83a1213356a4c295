"""Decompress untrusted bytes, up to a limit."""

import bz2
import lzma
import zlib
from typing import NamedTuple

INFLATE_LIMIT = 64 * 2**20  # bytes: more than any image can hide, and little enough for every worker to hold
_XZ_MEMORY = 2 * INFLATE_LIMIT  # the dictionary of `xz -9` fits
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


class Inflated(NamedTuple):
    content: bytes  # cut at the limit
    used: int | None  # the compressed stream's length; None if the limit came before its end


def inflate_start(data: bytes, limit: int = INFLATE_LIMIT) -> Inflated | None:
    """Read the zlib, gzip, bzip2 or xz stream with which `data` starts. None if it is broken or cut short."""
    reader: zlib._Decompress | bz2.BZ2Decompressor | lzma.LZMADecompressor
    if data.startswith(b"BZh"):
        reader = bz2.BZ2Decompressor()
    elif data.startswith(b"\xfd7zXZ"):
        reader = lzma.LZMADecompressor(memlimit=_XZ_MEMORY)
    else:
        reader = zlib.decompressobj(_ZLIB_OR_GZIP)
    try:
        content = reader.decompress(data, limit + 1)
    except (zlib.error, lzma.LZMAError, OSError):
        return None
    if len(content) > limit:
        return Inflated(content[:limit], None)
    return Inflated(content, len(data) - len(reader.unused_data)) if reader.eof else None


def inflate(data: bytes, limit: int = INFLATE_LIMIT) -> bytes | None:
    """The content of a zlib, gzip, bzip2 or xz stream. None if it is broken, or longer than `limit`."""
    found = inflate_start(data, limit)
    return found.content if found and found.used else None
