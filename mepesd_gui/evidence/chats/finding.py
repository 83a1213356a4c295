"""Find the chat exports among the files of a piece of evidence, and read them."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from mepesd_gui.evidence import archives
from mepesd_gui.evidence.chats import FORMATS, meta_download
from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Post, Transcript
from mepesd_gui.evidence.reading import read_place, read_start
from mepesd_gui.evidence.walk import Entry, Parts
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import Message

# What a transcript that is cut short, or not shaped as expected, raises in a reader.
_MALFORMED = (
    *(EvidenceUnavailable, ValueError, LookupError, TypeError, AttributeError, RecursionError, AssertionError),
    *(OverflowError, OSError, csv.Error),
)
# The paths of folders that only an exporter makes.
_EXPORTERS_FOLDER = re.compile(
    r"(?:^|/)(?:(?:Chat|Data)Export_\d[^/]*|WhatsApp Chat (?:-|with) [^/]+|[^/]+\.(?:html|json|csv|txt)_Files)$|"
    + meta_download.THREAD_FOLDER
)


@dataclass(frozen=True)
class Chat:
    export: Export
    pages: list[Entry]  # where no transcript was found, the export's folder
    folders: Sequence[str] = ()  # beside the pages, those that belong to the export
    extra_folders: Sequence[str] = ()
    damaged: bool = False  # it could not be read in full
    from_top: bool = False
    cut: Sequence[Entry] = ()  # the pages that lack their end, and were read as far as they go

    @property
    def folder(self) -> Parts:
        return self.pages[0].parts[:-1]


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def _read_chat(form: ChatFormat, pages: list[Entry], siblings: Collection[str], label: str) -> Chat | None:
    pages = sorted(pages, key=lambda page: (len(page.parts[-1]), page.parts[-1]))  # page 2 before page 10
    *_, folder, name = label, *pages[0].parts
    folder, damaged = archives.ENDING.sub("", folder), False

    cut: list[Entry] = []

    def read(some: list[Entry]) -> Export | None:
        texts = [_text(read_place(each.place)) for each in some]
        export = form.read(Transcript(name, folder, texts, siblings))
        if export and not all(isinstance(file, str) for file in export.references()):
            raise TypeError("a path is not text")
        cut.extend(page for page, text in zip(some, texts, strict=True) if form.is_cut(text))
        return export

    try:
        export = read(pages)
    except _MALFORMED:
        intact: list[Export] = []
        for page in pages if len(pages) > 1 else ():
            with suppress(*_MALFORMED):
                intact += filter(None, [read([page])])
        threads = [thread for each in intact for thread in each.threads]
        export, damaged = Export(folder, threads, [file for each in intact for file in each.extras]), True
    if not export:
        return None
    return Chat(export, pages, form.media_folders(name), form.extra_folders, damaged, form.from_top, cut)


def _contents(entries: Sequence[Entry]) -> dict[Parts, dict[str, Entry]]:
    """The names in each folder, with some entry at or below each. An archive need not list its folders."""
    found: dict[Parts, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        for length in reversed(range(len(entry.parts))):
            if entry.parts[length] in (names := found[entry.parts[:length]]):
                break
            names[entry.parts[length]] = entry
    return found


def _transcripts(entries: Sequence[Entry], contents: Mapping[Parts, Collection[str]], label: str) -> Iterator[Chat]:
    pages: dict[tuple[int, Parts, str], list[Entry]] = defaultdict(list)
    recognised = set()
    for entry in entries:
        folder, name, start = entry.parts[:-1], entry.parts[-1], None
        for number, form in enumerate(() if entry.holds_files or entry.problem or name.startswith("._") else FORMATS):
            if match := form.file_name.fullmatch(name):
                pages[key := (number, folder, match[1])].append(entry)
                start = _text(read_start(entry.place)) if start is None else start
                if form.start.search(start) or form.in_export(name, contents[folder]):
                    recognised.add(key)
    for key in sorted(recognised):
        if chat := _read_chat(FORMATS[key[0]], pages[key], contents[key[1]], label):
            yield chat


def _without_transcript(chats: list[Chat], contents: dict[Parts, dict[str, Entry]], label: str) -> Iterator[Chat]:
    """An exporter's folder is no person, even if its transcript is gone, or is of a kind that no reader knows."""
    explained = {chat.folder[:length] for chat in chats for length in range(len(chat.folder) + 1)}
    explained |= {(*chat.folder, name) for chat in chats for name in chat.folders}
    threads = {chat.folder[-2:] for chat in chats if chat.from_top}  # a download's other parts hold only their media
    for folder, names in sorted(contents.items()):
        path = archives.ENDING.sub("", "/".join((label, *folder)))
        if folder not in explained and folder[-2:] not in threads and _EXPORTERS_FOLDER.search(path):
            page = Entry(next(iter(names.values())).place, folder or (label,))
            yield Chat(Export(path.rpartition("/")[2]), [page], () if folder else list(names), damaged=True)


def _downloads(entries: Sequence[Entry], chats: list[Chat], label: str) -> Iterator[Chat]:
    for download in meta_download.find_downloads(entries):
        top, holder = download.top, ""
        title = archives.ENDING.sub("", (label, *top)[-1])
        exports = [chat.export for chat in chats if chat.folder[: len(top)] == top]
        in_chats = {file for each in exports for file in each.references()}
        with suppress(*_MALFORMED):
            senders = {post.message.sender for each in exports for posts in each.threads for post in posts}
            profile = _text(read_place(download.profile.place)) if download.profile else ""
            holder = meta_download.holder_of(profile, senders)
        files = {"/".join(file.parts[len(top) :]): file for file in download.files if not file.problem}
        own = [path for path, file in files.items() if download.is_own(file.parts) and path not in in_chats]
        post = Post(Message(holder or f"Account holder ({title})", chat=title), own)
        extras = [path for path in files if re.match(r"files/[^/]*$|(.*/)?messages/stickers_used/", path)]
        page = Entry(download.files[0].place, (*top, download.folders[0]))
        yield Chat(Export(title, [[post]], extras), [page], download.folders)


def find_chats(entries: Sequence[Entry], label: str) -> list[Chat]:
    """`label` is the name of the evidence itself. Of two chats that claim one folder, the later has it."""
    contents = _contents(entries)
    chats = list(_transcripts(entries, contents, label))
    return [*_downloads(entries, chats, label), *_without_transcript(chats, contents, label), *chats]
