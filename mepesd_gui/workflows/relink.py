"""Find evidence again after it has moved."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from os.path import commonprefix
from pathlib import Path

from mepesd_gui.case.file import work_on_case
from mepesd_gui.evidence import archives
from mepesd_gui.evidence.folders import LEADS_OUTSIDE, Links
from mepesd_gui.evidence.guard import OutputGuard, real_path
from mepesd_gui.evidence.reading import hash_place, problem_of
from mepesd_gui.evidence.walk import Entry, check_root, shown_name, walk
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import Contents, EvidenceFile, Place, printable
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import counted

Route = tuple[str, ...]


def _route(place: Place) -> Route:
    """The names on the way to a file. An archive counts as the folder that it would unpack to."""
    inside = (part for _, name in place.steps for part in name.replace("\\", "/").split("/") if part not in ("", "."))
    *folders, name = map(shown_name, (*place.file.parts, *inside))
    return (*(archives.ENDING.sub("", folder) for folder in folders), name)


def _likeness(old: Route, new: Route) -> int:
    """How many names at the end agree."""
    return len(commonprefix([old[::-1], new[::-1]]))


def _the_file_itself(place: Place) -> object:
    return real_path(place.file), place.member


class _Matching:
    """Two people may hold the same picture, so a hash alone does not say whose copy a file is."""

    def __init__(self, files: list[EvidenceFile], lost: list[EvidenceFile], found: dict[str, list[Place]]) -> None:
        self._routes = {file.place: _route(file.place) for file in files}
        self._routes |= {place: _route(place) for places in found.values() for place in places}
        self._owners: dict[Place, set[int | None]] = defaultdict(set)  # several, if each sent the file
        self._folders: dict[str, set[int | None]] = defaultdict(set)  # who has files below a folder of each name
        for file in files:
            self._owners[file.place].add(file.user_id)
            for name in self._routes[file.place][:-1]:
                self._folders[name].add(file.user_id)
        self._lost: dict[str, dict[Place, None]] = defaultdict(dict)
        for file in lost:
            self._lost[file.sha256 or ""][file.place] = None
        gone = {file.place for file in lost}
        in_use = {
            _the_file_itself(file.place) for file in files if file.sha256 in self._lost and file.place not in gone
        }
        self._found = {
            sha256: [place for place in found.get(sha256, ()) if _the_file_itself(place) not in in_use]
            for sha256 in self._lost
        }
        # Files with one possible place show where each folder has gone, even under a new name.
        self._arrivals: dict[Route, set[int | None]] = defaultdict(set)
        self._moves: Counter[tuple[Route, Route]] = Counter()
        for sha256, old_places in self._lost.items():
            if len(old_places) == len(self._found[sha256]) == 1:
                [old], [new] = old_places, self._found[sha256]
                self._moves[self._routes[old][:-1], self._routes[new][:-1]] += 1
                self._arrivals[self._routes[new][:-1]] |= self._owners[old]

    def _is_anothers(self, old: Place, new: Place) -> bool:
        """It lies in a folder that only other people's files are known to lie in."""
        before, now = self._routes[old], self._routes[new]
        holders = [self._folders.get(name) for name in now[:-1] if name not in before]
        if _likeness(before, now) < 2:
            holders.append(self._arrivals.get(now[:-1]))
        return any(each and each.isdisjoint(self._owners[old]) for each in holders)

    def _merit(self, pair: tuple[Place, Place]) -> tuple[int, int]:
        before, now = self._routes[pair[0]], self._routes[pair[1]]
        return _likeness(before, now), self._moves[before[:-1], now[:-1]]

    def pairs(self) -> Iterator[tuple[Place, Place]]:
        """Old and new places, the most alike first. A copy that two people could claim equally goes to neither."""
        for sha256, old_places in self._lost.items():
            possible = [
                (old, new) for old in old_places for new in self._found[sha256] if not self._is_anothers(old, new)
            ]
            settled: set[Place] = set()
            taken: set[Place] = set()
            for _, equals in groupby(sorted(possible, key=self._merit, reverse=True), self._merit):
                claims = defaultdict(list)
                for old, new in equals:
                    if old not in settled and new not in taken:
                        claims[new].append(old)
                for new, rivals in claims.items():
                    free = [old for old in rivals if old not in settled]
                    if free:
                        taken.add(new)
                    if free and all(self._owners[old] == self._owners[free[0]] for old in free):
                        settled.add(free[0])
                        yield free[0], new


def _by_hash(entries: list[Entry], lost: list[EvidenceFile], monitor: Monitor) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = defaultdict(list)
    names = {_route(file.place)[-1] for file in lost}  # an earlier release listed a mailbox or a disk as one file
    for entry in monitor.each("Searching", entries):
        with suppress(EvidenceUnavailable):
            is_file = not entry.problem and (not entry.holds_files or entry.parts[-1] in names)
            if is_file or entry.contents is Contents.UNOPENED:
                found[hash_place(entry.place)].append(entry.place)
    return found


def _links_to(places: Iterable[Place], root: Path) -> set[Path]:
    """Where the links lead that lie on the way from `root` to these files."""
    paths = {Path(place.location) for place in places}
    ways = {root / way for path in paths for way in (path, *path.parents)}
    return {real for way in ways if (real := real_path(way)) != real_path(way.parent) / way.name}


def relink(case_path: Path, new_root: Path, monitor: Monitor) -> str:
    """Point each file that is no longer in its place at its own copy under `new_root`."""
    new_root = check_root(new_root)
    OutputGuard([new_root], follow_links=False).check_outside(case_path)
    with work_on_case(case_path) as case:
        files = list(case.files())
        lost = [file for file in monitor.each("Checking", files) if file.sha256 and problem_of(file)]
        moves: dict[Place, Place] = {}
        # Only a file with the right hash is taken, so any link may be followed. But a phone's links lead all over the
        # examiner's machine, so they are the last resort.
        for links in (Links.NONE, Links.ALL) if lost else ():
            entries = list(walk(new_root, links=links, keys=case.holdings.keys()))
            moves = dict(_Matching(files, lost, _by_hash(entries, lost, monitor)).pairs())
            if all(file.place in moves for file in lost) or all(each.problem != LEADS_OUTSIDE for each in entries):
                break
        moved = [file for file in lost if file.place in moves]
        message = (
            f"Relinked {counted(len(moved), 'file')} to {printable(new_root)}; {len(lost) - len(moved):,} are still "
            "changed or missing."
        )
        linked = sorted(_links_to(moves.values(), new_root))
        OutputGuard(linked, follow_links=False).check_outside(case_path)
        with case.transaction():
            case.add_linked_places(linked)
            for file in moved:
                case.move_file(file.id, moves[file.place])
            case.log("relinked", message)
    return message
