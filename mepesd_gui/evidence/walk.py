"""Find every file of an evidence folder or ZIP export, and the user it belongs to."""

import errno
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mepesd_gui.evidence.reading import open_archive
from mepesd_gui.records import limits
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import Place, printable

# Folders that systems add beside the real ones. Their files are listed, but they are not people.
_NOT_USERS = {
    "__MACOSX",
    "@eaDir",
    "$RECYCLE.BIN",
    "System Volume Information",
    ".Trashes",
    ".Spotlight-V100",
    ".fseventsd",
}


@dataclass(frozen=True)
class Found:
    user: str | None  # None for a file that lies loose in the root
    place: Place | None  # None announces a user, who may have no files
    path: str = ""
    problem: str | None = None  # why it cannot even be read
    ownerless: bool = False


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file() and zipfile.is_zipfile(path)


def _members(archive: Path) -> list[tuple[str, tuple[str, ...]]]:
    """Each file's member name and path parts."""
    listed = enumerate(open_archive(archive).infolist())
    return [
        (f"{number}:{each.filename}", PurePosixPath(each.filename.replace("\\", "/").lstrip("/")).parts)
        for number, each in listed
        if not each.is_dir()
    ]


def _walk(root: Path, path: Path, user: str | None, seen: set[Path]) -> Iterator[Found]:
    relative = path.relative_to(root)
    place, shown = Place(root, relative.as_posix()), printable(relative.as_posix())
    try:
        path.stat()
        if _is_archive(path) and user is not None:
            for member, parts in _members(path):
                yield Found(user, Place(root, place.location, member), "/".join((shown, *parts)))
        elif not path.is_dir():
            yield Found(user, place, shown)
        elif path.parent.resolve().is_relative_to(real := path.resolve()) or root.is_relative_to(real):
            yield Found(user, place, shown, "link loop")
        elif real in seen:
            yield Found(user, place, shown, "link loop, or a second link to a folder that was already read")
        elif len(relative.parts) > limits.MAX_FOLDER_DEPTH:
            yield Found(user, place, shown, f"over the limit of {limits.MAX_FOLDER_DEPTH} nested folders")
        else:
            seen.add(real)
            for child in sorted(path.iterdir(), key=lambda child: (child.is_symlink(), child.name)):
                yield from _walk(root, child, user, seen)
    except zipfile.BadZipFile:
        yield Found(user, place, shown, "damaged ZIP archive")
    except OSError as error:
        reasons = {errno.ELOOP: "link loop", errno.ENOENT: "broken link"}
        yield Found(user, place, shown, reasons.get(error.errno or 0, f"unreadable: {error.strerror}"))


def _walk_folder(root: Path) -> Iterator[Found]:
    for child in sorted(root.iterdir()):
        user = None
        if child.is_dir() and not root.is_relative_to(child.resolve()):
            user = printable(child.name)
        elif _is_archive(child):  # one person's export
            user = printable(child.stem)
        if user is not None and user not in _NOT_USERS:
            yield Found(user, None)
        for found in _walk(root, child, user, set()):
            yield Found(None, found.place, found.path, found.problem, True) if user in _NOT_USERS else found


def _walk_archive(root: Path) -> Iterator[Found]:
    members = _members(root)
    real = [parts for _, parts in members if parts and parts[0] not in _NOT_USERS]
    # Zipping a folder of users wraps them in that folder.
    wrapped = len({parts[0] for parts in real}) == 1 and any(len(parts) > 2 for parts in real)
    for member, parts in members:
        ownerless = not parts or parts[0] in _NOT_USERS
        shown = parts[1:] if wrapped and not ownerless else parts
        yield Found(
            shown[0] if len(shown) > 1 and not ownerless else None,
            Place(root, "", member),
            "/".join(shown),
            None,
            ownerless,
        )


def check_root(root: Path) -> Path:
    if not root.exists():
        raise MepesdError(f"The evidence {root} does not exist.")
    if not root.is_dir() and not zipfile.is_zipfile(root):
        raise MepesdError(f"The evidence {root} is neither a folder nor a whole ZIP archive.")
    return root.resolve()


def walk(root: Path) -> Iterator[Found]:
    try:
        yield from _walk_folder(root) if root.is_dir() else _walk_archive(root)
    except (OSError, zipfile.BadZipFile) as error:
        raise MepesdError(f"Cannot read the evidence {root}: {error}") from None
