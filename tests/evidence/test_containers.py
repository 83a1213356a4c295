"""Documents, mail, phones and disks: a carrier in each is found, given to the right person, and kept track of."""

import base64
import gzip
import hashlib
import io
import json
import re
import shutil
import zipfile
import zlib

import numpy as np
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import generic

from mepesd_gui.evidence.reading import read_place
from mepesd_gui.evidence.walk import walk
from mepesd_gui.records import limits
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.report import tables
from mepesd_gui.workflows import custody, notes, save_file
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.relink import relink
from mepesd_gui.workflows.write_report import write_report
from tests.support.every_kind import CONFIRMED, PASSWORDS, PHOTO, REPORT, SEGMENTS, everything, matches
from tests.support.evidence_files import (
    ILKA,
    JPEG_CARRIER,
    OSRIC,
    PNG_CARRIER,
    android_backup,
    iphone_backup,
    mail,
    mbox,
    sample,
)
from tests.support.importing import WAITING, add, held, image, images, names, owners, packed, reasons
from tests.support.outlook import pst
from tests.support.samples import fingerprint, write


def test_a_carrier_in_each_kind_is_confirmed_exhibited_verified_and_relinked(case, tmp_path, mepesd):
    root = write(tmp_path / "e", everything())
    before, passwords = fingerprint(root), write(tmp_path, {"passwords": PASSWORDS}) / "passwords"
    mepesd("import", case, root, "--passwords", passwords)  # no process below has seen a password
    analyse(case, AnalysisSettings(workers=1), Monitor())
    assert sorted(names(case)) == sorted([*CONFIRMED, "ufed", "Ulric"])
    carriers = [row for row in case_files(case) if row.result.status == "confirmed"]
    assert matches([(row.user, row.file.path) for row in carriers])
    assert fingerprint(root) == before and b"sesame" not in case.read_bytes()

    notes.mark_exhibits(case, [row.file for row in carriers], True)
    moved = shutil.move(root, tmp_path / "moved")
    assert "; 0 are still" in relink(case, moved, Monitor()) and custody.verify(case, Monitor()).intact
    exhibits = [row.file for row in case_files(case) if row.note.exhibit]
    assert len(exhibits) == len(carriers)
    for file in (each for each in exhibits if not each.path.endswith(("image 5.png", ".heic"))):
        assert save_file.original(case, file) in (JPEG_CARRIER, PNG_CARRIER)
    write(moved, {"exfat/disk.dd": sample("exfat.dd").replace(JPEG_CARRIER, JPEG_CARRIER[:-9] + bytes(9))})
    assert custody.verify(case, Monitor()).problems == [("exfat/disk.dd/holiday.jpg", "changed since import")]


@pytest.mark.parametrize(
    ("name", "contents", "people"),
    [
        ("laptop.E01", {"laptop.E01": sample("laptop.E01")}, ["ilka", "laptop", "osric"]),
        ("segments.E01", SEGMENTS, ["ilka", "osric", "segments"]),
        (
            "card.001",
            {"card.001": sample("exfat.dd")[:3_000_000], "card.002": sample("exfat.dd")[3_000_000:]},
            ["card"],
        ),
        ("phone.ab", {"phone.ab": android_backup(images("apps/x/f/1.jpg", "shared/0/2.jpg"))}, ["phone"]),
        ("phone.ufdr", {"phone.ufdr": packed(REPORT)}, ["Tamsin", "Ulric", "phone"]),
        ("phone", {f"phone/{name}": data for name, data in REPORT.items()}, ["Tamsin", "Ulric", "phone"]),
        ("phone", iphone_backup({PHOTO: image()}, folder="phone/"), ["phone"]),
        ("phone.zip", {"phone.zip": packed(iphone_backup({PHOTO: image()}))}, ["phone"]),
        ("phone.tar", {"phone.tar": packed(images("data/media/0/1.jpg", "data/data/x/2.jpg"), "tar")}, ["phone"]),
        ("phone.zip", {"phone.zip": packed(images("private/var/mobile/Media/1.jpg", "System/2.jpg"))}, ["phone"]),
        ("phone.zip", {"phone.zip": packed(images("Dump/data/media/0/1.jpg", "extra/2.jpg"))}, ["phone"]),
        ("people.zip", {"people.zip": packed(images("sdcard/DCIM/1.jpg", "a/2.jpg", "b/3.jpg"))}, ["a", "b", "sdcard"]),
        ("people.zip", {"people.zip": packed({"a/minutes.pdf": sample("minutes.pdf")})}, ["a"]),
        ("desk/minutes.docx", {"desk/minutes.docx": sample("minutes.docx")}, ["desk"]),
        ("box.mbox", {"box.mbox": mbox(mail(ILKA, images("1.jpg")), mail(OSRIC, {}))}, ["Ilka Varró"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_who_gets_a_container_that_is_imported_alone(case, tmp_path, name, contents, people):
    add(case, write(tmp_path / "e", contents) / name)
    assert names(case) == people and WAITING in reasons(case).values()
    assert not overview(case).unopened and custody.verify(case, Monitor()).intact
    assert add(case, tmp_path / "e" / name).count("Imported 0 files") == 1


def test_an_opened_document_or_message_is_counted_by_what_it_holds(case, tmp_path):
    contents = {"a/x.docx": sample("minutes.docx"), "a/x.eml": mail(ILKA, {"x.pdf": sample("minutes.pdf")}).as_bytes()}
    assert add(case, root := write(tmp_path / "e", contents)) == (
        "Imported 4 files, 0 of which cannot be analysed. Documents and messages that were opened to reach them: 3."
    )
    assert add(case, root).endswith("4 were already in the case.") and custody.verify(case, Monitor()).checked == 7


def test_all_the_volumes_may_be_named_and_an_index_may_not(case, tmp_path):
    root = write(tmp_path / "e", SEGMENTS | iphone_backup({PHOTO: image()}))
    assert add(case, *(root / name for name in SEGMENTS)) == "Imported 3 files, 1 of which cannot be analysed."
    with pytest.raises(MepesdError, match="Give the folder"):
        add(case, root / "Manifest.db")


def test_profiles_of_two_disks_stay_apart_and_an_overwritten_file_is_left_out(case, tmp_path):
    said = add(case, write(tmp_path / "e", {"a.dd": sample("fat.dd"), "b.dd": sample("gpt.dd")}))
    assert "a.dd: deleted files that may be overwritten in part, and are left out: 1." in said
    assert names(case) == ["a", "b", "ilka (a.dd)", "ilka (b.dd)", "osric (a.dd)", "osric (b.dd)"]
    assert owners(case)["a.dd/Users/Public/sample.jpg"] == "a"
    assert {path: why for path, why in reasons(case).items() if path.count("/") == 1 and why != WAITING} == {
        "b.dd/partition 3": "encrypted with BitLocker"
    }


def test_a_deleted_image_with_another_files_bytes_in_it_is_left_out(case, tmp_path):
    overwritten = PNG_CARRIER[:512] + packed({"plan.txt": b"another file"}).ljust(len(PNG_CARRIER) - 512, b"\0")
    said = add(case, write(tmp_path / "e", {"a.dd": sample("fat.dd").replace(PNG_CARRIER, overwritten)}))
    assert "are left out: 2." in said and not any("deleted" in path for path in owners(case))


def test_outlook_attachments_go_to_their_senders(case, tmp_path):
    add(case, write(tmp_path / "e", {"a.pst": pst("Ilka", "ilka@example.org", {"1.jpg": image(), "Fw": None})}))
    assert owners(case) == {"a.pst/message 1/1.jpg": "Ilka", "a.pst/message 1/Fw": "Ilka"}
    assert read_place(held(case)[0][1].place) == image() and overview(case).unopened == 1


def test_a_phone_keeps_its_own_messages_and_each_sender_gets_theirs(case, tmp_path):
    add(case, write(tmp_path, {"phone.ufdr": packed(REPORT)}) / "phone.ufdr")
    assert {file.path: (name, file.message.chat) for name, file in held(case) if file.format} == {
        "data/media/0/DCIM/own.jpg": ("phone", ""),
        "data/media/0/WhatsApp/got.jpg": ("Tamsin", "WhatsApp Family"),
        "chats/WhatsApp/1.jpg": ("phone", "WhatsApp Family"),
        "chats/WhatsApp/2.jpg": ("Ulric", "WhatsApp Family"),
    }


def test_senders_are_known_by_address_and_a_forwarded_image_is_the_forwarders(case, tmp_path):
    inline = mail("Ilka Varró <other@example.org>", {})
    inline.add_alternative(f'<img src="data:image/jpeg;base64,{base64.b64encode(image(3)).decode()}">', "html")
    box = mbox(
        mail(ILKA, {"снимок.jpg": image()}),
        mail("I. V. <ILKA@example.org>", {"../../2.jpg": image(1)}),
        mail(OSRIC, {"forwarded": mail(ILKA, {"3.jpg": image(2)})}),
        inline,
    )
    for number, data in enumerate((box, box.replace(b"\n", b"\r\n"))):
        add(path := tmp_path / f"{number}.mepesd", write(tmp_path / str(number), {"Inbox": data}))
        assert owners(path) == {
            "Inbox/message 1/снимок.jpg": "Ilka Varró (mail ilka@example.org)",
            "Inbox/message 2/2.jpg": "Ilka Varró (mail ilka@example.org)",
            "Inbox/message 3/3.jpg": OSRIC,
            "Inbox/message 4/part 2 image 1.jpeg": "Ilka Varró (mail other@example.org)",
        }
        assert [read_place(file.place) for _, file in held(path)] == [image(number) for number in range(4)]
    assert held(path)[0][1].message.sent == "Tue, 01 Dec 2026 10:00:00 +0100"


@given(st.lists(st.tuples(st.text("From x:\n>", max_size=20), st.binary(min_size=1, max_size=99)), max_size=4))
def test_no_text_moves_an_attachment_to_another_message(tmp_path_factory, messages):
    box = mbox(*(mail(f"{number}@example.org", {"x": data}, text) for number, (text, data) in enumerate(messages)))
    entries = [each for each in walk(write(tmp_path_factory.mktemp("e"), {"a.mbox": box})) if each.parts[-1] == "x"]
    assert [(each.messages[0].sender, read_place(each.place)) for each in entries] == [
        (f"{number}@example.org", data) for number, (_, data) in enumerate(messages)
    ]


def pdf_with(*streams, password=None, attached=None):
    """Each stream is its entries, in a PDF's own syntax, and its stored bytes."""
    writer = pypdf.PdfWriter()
    writer.add_blank_page(10, 10)
    for entries, data in streams:
        stream = generic.StreamObject()
        stream.update(generic.read_object(io.BytesIO(f"<< /Subtype /Image {entries} >> ".encode()), writer))
        stream.set_data(data)
        writer._add_object(stream)
    for name, data in (attached or {}).items():
        writer.add_attachment(name, data)
    if password:
        writer.encrypt(password, algorithm="AES-128")
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def members_of(folder, data):
    return [read_place(each.place) for each in walk(write(folder, {"a.pdf": data})) if each.place.member]


@given(st.sampled_from(["L", "RGB", "P"]), st.integers(8, 200), st.integers(8, 200), st.booleans())
def test_a_pdf_gives_its_samples_unchanged(tmp_path_factory, mode, width, height, predicted):
    channels, palette = len(mode), bytes(range(256)) * 3
    picture = Image.frombytes(mode, (width, height), np.random.default_rng(width).bytes(width * height * channels))
    space = {"L": "/DeviceGray", "RGB": "/DeviceRGB", "P": f"[/Indexed /DeviceRGB 255 <{palette.hex()}>]"}[mode]
    entries, data = f"/Width {width} /Height {height} /BitsPerComponent 8 /ColorSpace {space}", picture.tobytes()
    if predicted:
        entries += f" /Filter /FlateDecode /DecodeParms << /Predictor 15 /Columns {width} /Colors {channels} >>"
        rows = np.frombuffer(data, np.uint8).reshape(height, -1)
        data = zlib.compress(np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1).tobytes())  # "Up"
    [found] = map(Image.open, map(io.BytesIO, members_of(tmp_path_factory.mktemp("e"), pdf_with((entries, data)))))
    assert (found.mode, found.size, found.tobytes()) == (mode, picture.size, picture.tobytes())
    assert mode != "P" or bytes(found.getpalette()) == palette


def test_the_png_made_of_a_pdfs_samples_never_changes(tmp_path):
    """Cases hold its hash."""
    jpeg, png = members_of(tmp_path, sample("minutes.pdf"))
    assert (
        jpeg == JPEG_CARRIER and Image.open(io.BytesIO(png)).tobytes() == Image.open(io.BytesIO(PNG_CARRIER)).tobytes()
    )
    assert hashlib.sha256(png).hexdigest() == "2ec21a375986e9bc82cc9f6903cdf3233434fe4380893a30e5f8ed6ca439005e"


def test_a_pdf_gives_the_images_among_its_drawing_commands(tmp_path):
    writer, commands, samples = pypdf.PdfWriter(), generic.StreamObject(), bytes(range(64))
    commands.set_data(
        b"q BI /W 16 /H 16 /F [/A85 /DCT] ID " + base64.a85encode(image()) + b"~>\nEI Q\n"
        b"q BI /W 8 /H 8 /BPC 8 /CS /G /F /AHx ID " + samples.hex().encode() + b">\nEI Q\n"
    )
    writer.add_blank_page(10, 10)[generic.NameObject("/Contents")] = writer._add_object(commands)
    writer.write(buffer := io.BytesIO())
    jpeg, png = members_of(tmp_path, buffer.getvalue())
    assert jpeg == image() and Image.open(io.BytesIO(png)).tobytes() == samples


def test_a_pdf_gives_its_attachments_and_opens_with_its_password(case, tmp_path):
    jpeg = ("/Width 16 /Height 16 /Filter [/FlateDecode /DCTDecode]", zlib.compress(image()))
    root = write(
        tmp_path / "e", {"a/1.pdf": pdf_with(jpeg, password="é", attached={"in.zip": packed(images("2.jpg"))})}
    )
    assert "a/1.pdf: encrypted PDF: import it again with its password." in add(case, root)
    assert "no password that was given opens it" in add(case, root, passwords=("e",))
    add(case, root, passwords=("e", "é"))
    assert [read_place(file.place) for _, file in held(case) if file.format] == [image(), image()]
    assert not overview(case).unopened


def test_no_verdict_covers_a_file_that_was_not_opened(case, tmp_path):
    text_only = packed({"[Content_Types].xml": b"<a/>"})
    contents = images("a/1.jpg", "b/1.jpg") | {"a/film.mp4": b"\0\0\0\x18ftypmp42", "a/letter.docx": text_only}
    add(case, root := write(tmp_path / "e", contents | {"c/old.rar": b"Rar!\x1a\x07\x01\0"}))
    analyse(case, AnalysisSettings(workers=1), Monitor())

    def ranked():
        users = json.loads(tables.as_json(overview(case)))["users"]
        return {user["name"]: (user["checks"], user["unopened"], user["other_files"]) for user in users}

    assert ranked() == {"a": ("clean", 0, 2), "b": ("clean", 0, 0), "c": ("incomplete", 1, 0)}
    add(case, write(root, {"b/secret.pdf": pdf_with(password="x")}))  # after the analysis
    assert ranked()["b"] == ("incomplete", 1, 0)
    said = {row.user.name: row.verdict_text for row in overview(case).rows}
    assert said["b"].startswith("Inconclusive. 1 of the files could not be opened")
    assert said["a"].endswith("The verdict does not cover 2 files with no images, such as video, sound or text.")
    write_report(case, tmp_path / "report.pdf", ReportOptions(), Monitor())
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages).split())
    assert re.search(r"2 files of . and . could not be opened", text) and "Unopened Other files" in text


def test_a_large_video_is_hashed_and_counted(case, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1 << 20)
    add(case, write(tmp_path / "e", {"a/film.mp4": bytes(3 << 20)}))
    assert overview(case).rows[0].uncovered.other_files == 1 and custody.verify(case, Monitor()).checked == 1


def test_a_container_is_known_by_its_content_but_an_app_stays_one_file(case, tmp_path):
    zipped = packed(images("1.jpg"), method=zipfile.ZIP_STORED)
    contents = {
        "a/x.dat": zipped,
        "a/x.apk": zipped,
        "a/x": sample("minutes.pdf"),
        "a/1.jpg.gz": gzip.compress(image()),
    }
    add(case, write(tmp_path / "e", contents))
    assert [path for path, why in reasons(case).items() if why == WAITING] == [
        "a/1.jpg.gz/1.jpg",
        "a/x/image 4.jpg",
        "a/x/image 5.png",
        "a/x.dat/1.jpg",
    ]
