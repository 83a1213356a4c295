"""Copy listed images, byte for byte, out of Debian packages and git repositories."""

import hashlib
import os
import subprocess
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpus.lists import DEBIAN, Entry, folder_name

REMOTE = "https://github.com/{}.git"

Reader = Callable[[Entry], bytes]


class Missing(Exception):
    """An origin or a file cannot be had; the message says why."""


def run(*command: str | Path, cwd: Path | None = None) -> bytes:
    """Return a program's output, or raise Missing with its last complaint."""
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    try:
        result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    except FileNotFoundError:
        raise Missing(f"{command[0]} is not installed") from None
    if result.returncode:
        raise Missing(result.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"{command[0]} failed")
    return result.stdout


def read_unpacked(root: Path, path: str) -> bytes:
    """Return a file of an unpacked package. NAME.d/MEMBER may be a member of the ZIP archive NAME."""
    path = path.lstrip("/")
    archive, _, member = path.partition(".d/")
    try:
        if member and (root / archive).is_file():
            with zipfile.ZipFile(root / archive) as file:
                return file.read(member)
        return (root / path).read_bytes()
    except (OSError, KeyError, zipfile.BadZipFile):
        raise Missing("not in the package") from None


@contextmanager
def package(name: str) -> Iterator[Reader]:
    """Unpack the version that apt offers, without installing it. Hashes tell which files are still the same."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run("apt-get", "download", "--", name, cwd=folder)
        for deb in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", deb, folder / "files")
        yield lambda entry: read_unpacked(folder / "files", entry.path)


def find_git_dir(folder: Path) -> Path | None:
    """Return the git directory of a repository, bare or not, that is the folder or lies directly inside it."""
    for candidate in (folder, *sorted(folder.glob("*"))):
        for path in (candidate, candidate / ".git"):
            if (path / "HEAD").is_file() and (path / "objects").is_dir():
                return path
    return None


@contextmanager
def repository(name: str, clones: Path) -> Iterator[Reader]:
    """Open the repository's clone, making a bare one if there is none."""
    folder = clones / folder_name(name)
    git_dir = find_git_dir(folder)
    if git_dir is None:
        run("git", "clone", "--quiet", "--bare", "--", REMOTE.format(name), folder)
        git_dir = folder
    yield lambda entry: run("git", f"--git-dir={git_dir}", "cat-file", "blob", f"{entry.version}:{entry.path}")


def matches(entry: Entry, data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest().startswith(entry.sha256_start)


def store(entry: Entry, data: bytes, out: Path) -> None:
    """Write the file if it is the listed one."""
    if data.startswith(b"version https://git-lfs"):
        raise Missing("only a Git LFS pointer")
    if not matches(entry, data):
        raise Missing("its hash has changed")
    target = out / entry.target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.part")  # An interrupted write must not count as done.
    partial.write_bytes(data)
    partial.replace(target)


def rebuild(entries: Iterable[Entry], out: Path, clones: Path) -> list[str]:
    """Write each entry that is absent or damaged, and return a line for each origin or file that is missing."""
    wanted: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        target = out / entry.target
        if not target.is_file() or (entry.sha256_start and not matches(entry, target.read_bytes())):
            wanted[entry.origin].append(entry)

    problems = []
    for origin, files in wanted.items():
        try:
            with package(folder_name(origin)) if origin.startswith(DEBIAN) else repository(origin, clones) as read:
                for entry in files:
                    try:
                        store(entry, read(entry), out)
                    except Missing as error:
                        problems.append(f"missing file: {origin} {entry.path}: {error}")
        except Missing as error:
            problems.append(f"missing origin: {origin} ({len(files)} files): {error}")
    return problems
