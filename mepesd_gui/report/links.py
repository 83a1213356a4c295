"""A case's links in words, as JSON and as text. None of these holds a key or a payload."""

import json
from collections.abc import Sequence

from mepesd_gui.records.links import HeldCopy, Link, LinkKind, Links, Sending
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import agreeing, awaiting, counted, listed, who

KIND_WORDS = {kind: f"Same {kind.value}" for kind in LinkKind}
MEANINGS = {
    LinkKind.PAYLOAD: "A shared payload has one source, but need not have passed directly between these people.",
    LinkKind.KEY: "A shared key suggests one author or an agreement, unless it is a common password.",
    LinkKind.CARRIER: "A carrier can be received or forwarded by someone who does not know what it hides.",
    LinkKind.ORIGINAL: "Holding the unchanged original is no sign of hiding.",
}
CAVEAT = "A link shows what people's files have in common. It does not show who hid the data, or who could read it."


def headline(found: Links) -> str:
    between = [each for each in found.links if len(each.users) > 1]
    said = ["Nothing that was found ties two people together."]
    if between:
        tied = sorted({user for each in between for user in each.users})
        said = [f"{who(tied)} are each tied to someone else, by {counted(len(between), 'link')} in all."]
        others = {file.user for each in between for file in each.files if file.sha256 not in each.originals}
        if only := [user for user in tied if user not in others]:
            said.append(
                f"{who(only)} {agreeing(len(only), 'is', 'are')} tied only by holding an unchanged original, which is "
                "no sign of hiding."
            )
    if within := len(found.links) - len(between):
        said.append(f"{counted(within, 'link')} {'joins' if within == 1 else 'join'} one person's own files.")
    if found.awaiting:
        said.append(f"{awaiting(found.awaiting).capitalize()}, so links may be missing.")
    return " ".join(said)


def locked_words(found: Links) -> str:
    if not found.locked:
        return ""
    said = f"The data in {counted(found.locked, 'file')} is locked by a passphrase that is not known."
    if found.words_left:
        return f"{said} Not all of the case's words have been tried yet: the next analysis goes on with them."
    return f"{said} No word that was gathered from the case opens it."


def role(link: Link, file: HeldCopy) -> str:
    """Only a link by an original gives its files different parts."""
    return "" if not link.originals else "original" if file.sha256 in link.originals else "changed copy"


def about_times(sent: Sequence[Sending]) -> str:
    said = ["Times are as the exports write them, and those that name no time zone may be hours out of order."]
    if any(each.guessed for each in sent):
        said.append("A date with a question mark was placed by guessing whether its day or its month comes first.")
    if unread := sum(each.time is None for each in sent):
        said.append(f"The time of {counted(unread, 'file')} could not be read, and is listed last.")
    return " ".join(said)


def when(sending: Sending) -> str:
    return sending.file.sent + " ?" * sending.guessed


def as_json(found: Links) -> str:
    links = [
        {"kind": each.kind.value, "users": each.users, "files": list(dict.fromkeys(file.path for file in each.files))}
        for each in found.links
    ]
    return json.dumps({"links": links}, indent=1) + "\n"


def as_text(found: Links) -> str:
    lines = [headline(found), *filter(None, [locked_words(found)])]
    for number, link in enumerate(found.links, 1):
        lines += ["", f"{number}. {KIND_WORDS[link.kind]}: {listed(list(link.users))}", f"   {link.about}"]
        for file in link.files:
            lines.append(f"   {file.user}: {file.path}" + (f" ({part})" if (part := role(link, file)) else ""))
    if found.sent:
        lines += ["", "When the carriers were sent:"]
        lines += [f"   {when(each)}  {each.file.user}  {each.file.path} ({each.status})" for each in found.sent]
        lines += ["", about_times(found.sent)]
    return "".join(f"{visible(line)}\n" for line in [*lines, *(["", CAVEAT] if found.links else [])])
