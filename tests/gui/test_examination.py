"""The examiner's job in the real window: from evidence to a message, an exhibit and the report."""

import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QPlainTextEdit

from mepesd_gui.case.file import open_case
from mepesd_gui.checks.running import run_checks
from mepesd_gui.embedding.tool_formats import jsteg, stegano
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.inspection import PART_SIZE
from mepesd_gui.workflows import custody, deferred, view_file
from mepesd_gui.workflows.files import case_files
from tests.support import FIXTURES
from tests.support.analyst import column
from tests.support.importing import add, images, names, owners, packed, sql
from tests.support.samples import encoded, fingerprint, photo, write

MESSAGE = "<b>Meet</b> at the bridge at nine, and bring the keys."
LOCKED, KEY = FIXTURES / "jpeg_carriers" / "steghide-key.jpg", "sunshine1"


@pytest.fixture
def case(tmp_path):
    return tmp_path / "case.mepesd"


@pytest.fixture
def chat(tmp_path):
    """A WhatsApp export in which sender-2's second photo holds the message."""
    photos = {f"IMG-{number}.jpg": encoded(photo(number, (192, 192), "RGB"), "JPEG") for number in range(4)}
    photos["IMG-3.jpg"] = jsteg(photos["IMG-3.jpg"], MESSAGE.encode())
    lines = [f"[31/12/2020, 23:5{n}:00] sender-{n % 2 + 1}: <attached: {name}>" for n, name in enumerate(photos)]
    return write(tmp_path / "e", {"Group.zip": packed(photos | {"_chat.txt": "\n".join(lines)})}) / "Group.zip"


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())


def actions(case):
    return [entry.action for entry in custody.audit_log(case)[0]]


def test_from_a_dropped_chat_to_the_report(analyst, case, chat, tmp_path):
    untouched = fingerprint(chat.parent)
    analyst.will_pick(case)
    preview = analyst.drop(chat)
    assert column(preview.people, "Person") == ["sender-1", "sender-2", "(nobody)"] and not case.exists()
    analyst.answer("Import and analyse")
    ranking = analyst.window.panels["Ranking"]
    assert [column(ranking.table, title)[0] for title in ("Person", "Verdict", "Confirmed")] == [
        "sender-2",
        "Lead",
        "1",
    ]
    analyst.click(ranking.buttons["confirmed"])
    pane = analyst.window.panels["Files"].pane
    assert pane.finding.text.isVisible() and pane.finding.text.toPlainText() == MESSAGE
    facts = dict(zip(column(pane.properties, "Property"), column(pane.properties, "Value"), strict=True))
    assert facts["Sender"] == "sender-2" and "23:53" in facts["Sent"] and facts["Source"].endswith("zip → IMG-3.jpg")

    analyst.will_pick(tmp_path / "message")
    analyst.click(pane.finding.save_button)
    assert (tmp_path / "message.txt").read_text() == MESSAGE and "IMG" not in Path(analyst.suggested).name
    analyst.will_pick(tmp_path / "copy.jpg")
    analyst.menu("save copy")
    analyst.menu("copy hash")
    assert hashlib.sha256((tmp_path / "copy.jpg").read_bytes()).hexdigest() == QApplication.clipboard().text()
    analyst.will_pick(tmp_path / "view.png")
    analyst.menu("save view")
    assert Image.open(tmp_path / "view.png").width > 800

    analyst.click(pane.exhibit_button)
    analyst.click(analyst.window.toolbar.buttons["report"])
    analyst.qtbot.keyClicks(analyst.dialog().findChild(QPlainTextEdit), "The second sender hid a message.")
    analyst.will_pick(tmp_path / "report.pdf")
    analyst.answer("Save as")
    text = pdf_text(tmp_path / "report.pdf")
    assert "Exhibit 1" in text and "The second sender hid a message." in text and "bridge" not in text
    assert "All 5 files match" in analyst.dialog().text()
    analyst.answer("OK")
    for name in ("extract", "hand over"):
        analyst.will_pick(tmp_path / name)
        analyst.menu(name)
        analyst.answer("OK")
    assert [each.read_text() for each in (tmp_path / "extract").glob("*.txt")] == [MESSAGE]
    assert json.loads((tmp_path / "hand over/files.json").read_text())["files"][0]["status"] == "confirmed"
    assert {"payload saved", "copy saved", "view saved", "exhibit marked"} <= set(actions(case))
    assert fingerprint(chat.parent) == untouched


def test_the_same_by_keyboard_alone(analyst, case, chat, tmp_path):
    analyst.will_pick(case)
    analyst.press("Ctrl+N", "Return")
    analyst.will_pick(chat)
    analyst.press("Ctrl+Shift+I", "Return", "Ctrl+2")
    files = analyst.window.panels["Files"]
    assert files.table.hasFocus() and analyst.session.file.result.status == "confirmed"
    analyst.press("Down")
    assert not files.pane.finding.text.isVisible()
    analyst.press("Ctrl+F")
    analyst.type("jsteg")
    analyst.press("Return", "Ctrl+M")
    analyst.tab_to(files.pane.finding.text)
    assert files.pane.finding.text.toPlainText() == MESSAGE
    analyst.tab_to(files.pane.notes.note)
    analyst.type("Sent last")
    analyst.press("Ctrl+P")
    analyst.tab_to(analyst.button("recovered data"))
    analyst.will_pick(tmp_path / "report.pdf")
    analyst.press("Space", "Return")
    text = pdf_text(tmp_path / "report.pdf")
    assert all(each in text for each in ("Exhibit 1", "IMG-3.jpg", "Sent last", "at the bridge"))


def test_passphrases_open_a_payload_and_deep_search_asks_for_the_chosen_files(analyst, case, tmp_path, monkeypatch):
    add(case, write(tmp_path / "e", {"a/locked.jpg": LOCKED.read_bytes()}))
    analyst.open(case)
    files = analyst.tab("Files")
    asked = []
    with monkeypatch.context() as patch:  # a real search takes too long
        patch.setattr(analyst.session, "run", lambda workflow, arguments, done: asked.append((workflow, arguments[1])))
        analyst.menu("search files")
        analyst.menu("deep")
        analyst.answer("Search")
    assert [(workflow, each.search_files, each.deep) for workflow, each in asked] == [
        (deferred.analyse, {analyst.session.file.file.id}, False),
        (deferred.analyse, set(), True),
    ]
    analyst.menu("passphrases")
    analyst.will_pick(write(tmp_path, {"list.txt": f"wrong\r\n{KEY}\r\n".encode("utf-8-sig")}) / "list.txt")
    analyst.answer("Browse")
    analyst.answer("Try them")
    assert column(files.table, "Status") == ["Confirmed"] and files.pane.finding.save_button.isVisible()
    assert f"Passphrase: {KEY}" in files.pane.finding.account.toPlainText()
    analyst.will_pick(tmp_path / "e/a/payload.txt")
    analyst.click(files.pane.finding.save_button, errors=1)
    assert "inside the evidence" in analyst.errors.pop() and not (tmp_path / "e/a/payload.txt").exists()
    analyst.answer("OK")
    analyst.menu("close")
    assert not analyst.session.settings.passphrases


def test_a_taken_name_is_a_choice_and_the_preview_follows_the_options(analyst, case, tmp_path):
    add(case, write(tmp_path / "first", images("a/1.jpg", "b/2.jpg")))
    analyst.open(case)
    second = write(tmp_path / "second", images("a/3.jpg", "b/4.jpg", "c/5.jpg"))
    preview = analyst.drop(second)
    assert not any(each.isEnabled() for each in preview.buttons.values())
    analyst.choose(preview.owners, "list")
    analyst.will_pick(write(tmp_path, {"who.csv": b"path,person\na,x\nb,x\nc,y\n"}) / "who.csv")
    analyst.answer("Browse")
    assert (column(preview.people, "Person"), column(preview.people, "Files")) == (["x", "y"], ["2", "1"])
    analyst.choose(preview.owners, "layout")
    analyst.qtbot.keyClicks(preview.name, "-new")
    analyst.choose(preview.clash, "apart")
    assert column(preview.people, "Person") == ["a-new", "b (2)", "c"]
    analyst.answer("Import only")
    assert names(case) == ["a", "a-new", "b", "b (2)", "c"]

    preview = analyst.drop(write(tmp_path / "third", images("one.jpg")) / "one.jpg")
    analyst.choose(preview.owners, "one")
    analyst.qtbot.keyClicks(preview.one_person, "c")
    analyst.qtbot.waitUntil(lambda: preview.plan is not None, timeout=120_000)
    analyst.choose(preview.clash, "join")
    analyst.answer("Import only")
    assert [owner for path, owner in owners(case).items() if path.endswith("one.jpg")] == ["c"]
    analyst.menu("undo")
    analyst.answer("Undo the import")
    assert sorted(owners(case).values()) == names(case)


def test_manage_people_and_see_tampering(analyst, case, tmp_path):
    contents = images("a/1.jpg", "a/2.jpg", "a/3.jpg", "b/4.jpg")
    add(case, write(tmp_path / "e", contents))
    analyst.open(case)
    files, sidebar = analyst.tab("Files"), analyst.window.sidebar.table
    analyst.click_row(files.table, "File", "a/2.jpg")
    analyst.click_row(files.table, "File", "a/3.jpg", Qt.KeyboardModifier.ControlModifier)
    analyst.menu("give")
    analyst.qtbot.keyClicks(analyst.dialog().findChild(QLineEdit), "c")
    analyst.answer("Move")
    assert column(files.table, "Person") == ["a", "c", "c", "b"]
    analyst.menu("exclude")
    assert not analyst.button("Exclude").isEnabled()
    analyst.type("privileged")
    analyst.answer("Exclude")
    assert column(files.table, "Finding")[1:3] == ["Excluded: privileged."] * 2
    analyst.menu("include")

    analyst.click_row(sidebar, "Person", "c")
    analyst.press("F2")
    analyst.type("b")
    analyst.press("Return")
    assert names(case) == ["a", "b", "c"]
    analyst.answer("merge them")
    analyst.click_row(sidebar, "Person", "a")
    analyst.press("F2")
    analyst.type("first")
    analyst.press("Return")
    assert column(sidebar, "Person") == ["b", "first"] and column(files.table, "Person") == ["first"]
    analyst.menu("merge")
    assert analyst.dialog().findChild(QComboBox).currentData() == "b"
    analyst.answer("Merge")
    assert column(files.table, "Person") == ["b"] * 4

    analyst.will_pick(
        write(tmp_path, {"known.txt": hashlib.sha256(contents["b/4.jpg"]).hexdigest().encode()}) / "known.txt"
    )
    analyst.menu("known")
    analyst.answer("OK")
    assert [row.file.path for row in case_files(case) if row.file.excluded] == ["b/4.jpg"]
    sql(case, "UPDATE users SET name = 'forged'")
    analyst.menu("verify")
    assert analyst.dialog().text().startswith("Verification failed") and "edited outside" in analyst.dialog().text()


def test_a_note_stays_with_its_file_while_the_selection_moves(analyst, case, tmp_path):
    add(case, write(tmp_path / "e", images("a/1.jpg", "b/2.jpg")))
    analyst.open(case)
    files = analyst.tab("Files")
    for row, text in ((0, "one"), (1, "two"), (0, " more")):  # without waiting for any of it to be saved
        files.table.selectRow(row)
        files.pane.notes.note.moveCursor(files.pane.notes.note.textCursor().MoveOperation.End)
        analyst.qtbot.keyClicks(files.pane.notes.note, text)
    analyst.window.close()
    assert [row.note.note for row in case_files(case)] == ["one more", "two"]


def test_the_image_opens_on_the_rows_that_hold_the_message(analyst, practice):
    analyst.open(practice)
    files = analyst.tab("Files")
    analyst.qtbot.keyClicks(files.filter, "stegano")
    analyst.settle()
    image, finding = analyst.tab("Image"), analyst.session.file.findings[0]
    marked = image.main.overlay.image
    assert marked[0, 0] and 0 <= 3 * marked.sum() - 8 * finding.payload_bytes < 60 and "row 0" in image.caption.text()
    analyst.choose(image.layer, "bits")
    analyst.choose(image.channel, "Blue")
    stored = np.array(Image.open(analyst.session.file.file.place.file))
    assert np.array_equal(image.main.overlay.image, stored[..., 2] & 1)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_parts_and_marks_lie_where_the_turned_photo_has_them(case, tmp_path, orientation):
    exif, picture = Image.Exif(), photo(1, (300, 40), "RGB").resize((PART_SIZE + 60, 40))
    exif[0x0112] = orientation
    carrier = Image.open(io.BytesIO(stegano(picture, MESSAGE.encode())))
    data = encoded(carrier, exif=exif)
    add(case, write(tmp_path / "e", {"a/1.png": data}))
    with open_case(case) as opened:
        [file] = opened.files()
    shown = view_file.photo(case, file)
    assert len(shown.parts) == 2
    for corner, (left, top, width, height) in shown.parts.items():
        assert np.array_equal(
            view_file.planes(case, file, corner).rgb, shown.rgb[top : top + height, left : left + width]
        )
    marks = view_file.marks(case, file, run_checks(ImageFile(data)).findings[0])
    changed = (shown.rgb != np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(picture, exif=exif)))))).any(
        2
    )
    assert changed.any() and np.unpackbits(marks.packed, axis=1)[:, : shown.size[0]][changed].all()
