"""Add folders of users to a case."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.case.file import create_case, work_on_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard, linked_places
from mepesd_gui.evidence.reading import read_place
from mepesd_gui.evidence.walk import Found, check_root, walk
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import Header, printable
from mepesd_gui.records.progress import Monitor

_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Imported:
    added: int = 0
    skipped: int = 0  # of those added
    known: int = 0
    changed: int = 0

    def __str__(self) -> str:
        text = f"Imported {self.added:,} files, {self.skipped:,} of which cannot be analysed."
        text += f" {self.known:,} were already in the case." if self.known else ""
        return text + (
            f" {self.changed:,} changed since their first import and were left out; verify the case to list them."
            if self.changed
            else ""
        )


@dataclass(frozen=True)
class _Examined:
    found: Found
    size: int
    sha256: str | None
    header: Header


def _examine(found: Found) -> _Examined:
    from mepesd_gui.imaging.header import read_header  # the window starts without the decoders

    if found.place is None or found.problem:
        return _Examined(found, 0, None, Header(skip_reason=found.problem))
    try:
        data = read_place(found.place)
    except EvidenceUnavailable as error:
        return _Examined(found, 0, None, Header(skip_reason=str(error)))
    return _Examined(found, len(data), hashlib.sha256(data).hexdigest(), read_header(data))


def _store(case: Case, batch: list[_Examined], loose_user: str, counts: Counter[str]) -> None:
    with case.transaction():
        for each in batch:
            found, name = each.found, each.found.user
            if name is None and each.header.format and not found.ownerless:
                name = loose_user
            user_id = None if name is None else case.user_id(name)
            assert found.place
            if earlier := case.file_at(found.place):
                if earlier.sha256 == each.sha256:
                    counts["known"] += 1
                    continue
                if earlier.sha256 and not case.is_skipped(earlier.id):
                    counts["changed"] += 1
                    continue
                case.remove_file(earlier.id)  # a bad copy has been mended
                case.log(
                    "file replaced", f"{earlier.path}: was {earlier.sha256} ({earlier.not_analysed}), now {each.sha256}"
                )
            case.add_file(user_id, found.place, found.path, each.size, each.sha256, each.header)
            counts.update(added=1, skipped=each.header.skip_reason is not None)
    batch.clear()


def import_evidence(case_path: Path, roots: Sequence[Path], monitor: Monitor) -> str:
    """Creates the case if it is absent. Folders of the same name are the same user."""
    roots = [check_root(root) for root in roots]
    OutputGuard(roots).check_outside(case_path)
    if not case_path.exists():
        create_case(case_path)
    total: Counter[str] = Counter()
    with work_on_case(case_path) as case:
        for root in roots:
            listing, users = [], set()
            for found in walk(root):
                monitor.report("Looking for files")
                users.add(found.user)
                listing += [found] if found.place else []
            loose_user = printable(root.name if root.is_dir() else root.stem) or "loose files"
            if loose_user in users:
                loose_user += " (loose files)"
            with case.transaction():
                case.root_id(root)
                case.add_linked_places(linked_places(root))
                for name in sorted(filter(None, users)):  # a user may have no files
                    case.user_id(name)
                case.log("import started", printable(root))
            counts: Counter[str] = Counter()
            batch, stored_at = [], time.monotonic()
            for found in monitor.each("Importing", listing):
                batch.append(_examine(found))
                if time.monotonic() - stored_at > _COMMIT_SECONDS:
                    _store(case, batch, loose_user, counts)
                    stored_at = time.monotonic()
            _store(case, batch, loose_user, counts)
            with case.transaction():
                case.log("import finished", f"{printable(root)}: {Imported(**counts)}")
            total += counts
    return str(Imported(**total))
