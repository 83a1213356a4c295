"""The words and phrases of the evidence that may be passphrases, the likeliest first."""

import email
import email.policy
import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mepesd_gui.evidence.chats.meta_threads import mended

SHORTEST, LONGEST = 3, 64  # characters
MOST_WORDS = 500_000  # in one list
MAIL = (".eml", ".emlx", ".mbox")
TRANSCRIPTS = (".json", ".html", ".htm", ".csv")

_ANNOUNCED, _ODD, _PLAIN, _RESPELLED = range(4)
HINT = re.compile(  # that a message speaks of a passphrase
    r"\b(?:pass(?:word|phrase|code|wort|wd|e)?|pwd?|key|code(?:word)?|secret|pin|kennwort|wachtwoord|contraseña|clave"
    r"|senha|hasło|şifre|parola|парол\w*|ключ|код)s?\b|كلمة (?:السر|المرور)|密码|密碼|パスワード|비밀번호",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“”„«»‘’`*「]([^\"“”„«»‘’`*」]{3,64})[\"“”«»‘’`*」]|(?<!\w)'([^']{3,64})'(?!\w)")
_ALPHANUMERIC, _ASCII = re.compile(r"[^\W_]+"), re.compile(r"[!-~]+")
_STOPS, _MARKS = ".,;:。，", ".,;:!?()[]{}<>\"'“”„«»‘’*_~`…。，！？"
_INVISIBLE = dict.fromkeys([0, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF])
_PHRASE_WORDS, _ANNOUNCED_WORDS = 5, 8  # the longest phrase, and how far a hint reaches
_TAG = re.compile(r"<[^<>]*>")
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_NEXT_MAIL = re.compile(rb"^From .*\n(?=[!-9;-~]+:)", re.MULTILINE)


def _phrases(tokens: list[str]) -> Iterator[str]:
    for start in range(len(tokens)):
        for end in range(start + 2, min(start + _PHRASE_WORDS, len(tokens)) + 1):
            yield " ".join(tokens[start:end]).strip(_MARKS)


def _ranked(line: str, with_phrases: bool) -> Iterator[tuple[int, str]]:
    for hint in HINT.finditer(line):
        following = line[hint.end() : hint.end() + 2 * LONGEST].split()[:_ANNOUNCED_WORDS]
        yield from ((_ANNOUNCED, word) for each in following for word in (each.strip(_MARKS), each))
        yield from ((_PLAIN, each) for each in _phrases(following))
    yield from ((_ANNOUNCED, double or single) for double, single in _QUOTED.findall(line))
    tokens = line.split()
    for token in tokens:
        bare = token.strip(_MARKS)
        is_word = bare.isalpha() and bare[1:] == bare[1:].lower()
        yield _PLAIN if is_word else _ODD, bare
        if not (is_word and token == token.lower() == bare):
            parts = (*_ALPHANUMERIC.findall(token), *(each.rstrip(_STOPS) for each in _ASCII.findall(token)))
            yield from ((_RESPELLED, each) for each in (token, token.rstrip(_STOPS), *parts))
            yield _RESPELLED, bare[:1].lower() + bare[1:]  # a phone starts a sentence with a capital
    said = line.rpartition(": ")[2].strip()  # without a transcript's time and sender
    yield from ((_PLAIN, each) for each in (line.strip(), said, said.strip(_MARKS)))
    yield from ((_RESPELLED, each) for each in (_phrases(tokens) if with_phrases else ()))


def likely_words(texts: Iterable[tuple[str, str]], with_phrases: bool = False) -> dict[str, str]:
    """From texts and their origins, each word with the origin of its likeliest use.

    First come words that are quoted or follow "password" and its like, then those with digits or symbols, then plain
    words and whole lines, and last other spellings. Within each group the texts keep their order.
    """
    groups: list[dict[str, str]] = [{} for _ in range(_RESPELLED + 1)]
    for text, origin in texts:
        for line in text.translate(_INVISIBLE).encode(errors="replace").decode().splitlines():
            for rank, word in _ranked(line, with_phrases):
                if SHORTEST <= len(word) <= LONGEST and len(groups[rank]) < MOST_WORDS:
                    groups[rank].setdefault(word, origin)
    words: dict[str, str] = {}
    for word, origin in (each for group in groups for each in group.items()):
        if len(words) < MOST_WORDS:
            words.setdefault(word, origin)
    return words


def _without_tags(text: str) -> str:
    return html.unescape(_TAG.sub("\n", text))


def _mail_texts(data: bytes) -> Iterator[str]:
    for message in _NEXT_MAIL.split(re.sub(rb"\A(\xef\xbb\xbf|\d+ *\n)", b"", data)):
        with suppress(Exception):  # the parser raises every kind of error on odd headers
            mail = email.message_from_bytes(message, policy=email.policy.default)
            yield str(mail["subject"] or "")
            for part in (each for each in mail.walk() if each.get_content_maintype() == "text"):
                yield _without_tags(part.get_content()) if part.get_content_subtype() == "html" else part.get_content()


def _json_texts(text: str) -> Iterator[str]:
    """String by string, since some exporters write invalid JSON."""
    for literal in dict.fromkeys(_JSON_STRING.findall(text)):
        with suppress(ValueError):
            yield mended(json.loads(literal, strict=False))


def text_of(data: bytes, name: str, most: int) -> str:
    """The first `most` characters of what a transcript, mail or note says. This runs in a worker."""
    name = name.lower()
    if name.endswith(MAIL):
        return "\n".join(_mail_texts(data))[:most]
    text = data.decode(json.detect_encoding(data), "replace")
    if name.endswith(".json"):
        text = "\n".join(_json_texts(text))
    elif name.endswith((".html", ".htm")):
        text = "\n".join(dict.fromkeys(_without_tags(text).split("\n")))
    return text[:most]
