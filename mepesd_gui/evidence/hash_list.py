"""Read a list of the hashes of known files: one a line, the output of md5sum or sha256sum, or a CSV."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable

ALGORITHMS = {16: "md5", 20: "sha1", 32: "sha256"}  # by the bytes of a digest

_CHUNK_BYTES = 1 << 20
# A whole field, so that a file named after a hash, such as "5d41….jpg", is not taken for one.
_HASH = re.compile(
    rb"""(?:^\\|(?<![^\s,;|"'=:]))([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?![^\s,;|"':])""", re.IGNORECASE
)
_NOT_TEXT = b"\0\xef\xbb\xbf\xfe\xff"  # without byte-order marks and NULs, hex digits are alike in every encoding
_COMMENTS = (b"#", b"%")


def _hashes_in(line: bytes) -> list[bytes]:
    """Of each length only the first: what follows in md5sum's output is a name."""
    found = [] if line.lstrip().startswith(_COMMENTS) else _HASH.findall(line)
    if re.match(rb"\w+ ?\(.*\) ?= ", line):  # BSD's form has the name first
        found = found[-1:]
    return [bytes.fromhex(each.decode()) for each in {len(each): each for each in reversed(found)}.values()]


def read_hashes(path: Path) -> Iterator[bytes]:
    """A piece at a time, since reference sets hold many millions."""
    rest = b""
    try:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                *lines, rest = re.split(rb"[\r\n]", rest + chunk.translate(None, _NOT_TEXT))
                if len(rest) > _CHUNK_BYTES or lines and lines[0].startswith((b"SQLite format", b"PK\3\4")):
                    raise MepesdError(f"The hash list {printable(path)} is not text. Export it as text or CSV.")
                yield from (digest for line in lines for digest in _hashes_in(line))
    except OSError as error:
        raise MepesdError(f"Cannot read the hash list {printable(path)}: {error.strerror}.") from None
    yield from _hashes_in(rest)


def digest_of(data: bytes, length: int) -> bytes:
    return hashlib.new(ALGORITHMS[length], data, usedforsecurity=False).digest()
