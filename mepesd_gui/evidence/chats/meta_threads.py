"""One conversation of a Facebook, Messenger or Instagram download. It names senders, but gives no ids."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Post, Transcript
from mepesd_gui.evidence.chats.markup import blocks, find, lacks_its_end, local_files, text_of
from mepesd_gui.records.evidence import Message

_MEDIA_FOLDERS = (".", "audio", "files", "gifs", "photos", "videos")
_DELETED = re.compile(r"(facebook|instagram) user|", re.IGNORECASE)  # the name of every account that is gone
# The classes of a message and its parts: since 2022, and before.
_CARD, _SENDER, _BODY, _TIME = ("_a6-g", "_2lej"), ("_a6-h", "_2lel"), ("_a6-p", "_2let"), ("_a6-o", "_2lem")
_REACTIONS = ("_a6-q", "_tqp")


def mended(text: str | None) -> str:
    """The JSON holds each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return (text or "").encode("latin-1").decode()
    return text or ""


def _message(sender: str, sent: str, title: str, said: str, thread: str) -> Message:
    """Deleted accounts are told apart by their conversations."""
    if _DELETED.fullmatch(sender):
        return Message(sender or "Deleted account", f"in {thread}", sent, title, said)
    return Message(sender, "", sent, title, said)


def _post(references: list[str], message: Message) -> Post:
    """Stickers are the service's own pictures."""
    return Post(message, [each for each in references if not re.search(r"stickers_used/|^https?:", each)])


def _uris(value: object) -> Iterator[str]:
    for key, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if key == "uri":
            yield each
        elif key not in ("thumbnail", "sticker"):
            yield from _uris(each)


def _milliseconds(post: dict[str, Any]) -> int:
    if "senderName" in post:
        return int(post.get("timestamp", 0))
    return int(post.get("timestamp_ms") or 1000 * post.get("timestamp", 0))


def _read_json(transcript: Transcript) -> Export | None:
    documents = [json.loads(page) for page in transcript.pages]
    if not isinstance(first := documents[0], dict) or "messages" not in first:
        return None
    listed = [post for document in documents for post in document["messages"]]
    named = any("sender_name" in post or "senderName" in post for post in listed)
    if not named and first.keys().isdisjoint(("thread_path", "threadName")):
        return None
    encrypted = "threadName" in first  # these come oldest first, and the others newest first
    thread = first["threadName"] if encrypted else transcript.folder
    title = mended(re.sub(r"_\d+$", "", thread) if encrypted else first.get("title")) or thread
    posts, extras = [], list(_uris(first.get("image")))
    for post in sorted(listed if encrypted else reversed(listed), key=_milliseconds):
        sent = datetime.fromtimestamp(_milliseconds(post) // 1000, UTC).isoformat() if _milliseconds(post) else ""
        sender, said = post.get("sender_name") or post.get("senderName"), post.get("content") or post.get("text")
        posts.append(_post(list(_uris(post)), _message(mended(sender), sent, title, mended(said), thread)))
        extras += _uris([post.get("sticker"), *(video.get("thumbnail") for video in post.get("videos", []))])
    return Export(title, [posts], extras)


def _read_html(transcript: Transcript) -> Export | None:
    if not any(name in transcript.pages[0] for name in _CARD):
        return None
    title, posts, extras = transcript.folder, [], []
    for card in (each for page in transcript.pages for each in blocks(page, "<title>", *_CARD)):
        extras += local_files(card, "src", "poster")
        if card.tag == "title":
            title = text_of(card) or title
        elif sent := text_of(find(card, *_TIME)):  # the list of participants is a card with no time
            body = find(card, *_BODY)
            sender, said = text_of(find(card, *_SENDER, outside=_BODY)), text_of(body, outside=_REACTIONS)
            message = _message(sender, sent, title, said, transcript.folder)
            posts.append(_post(local_files(body, "href", "src", outside=_REACTIONS), message))
    return Export(title, [posts[::-1]], extras)


_PARTICIPANTS = r'\A\s*\{\s*"participants"\s*:\s*\['
JSON = ChatFormat(
    re.compile(r"(message)(?:_\d+)?\.json"),
    re.compile(rf'{_PARTICIPANTS}|"sender_name"'),
    _read_json,
    lambda _: _MEDIA_FOLDERS,
    from_top=True,
)
# End-to-end encrypted chats are a download of their own: one file for each, beside one folder of media.
ENCRYPTED_JSON = ChatFormat(
    re.compile(r"(?!message(?:_\d+)?\.json)(.*)\.json"),
    re.compile(rf'{_PARTICIPANTS}\s*"|"(threadName|isUnsent)"\s*:'),
    _read_json,
    lambda _: ["media"],
)
HTML = ChatFormat(
    re.compile(r"(message)(?:_\d+)?\.html"),
    re.compile("<"),
    _read_html,
    lambda _: _MEDIA_FOLDERS,
    from_top=True,
    is_cut=lacks_its_end,
)
