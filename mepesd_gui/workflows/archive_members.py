"""List what a recovered archive holds. This runs in a worker, unpacks nothing, and writes nothing."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import printable

ARCHIVE_KINDS = ("zip", "7z", "tar", "gz", "bz2", "xz")  # the last three only if they hold a tar archive
MOST_MEMBERS = 5000
_MOST_SKIPPED = 256 << 20  # bytes of a compressed tar archive, which has to be inflated to reach each next name


class Member(NamedTuple):
    name: str  # untrusted
    size: int  # as declared
    changed: str  # as the archive states it
    encrypted: bool = False


def _in_zip(file: io.BytesIO) -> Iterator[Member]:
    for each in zipfile.ZipFile(file).infolist():
        if not each.is_dir():
            changed = "{}-{:02}-{:02} {:02}:{:02}".format(*each.date_time)
            yield Member(each.filename, each.file_size, changed, bool(each.flag_bits & 1))


def _in_7z(file: io.BytesIO) -> Iterator[Member]:
    import py7zr

    try:
        archive = py7zr.SevenZipFile(file)
    except py7zr.PasswordRequired:
        raise UnusableImage("the archive's list of names is encrypted") from None
    for each in archive.list():
        if not each.is_directory:
            changed = f"{each.creationtime:%Y-%m-%d %H:%M %Z}" if each.creationtime else ""
            yield Member(each.filename, each.uncompressed, changed, archive.needs_password())


def _in_tar(file: io.BytesIO) -> Iterator[Member]:
    with tarfile.open(fileobj=file, encoding="utf-8") as archive:
        for each in archive:
            if not each.isdir():
                changed = f"{datetime.fromtimestamp(each.mtime, UTC):%Y-%m-%d %H:%M %Z}"
                yield Member(printable(each.name), each.size, changed)
            if each.offset_data + each.size > _MOST_SKIPPED:
                raise UnusableImage(f"the archive unpacks to over {_MOST_SKIPPED >> 20} MiB")


def archive_members(payload: bytes, kind: str) -> list[Member]:
    """The first `MOST_MEMBERS` files."""
    try:
        return list(islice({"zip": _in_zip, "7z": _in_7z}.get(kind, _in_tar)(io.BytesIO(payload)), MOST_MEMBERS))
    except UnusableImage:
        raise
    except Exception:  # libraries raise every kind of error on odd input
        alone = kind in ("gz", "bz2", "xz")
        raise UnusableImage("it is one compressed file, or is damaged" if alone else "the archive is damaged") from None
