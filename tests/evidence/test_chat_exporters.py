"""Each exporter's forms and oddities, and what is kept of what was said."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.chats import markup, telegram_json
from mepesd_gui.evidence.chats.interface import Transcript
from mepesd_gui.records.messages import ChatLine, Conversation
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report import file_tables
from mepesd_gui.workflows import custody, people
from mepesd_gui.workflows.files import case_files
from tests.evidence.test_chats import WHATSAPP, by_name, post, telegram
from tests.support.importing import add, held, images, names, packed, sql
from tests.support.samples import write


@pytest.fixture
def case(tmp_path):
    return tmp_path / "case.mepesd"


def senders(case):
    return {name: owner for name, owner in by_name(case).items() if name.endswith((".jpg", ".png"))}


def said(case):
    with open_case(case) as opened:
        return {file.path.rpartition("/")[2]: opened.messages.of(file.id) for file in opened.files()}


ONE_EACH = ["Ilka", "Osric"]
ODD_EVIDENCE = {
    **dict.fromkeys(["discord-webhook", "discord-html", "telegram-x-escape", "telegram-bare-document-id"], ONE_EACH),
    **dict.fromkeys(["telegram-rich-message", "whatsapp-japanese-calendar", "whatsapp-edited"], ONE_EACH),
    **dict.fromkeys(["telegram-html-via-bot", "whatsapp-caption-colon"], ["Ilka"] * 2),
    "whatsapp-decomposed-name": ONE_EACH,
    "whatsapp-all-omitted": ["Unknown sender (WhatsApp Chat with Osric)"] * 2,
    "whatsapp-absent-attachment": ["Ilka"],
}


@pytest.mark.real_data
@pytest.mark.parametrize("folder", ODD_EVIDENCE)
def test_odd_exports(case, data, folder):
    told = add(case, data / "odd-evidence" / folder)
    assert sorted(senders(case).values()) == ODD_EVIDENCE[folder] and names(case) == sorted(set(ODD_EVIDENCE[folder]))
    assert ("does not hold: 1." in told) == ("absent" in folder) and "cannot be read" not in told


# WhatsApp


@pytest.mark.parametrize("form", ["iPhone, French", "iPhone, Turkish", "Android, Russian", "Android, Japanese"])
def test_whatsapp_edits_absent_files_and_captions_in_any_language(case, tmp_path, form):
    start, attachment = WHATSAPP[form]

    def sent(name, caption):
        file = attachment.format(name)
        return f"{caption} {file}" if "iPhone" in form else f"{file}\n{caption}"

    lines = [
        "a: the key: is\nbelow",
        f"a: {sent('1.jpg', 'Receipt:')}",
        f"a: {sent('2.jpg', 'Receipt:')}",
        f"b: {attachment.format('café.jpg'.replace('é', 'e' + chr(0x301)))} \u200e<Bearbeitet>",
        f"b: {attachment.format('seed list.pdf')}",
        f"b: {attachment.format('IMG-20240506-WA0002.jpg')}",
        "b: read notes.txt (the old one)",
    ]
    transcript = "\n".join(["Exhibit 4: the chat", "", *(start + line for line in lines)]).encode()
    told = add(case, write(tmp_path / "e", images("1.jpg", "2.jpg", "café.jpg") | {"_chat.txt": transcript}))
    assert senders(case) == {"1.jpg": "a", "2.jpg": "a", "café.jpg": "b"} and "does not hold: 2." in told
    assert said(case)["1.jpg"].texts == ["Receipt:", "Receipt:", "the key: is\nbelow", "read notes.txt (the old one)"]
    assert said(case)["café.jpg"].caption == ""


@pytest.mark.parametrize("date", ["6/5/R6", "R6/05/06", "令和6年5月6日", "民國113/5/6", "6/5/2567 BE", "6/5/1445 AH"])
def test_whatsapp_in_other_calendars(case, tmp_path, date):
    transcript = f"[{date}, 10:00:01] a: <attached: 1.jpg>\n[{date}, 10:00:02] b: <attached: 2.jpg>"
    add(case, write(tmp_path / "e", images("1.jpg", "2.jpg") | {"_chat.txt": transcript.encode()}))
    assert senders(case) == {"1.jpg": "a", "2.jpg": "b"}


def test_a_transcript_without_media_claims_only_whatsapps_own_files(case, tmp_path):
    transcript = b"5/6/24, 10:00 - a: <Media omitted>"
    contents = images("ana/beach.jpg", "ana/dog.jpg", "export/IMG-20240506-WA0001.jpg")
    add(case, write(tmp_path / "e", contents | {f"{top}/WhatsApp-Chat.txt": transcript for top in ("ana", "export")}))
    assert names(case) == ["Unknown sender (WhatsApp-Chat)", "ana"] and senders(case)["dog.jpg"] == "ana"


# Telegram


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\\x0C\f\0"), max_size=20))
def test_telegrams_invalid_json_gives_the_same_text(text):
    emoji = {"type": "custom_emoji", "text": "*", "document_id": "BARE"}
    document = telegram(post(1, "a", photo="1.jpg", text=["<", text, emoji]))
    written = json.dumps(document, indent=1, ensure_ascii=False).replace('"BARE"', "stickers/a, b.webp")
    written = "\\\\".join(part.replace("\\u00", "\\x").replace("\\f", "\\x0C") for part in written.split("\\\\"))
    export = telegram_json.FORMAT.read(Transcript("result.json", "e", [written], ()))
    assert [(file, message.caption) for file, message in export.attachments()] == [("1.jpg", f"<{text}*")]
    assert export.extras == ["stickers/a, b.webp"]


def test_telegrams_rich_messages_and_bots(case, tmp_path):
    blocks = [{"type": "paragraph", "text": {"type": "plain", "text": "two"}}, {"items": [{"photo": "photos/1.jpg"}]}]
    document = json.dumps(telegram(post(1, "a", rich_message={"blocks": blocks})))
    page = (
        '<div class="message default"><div class="from_name">\nb  via @seed_bot\n</div><div class="rich_message">'
        '<p>one<br>more</p><a href="photos/2.jpg"></a><a class="rich_custom_emoji" href="photos/3.jpg"></a></div></div>'
    )
    contents = {"x/result.json": document.encode(), "y/messages.html": page.encode()}
    add(case, write(tmp_path / "e", contents | images("x/photos/1.jpg", "y/photos/2.jpg", "y/photos/3.jpg")))
    assert senders(case) == {"1.jpg": "a", "2.jpg": "b", "3.jpg": "Unknown sender (y)"}
    assert [said(case)[name].caption for name in ("1.jpg", "2.jpg")] == ["two", "one\nmore"]


# Discord

DISCORD = [("1", "ana", "Ana", False), ("9", "left", "left", True), ("9", "right", "right", True)]


def discord_html(number, account, shown, is_bot, file):
    """A reply, and then a message that joins it. The exporter leaves out quotes and optional end tags."""
    return (
        "<html><head><title>Server - beds</title><body><div class=chatlog><div class=chatlog__message-group>"
        '<div class=chatlog__message><img class=chatlog__avatar src="a,%20b.html_Files/face.png">'
        "<div class=chatlog__reply><div class=chatlog__reply-author title=other>Other</div></div>"
        f"<span class=chatlog__author title={account} data-user-id={number}>{shown}</span>"
        f"{'<span class=chatlog__author-tag>BOT</span>' * is_bot}"
        '<div class="chatlog__content chatlog__markdown"><ul><li>look</ul></div></div>'
        "<div class=chatlog__message><div class=chatlog__short-timestamp title=noon>12:00</div>"
        "<div class=chatlog__content>here<span class=chatlog__edited-timestamp>(edited)</span></div>"
        f'<div class="chatlog__attachment "><a href="{file.replace(" ", "%20")}"><img src="{file}"></a></div>'
        "</div></div></html>"
    )


def discord_json(number, account, shown, is_bot, file):
    author = {"id": number, "name": account, "discriminator": "0000", "nickname": shown, "isBot": is_bot}
    last = {"author": author, "timestamp": "noon", "content": "here", "attachments": [{"url": file}]}
    guild = {"name": "Server", "iconUrl": "a, b.json_Files/face.png"}
    return json.dumps({"guild": guild, "messages": [{"author": author, "content": "look"}, last]})


def discord_csv(number, account, shown, is_bot, file):
    return (
        f'AuthorID,Author,Date,Content,Attachments,Reactions\n"{number}","{shown}","","look","",""\n'
        f'"{number}","{shown}","noon","here","{file},{file}",""\n'
    )


@pytest.mark.parametrize("ending, page", [("html", discord_html), ("json", discord_json), ("csv", discord_csv)])
def test_discord_in_parts_with_a_bridge(case, tmp_path, ending, page):
    files = [f"a, b.{ending}_Files/{number}.jpg" for number in range(3)]
    pages = {
        f"a, b{part}.{ending}": page(*author, file).encode()
        for part, author, file in zip(["", " [part 2]", " [part 3]"], DISCORD, files, strict=True)
    }
    root = write(tmp_path / "e", pages | images(*files, f"a, b.{ending}_Files/face.png"))
    assert add(case, root / f"a, b.{ending}").startswith("Images that lie with" if ending == "csv" else "Imported")
    unnamed = "Unknown sender (a, b)" if ending == "csv" else None
    assert senders(case) == {"0.jpg": "Ana", "1.jpg": "left", "2.jpg": "right", "face.png": unnamed}
    assert {file.message.sent for owner, file in held(case) if owner == "left"} == {"noon"}
    assert said(case)["1.jpg"].caption == "here" and said(case)["1.jpg"].before[-1][::2] == ("left", "look")


def test_a_cut_transcript_is_reported(case, tmp_path):
    page = discord_html(*DISCORD[0], "c.html_Files/1.jpg")
    lines = "".join(f"01/12/2026, 10:00 - Ilka: IMG-20261201-WA000{number}.jpg (file attached)\n" for number in (1, 2))
    contents = {"d/c.html": page[:-20].encode(), "w/WhatsApp Chat with Ilka.txt": lines[:-30].encode()}
    contents |= images("d/c.html_Files/1.jpg", "w/IMG-20261201-WA0001.jpg", "w/IMG-20261201-WA0002.jpg")
    notices = add(case, write(tmp_path / "e", contents))
    assert "The transcript d/c.html is cut short" in notices and senders(case)["1.jpg"] == "Ana"
    assert "with w/WhatsApp Chat with Ilka.txt, but that none of its messages names: 1." in notices


@given(st.lists(st.sampled_from(["<div class=m>", "<p>", "</div>", "</p>", "<br>", "</br>", "<img/>", "x", "<", "&"])))
def test_any_markup_keeps_the_text_of_a_message(pieces):
    page = "<section class=m>" + "".join(piece + " " for piece in pieces)
    assert sum(markup.text_of(block).count("x") for block in markup.blocks(page, "m")) == pieces.count("x")


# Facebook and Instagram


def as_meta_writes(document):
    return json.dumps(document, ensure_ascii=False).encode().decode("latin-1").translate(
        {code: f"\\u{code:04x}" for code in range(128, 256)}
    ).encode()  # fmt: skip


def meta_json(posts):
    listed = [
        {"sender_name": sender, "timestamp_ms": 1700000000000 + number, "content": text, "photos": [{"uri": file}]}
        for number, (sender, text, file) in enumerate(posts)
    ]
    return as_meta_writes({"participants": [{"name": "Zoë"}], "messages": listed[::-1], "title": "Beds"})


def meta_html(posts, card="_a6-g", name="_a6-h", body="_a6-p", time="_a6-o", reactions="_a6-q"):
    cards = [
        f'<div class="pam {card}"><h2 class="{name}">{sender}</h2><div class="{body}"><div><div>{text}</div>'
        f'<a href="{file}"><img src="{file}" /></a><ul class="{reactions}"><li>Other</li></ul></div></div>'
        f'<div class="{time}">Nov 14, 2023 10:13 pm</div></div>'
        for sender, text, file in reversed(posts)
    ]
    people = f'<div class="{card}"><h2 class="{name}">Participants: Zoë</h2></div>'
    return f"<html><head><title>Beds</title></head><body>{people}{''.join(cards)}</body></html>".encode()


INSTAGRAM = {"profile_user": [{"string_map_data": {"Usuario": {"value": "z"}, "Nombre": {"value": "Zoë"}}}]}
DOWNLOADS = {
    "Instagram, JSON": ("your_instagram_activity/", "json", meta_json, as_meta_writes(INSTAGRAM)),
    "Facebook, JSON": ("", "json", meta_json, as_meta_writes({"profile_v2": {"name": {"full_name": "Zoë"}}})),
    "Instagram, HTML": (
        "your_instagram_activity/",
        "html",
        meta_html,
        '<img src="files/Instagram-Logo.png"><td>Usuario<div>z</div></td><td>Nombre<div>Zoë</div></td>'.encode(),
    ),
    "Facebook, HTML of 2019": (
        "",
        "html",
        lambda posts: meta_html(posts, "_2lej", "_2lel", "_2let", "_2lem", "_tqp"),
        "<table><tr><th>Name</th><td>Zoë</td></tr><tr><th>Family</th><td>Иван</td></tr></table>".encode(),
    ),
}


def download(kind):
    activity, ending, page, profile = DOWNLOADS[kind]
    first, second = (f"{activity}messages/inbox/{name}" for name in ("beds_1", "gone_2"))
    files = [f"{first}/photos/1.jpg", f"{first}/photos/2.jpg", f"{first}/photos/3.jpg", f"{second}/photos/4.jpg"]
    others = [f"{first}/photos/stray.jpg", "media/posts/202311/5.jpg", "files/logo.png"]
    return images(*files, *others) | {
        f"{first}/message_2.{ending}": page([("Instagram user", "first", files[2])]),
        f"{first}/message_1.{ending}": page([("Zoë", "clé", files[0]), ("Иван", "last", files[1])]),
        f"{second}/message_1.{ending}": page([("Instagram user", "", files[3])]),
        f"personal_information/personal_information.{ending}": profile,
        f"connections/followers_1.{ending}": b"[]",
    }


@pytest.mark.parametrize("kind", DOWNLOADS)
@pytest.mark.parametrize("given_as", ["zip", "beside people", "two parts"])
def test_a_download_goes_to_its_senders_and_its_holder(case, tmp_path, kind, given_as):
    contents = download(kind)
    if given_as == "two parts":
        media = {name: contents.pop(name) for name in list(contents) if name.endswith(("1.jpg", "2.jpg"))}
        contents = {"part-1.zip": packed(contents), "part-2.zip": packed(media)}
    write(tmp_path / "e", contents | images("ana/6.jpg"))
    write(tmp_path, {"d.zip": packed(contents | images("ana/6.jpg"))})
    assert add(case, tmp_path / ("d.zip" if given_as == "zip" else "e")).count("cannot be read") == 0
    expected = {
        "1.jpg": "Zoë",
        "2.jpg": "Иван",
        "3.jpg": "Instagram user (in beds_1)",
        "4.jpg": "Instagram user (in gone_2)",
        "5.jpg": "Zoë",
        "6.jpg": "ana",
        "stray.jpg": "Unknown sender (Beds)",
    }
    assert senders(case) == expected | {"logo.png": None} and names(case) == sorted(set(expected.values()))
    assert said(case)["1.jpg"].texts == ["clé", "last", "first"]


@pytest.mark.parametrize("given_as", ["", "beds_1", "beds_1/message_1.json"])
def test_a_part_of_a_download_is_read_without_its_top(case, tmp_path, given_as):
    add(case, write(tmp_path / "e", download("Facebook, JSON")) / "messages/inbox" / given_as)
    assert [senders(case)[name] for name in ("1.jpg", "2.jpg")] == ["Zoë", "Иван"]


def test_messengers_encrypted_chats(case, tmp_path):
    def thread(name, file):
        sent = {"senderName": name, "text": "é", "timestamp": 1700000000000, "media": [{"uri": f"./media/{file}"}]}
        return json.dumps({"participants": [name], "threadName": f"{name}_6", "messages": [sent]}).encode()

    threads = {"Zoë_6.json": thread("Zoë", "1.jpg"), "b_6.json": thread("b", "2.jpg")}
    add(case, write(tmp_path / "e", threads | images("media/1.jpg", "media/2.jpg")))
    assert senders(case) == {"1.jpg": "Zoë", "2.jpg": "b"} and said(case)["1.jpg"].caption == "é"
    assert ("2023-11-14T22:13:20+00:00", "Zoë") in {(file.message.sent, file.message.chat) for _, file in held(case)}


# Exports that cannot be read

UNREADABLE = {
    "an unknown form of date": {"x/_chat.txt": b"yesterday - a: <attached: 1.jpg>", "x/1.jpg": None},
    "UTF-16": {"x/WhatsApp Chat with a.txt": "1/2/21, 10:00".encode("utf-16"), "x/IMG-20240506-WA0001.jpg": None},
    "an empty transcript": {"x/result.json": b"", "x/photos/1.jpg": None},
    "zeroed HTML": {"x/messages.html": bytes(99), "x/photos/1.jpg": None},
    "a path that is no text": {
        "x/message_1.json": b'{"messages": [{"sender_name": "a", "photos": [{"uri": 7}]}]}',
        "x/photos/1.jpg": None,
    },
    "Discord's plain text": {"beds.txt": b"=====", "beds.txt_Files/1.jpg": None},
    "no transcript": {"ChatExport_2024-05-06/photos/1.jpg": None},
    "only media": {"your_facebook_activity/messages/inbox/a_1/photos/1.jpg": None},
    "a cut thread": {"a_1/message_1.json": b'{"participants": [{"na', "a_1/photos/1.jpg": None},
}


@pytest.mark.parametrize("fault", UNREADABLE)
def test_an_export_that_cannot_be_read_is_reported_and_is_no_person(case, tmp_path, fault):
    contents = {name: images(name)[name] if data is None else data for name, data in UNREADABLE[fault].items()}
    assert "cannot be read in full" in add(case, write(tmp_path / "e", contents))
    assert [name.partition(" (")[0] for name in names(case)] == ["Unknown sender"]


def test_one_damaged_page_loses_only_its_own_senders(case, tmp_path):
    contents = download("Facebook, JSON") | {"messages/inbox/beds_1/message_2.json": b'{"partic'}
    assert "cannot be read in full" in add(case, write(tmp_path / "e", contents))
    assert [senders(case)[name] for name in ("1.jpg", "3.jpg")] == ["Zoë", "Unknown sender (beds_1)"]


def test_look_alikes_stay_their_holders(case, tmp_path):
    contents = {
        "ana/page.html": b"<html>a saved page</html>",
        "ana/message.html": b"<html>a saved mail</html>",
        "ana/result.json": b"not JSON",
        "ana/WhatsApp tips.txt": b"1. Back up",
        "ana/race.json": b'{"participants": ["a"], "messages": []}',
    }
    own = images("ana/1.jpg", "ana/page_files/2.jpg", "ana/photos/3.jpg", "ana/media/4.jpg")
    assert add(case, write(tmp_path / "e", contents | own)).startswith("Imported")
    assert set(by_name(case).values()) == {"ana"}


# What was said


def test_what_was_said_is_kept_sealed_and_never_handed_over(case, tmp_path):
    posts = [post(number % 2, "ab"[number % 2], text=f"line {number}") for number in range(15)]
    posts[7] |= {"photo": "photos/1.jpg", "text": "open  sesame\n\ud83d"}
    posts[8]["text"] = ""
    chats = [telegram(post(3, "c", text="another chat")), telegram(*posts[6:])]
    document = json.dumps({"about": "Telegram", "chats": {"list": chats}}).encode()
    root = write(tmp_path / "e", images("photos/1.jpg") | {"result.json": document})
    add(case, root)
    lines = [ChatLine("ab"[number % 2], "2020-12-31T23:59:59", f"line {number}") for number in (6, *range(9, 14))]
    expected = Conversation("open  sesame\n\\ud83d", tuple(lines[:1]), tuple(lines[1:]))
    assert said(case) == {"1.jpg": expected, "result.json": Conversation()}
    assert "sesame" not in file_tables.as_json(case_files(case)) + file_tables.as_csv(case_files(case))
    with open_case(case, write=True) as opened, opened.transaction():  # as an earlier release left it
        assert list(opened.messages.of_copies(held(case)[0][1].sha256)) == [expected]
        opened._db.execute("DELETE FROM messages")
    assert "Imported 0 files" in add(case, root) and said(case)["1.jpg"] == expected
    assert custody.verify(case, Monitor()).intact
    sql(case, "UPDATE messages SET caption = 'forged'")
    assert not custody.verify(case, Monitor()).intact
    people.undo_import(case, 1)
    with open_case(case) as opened:
        assert opened._db["messages"].count == 0
