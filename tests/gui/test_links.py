"""From a chat export to the passphrase in it, the link between its senders and the report, in the real window."""

import numpy as np
import pytest
from PySide6.QtWidgets import QPlainTextEdit

from mepesd_gui.cli.main import main
from mepesd_gui.embedding.tool_formats import appended_archive
from tests.gui.test_examination import pdf_text
from tests.support import FIXTURES
from tests.support.analyst import LEFT, column
from tests.support.importing import packed
from tests.support.pairs import SIZE, in_jpeg
from tests.support.samples import encoded, photo, write

KEY = "sunshine1"
LOCKED, UNSEEN = (
    (FIXTURES / "jpeg_carriers" / name).read_bytes() for name in ("stegpy-jpeg-key.jpg", "outguess-key.jpg")
)


@pytest.fixture
def case(tmp_path):
    return tmp_path / "case.mepesd"


def analyse(analyst, case, evidence):
    analyst.will_pick(case)
    analyst.drop(evidence)
    analyst.answer("Import and analyse")


def page(analyst, name):
    pane = analyst.window.panels["Files"].pane
    bar = pane.tabs.tabBar()
    analyst.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(list(pane.pages).index(name)).center())
    analyst.settle()
    return pane


def report(analyst, out, *included):
    analyst.click(analyst.window.toolbar.buttons["report"])
    for each in included:
        analyst.tab_to(analyst.button(each))
        analyst.press("Space")
    analyst.will_pick(out)
    analyst.answer("Save as")
    analyst.answer("OK")
    return pdf_text(out)


def test_from_a_dropped_chat_through_its_passphrase_to_the_link_and_the_report(analyst, case, tmp_path, capsys):
    """Ana's file shows that it is locked. Ben's shows nothing at all until the same passphrase is tried on it."""
    said = ["Ana: How was the <b>trip</b>?", f"Ben: Lovely. Same as before: {KEY}.", "Ana: Our view <attached: 1.jpg>"]
    said += ["Cy: <attached: 2.jpg>", "Ben: <attached: 3.jpg>"]
    transcript = "\n".join(f"[31/12/2020, 23:5{minute}:00] {line}" for minute, line in enumerate(said))
    files = {"_chat.txt": transcript, "1.jpg": LOCKED, "2.jpg": encoded(photo(2, mode="RGB"), "JPEG"), "3.jpg": UNSEEN}
    analyse(analyst, case, write(tmp_path / "e", {"Group.zip": packed(files)}) / "Group.zip")

    links = analyst.tab("Links")
    assert list(links.graph.graph.people) == ["Ana", "Ben"] and "Ana and Ben are each tied" in links.headline.text()
    [hub] = (each for each in links.graph.graph.hubs if each.kind == "key")
    analyst.qtbot.mouseClick(links.graph, LEFT, pos=links.graph.place_of(hub).center().toPoint())
    assert links.links.current()[1].kind == "key" and column(links.files, "Person") == ["Ana", "Ben"]
    ben = links.graph.place_of(links.graph.graph.people["Ben"]).center().toPoint()
    analyst.qtbot.mouseClick(links.graph, LEFT, pos=ben)
    assert links.filter.text() == "Ben" and column(links.links, "Link") == ["Same payload", "Same key"]
    links.tabs.setCurrentIndex(1)
    assert column(links.sent, "By") == ["Ana", "Ben"]
    links.timeline.repaint()
    analyst.qtbot.mouseClick(
        links.timeline, LEFT, pos=links.timeline.place_of(links.sent.records.shown[0][1]).toPoint()
    )
    analyst.tab_to(links.sent)
    analyst.press("Return")

    pane = page(analyst, "Finding")
    assert analyst.session.file.user == "Ana" and pane.finding.text.isVisible() and pane.finding.text.toPlainText()
    assert "came from a message by Ben" in pane.finding.account.toPlainText()
    assert "“Our view”" in pane.finding.context.text() and "Same key: Ben" in pane.finding.context.text()
    lines = page(analyst, "Chat").chat.toPlainText().splitlines()
    assert "<b>trip</b>" in lines[0] and KEY in lines[1] and lines[2].endswith("Ana:  [this file] Our view")
    assert set(column(page(analyst, "Links").ties, "Person")) == {"Ben"}

    out = tmp_path / "out"
    out.mkdir()
    text = report(analyst, out / "report.pdf")
    assert "Same key" in text and "Ana and Ben" in text and "A message by Ben" in text and KEY not in text
    analyst.will_pick(out / "hand over")
    analyst.menu("hand over")
    analyst.answer("OK")
    for command in ("links", "files", "rank"):
        assert main([command, str(case)]) == main([command, str(case), "--json"]) == 0
    written = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert len(written) > 5 and not any(KEY.encode() in each for each in written)
    assert KEY not in "".join([*capsys.readouterr(), *column(analyst.tab("Log").table, "Detail")])
    assert KEY in report(analyst, tmp_path / "with.pdf", "passphrases")


def test_a_lock_an_archive_and_an_original_in_the_files_tab(analyst, case, tmp_path):
    cover = encoded(photo(1, SIZE, "RGB"), "JPEG")
    archive = appended_archive(encoded(photo(2, mode="RGB"), "JPEG"), "<i>plans.csv", b"a,b")
    steggy = (FIXTURES / "pixel_carriers/steggy-passphrase.png").read_bytes()
    files = {"ana/locked.png": steggy, "ana/zip.jpg": archive, "ana/copy.jpg": in_jpeg(cover), "ben/first.jpg": cover}
    analyse(analyst, case, write(tmp_path / "e", files))
    panel = analyst.tab("Files")
    finding = panel.pane.finding

    analyst.click_row(panel.table, "File", "ana/zip.jpg")
    assert finding.members.isVisible() and column(finding.members, "Name") == ["<i>plans.csv"]
    assert not finding.passphrases_button.isVisible()

    analyst.click_row(panel.table, "File", "ana/copy.jpg")
    assert finding.context.text() == "Its original: ben."
    side_by_side = page(analyst, "Original").comparison
    assert side_by_side.titles[0].text() == "Original: first.jpg"
    images = [each.image for each in side_by_side.pictures]
    assert [(each.width(), each.height()) for each in images] == [SIZE] * 3
    assert 0 < (np.frombuffer(images[2].constBits(), np.uint8)[::3] == 255).mean() < 1
    analyst.click(side_by_side.enlarge_button)
    analyst.answer("Close")

    page(analyst, "Finding")
    analyst.click_row(panel.table, "File", "ana/locked.png")
    assert "no word that was gathered from the case opens it" in finding.lock_words.text()
    analyst.click(finding.passphrases_button)
    analyst.qtbot.keyClicks(analyst.dialog().findChild(QPlainTextEdit), KEY)
    analyst.answer("Try them")
    assert finding.text.isVisible() and not finding.passphrases_button.isVisible()
    analyst.press("Ctrl+F")
    analyst.type(max(finding.text.toPlainText().split(), key=len).upper())
    assert column(panel.table, "File") == ["ana/locked.png"]
