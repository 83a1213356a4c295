"""The one gate for everything that is written: never into the evidence, and never over a case."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable

_DATABASE_MAGIC = b"SQLite format 3\0"
# SQLite and the case lock keep files of these names beside a case, and delete or replay what they find there.
_SIDE_FILES = ("-journal", "-wal", "-shm", "-lock")


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, takes a link loop calmly."""
    return Path(os.path.realpath(path))


def linked_places(root: Path) -> Iterator[Path]:
    """Where the links below `root` lead. A link to a folder above itself is a loop, which import does not follow."""
    root = real_path(root)
    waiting, seen = [root], {root}
    while waiting:
        folder = waiting.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_symlink() and not entry.is_dir():  # a Windows junction counts as a folder
                    continue
                target = real_path(Path(entry))
                if target in seen or folder.is_relative_to(target) or root.is_relative_to(target):
                    continue
                seen.add(target)
                waiting.append(target)
                if target != Path(entry):
                    yield target


def _identity(path: Path) -> object:
    """The same for every name of a file: in another letter case, by a hard link, or through a second mount."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # some network drives number every file 0
            return status.st_dev, status.st_ino
    return path


def _is_database(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_DATABASE_MAGIC)) == _DATABASE_MAGIC
    return False


class OutputGuard:
    """Make one for each piece of work: it searches the evidence for links once."""

    def __init__(self, evidence: Iterable[Path]) -> None:
        places = (place for root in evidence for place in (real_path(root), *linked_places(root)))
        self._places = {_identity(place): place for place in places}

    def check_outside(self, path: Path) -> None:
        """Enough on its own only for the case file itself."""
        for spelling in (real_path(path), real_path(path.parent) / path.name):  # a link, and where it leads
            for each in (spelling, *spelling.parents) if spelling.name != ".." else ():
                if place := self._places.get(_identity(each)):
                    raise MepesdError(
                        f"{printable(path)} lies inside the evidence ({printable(place)}), where nothing may be "
                        "written. Choose another place."
                    )

    def check(self, path: Path) -> None:
        """Call before long work, so that a bad name is refused at once."""
        self.check_outside(path)
        owners = [path.with_name(path.name[: -len(end)]) for end in _SIDE_FILES if path.name[1:].endswith(end)]
        if any(each.suffix.lower() == ".mepesd" or _is_database(each) for each in (path, *owners)):
            raise MepesdError(f"{printable(path)} is the name of a case file or another database. Choose another.")
        if not path.absolute().parent.is_dir():
            raise MepesdError(f"Cannot write {printable(path)}: its folder does not exist.")
        if path.exists() and not path.is_file():
            raise MepesdError(f"Cannot write {printable(path)}: it is a folder or a device, not a file.")

    def make_folder(self, path: Path) -> None:
        self.check_outside(path)
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MepesdError(f"Cannot make the folder {printable(path)}: {error.strerror}.") from None

    def write(self, path: Path, data: bytes) -> None:
        """The file appears whole or not at all."""
        self.check(path)
        # Always the same name, so that the next try clears what a killed one left.
        partial = path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.partial")
        try:
            partial.unlink(missing_ok=True)
            with partial.open("xb") as file:
                file.write(data)
            partial.replace(path)
        except OSError as error:
            raise MepesdError(f"Cannot write {printable(path)}: {error.strerror}.") from None
        finally:
            with suppress(OSError):
                partial.unlink()
