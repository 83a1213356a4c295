"""List every file of a piece of evidence, through its folders, links and archives."""

import errno
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.evidence import archives
from mepesd_gui.evidence.archives.interface import OVERINFLATED, Member, allowance
from mepesd_gui.evidence.reading import archive_at, read_start
from mepesd_gui.imaging.signatures import claimed_format
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable, MepesdError
from mepesd_gui.records.evidence import Place, composed, printable

_LEAST_MEMBER_BYTES = 4096  # what a member costs of the allowance, so that millions of empty ones are refused too
_LEGACY_ENCODING = "cp437"  # the ZIP standard's

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    place: Place
    parts: Parts  # the path as shown, below what was imported
    problem: str | None = None  # why it cannot even be read
    holds_files: bool = False  # a folder or an archive; it is listed as a file only if it has a problem
    legacy_name: bool = False  # its archive names it in an encoding that is not known


def is_image(place: Place) -> bool:
    return bool(claimed_format(read_start(place)))


def shown_name(name: str) -> str:
    return composed(printable(name))


def _member_parts(member: Member, encoding: str | None) -> tuple[Parts, bool]:
    try:
        name, legacy = member.stored_name.decode(), False
    except UnicodeDecodeError:
        name, legacy = member.stored_name.decode(encoding or _LEGACY_ENCODING, "backslashreplace"), True
    # In Shift JIS, GBK and Big5 the byte of a backslash may be half of a character.
    separators = "/" if legacy and "/" in name else r"[/\\]"
    parts = tuple(part for part in re.split(separators, composed(name)) if part not in ("", ".", ".."))
    return parts or ("unnamed",), legacy and not encoding


class _Walk:
    def __init__(self, root: Path, encoding: str | None) -> None:
        self._root, self._encoding = root, encoding
        self._allowance = 0  # the bytes that the outermost archive may still unpack to

    def archive(self, place: Place, parts: Parts, legacy: bool = False) -> Iterator[Entry]:
        try:
            if len(place.steps) >= limits.MAX_ARCHIVE_DEPTH:
                raise EvidenceUnavailable(f"over the limit of {limits.MAX_ARCHIVE_DEPTH} nested archives")
            archive = archive_at(place)
        except EvidenceUnavailable as error:
            yield Entry(place, parts, str(error), True, legacy)
            return
        if not place.member:
            self._allowance = allowance(archive.size)
        yield Entry(place, parts, archive.fault, True, legacy)
        for number, member in archive.members.items():
            names, legacy = _member_parts(member, self._encoding)
            inner = place.inside(number, member.name)
            if member.size <= limits.MAX_FILE_BYTES or archives.ENDING.search(names[-1]):  # others are never read
                self._allowance -= max(member.size, _LEAST_MEMBER_BYTES)
            if self._allowance < 0:
                yield Entry(inner, (*parts, *names), OVERINFLATED, False, legacy)
            else:
                yield from self._file(inner, (*parts, *names), legacy)

    def _file(self, place: Place, parts: Parts, legacy: bool = False) -> Iterator[Entry]:
        if archives.ENDING.search(parts[-1]) and not parts[-1].startswith("._") and not is_image(place):
            yield from self.archive(place, parts, legacy)
        else:
            yield Entry(place, parts, None, False, legacy)

    def children(self, folder: Path, parts: Parts, seen: set[Path]) -> Iterator[Entry]:
        """Two people's folders may link to one place, so each top folder starts afresh."""
        for child in sorted(folder.iterdir(), key=lambda child: (child.is_symlink(), child.name)):
            yield from self._path(child, (*parts, shown_name(child.name)), seen if parts else set())

    def _path(self, path: Path, parts: Parts, seen: set[Path]) -> Iterator[Entry]:
        place = Place(self._root, path.relative_to(self._root).as_posix())
        try:
            path.stat()
            if not path.is_dir():
                yield from self._file(place, parts)
            elif path.parent.resolve().is_relative_to(real := path.resolve()) or self._root.is_relative_to(real):
                yield Entry(place, parts, "link loop")
            elif real in seen:
                yield Entry(place, parts, "link loop, or a second link to a folder that was already read")
            elif len(parts) > limits.MAX_FOLDER_DEPTH:
                yield Entry(place, parts, f"over the limit of {limits.MAX_FOLDER_DEPTH} nested folders")
            else:
                seen.add(real)
                yield Entry(place, parts, holds_files=True)
                yield from self.children(path, parts, seen)
        except OSError as error:
            reasons = {errno.ELOOP: "link loop", errno.ENOENT: "broken link"}
            yield Entry(place, parts, reasons.get(error.errno or 0, f"unreadable: {error.strerror}"))


def check_root(root: Path) -> Path:
    if not root.exists():
        raise MepesdError(f"The evidence {printable(root)} does not exist.")
    return root.resolve()


def is_single_file(root: Path) -> bool:
    """An image stays an image with an archive appended to it."""
    place = Place(root, "")
    if root.is_dir():
        return False
    return is_image(place) or not (archives.ENDING.search(root.name) or archives.kind_of(read_start(place)))


def walk(root: Path, encoding: str | None = None) -> Iterator[Entry]:
    """`encoding` is that of the names in archives, where they are not UTF-8."""
    if is_single_file(root):
        yield Entry(Place(root, ""), (shown_name(root.name),))
    elif not root.is_dir():
        for entry in _Walk(root, encoding).archive(Place(root, ""), ()):
            if entry.parts or entry.problem:
                yield entry if entry.parts else Entry(entry.place, (shown_name(root.name),), entry.problem)
    else:
        try:
            yield from _Walk(root, encoding).children(root, (), set())
        except OSError as error:
            raise MepesdError(f"Cannot read the evidence {printable(root)}: {error.strerror}.") from None
