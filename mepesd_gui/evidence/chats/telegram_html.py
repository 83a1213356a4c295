"""Telegram Desktop's export as HTML. It names senders, but gives no ids."""

import re
from html.parser import HTMLParser

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Transcript
from mepesd_gui.evidence.chats.telegram_json import MEDIA_FOLDERS
from mepesd_gui.records.evidence import Message

_NESTING = ("div", "span")  # the only tags whose classes matter, and they are always closed


class _Pages(HTMLParser):
    """A message of the class "joined" has no name: its sender is that of the one before."""

    def __init__(self) -> None:
        super().__init__()
        self.title = self._sender = self._time = ""
        self.attachments: list[tuple[str, Message]] = []
        self.pictures: list[str] = []
        self._open: list[list[str]] = []  # the classes of each open element

    def _inside(self, name: str) -> bool:
        return any(name in classes for classes in self._open)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {key: value or "" for key, value in attrs}
        classes = values.get("class", "").split()
        if "page_header" in classes:
            self.title = ""
        elif "message" in classes and "default" in classes and "joined" not in classes:
            self._sender = ""
        elif "date" in classes and values.get("title") and not self._inside("forwarded"):
            self._time = values["title"]
        elif tag == "a" and self._inside("media_wrap") and values.get("href") and "://" not in values["href"]:
            sender = self._sender.strip() if self._inside("default") else ""
            self.attachments.append((values["href"], Message(sender, "", self._time, self.title.strip())))
        elif tag == "img":
            self.pictures.append(values.get("src", ""))
        if tag in _NESTING:
            self._open.append(classes)

    def handle_endtag(self, tag: str) -> None:
        if tag in _NESTING and self._open:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if self._open and "from_name" in self._open[-1] and not self._inside("forwarded"):
            self._sender += data
        elif self._open and "text" in self._open[-1] and self._inside("page_header"):
            self.title += data


def _read(transcript: Transcript) -> Export | None:
    if "page_wrap" not in transcript.text and 'class="message default' not in transcript.text:
        return None
    pages = _Pages()
    pages.feed(transcript.text)
    return Export(pages.title.strip() or transcript.folder, pages.attachments, pages.pictures)


FORMAT = ChatFormat(
    re.compile(r"(messages|export_results)\d*\.html"),
    re.compile("<"),
    _read,
    lambda _: MEDIA_FOLDERS,
    ("css", "images", "js", "lists"),
)
