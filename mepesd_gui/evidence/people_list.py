"""Read the examiner's table of paths and people, as spreadsheets save it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import composed, person_name, printable

MAX_LIST_BYTES = 64 << 20  # half a million rows
_SEPARATORS = ",;\t|"
_PATH_TITLE = re.compile(r"(relative|full|file|image)? ?(paths?|file|folder|image|photo|directory) ?(name)?")
_PERSON_TITLES = (re.compile(r"(person|user|owner|sender|custodian) ?(name)?"), re.compile("name"))
_TITLE_ROWS = 20  # how far down the header may stand

Key = tuple[str, ...]


@dataclass(frozen=True)
class _Row:
    line: int
    path: str
    person: str


def _key(path: str) -> Key:
    return tuple(part for part in re.split(r"[/\\]", composed(path).replace("\xa0", " ")) if part not in ("", "."))


def _folded(key: Key) -> Key:
    return tuple(part.casefold() for part in key)


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise MepesdError(f"The list {printable(path)} is over the limit of {MAX_LIST_BYTES >> 20} MiB.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise MepesdError(f"Cannot read the list {printable(path)}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise MepesdError(f'The list {printable(path)} is not UTF-8 text. Save it as "CSV UTF-8".') from None


def _table(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip().strip("\ufeff") for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cells)]


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """Of the path and the person, if this is the header."""
    titles = [re.sub(r"[\W_]+", " ", cell).strip().casefold() for cell in cells]
    paths = [number for number, title in enumerate(titles) if _PATH_TITLE.fullmatch(title)]
    people = [number for form in _PERSON_TITLES for number, title in enumerate(titles) if form.fullmatch(title)]
    paths.sort(key=lambda number: "path" not in titles[number])
    return (paths[0], people[0]) if paths and people else None


def _rows(text: str) -> Iterator[_Row]:
    tables = [_table(text, separator) for separator in _SEPARATORS]
    for table in tables:
        for number, (_, cells) in enumerate(table[:_TITLE_ROWS]):
            if columns := _columns(cells):
                return _cells(table[number + 1 :], *columns)
    # With no header: the separator that gives the most rows of two cells, the path and then the person.
    table = max(tables, key=lambda table: sum(sum(map(bool, cells)) == 2 for _, cells in table))
    first = min((next(number for number, cell in enumerate(cells) if cell) for _, cells in table), default=0)
    return _cells(table, first, first + 1)


def _cells(table: list[tuple[int, list[str]]], path: int, person: int) -> Iterator[_Row]:
    for line, cells in table:
        if len(cells) > max(path, person) and _key(cells[path]) and cells[person] and not _columns(cells):
            yield _Row(line, cells[path], person_name(cells[person]))


class PeopleList:
    """A row names a file, or a folder or archive with all that it holds. The closest row wins."""

    def __init__(self, path: Path) -> None:
        self._name = printable(path)
        try:
            self._rows = list(_rows(_text(path)))
        except csv.Error as error:
            raise MepesdError(f"The list {self._name} is not a CSV file ({error}).") from None
        if not self._rows:
            raise MepesdError(f'The list {self._name} names nobody. It needs two columns, "path" and "person".')
        self._spellings: dict[str, str] = {}  # "Ana" and "ANA" are one person
        self._by_path: dict[Key, list[_Row]] = {}
        self._used: set[_Row] = set()
        for row in self._rows:
            self._spellings.setdefault(row.person.casefold(), row.person)
            self._by_path.setdefault(_folded(_key(row.path)), []).append(row)

    def person_of(self, spellings: Iterable[str]) -> str | None:
        """`spellings` are the ways to write one file's path: as shown, in full, and so on."""
        keys = [_key(spelling) for spelling in spellings]
        matches = []
        for up in range(max(map(len, keys))):
            for key in (key[: len(key) - up] for key in keys if up < len(key)):
                if rows := self._by_path.get(_folded(key)):
                    matches.append([row for row in rows if _key(row.path) == key] or rows)
        self._used.update(row for rows in matches for row in rows)
        if not matches:
            return None
        first, *others = matches[0]
        if other := next((row for row in others if row.person.casefold() != first.person.casefold()), None):
            raise MepesdError(
                f"Lines {first.line} and {other.line} of the list {self._name} give {first.path} to different people."
            )
        return self._spellings[first.person.casefold()]

    def notices(self) -> list[str]:
        """Call when every file has been looked up."""
        unused = [row for row in self._rows if row not in self._used]
        if len(unused) == len(self._rows):
            raise MepesdError(
                f"No path in the list {self._name} is in the evidence; line {unused[0].line} has {unused[0].path}. "
                'Give paths from the evidence folder down, under the titles "path" and "person".'
            )
        return [f"Line {row.line} of the list names {row.path}, which is not in the evidence." for row in unused]
