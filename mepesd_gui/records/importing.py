"""What an import is told, and its plan of who will get which files."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from mepesd_gui.records.evidence import Contents, Message, Place, person_name

# Why a document or a message that was opened is not analysed itself. It is listed, but its contents are counted.
LISTED_APART = "what it holds is listed separately"


@dataclass(frozen=True)
class ImportSettings:
    as_user: str | None = None  # gets every file that `users` does not give away
    users: Path | None = None  # a CSV of path and person
    name_encoding: str | None = None  # of the names in archives, where they are not UTF-8
    keep_apart: bool = False  # a name that is taken makes a new person
    follow_links: bool = False  # also those that lead out of the evidence
    passwords: tuple[str, ...] = field(default=(), repr=False)  # of backups and documents


@dataclass(frozen=True)
class PlannedPerson:
    """A person as one source names them. Those who end up with one name in the case are one person."""

    name: str
    source: str  # a folder, a transcript or a chat service's id; empty if the examiner gave the name
    has_id: bool = False
    short_source: str = field(default="", compare=False)  # tells namesakes apart, if the source is too long for that

    @property
    def origin(self) -> str:
        """By this a later import knows the person again, whatever they are called by then."""
        return f"id:{self.source}" if self.has_id else self.source and f"in:{self.source}:{self.name}"


@dataclass(frozen=True)
class PlannedFile:
    place: Place
    path: str  # as shown
    person: PlannedPerson | None  # None: it is listed, but belongs to nobody
    message: Message = Message()
    problem: str | None = None  # why it cannot be read
    left_out: str | None = None  # why it is hashed and listed, but not analysed
    contents: Contents = Contents.PLAIN  # of an unopened container, `left_out` is the reason


@dataclass(frozen=True)
class ImportPlan:
    evidence: tuple[Path, ...]
    files: list[PlannedFile]
    names: dict[PlannedPerson, str]  # everybody, and the name that each will have in the case
    existing: frozenset[str] = frozenset()  # the names that the case has already
    recognised: frozenset[PlannedPerson] = frozenset()  # those whom the case knows from an earlier import
    remarks: list[str] = field(default_factory=list)
    keys: frozenset[str] = field(default=frozenset(), repr=False)  # that unlocked containers, for the case to keep
    linked: tuple[Path, ...] = ()  # where the links that were followed lead

    @property
    def places(self) -> set[Path]:
        """All that the import reads."""
        return {*self.evidence, *self.linked, *(file.place.root for file in self.files)}

    @property
    def counts(self) -> Counter[PlannedPerson | None]:
        return Counter(file.person for file in self.files)

    @property
    def clashes(self) -> list[PlannedPerson]:
        """Those who will join someone else of the same name, in the case or earlier in this plan."""
        taken, clashes = set(self.existing), []
        for person, name in self.names.items():
            if name in taken and person not in self.recognised:
                clashes.append(person)
            taken.add(name)
        return clashes

    def renamed(self, names: Mapping[PlannedPerson, str]) -> "ImportPlan":
        changed = {person: person_name(name) for person, name in names.items() if name != self.names[person]}
        return replace(self, names=self.names | changed, recognised=self.recognised - changed.keys())

    def kept_apart(self, people: list[PlannedPerson]) -> "ImportPlan":
        """Gives each a free name, such as "ana (2)"."""
        taken, names = {*self.existing, *self.names.values()}, {}
        for person in people:
            numbered = (f"{self.names[person]} ({number})" for number in range(2, len(taken) + 3))
            names[person] = next(name for name in numbered if name not in taken)
            taken.add(names[person])
        return self.renamed(names)

    @property
    def notices(self) -> list[str]:
        joined = dict.fromkeys(self.names[person] for person in self.clashes)
        return self.remarks + [
            f"The name {name} already exists in the case, so these files go to that person."
            if name in self.existing
            else f"The name {name} comes up in several places, which are taken as one person."
            for name in joined
        ]


@dataclass(frozen=True)
class PastImport:
    number: int
    time: str
    evidence: str
    finished: bool
    files: int  # that it added, and that the case still holds
