"""DiscordChatExporter's HTML, JSON and CSV, exported with their media."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Post, Transcript
from mepesd_gui.evidence.chats.markup import blocks, find, find_all, has_class, lacks_its_end, local_files, text_of
from mepesd_gui.records.evidence import Message

_PART = r"(?: \[part \d+\])?"
_SENT = ("chatlog__attachment", "chatlog__forwarded-attachments")


@dataclass(frozen=True)
class _Author:
    id: str
    account: str  # "name#1234", or "name" where the number is 0000
    shown: str
    is_bot: bool = False


def _thread(posts: Sequence[tuple[_Author, Post]]) -> list[Post]:
    """A webhook, such as a bridge from another service, speaks for many people under one id.

    It is marked as a bot, but unlike a bot it has no number. Any other account has one name throughout an export.
    """
    names = Counter(number for number, _ in {(author.id, author.account) for author, _ in posts})

    def sent_by(author: _Author, post: Post) -> Post:
        webhook = names[author.id] > 1 or (author.is_bot and not re.search(r"#\d{4}$", author.account))
        known_as = author.id and f"Discord {author.id}" + (f" as {author.account}" if webhook else "")
        return replace(post, message=replace(post.message, sender=author.shown or author.account, sender_id=known_as))

    return [sent_by(*each) for each in posts]


def _addresses(value: object) -> Iterator[str]:
    """Of avatars, icons, emoji, stickers and link previews, wherever they stand."""
    if isinstance(value, list):
        for each in value:
            yield from _addresses(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from [each] if isinstance(each, str) and key.lower().endswith("url") else _addresses(each)


def _read_json(transcript: Transcript) -> Export | None:
    documents = [json.loads(page) for page in transcript.pages]
    if "messages" not in documents[0]:
        return None
    title = " - ".join(filter(None, (documents[0].get(key, {}).get("name") for key in ("guild", "channel"))))
    posts = []
    for post in (each for document in documents for each in document["messages"]):
        user, parts = post.get("author") or {}, (post, post.get("forwardedMessage") or {})
        account = f"{user.get('name') or ''}#{user.get('discriminator') or '0000'}".removesuffix("#0000")
        author = _Author(
            user.get("id", ""), account, user.get("nickname") or user.get("name", ""), user.get("isBot", False)
        )
        said = "\n".join(filter(None, (part.get("content") for part in parts)))
        files = [each["url"] for part in parts for each in part.get("attachments", [])]
        posts.append((author, Post(Message(sent=post.get("timestamp", ""), chat=title, caption=said), files)))
    return Export(title, [_thread(posts)], list(set(_addresses(documents))))


def _group(group: Element, title: str) -> Iterator[tuple[_Author, Post]]:
    """Only the first message of a group names its author. The names with "-name" and "bot-" are those before 2022."""
    name = find(group, "chatlog__author", "chatlog__author-name")
    is_bot = bool(find(group, "chatlog__author-tag", "chatlog__bot-tag").tag)
    author = _Author(name.get("data-user-id", ""), name.get("title", "").removesuffix("#0000"), text_of(name), is_bot)
    for post in list(find_all(group, "chatlog__message")) or [group]:
        time = find(post, "chatlog__timestamp", "chatlog__short-timestamp")
        sent = time.get("title") or text_of(find(group, "chatlog__timestamp"))
        contents = find_all(post, "chatlog__content", "chatlog__forwarded-content")
        said = "\n".join(text_of(each, outside=("chatlog__edited-timestamp",)) for each in contents)
        files = [file for each in find_all(post, *_SENT) for file in local_files(each, "href", "src")]
        yield author, Post(Message(sent=sent, chat=title, caption=said), files)


def _read_html(transcript: Transcript) -> Export | None:
    if "chatlog" not in transcript.pages[0]:
        return None
    title, posts, extras = transcript.name.rpartition(".")[0], list[tuple[_Author, Post]](), set[str]()
    for page in transcript.pages:
        for block in blocks(page, "<title>", "preamble", "chatlog__message-group"):
            extras.update(local_files(block, "src", "data-source", outside=_SENT))
            if block.tag == "title":
                title = title if posts else text_of(block) or title  # a drawing may have a title too
            elif has_class(block, "chatlog__message-group"):
                posts += _group(block, title)
    return Export(title, [_thread(posts)], list(extras))


def _read_csv(transcript: Transcript) -> Export:
    if not transcript.pages[0].strip():
        raise ValueError("it is empty")
    title, posts = transcript.name.rpartition(".")[0], []
    for row in (each for page in transcript.pages for each in csv.DictReader(io.StringIO(page, newline=""))):
        account, listed = (row["Author"] or "").removesuffix("#0000"), row["Attachments"] or ""
        # Commas separate the paths, and may also stand in the channel's name, and so in every path.
        files = re.findall(r"(.+?(?:\.\w+(?=,)|$)),?", listed)
        author = _Author(row["AuthorID"], account, re.sub(r"#\d{4}$", "", account))
        posts.append((author, Post(Message(sent=row["Date"], chat=title, caption=row["Content"]), files)))
    return Export(title, [_thread(posts)])


def _media_folders(name: str) -> list[str]:
    return [re.sub(rf"{_PART}(\.\w+)$", r"\1_Files", name, count=1)]


def _format(ending: str, start: str, read: Callable[[Transcript], Export | None]) -> ChatFormat:
    return ChatFormat(
        re.compile(rf"(.*?){_PART}\.{ending}", re.IGNORECASE),
        re.compile(start),
        read,
        _media_folders,
        in_export=lambda name, siblings: _media_folders(name)[0] in siblings,
    )


JSON = _format("json", r'"guild"\s*:\s*\{', _read_json)
HTML = replace(_format("html?", r"chatlog|font-family: ?\W?(gg ?sans|Whitney)", _read_html), is_cut=lacks_its_end)
CSV = _format("csv", r"\AAuthorID,Author,Date,Content,Attachments", _read_csv)
