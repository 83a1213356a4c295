"""Say whose each file is, from where it lies in the evidence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mepesd_gui.evidence import archives
from mepesd_gui.evidence.chats.matching import Chat, ChatIndex, files_of_transcript
from mepesd_gui.evidence.containers.interface import Role
from mepesd_gui.evidence.folders import LEADS_OUTSIDE, Links
from mepesd_gui.evidence.guard import linked_places, real_path
from mepesd_gui.evidence.people_list import PeopleList
from mepesd_gui.evidence.phones import is_one_device
from mepesd_gui.evidence.walk import Entry, Parts, is_image, kind_at, planned_file, shown_name, walk
from mepesd_gui.records.evidence import Contents, Message, Place, printable
from mepesd_gui.records.importing import ImportSettings, PlannedFile, PlannedPerson
from mepesd_gui.records.progress import Monitor

CLUTTER = "system clutter, which belongs to no person"
EXTRA = "a preview, avatar or icon that the chat export added"
UNKNOWN_SENDER = "Unknown sender"

_MOST_NAMED = 10

# Folders that systems add beside the real ones. Their files are listed, but they are not people.
_CLUTTER = re.compile(
    r"__MACOSX|@eaDir|[#@]recycle|\$?RECYCLE(\.BIN|R|D)|System Volume Information|lost\+found|LOST\.DIR|FOUND\.\d+"
    r"|\.(Trash(es|-\d+)?|Spotlight-V100|fseventsd|TemporaryItems|DocumentRevisions-V100|AppleDouble|thumbnails|git)",
    re.IGNORECASE,
)
_DEVICE_ENDING = re.compile(
    r"(?<=.)(\.(ab|e01|ex01|s01|dd|img|raw|iso|bin|vhdx?|vmdk|dmg))?(\.00[01])?$", re.IGNORECASE
)
_DEVICES, _FILES = (Role.PHONE, Role.DISK), (Role.DOCUMENT, Role.MAIL)


def _stem(name: str) -> str:
    """Of an archive or a device that stands for a person."""
    return _DEVICE_ENDING.sub("", archives.ENDING.sub("", name), count=1)


@dataclass(frozen=True)
class Piece:
    """One of the things that the examiner named."""

    home: Path  # what the entries' paths start from
    label: str
    entries: list[Entry]
    is_archive: bool = False  # or a backup or a disk image
    is_loose: bool = False  # a single file, or a transcript with its files: `home` is not evidence as a whole
    is_alone: bool = False  # an archive that was all that its folder held
    followed: Parts = ()  # the links at its top that lead out of it, and were followed
    linked: tuple[Path, ...] = ()  # where the links that were followed lead

    @classmethod
    def listed(cls, root: Path, settings: ImportSettings, monitor: Monitor) -> "Piece":
        """The links that make up a folder of people are the examiner's own. Any other may be the suspect's."""
        piece = cls._walked(root, settings, Links.ALL if settings.follow_links else Links.NONE, monitor)
        linked = tuple(linked_places(root)) if settings.follow_links else ()
        if not (piece.is_archive or piece.is_loose or settings.as_user) and (archive := _only_archive(piece)):
            return replace(archive, linked=linked)
        outside = [entry for entry in piece.entries if entry.problem == LEADS_OUTSIDE and len(entry.parts) == 1]
        links = [entry.parts[0] for entry in outside]
        if not links or piece.is_loose or settings.as_user:
            return replace(piece, linked=linked)
        if is_one_device(root.name, {*_top_folders(piece, None), *links}, _paths(piece, None)):
            return piece
        linked = tuple(real_path(entry.place.file) for entry in outside)
        return replace(cls._walked(root, settings, Links.TOP, monitor), followed=tuple(links), linked=linked)

    @classmethod
    def _walked(cls, root: Path, settings: ImportSettings, links: Links, monitor: Monitor) -> "Piece":
        kind, entries = kind_at(root), []
        loose = not root.is_dir() and (kind is None or kind.role in _FILES)
        found = _loose(root, settings) if loose else walk(root, settings.name_encoding, links, settings.passwords)
        monitor.report("Looking for files")
        for entry in found:
            monitor.report("Looking for files")
            entries.append(entry)
        home, is_archive = root.parent if loose else root, not loose and not root.is_dir()
        label = shown_name(_stem(home.name) if is_archive else home.name) or "loose files"
        return cls(home, label, entries, is_archive, loose)


def _only_archive(piece: Piece) -> Piece | None:
    """A folder that holds nothing but an archive of several folders is read as that archive."""
    if len(piece.entries) < 2:
        return None
    first, *inner = piece.entries
    if not first.contents or first.role or any(entry.place.location != first.place.location for entry in inner):
        return None
    entries = [replace(first, inside=1), *(replace(entry, parts=entry.parts[1:]) for entry in inner)]
    archive = Piece(first.place.file, _stem(first.parts[0]), entries, is_archive=True, is_alone=True)
    wrapper = _wrapper(archive)
    is_one_person = len(_top_folders(archive, wrapper)) < 2 or any(
        not _top(entry, wrapper) and is_image(entry.place) for entry in entries[1:]
    )
    return None if is_one_person else archive


def _loose(root: Path, settings: ImportSettings) -> Iterator[Entry]:
    """A single file, or a transcript with the files that it names."""
    outside = set()
    for entry in files_of_transcript(root, settings.name_encoding) or [
        Entry(Place(root, ""), (shown_name(root.name),))
    ]:
        if not (settings.follow_links or entry.place.root.is_relative_to(root.parent)):
            if entry.parts[0] not in outside:
                yield Entry(Place(root.parent / entry.parts[0], ""), entry.parts[:1], LEADS_OUTSIDE)
            outside.add(entry.parts[0])
        elif entry.place.location:
            yield entry
        else:
            yield from walk(entry.place.root, settings.name_encoding, keys=settings.passwords, parts=entry.parts)


def _outline(entry: Entry) -> Parts:
    """Its path as far as that says whose it is. A document or a mailbox is one file, and a device is one folder."""
    is_folder = entry.role in _DEVICES or entry.holds_files and entry.role is None
    return (*entry.outer, "") if is_folder else entry.outer


def _is_clutter(parts: Parts) -> bool:
    return len(parts) > 1 and bool(_CLUTTER.fullmatch(parts[0]))


def _wrapper(piece: Piece) -> str | None:
    """Packing a folder of people wraps them in that folder. Stray files beside it change nothing."""
    if not piece.is_archive:
        return None
    outlines = (_outline(entry) if entry.role else entry.outer for entry in piece.entries)
    nested = [parts for parts in outlines if len(parts) > 1 and not _is_clutter(parts)]
    tops = {parts[0] for parts in nested}
    return tops.pop() if len(tops) == 1 and any(len(parts) > 2 for parts in nested) else None


def _unwrapped(parts: Parts, wrapper: str | None) -> Parts:
    return parts[1:] if len(parts) > 1 and parts[0] == wrapper else parts


def _top(entry: Entry, wrapper: str | None) -> str | None:
    """The top folder, archive or device that the entry lies in."""
    parts = _unwrapped(_outline(entry), wrapper)
    return parts[0] if len(parts) > 1 and not _is_clutter(parts) else None


def _top_folders(piece: Piece, wrapper: str | None) -> set[str]:
    return {top for entry in piece.entries if (top := _top(entry, wrapper))}


def _paths(piece: Piece, wrapper: str | None) -> Iterator[str]:
    return ("/".join(_unwrapped(_outline(entry), wrapper)) for entry in piece.entries)


def _may_show_images(entry: Entry) -> bool:
    """A file that lies in nobody's folder gets an owner only then. A mail's images have their sender."""
    if entry.role is Role.MAIL:
        return bool(entry.problem)
    if entry.role or entry.contents is Contents.UNOPENED:
        return entry.contents is not Contents.NO_IMAGES
    return not entry.problem and is_image(entry.place)


def _is_file(entry: Entry) -> bool:
    return bool(entry.problem or not entry.holds_files)


def _holders(files: list[PlannedFile]) -> dict[Place, dict[PlannedPerson, None]]:
    """For each container that was opened only in part, the people who have files in it."""
    holders: dict[Place, dict[PlannedPerson, None]] = {
        file.place: {} for file in files if file.contents is Contents.UNOPENED
    }
    for file in files if holders else ():
        for outer in file.place.containers:
            if outer in holders and file.person:
                holders[outer][file.person] = None
    return holders


class Layout:
    def __init__(self, piece: Piece, settings: ImportSettings, people: PeopleList | None) -> None:
        self._piece, self._as_user, self._people = piece, settings.as_user, people
        self._wrapper, self._chats = _wrapper(piece), ChatIndex(piece.entries, piece.label)
        self._source = printable(piece.home)
        tops = _top_folders(piece, self._wrapper)
        self._tops = {archives.ENDING.sub("", top) for top in tops}
        self._one_device = piece.is_archive and piece.home.suffix.lower() == ".ufdr"
        self._one_device |= is_one_device(self._wrapper or piece.home.name, tops, _paths(piece, self._wrapper))
        self.unlisted = 0  # files of a person that the examiner's list does not name
        self._unsent = Counter[Parts]()  # by transcript that was read: the images that none of its messages names

    def _unwrapped(self, parts: Parts) -> Parts:
        return _unwrapped(parts, self._wrapper)

    def _by_folder(self, entry: Entry) -> PlannedPerson | None:
        top, label = _top(entry, self._wrapper), self._piece.label
        if (
            entry.profile
            and entry.role is Role.DISK
            and len(self._unwrapped(_outline(entry))) <= 2
            and not self._one_device
        ):
            # A disk that lies in nobody's folder. Every disk may have an Administrator, so the source tells them apart.
            source = "/".join((self._source, *entry.outer, entry.profile))
            return PlannedPerson(shown_name(entry.profile.rpartition("/")[2]), source, True, (label, *entry.outer)[-1])
        if top and not self._one_device:
            # A folder and an archive of one name are two sources, so that their joining is announced.
            return PlannedPerson(
                _stem(top) if entry.role in _DEVICES else archives.ENDING.sub("", top), f"{self._source}/{top}"
            )
        if not (top or _may_show_images(entry)):
            return None
        return PlannedPerson(label + " (loose files)" * (label in self._tops and not self._one_device), self._source)

    def _by_sender(self, entry: Entry, message: Message) -> PlannedPerson | None:
        """A message of a phone that names no sender was sent by the phone's owner."""
        source = "/".join((self._source, *entry.outer))
        if message.sender:
            return PlannedPerson(message.sender, message.sender_id or source, bool(message.sender_id))
        if entry.role is not Role.MAIL or _top(entry, self._wrapper):
            return self._by_folder(entry)
        return PlannedPerson(f"{UNKNOWN_SENDER} ({entry.outer[-1]})", source)

    def _by_chat(self, entry: Entry, chat: Chat, message: Message) -> PlannedPerson | None:
        source = "/".join((self._source, *chat.pages[0].parts))
        if message.sender or message.sender_id:
            name = message.sender or message.sender_id
            return PlannedPerson(name, message.sender_id or source, bool(message.sender_id))
        matters = entry.contents is Contents.UNOPENED or is_image(entry.place)
        self._unsent[chat.pages[0].parts] += matters and not (chat.damaged or self._chats.messages_of(entry.parts))
        return PlannedPerson(f"{UNKNOWN_SENDER} ({message.chat})", source) if matters else None

    def _named(self, entry: Entry, path: str) -> PlannedPerson | None:
        below = "/".join(entry.parts)
        spellings = (
            path,
            below,
            "/".join(self._unwrapped(entry.parts)),
            f"{shown_name(self._piece.home.name)}/{below}",
            f"{self._source}/{below}",
        )
        name = (self._people and self._people.person_of(spellings)) or self._as_user
        return PlannedPerson(name, "") if name else None

    def _planned(self, entry: Entry) -> Iterator[PlannedFile]:
        chat = self._chats.chat_of(entry.parts) or (self._chats.chat_of(entry.outer) if entry.inside else None)
        parts = entry.parts if chat else self._unwrapped(entry.parts)
        # A file's folder says which of a person's files are judged together, so it must not be lost.
        labelled = self._as_user or self._piece.is_loose or (chat and not chat.folder)
        path = "/".join((self._piece.label, *parts) if labelled else parts)
        file, named = planned_file(entry, path), self._named(entry, path)
        if chat and self._chats.is_extra(entry.parts):
            yield replace(file, left_out=file.left_out or EXTRA)
        elif chat:
            for message in self._chats.messages_of(entry.parts)[: 1 if named else None] or [
                Message(chat=chat.export.title).cleaned()
            ]:
                yield replace(file, person=named or self._by_chat(entry, chat, message), message=message)
        elif not named and _is_clutter(self._unwrapped(_outline(entry))):
            yield replace(file, left_out=file.left_out or CLUTTER)
        elif entry.is_message and not entry.problem:  # only what it holds makes a person of its sender
            yield replace(file, person=named)
        elif entry.messages:
            for message in entry.messages[: 1 if named else None]:
                yield replace(file, person=named or self._by_sender(entry, message), message=message)
        else:
            person = named or self._by_folder(entry)
            self.unlisted += bool(person and not named)
            yield replace(file, person=person)

    def files(self, monitor: Monitor) -> list[PlannedFile]:
        entries = [entry for entry in self._piece.entries if _is_file(entry)]
        planned = [
            (entry, file) for entry in monitor.each("Finding the people", entries) for file in self._planned(entry)
        ]
        holders = _holders([file for _, file in planned])
        files = []
        for entry, file in planned:
            # What is missing from a container may be anybody's who has files in it.
            people = holders.get(file.place, {})
            own = [file.person] if not people or _top(entry, self._wrapper) else []
            files += [replace(file, person=each) for each in dict.fromkeys([*own, *people])] if people else [file]
        return files

    def people_without_files(self) -> list[PlannedPerson]:
        """An empty folder is a person too."""
        if self._as_user or self._people or self._one_device:
            return []
        filled = {_top(entry, self._wrapper) for entry in self._piece.entries if _is_file(entry) or entry.role} | {None}
        empty = (entry for entry in self._piece.entries if _top(entry, self._wrapper) not in filled)
        return [
            person for entry in empty if not self._chats.chat_of(entry.parts) and (person := self._by_folder(entry))
        ]

    def notices(self) -> Iterator[str]:
        label = self._piece.label
        if self._one_device and not self._as_user and not self._people:
            yield f"{label} has the folders of one phone or camera, so it is taken as one person."
        if self._piece.is_alone and not self._one_device and not self._people:
            yield (
                f"The folder holds only {shown_name(self._piece.home.name)}, whose folders are taken as people. "
                "If they are one person's, undo the import and name that person (--as-user)."
            )
        if followed := self._piece.followed:
            named = ", ".join(followed[:_MOST_NAMED]) + ", …" * (len(followed) > _MOST_NAMED)
            yield f"These links at the top of {label} lead out of it, and were followed as people's own: {named}."
        if unfollowed := sum(entry.problem == LEADS_OUTSIDE for entry in self._piece.entries):
            yield (
                f"Links in {label} that lead out of the evidence, and are listed but not followed: {unfollowed:,}. "
                "If what they lead to is evidence too, import it again with --follow-links."
            )
        if any(entry.legacy_name for entry in self._piece.entries):
            yield (
                f"An archive in {label} has names that are not UTF-8, and does not say which encoding they are in. "
                "They are read as CP437. If they look wrong, undo the import and give the encoding of the names "
                "(--name-encoding), such as shift_jis, gbk or cp866."
            )
        for entry in self._piece.entries:
            if said := entry.problem if entry.contents is Contents.UNOPENED else entry.remark:
                yield f"{'/'.join(entry.parts)}: {said}."
        for chat in self._chats.chats:
            if chat.damaged:
                yield f"The chat export {'/'.join(chat.pages[0].parts)} cannot be read in full, so senders are unknown."
            for page in chat.cut:
                yield f"The transcript {'/'.join(page.parts)} is cut short, and was read as far as it goes."
        for parts, count in (+self._unsent).items():
            yield (
                f"Images that lie with {'/'.join(parts)}, but that none of its messages names: {count:,}. "
                "They go to an unknown sender. The transcript may be cut short, or exported without its media."
            )
        if self._chats.absent:
            yield f"Attachments that {label} names, but does not hold: {self._chats.absent:,}."
