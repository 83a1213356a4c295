"""Lay out the graph of links, for the window and the report.

People stand in rows on the left and the right, and what they share stands between them. So no line crosses a name and
no name is shrunk, however many people there are. Each group of connected people has a band of rows to itself.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from mepesd_gui.records.links import Link, LinkKind

# Okabe and Ito's colours, which stay apart under colour blindness. Each hub names its kind too.
COLOURS = {
    LinkKind.PAYLOAD: "#d55e00",
    LinkKind.KEY: "#3b97d3",
    LinkKind.CARRIER: "#009e73",
    LinkKind.ORIGINAL: "#cc79a7",
}
_GAP = 0.4  # rows between two groups
_SWEEPS = 8


class Person(NamedTuple):
    name: str
    on_left: bool
    y: float  # the middle of the row, in rows from the top


class Hub(NamedTuple):
    """All the links of one kind that tie exactly the same people."""

    kind: LinkKind
    users: tuple[str, ...]
    numbers: tuple[int, ...]  # of those links
    y: float = 0.0

    @property
    def label(self) -> str:
        count = len(self.numbers)
        return f"{self.numbers[0]}. {self.kind.capitalize()}" if count == 1 else f"{count:,} {self.kind}s"


@dataclass
class Graph:
    people: dict[str, Person] = field(default_factory=dict)
    hubs: list[Hub] = field(default_factory=list)
    rows: float = 0.0


def _groups(hubs: Sequence[Hub]) -> Iterator[tuple[list[Hub], list[str]]]:
    """Breadth first, so that people who share something are near each other."""
    hubs_of, seen = defaultdict(list), set()
    for number, hub in enumerate(hubs):
        for user in hub.users:
            hubs_of[user].append(number)
    for first in range(len(hubs)):
        group, users, waiting = [], [], deque([first])
        while waiting:
            if (number := waiting.popleft()) not in seen:
                seen.add(number)
                group.append(hubs[number])
                for user in (each for each in hubs[number].users if each in hubs_of):
                    users.append(user)
                    waiting.extend(hubs_of.pop(user))
        if group:
            yield group, users


def _spread(count: int, top: float, rows: int) -> list[float]:
    return [top + (place + 0.5) * rows / count for place in range(count)]


def _band(hubs: list[Hub], users: list[str], top: float, rows: int) -> tuple[dict[str, Person], list[Hub]]:
    """Hubs and people are sorted in turn by the mean row of their neighbours, which untangles the lines."""
    for _ in range(_SWEEPS):
        people: dict[str, Person] = {}
        for on_left, side in ((True, users[::2]), (False, users[1::2])):
            places = zip(side, _spread(len(side), top, rows), strict=True)
            people |= {name: Person(name, on_left, y) for name, y in places}
        middles = {hub: fmean(people[each].y for each in hub.users) for hub in hubs}
        places_of_hubs = zip(sorted(hubs, key=middles.__getitem__), _spread(len(hubs), top, rows), strict=True)
        hubs = [hub._replace(y=y) for hub, y in places_of_hubs]
        pulls = defaultdict(list)
        for hub in hubs:
            for user in hub.users:
                pulls[user].append(hub.y)
        users = sorted(users, key={user: fmean(each) for user, each in pulls.items()}.__getitem__)
    return people, hubs


def lay_out(links: Iterable[tuple[int, Link]]) -> Graph:
    """Each link comes with its number. One within one person's files is not drawn."""
    numbers = defaultdict(list)
    for number, link in links:
        if len(link.users) > 1:
            numbers[link.kind, link.users].append(number)
    graph = Graph()
    for hubs, users in _groups([Hub(*shared, tuple(each)) for shared, each in numbers.items()]):
        top, rows = graph.rows + _GAP * bool(graph.rows), max(len(hubs), len(users[::2]))
        people, hubs = _band(hubs, users, top, rows)
        graph.people |= people
        graph.hubs += hubs
        graph.rows = top + rows
    return graph
