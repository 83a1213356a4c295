"""Read the analyst's list of passphrases: a text file with one on each line."""

import json
import re
import unicodedata
from pathlib import Path

from mepesd_gui.records.errors import MepesdError

MAX_PASSPHRASES = 100_000  # each is tried on every file of a case
MAX_LIST_BYTES = 16 << 20  # room for the longest list in UTF-16

_LINE_END = re.compile(r"\r*\n|\r")  # str.splitlines would also cut at characters that a passphrase may hold


def _read_lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise MepesdError(f"Cannot read the passphrase list {path}: {error.strerror}.") from None
    if len(data) > MAX_LIST_BYTES:
        raise MepesdError(f"The passphrase list {path} is over the limit of {MAX_LIST_BYTES >> 20} MiB.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MepesdError(f"Line {line} of the passphrase list {path} is not UTF-8. Save it as UTF-8 text.") from None
    if "\0" in text:
        raise MepesdError(f"The passphrase list {path} is not plain text. Save it as UTF-8 text.")
    return [line for line in _LINE_END.split(text) if line.strip()]


def _readings(line: str) -> tuple[str, ...]:
    """Outer or no-break spaces and split accents may be meant, or left by an editor, so try both readings."""
    trimmed = line.strip().strip("\ufeff")
    return line, trimmed, unicodedata.normalize("NFC", trimmed).replace("\xa0", " ")


def read_passphrases(path: Path | str) -> tuple[str, ...]:
    """In the file's order, without repeats or blank lines. The empty passphrase is tried anyway."""
    lines = dict.fromkeys(_read_lines(Path(path)))
    if not lines:
        raise MepesdError(f"The passphrase list {path} is empty. Put one passphrase on each line.")
    if len(lines) > MAX_PASSPHRASES:
        raise MepesdError(f"The passphrase list {path} has {len(lines):,} lines; the limit is {MAX_PASSPHRASES:,}.")
    return tuple(dict.fromkeys(reading for line in lines for reading in _readings(line) if reading))
