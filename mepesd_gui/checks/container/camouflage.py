"""Camouflage, for Windows: it appends scrambled files, their names, a password and its own version."""

import re
from collections.abc import Iterator, Sequence

from mepesd_gui.checks.interface import Check
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Finding

# The number of files, the password padded with spaces, and "v1.x.y" under the tool's fixed key, padded likewise.
_FOOTER = re.compile(rb"[\x02-\xff]\0.{255}t\xa4T.{3} {14}", re.DOTALL)
_FOOTER_BYTES = 277


class Camouflage(Check):
    name = "camouflage"
    label = "Camouflage"

    def applies_to(self, file: ImageFile) -> bool:
        return bool(file.header.trailer)

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        start = max(0, len(file.data) - _FOOTER_BYTES)
        if _FOOTER.fullmatch(file.data, start):
            detail = "Camouflage's footer, after files that it has scrambled"
            yield Finding(self.name, detail, span=(start, len(file.data)), reproduce="open FILE with Uncamouflage")
