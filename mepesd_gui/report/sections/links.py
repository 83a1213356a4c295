"""Who shares what, where the passphrases came from, and when the carriers were sent. `links.typ` lays it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mepesd_gui.records.links import Link, Links
from mepesd_gui.records.results import CONFIRMED
from mepesd_gui.report.link_graph import COLOURS, lay_out
from mepesd_gui.report.links import (
    CAVEAT,
    KIND_WORDS,
    MEANINGS,
    about_times,
    headline,
    locked_words,
    role,
    when,
)
from mepesd_gui.report.words import first_few, sentence

_MOST_ROWS = 40  # of each table, and of the graph: about a page
_MOST_NAMES, _MOST_FILES, _NAME_CHARACTERS = 12, 6, 26


class DrawnHub(NamedTuple):
    label: str
    colour: str
    y: float  # in rows
    ends: list[tuple[bool, float]]  # of its lines: whether on the left, and the row


class LinkRow(NamedTuple):
    number: str
    kind: str
    people: str
    about: str
    files: list[str]


@dataclass(frozen=True)
class LinksSection:
    about: str
    rows: float  # of the graph; 0 if there is none
    people: list[tuple[str, bool, float]]  # a name, whether it is on the left, and its row
    hubs: list[DrawnHub]
    links: list[LinkRow]
    meanings: str
    opened: list[tuple[str, list[str]]]  # where a passphrase came from, and the paths of what it opened
    locked: str
    sent: list[tuple[str, str, str]]  # when, by whom, and what
    about_times: str
    left_out: str


def _short(name: str) -> str:
    half = _NAME_CHARACTERS // 2
    return name if len(name) <= _NAME_CHARACTERS else f"{name[:half]}…{name[1 - half :]}"


def _row(number: int, link: Link) -> LinkRow:
    files = [each.path + (f" ({part})" if (part := role(link, each)) else "") for each in link.files[:_MOST_FILES]]
    more = [f"and {len(link.files) - _MOST_FILES:,} more"] * (len(link.files) > _MOST_FILES)
    return LinkRow(str(number), KIND_WORDS[link.kind], first_few(link.users, _MOST_NAMES), link.about, files + more)


def _left_out(found: Links) -> str:
    tables: dict[str, Sequence[object]] = {"links": found.links, "opened files": found.opened, "sendings": found.sent}
    cut = [
        f"Only the first {_MOST_ROWS} of {len(it):,} {name} are shown."
        for name, it in tables.items()
        if it[_MOST_ROWS:]
    ]
    return " ".join([*cut, "The commands “mepesd links” and “mepesd files” list them all."] if cut else [])


def describe(found: Links) -> LinksSection:
    shown = found.links[:_MOST_ROWS]
    graph = lay_out(enumerate(shown, 1))
    graph = graph if graph.rows <= _MOST_ROWS else lay_out([])
    meanings = [MEANINGS[kind] for kind in dict.fromkeys(each.kind for each in shown)]
    opened: dict[str, list[str]] = {}
    for path, origin in found.opened[:_MOST_ROWS]:
        opened.setdefault(sentence(origin or "not recorded"), []).append(path)
    return LinksSection(
        about=f"{headline(found)} {CAVEAT}" if shown else headline(found),
        rows=graph.rows,
        people=[(_short(name), on_left, y) for name, on_left, y in graph.people.values()],
        hubs=[
            DrawnHub(hub.label, COLOURS[hub.kind], hub.y, [graph.people[user][1:] for user in hub.users])
            for hub in graph.hubs
        ],
        links=[_row(number, link) for number, link in enumerate(shown, 1)],
        meanings=" ".join(meanings),
        opened=list(opened.items()),
        locked=locked_words(found),
        sent=[
            (when(each), each.file.user, each.file.path + f" ({each.status})" * (each.status != CONFIRMED))
            for each in found.sent[:_MOST_ROWS]
        ],
        about_times=about_times(found.sent) if found.sent else "",
        left_out=_left_out(found),
    )
