"""Work out who will get which files. Nothing is written, so the plan can be shown first."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.evidence.layout import Layout, Piece
from mepesd_gui.evidence.people_list import PeopleList
from mepesd_gui.evidence.walk import check_root, is_image, shown_name, without_companions
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import composed, person_name, printable
from mepesd_gui.records.importing import ImportPlan, ImportSettings, PlannedFile, PlannedPerson
from mepesd_gui.records.progress import Monitor

_MAX_REMARKS = 30  # a mistyped list would bury the result under one line a row


def _checked(settings: ImportSettings) -> ImportSettings:
    try:
        b"name".decode(settings.name_encoding or "ascii", "replace")
    except LookupError:
        raise MepesdError(f"{settings.name_encoding} is not an encoding. Examples: shift_jis, gbk, cp866.") from None
    return settings if settings.as_user is None else replace(settings, as_user=person_name(settings.as_user))


def _told_apart(pieces: list[Piece]) -> list[Piece]:
    """Two phones may both be called "DCIM": their labels then take in the folders above."""
    homes = defaultdict(set)
    for piece in pieces:
        homes[piece.label].add(piece.home.parts)
    for number, piece in enumerate(pieces):
        if len(alike := homes[piece.label]) > 1:
            shared = min(len(os.path.commonprefix(list(alike))), len(piece.home.parts) - 1)
            pieces[number] = replace(piece, label="/".join(map(shown_name, piece.home.parts[shared:])))
    return pieces


def _is_nothing(piece: Piece) -> bool:
    first = piece.entries[0] if piece.is_loose and len(piece.entries) == 1 else None
    return bool(first and not (first.contents or is_image(first.place)))


def _names(people: list[PlannedPerson], existing: Sequence[str], origins: dict[str, str]) -> dict[PlannedPerson, str]:
    """Senders with different ids stay apart, however they are called."""
    spelled = {composed(name): name for name in existing}
    with_ids = Counter({name for origin, name in origins.items() if origin.startswith("id:")})
    first_names = {person.origin: person.name for person in reversed(people) if person.origin not in origins}
    with_ids.update(name for origin, name in first_names.items() if origin.startswith("id:"))
    names = {}
    for person in people:
        name = first_names.get(person.origin, "") if person.has_id else person.name
        name += f" ({person.short_source or person.source})" if person.has_id and with_ids[name] > 1 else ""
        names[person] = origins.get(person.origin) or spelled.get(name, name)
    return names


def _one_for_each_id(files: list[PlannedFile]) -> list[PlannedFile]:
    """A sender may go by another name in each chat."""
    first: dict[str, PlannedPerson] = {}
    return [
        replace(file, person=first.setdefault(file.person.origin, file.person))
        if file.person and file.person.has_id
        else file
        for file in files
    ]


def plan_import(case_path: Path, evidence: Sequence[Path], settings: ImportSettings, monitor: Monitor) -> ImportPlan:
    """The case need not exist yet."""
    settings, roots = _checked(settings), tuple(dict.fromkeys(check_root(root) for root in evidence))
    OutputGuard(roots, follow_links=False).check_outside(case_path)
    existing, origins = list[str](), dict[str, str]()
    if case_path.exists():
        with open_case(case_path) as case, case.snapshot():
            existing, origins = [user.name for user in case.users()], case.holdings.origins()
            settings = replace(settings, passwords=(*case.holdings.keys(), *settings.passwords))
    listed = PeopleList(settings.users) if settings.users else None
    pieces = _told_apart([Piece.listed(root, settings, monitor) for root in without_companions(roots)])
    if all(map(_is_nothing, pieces)):
        raise MepesdError(
            f"The evidence {printable(roots[0])} is neither a folder, an image, a chat with its files, nor an archive, "
            "document, mailbox, backup or disk image."
        )
    layouts = [Layout(piece, settings, listed) for piece in pieces]
    planned: dict[object, PlannedFile] = {}
    for file in _one_for_each_id([file for layout in layouts for file in layout.files(monitor)]):
        planned.setdefault((file.place, file.person), file)  # each page of a transcript brings the same files
    files = list(planned.values())
    people = [file.person for file in files if file.person]
    people = list(dict.fromkeys(people + [person for layout in layouts for person in layout.people_without_files()]))
    remarks = [notice for layout in layouts for notice in layout.notices()]
    if listed and (unlisted := sum(layout.unlisted for layout in layouts)):
        remarks.append(f"Files that the list does not name, and that go by their folders: {unlisted:,}.")
    remarks = list(dict.fromkeys(remarks + (listed.notices() if listed else [])))
    if len(remarks) > _MAX_REMARKS:
        remarks[_MAX_REMARKS:] = [f"{len(remarks) - _MAX_REMARKS:,} more notices are not shown."]
    recognised = frozenset(person for person in people if person.origin in origins)
    keys = frozenset(entry.key for piece in pieces for entry in piece.entries if entry.key)
    names, linked = _names(people, existing, origins), tuple(place for piece in pieces for place in piece.linked)
    plan = ImportPlan(roots, files, names, frozenset(existing), recognised, remarks, keys, linked)
    OutputGuard(plan.places, follow_links=False).check_outside(case_path)
    return plan.kept_apart(plan.clashes) if settings.keep_apart else plan
