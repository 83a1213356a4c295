"""Say whose each file is, from where it lies in the evidence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mepesd_gui.evidence import archives
from mepesd_gui.evidence.chats.matching import Chat, ChatIndex, files_of_transcript
from mepesd_gui.evidence.people_list import PeopleList
from mepesd_gui.evidence.walk import Entry, Parts, is_image, is_single_file, shown_name, walk
from mepesd_gui.records.evidence import Message, printable
from mepesd_gui.records.importing import ImportSettings, PlannedFile, PlannedPerson
from mepesd_gui.records.progress import Monitor

CLUTTER = "system clutter, which belongs to no person"
EXTRA = "a preview, avatar or icon that the chat export added"
UNKNOWN_SENDER = "Unknown sender"

# Folders that systems add beside the real ones. Their files are listed, but they are not people.
_CLUTTER = re.compile(
    r"__MACOSX|@eaDir|[#@]recycle|\$?RECYCLE(\.BIN|R|D)|System Volume Information|lost\+found|LOST\.DIR|FOUND\.\d+"
    r"|\.(Trash(es|-\d+)?|Spotlight-V100|fseventsd|TemporaryItems|DocumentRevisions-V100|AppleDouble|thumbnails|git)",
    re.IGNORECASE,
)
_CAMERA_FOLDER = "dcim"
_PHONE_FOLDERS = re.compile(
    r"dcim|android|pictures|downloads?|documents|movies|music|misc|photodata|screenshots|bluetooth|whatsapp|telegram"
    r"|alarms|notifications|podcasts|ringtones|private|\..*"
)


@dataclass(frozen=True)
class Piece:
    """One of the things that the examiner named."""

    home: Path  # what the entries' paths start from
    label: str
    entries: list[Entry]
    is_archive: bool = False
    is_loose: bool = False  # a single file, or a transcript with its files: `home` is not evidence as a whole

    @classmethod
    def listed(cls, root: Path, encoding: str | None, monitor: Monitor) -> "Piece":
        loose = is_single_file(root)
        entries = files_of_transcript(root, encoding) if loose else []
        for entry in () if entries else walk(root, encoding):
            monitor.report("Looking for files")
            entries.append(entry)
        home, is_archive = root.parent if loose else root, not loose and not root.is_dir()
        label = shown_name(archives.ENDING.sub("", home.name) if is_archive else home.name) or "loose files"
        return cls(home, label, entries, is_archive, loose)


def _is_clutter(entry: Entry, parts: Parts) -> bool:
    return bool(_CLUTTER.fullmatch(parts[0])) and (len(parts) > 1 or entry.holds_files)


def _wrapper(piece: Piece) -> str | None:
    """Packing a folder of people wraps them in that folder. Stray files beside it change nothing."""
    nested = [entry.parts for entry in piece.entries if len(entry.parts) > 1 and not _is_clutter(entry, entry.parts)]
    tops = {parts[0] for parts in nested}
    return tops.pop() if piece.is_archive and len(tops) == 1 and any(len(parts) > 2 for parts in nested) else None


class Layout:
    def __init__(self, piece: Piece, settings: ImportSettings, people: PeopleList | None) -> None:
        self._piece, self._as_user, self._people = piece, settings.as_user, people
        self._wrapper, self._chats = _wrapper(piece), ChatIndex(piece.entries, piece.label)
        self._source = printable(piece.home)
        self._tops = {top for entry in piece.entries if (top := self._top(entry))}
        self._one_device = self._is_device()
        self.unlisted = 0  # files of a person that the examiner's list does not name

    def _unwrapped(self, parts: Parts) -> Parts:
        return parts[1:] if parts[0] == self._wrapper and len(parts) > 1 else parts

    def _top(self, entry: Entry) -> str | None:
        """The person that the entry's top folder or archive stands for."""
        parts = self._unwrapped(entry.parts)
        if _is_clutter(entry, parts) or entry.parts == (self._wrapper,) or not (len(parts) > 1 or entry.holds_files):
            return None
        return archives.ENDING.sub("", parts[0])

    def _is_device(self) -> bool:
        tops = {top.casefold() for top in self._tops}
        if (self._wrapper or self._piece.home.name).casefold() == _CAMERA_FOLDER:
            return all(re.match(r"\d{3}|camera|screenshots", top) for top in sorted(tops)[:1])
        usual = [top for top in tops if _PHONE_FOLDERS.fullmatch(top)]
        return _CAMERA_FOLDER in tops and ("android" in tops or 2 * len(usual) > len(tops))

    def _by_folder(self, entry: Entry) -> PlannedPerson | None:
        name = self._top(entry)
        if self._one_device and (name or is_image(entry.place)):
            name = self._piece.label
        elif name:
            # A folder and an archive of one name are two sources, so that their joining is announced.
            return PlannedPerson(name, f"{self._source}/{self._unwrapped(entry.parts)[0]}")
        elif is_image(entry.place):
            name = self._piece.label + (" (loose files)" if self._piece.label in self._tops else "")
        return PlannedPerson(name, self._source) if name else None

    def _by_chat(self, entry: Entry, chat: Chat, message: Message) -> PlannedPerson | None:
        source = "/".join((self._source, *chat.pages[0].parts))
        if message.sender or message.sender_id:
            name = message.sender or message.sender_id
            return PlannedPerson(name, message.sender_id or source, bool(message.sender_id))
        return PlannedPerson(f"{UNKNOWN_SENDER} ({message.chat})", source) if is_image(entry.place) else None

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
        chat = self._chats.chat_of(entry.parts)
        parts = entry.parts if chat else self._unwrapped(entry.parts)
        # A file's folder says which of a person's files are judged together, so it must not be lost.
        labelled = self._as_user or self._piece.is_loose or (chat and not chat.folder)
        path = "/".join((self._piece.label, *parts) if labelled else parts)
        file, named = PlannedFile(entry.place, path, None, problem=entry.problem), self._named(entry, path)
        if chat and self._chats.is_extra(entry.parts):
            yield replace(file, left_out=EXTRA)
        elif chat:
            for message in self._chats.messages_of(entry.parts)[: 1 if named else None] or [
                Message(chat=chat.export.title).cleaned()
            ]:
                yield replace(file, person=named or self._by_chat(entry, chat, message), message=message)
        elif not named and _is_clutter(entry, parts):
            yield replace(file, left_out=CLUTTER)
        else:
            person = named or self._by_folder(entry)
            self.unlisted += bool(person and not named)
            yield replace(file, person=person)

    def files(self, monitor: Monitor) -> list[PlannedFile]:
        entries = [entry for entry in self._piece.entries if entry.problem or not entry.holds_files]
        return [file for entry in monitor.each("Finding the people", entries) for file in self._planned(entry)]

    def people_without_files(self) -> list[PlannedPerson]:
        """An empty folder is a person too."""
        if self._as_user or self._people or self._one_device:
            return []
        filled = {self._top(entry) for entry in self._piece.entries if entry.problem or not entry.holds_files}
        empty = (entry for entry in self._piece.entries if self._top(entry) not in filled | {None})
        return [
            person for entry in empty if not self._chats.chat_of(entry.parts) and (person := self._by_folder(entry))
        ]

    def notices(self) -> Iterator[str]:
        label = self._piece.label
        if self._one_device and not self._as_user and not self._people:
            yield f"{label} has the folders of one phone or camera, so it is taken as one person."
        if any(entry.legacy_name for entry in self._piece.entries):
            yield (
                f"An archive in {label} has names that are not UTF-8, and does not say which encoding they are in. "
                "They are read as CP437. If they look wrong, undo the import and give the encoding of the names "
                "(--name-encoding), such as shift_jis, gbk or cp866."
            )
        for entry in self._piece.entries:
            if entry.problem and (entry.holds_files or not entry.place.location and not entry.place.member):
                yield f"{'/'.join(entry.parts)}: {entry.problem}."
        for chat in self._chats.chats:
            if chat.damaged:
                yield f"The transcript {'/'.join(chat.pages[0].parts)} is damaged, so its senders are not known."
        if self._chats.absent:
            yield f"Attachments that {label} names, but does not hold: {self._chats.absent:,}."
