"""DiscordChatExporter's JSON, exported with its media."""

import json
import re
from collections.abc import Iterator

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Transcript
from mepesd_gui.records.evidence import Message


def _addresses(value: object) -> Iterator[str]:
    """Of avatars, icons, emoji, stickers and link previews, wherever they stand."""
    if isinstance(value, list):
        for each in value:
            yield from _addresses(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from [each] if isinstance(each, str) and key.lower().endswith("url") else _addresses(each)


def _read(transcript: Transcript) -> Export | None:
    document = json.loads(transcript.text)
    if "messages" not in document:
        return None
    title = " - ".join(filter(None, (document.get(key, {}).get("name") for key in ("guild", "channel"))))
    attachments = []
    for post in document["messages"]:
        author = post.get("author") or {}
        message = Message(
            author.get("nickname") or author.get("name") or "",
            f"Discord {author['id']}" if author.get("id") else "",
            post.get("timestamp", ""),
            title,
        )
        for part in (post, post.get("forwardedMessage") or {}):
            attachments += [(each["url"], message) for each in part.get("attachments", [])]
    return Export(title, attachments, list(set(_addresses(document))))


FORMAT = ChatFormat(
    re.compile(r"(.*)\.json", re.IGNORECASE), re.compile(r'"guild"\s*:\s*\{'), _read, lambda name: [f"{name}_Files"]
)
