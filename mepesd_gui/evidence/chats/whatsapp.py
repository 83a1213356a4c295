"""WhatsApp's "Export chat", from iPhone and Android.

The date form and the word for "attached" follow the phone's language, so neither is interpreted:

    [31/12/2020, 23:59:59] NAME: CAPTION <attached: FILE>
    12/31/20, 11:59 PM - NAME: FILE (file attached)
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from mepesd_gui.evidence.chats.interface import ChatFormat, Export, Transcript
from mepesd_gui.records.evidence import Message

_IPHONE_TRANSCRIPT = "_chat.txt"
_INVISIBLE = dict.fromkeys([0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF])
_PLAIN = _INVISIBLE | {0xA0: " ", 0x202F: " "}
_DATES = (
    re.compile(r"\d{1,4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,4}"),
    re.compile(r"\d{1,4}[-/.]? ?[^\d:]{2,20}\d{1,4}|[^\d\s]{3,12} \d{1,2}, \d{2,4}"),  # the month in words
)
_TIME = re.compile(r"\d{1,2} ?[:.h] ?\d\d")
_IPHONE = re.compile(r"\[([^\]]{9,49})\] (.*)")
_ANDROID = re.compile(r"(.{9,49}?) [-–] (.*)")
_OLD_IPHONE = re.compile(r"(.{9,49}?): (.*)")
_FILE_THEN_NOTE = re.compile(r"(.+?) ?[(（<][^(（<]+[)）>]")
_NOTE_THEN_FILE = re.compile(r"[(（][^)）]+[)）] ?(.+)")
_IN_ANGLES = re.compile(r"<([^<>]{1,400})> *$", re.MULTILINE)


@dataclass(frozen=True)
class _Post:
    time: str
    names: list[str]  # the sender is one of these: a name may hold ": ", and so may a caption
    file: str | None = None
    note: str = ""  # the words that say that it is attached
    bare: bool = False  # the file directly follows the last of the names
    captioned: bool = False  # in the form that can have a caption before the file


def _header(form: re.Pattern[str], date: re.Pattern[str], line: str) -> re.Match[str] | None:
    match = form.match(line)
    if not match or not (date.match(match[1]) or _TIME.match(match[1])):
        return None
    rest, dates = date.subn("|", match[1], 1)
    return match if dates and _TIME.search(rest) else None


def _messages(text: str) -> Iterator[tuple[str, str]]:
    """The time and the rest. A line starts a message only if it has the form of the first."""
    text = text.translate(_PLAIN).strip()
    forms = product((_IPHONE, _ANDROID, _OLD_IPHONE), _DATES)
    if (first := next((each for each in forms if _header(*each, text)), None)) is None:
        return
    # An iPhone ends a message with CR LF and breaks its lines with LF, which tells pasted messages from real ones.
    exact = first[0] is _IPHONE and text.count("\r\n[") > text.count("\n[") / 2
    time, lines = "", list[str]()
    for line in re.split(r"\r+\n" if exact else r"\r*\n|\r", text):
        if match := _header(*first, line):
            if lines:
                yield time, "\n".join(lines)
            time, lines = match[1], [line[match.start(2) :]]
        else:
            lines.append(line)
    yield time, "\n".join(lines)


def _named_in(words: str, files: Mapping[str, str]) -> str | None:
    """The longest run of words that is a file's name."""
    spans = [word.span() for word in re.finditer(r"[^\s:：]+", words)]
    runs = (words[start:end] for number, (start, _) in enumerate(spans) for _, end in spans[number:])
    return files.get(max((run for run in runs if run in files), key=len, default=""))


def _post(time: str, text: str, files: Mapping[str, str]) -> _Post:
    line = text.partition("\n")[0].rstrip()

    def names(before: str) -> list[str]:
        return [before[: colon.start()].strip() for colon in re.finditer(r":(?: |$)", before[:200])]

    for angles in _IN_ANGLES.finditer(text):
        if file := _named_in(angles[1], files):
            before = text[: angles.start()].rstrip(" ")
            bare, note = before.endswith(":") and "\n" not in before, angles[0].replace(file, "").strip()
            return _Post(time, names(before.partition("\n")[0]), file, note, bare, True)
    for colon in re.finditer(": ", line[:200]):
        for form in (_FILE_THEN_NOTE, _NOTE_THEN_FILE):
            if (match := form.fullmatch(line[colon.end() :][:400])) and match[1] in files:
                return _Post(time, names(line[: colon.end()]), files[match[1]], match[0].replace(match[1], ""), True)
    return _Post(time, names(line))


def _without_mentions(posts: list[_Post]) -> list[_Post]:
    """The remark "FILE (the one with the dog)" has the shape of an attachment, but not this chat's usual words."""
    usual = [note for note, _ in Counter(post.note for post in posts if post.file).most_common(1)]
    attached = {post.file for post in posts if post.note in usual}
    return [
        replace(post, file=None, bare=False) if post.file in attached and post.note not in usual else post
        for post in posts
    ]


def _senders(posts: list[_Post]) -> Iterator[tuple[_Post, str]]:
    """Settles each doubtful name by the chat's other messages."""
    last_names = Counter(post.names[-1] for post in posts)
    known = {post.names[0] for post in posts if len(post.names) == 1}
    claims = Counter(post.file for post in posts)
    for post in posts:
        *shorter, name = post.names
        if post.bare and (
            known.isdisjoint(shorter) or (last_names[name] > 1 if post.captioned else claims[post.file] == 1)
        ):
            known.add(name)
    for post in posts:
        if not post.file or (post.bare and not post.captioned and post.names[-1] not in known):
            continue  # the second: someone typed out another's message
        likely = [name for name in reversed(post.names) if name in known]
        likely += [name for name in post.names if last_names[name] > (name == post.names[-1])]
        yield post, (*likely, post.names[0])[0]


def _read(transcript: Transcript) -> Export | None:
    files = {name.translate(_PLAIN): name for name in transcript.siblings}
    posts = [post for time, text in _messages(transcript.text) if (post := _post(time, text, files)).names]
    iphone = transcript.name == _IPHONE_TRANSCRIPT
    title = transcript.folder if iphone else transcript.name.rpartition(".")[0]
    attachments = [
        (post.file or "", Message(sender, "", post.time, title)) for post, sender in _senders(_without_mentions(posts))
    ]
    return Export(title, attachments) if attachments or (iphone and posts) else None


FORMAT = ChatFormat(re.compile(r"(.*)\.txt", re.IGNORECASE), re.compile(r"\A\s*.{0,16}\d"), _read, lambda _: ["."])
