"""Telegram Desktop's export as JSON: one chat, or a whole account."""

import json
import re

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Transcript
from mepesd_gui.records.evidence import Message

MEDIA_FOLDERS = (
    ".",
    "chats",
    "contacts",
    "files",
    "photos",
    "profile_pictures",
    "round_video_messages",
    "stickers",
    "stories",
    "video_files",
    "voice_messages",
)
_LEFT_OUT = "(File "  # stands in for the path of a file that was not exported


def _read(transcript: Transcript) -> Export | None:
    document = json.loads(transcript.text)
    listed = [chat for key in ("chats", "left_chats") for chat in document.get(key, {}).get("list", [])]
    if not listed and "messages" not in document:
        return None
    attachments, extras = [], []
    for chat in listed or [document]:
        title = chat.get("name") or transcript.folder
        for post in chat.get("messages", []):
            number = post.get("from_id") or post.get("actor_id")
            sender = post.get("from") or post.get("actor") or ("Deleted account" if number else "")
            message = Message(sender, f"Telegram {number}" if number else "", post.get("date", ""), title)
            paths = filter(None, (post.get("photo"), post.get("file")))
            attachments += [(path, message) for path in paths if not path.startswith(_LEFT_OUT)]
            extras += [post["thumbnail"]] if post.get("thumbnail") else []
    return Export(document.get("name") or transcript.folder, attachments, extras)


FORMAT = ChatFormat(
    re.compile(r"(.*)\.json", re.IGNORECASE),
    re.compile(
        r'"type"\s*:\s*"(\w+_(chat|group|supergroup|channel|messages)|replies)"|"from_id"\s*:'
        r'|"about"\s*:\s*".*Telegram|"(personal_information|chats)"\s*:\s*\{'
    ),
    _read,
    lambda _: MEDIA_FOLDERS,
)
