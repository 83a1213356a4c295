"""Read a folder of covers for training or for an experiment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.imaging.tiles import view_of
from mepesd_gui.records import limits
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.errors import MepesdError, UnusableImage
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.progress import Monitor

FEWEST_COVERS = 20
_HELD_BACK_EVERY = 10


class _FromASource(Protocol):
    @property
    def source(self) -> str: ...


Sourced = TypeVar("Sourced", bound=_FromASource)


@dataclass(frozen=True)
class CoverFile:
    path: Path
    collection: str  # the folder that was given
    source: str  # its sub-folder: one camera, account or person
    digest: str
    domain: str
    colour: bool
    short_side: int

    def view(self) -> Picture:
        """The image, or a sample of its tiles if it is large."""
        return view_of(decode(self.path.read_bytes()), self.digest)


def source_of(path: Path, folder: Path) -> str:
    parts = path.relative_to(folder).parts
    return f"{printable(folder.resolve().name)}/{printable(parts[0]) if len(parts) > 1 else ''}"


def _inspect(path: Path, folder: Path) -> CoverFile:
    picture = decode(path.read_bytes())
    colour = len(picture.components if isinstance(picture, Jpeg) else picture.planes) > 1
    return CoverFile(
        path,
        printable(folder.resolve().name),
        source_of(path, folder),
        picture.digest(),
        picture.domain,
        colour,
        min(picture.shape),
    )


def cover_paths(folders: Iterable[Path]) -> list[tuple[Path, Path]]:
    """Every file and its folder, in a shuffled order."""
    paths = []
    for folder in folders:
        if not folder.is_dir():
            raise MepesdError(f"{folder} is not a folder.")
        paths += [
            (path, folder)
            for path in folder.rglob("*")
            if path.is_file() and path.stat().st_size <= limits.MAX_FILE_BYTES
        ]
    return sorted(paths, key=lambda each: stable_number(each[0].parent.name, each[0].name))


def list_covers(
    folders: Iterable[Path], pool: WorkerPool, monitor: Monitor, limit: int | None = None
) -> list[CoverFile]:
    """Every distinct usable image, in an order that is shuffled but depends only on the content."""
    paths = cover_paths(folders)[: limit and 2 * limit]

    def inspect(task: tuple[Path, Path]) -> CoverFile | None:
        try:
            return pool.call(_inspect, *task)
        except UnusableImage:
            return None

    found = {}
    for task, file in run_all(inspect, paths, pool.size, monitor):
        found[task] = file
        monitor.report("Reading covers", len(found), len(paths))
    distinct = {file.digest: file for task in reversed(paths) if (file := found[task])}
    return sorted(list(reversed(distinct.values()))[:limit], key=lambda file: file.digest)


def require(covers: Sequence[CoverFile], what: str) -> list[CoverFile]:
    if len(covers) < FEWEST_COVERS:
        raise MepesdError(f"This needs at least {FEWEST_COVERS} different {what}; found {len(covers)}.")
    return list(covers)


def lossless(covers: Sequence[CoverFile]) -> list[CoverFile]:
    return require([cover for cover in covers if cover.domain != "jpeg"], "lossless images")


def hold_back(covers: Sequence[CoverFile]) -> tuple[list[CoverFile], list[CoverFile]]:
    """Nine tenths for training and one for validation, split by photograph."""
    held = max(4, len(covers) // 10)
    return list(covers[held:]), list(covers[:held])


def hold_back_sources(items: Sequence[Sourced]) -> tuple[list[Sourced], list[Sourced]]:
    """The same, but split by source where there are enough sources."""
    sources = sorted({each.source for each in items}, key=stable_number)
    if len(sources) < _HELD_BACK_EVERY:
        return [each for place, each in enumerate(items) if place % _HELD_BACK_EVERY], list(items[::_HELD_BACK_EVERY])
    held = set(sources[::_HELD_BACK_EVERY])
    return [each for each in items if each.source not in held], [each for each in items if each.source in held]
