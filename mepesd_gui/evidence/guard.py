"""The one gate for everything that is written.

Nothing goes into the evidence, over a case, or unasked over a file of someone else's. All is for its owner alone.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable

_DATABASE_MAGIC = b"SQLite format 3\0"
# SQLite and the case lock keep files of these names beside a case, and delete or replay what they find there.
_SIDE_FILES = ("-journal", "-wal", "-shm", "-lock")
_OWNER_FILE, _OWNER_FOLDER = 0o600, 0o700
_WRITTEN_HERE = ".mepesd-written"  # in a folder of results: the hashes of the files that may be replaced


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


def _sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class FileInTheWay(MepesdError):
    """Writing would replace a file that is not known to be this program's own."""


class OutputGuard:
    """Make one for each piece of work, since it may search the evidence for links.

    `own` holds the SHA-256 of earlier outputs, which may be replaced unasked. `follow_links` is false if `evidence`
    already names every place that is read: a link that nothing follows may lead to the examiner's own folders.
    `replace`, on a method, says that the user has agreed to lose whatever is there.
    """

    def __init__(self, evidence: Iterable[Path], own: Collection[str] = (), follow_links: bool = True) -> None:
        self._own = set(own)
        places = [real_path(root) for root in evidence]
        places += [place for root in places if follow_links for place in linked_places(root)]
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

    def check(self, path: Path, replace: bool = False) -> None:
        """Call before long work, so that a bad name is refused at once."""
        self.check_outside(path)
        owners = [path.with_name(path.name[: -len(end)]) for end in _SIDE_FILES if path.name[1:].endswith(end)]
        if any(each.suffix.lower() == ".mepesd" or _is_database(each) for each in (path, *owners)):
            raise MepesdError(f"{printable(path)} is the name of a case file or another database. Choose another.")
        if not path.absolute().parent.is_dir():
            raise MepesdError(f"Cannot write {printable(path)}: its folder does not exist.")
        if path.exists() and not path.is_file():
            raise MepesdError(f"Cannot write {printable(path)}: it is a folder or a device, not a file.")
        if not replace and path.exists() and path.stat().st_size and _sha256_of(path) not in self._own:
            raise FileInTheWay(
                f"{printable(path)} already exists, and is not known as an earlier copy of this output. "
                "Choose another name, or move that file away."
            )

    def make_folder(self, path: Path) -> None:
        self.check_outside(path)
        try:
            for folder in (*(each for each in reversed(path.parents) if not each.exists()), path):
                folder.mkdir(_OWNER_FOLDER, exist_ok=True)
        except OSError as error:
            raise MepesdError(f"Cannot make the folder {printable(path)}: {error.strerror}.") from None

    def write(self, path: Path, data: bytes, replace: bool = False) -> None:
        """The file appears whole or not at all."""
        self.check(path, replace)
        # Always the same name, so that the next try clears what a killed one left.
        partial = path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.partial")
        try:
            partial.unlink(missing_ok=True)
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, _OWNER_FILE)) as file:
                file.write(data)
            partial.replace(path)
        except OSError as error:
            raise MepesdError(f"Cannot write {printable(path)}: {error.strerror}.") from None
        finally:
            with suppress(OSError):
                partial.unlink()

    def write_results(self, folder: Path, files: Mapping[str, bytes]) -> None:
        """For work that has no case to log its outputs in: the folder keeps their hashes, so that it can run again."""
        self.make_folder(folder)
        record = folder / _WRITTEN_HERE
        self._own.update(record.read_text("ascii", "replace").split() if record.is_file() else ())
        self._own.update(hashlib.sha256(data).hexdigest() for data in files.values())
        for name in files:
            self.check(folder / name)
        self.write(record, "\n".join(sorted(self._own)).encode(), replace=True)
        for name, data in files.items():
            self.write(folder / name, data)
