"""Read ZIP, 7z and tar archives, one kind a module. Nothing is ever unpacked under its own name."""

import re
from typing import IO

from mepesd_gui.evidence.archives.interface import START_BYTES, Archive, explained
from mepesd_gui.evidence.archives.seven_zip import SevenZipArchive
from mepesd_gui.evidence.archives.tar import TarArchive
from mepesd_gui.evidence.archives.zip import ZipArchive

KINDS: tuple[type[Archive], ...] = (SevenZipArchive, TarArchive, ZipArchive)
# Inside the evidence, only these names are opened: documents and apps are ZIP archives too.
ENDING = re.compile(r"(?<=.)\.(zip|7z|tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)


def kind_of(start: bytes) -> type[Archive] | None:
    return next((kind for kind in KINDS if kind.recognises(start)), None)


def open_archive(file: IO[bytes]) -> Archive:
    """Takes the file over. A ZIP archive may begin with anything, so it is the last resort."""
    file.seek(0)
    kind = kind_of(file.read(START_BYTES)) or ZipArchive
    with explained(f"damaged {kind.label} archive"):
        return kind(file)
