"""Telegram Desktop's export as HTML. It names senders, but gives no ids."""

import re
from collections.abc import Collection

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Post, Transcript
from mepesd_gui.evidence.chats.markup import blocks, find, find_all, has_class, lacks_its_end, local_files, text_of
from mepesd_gui.evidence.chats.telegram_json import MEDIA_FOLDERS, only_media_beside
from mepesd_gui.records.evidence import Message

_EXTRA_FOLDERS = ("css", "images", "js", "lists")
_VIA_BOT = re.compile(r"\svia @\w+$")


def _in_export(name: str, siblings: Collection[str]) -> bool:
    return only_media_beside({each for each in siblings if not each.endswith(".html")}, _EXTRA_FOLDERS)


def _read(transcript: Transcript) -> Export | None:
    if not any("page_wrap" in page or "message default" in page for page in transcript.pages):
        if _in_export(transcript.name, transcript.siblings) and "<body" not in transcript.pages[0]:
            raise ValueError("not a page")
        return None
    title, sender, posts, extras = transcript.folder, "", [], []
    for block in (each for page in transcript.pages for each in blocks(page, "page_header", "message", "<img>")):
        extras += local_files(block, "src")
        if has_class(block, "page_header"):
            title = text_of(find(block, "text")) or title
        elif has_class(block, "default"):
            if not has_class(block, "joined"):  # or else its sender is that of the one before
                sender = _VIA_BOT.sub("", (find(block, "from_name", outside=("forwarded",)).text or "").strip())
            sent = find(block, "date", outside=("forwarded",)).get("title", "")
            said = "\n".join(text_of(each) for each in find_all(block, "text", "rich_message"))
            media = find_all(block, "media_wrap", "rich_message")
            files = [file for each in media for file in local_files(each, "href", outside=("rich_custom_emoji",))]
            posts.append(Post(Message(sender, "", sent, title, said), files))
    return Export(title, [posts], extras)


FORMAT = ChatFormat(
    re.compile(r"(messages|export_results)\d*\.html"),
    re.compile("<"),
    _read,
    lambda _: MEDIA_FOLDERS,
    _EXTRA_FOLDERS,
    _in_export,
    is_cut=lacks_its_end,
)
