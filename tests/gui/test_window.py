"""Journeys through the real widgets. The examiner's own job is in test_examination."""

import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from mepesd_gui.case.file import open_case
from mepesd_gui.gui.files.gallery import caption
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.experiments import CALIBRATION_METHODS, FEATURE_KINDS, CalibrationGrid, GridPoint
from mepesd_gui.workflows.demo import JSTEG_USER, LEADS, PLANTED
from mepesd_gui.workflows.ranking import overview
from tests.support.analyst import LEFT, column
from tests.support.samples import AWKWARD_NAMES, bows2_users, encoded, jpeg_users, photo, write


def test_open_a_case_and_rank(analyst, practice, tmp_path):
    ranking = analyst.open(practice)
    table = ranking.table
    assert ranking.sentence.text().startswith("3 of the 8 people") and not analyst.window.sidebar.isVisible()
    assert [column(table, title)[2] for title in ("Person", "Verdict", "Checks")] == [PLANTED, "Lead", "Clean"]
    assert column(table, "Checks")[:2] == ["Found"] * 2 and "in every JPEG" in ranking.power.text()
    table.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    assert column(table, "Person")[-3] == PLANTED
    analyst.qtbot.keyClicks(ranking.filter, "lead")
    assert set(column(table, "Person")) == LEADS
    analyst.choose(ranking.ranking, "mmd-clustering")
    assert analyst.session.overview.ranking == "mmd-clustering" and column(table, "Verdict") == ["Lead"] * 3
    assert "second opinion" in ranking.power.text() and "compares JPEGs" in ranking.power.text()
    analyst.choose(ranking.domain, "grey")
    assert "compares lossless grey" in ranking.power.text()
    analyst.will_pick(tmp_path / "ranking")
    analyst.menu("csv")
    assert PLANTED in (tmp_path / "ranking.csv").read_text("utf-8-sig")
    assert "ranking exported" in column(analyst.tab("Log").table, "Action")
    assert analyst.window.minimumSizeHint().width() <= 1280 and analyst.window.minimumSizeHint().height() <= 700


def test_sort_and_filter_the_files_of_the_whole_case(analyst, practice):
    analyst.click(analyst.open(practice).buttons["confirmed"])
    files = analyst.window.panels["Files"]
    table = files.table
    assert table.isVisible() and set(column(table, "Status")) == {"Confirmed"}
    assert set(column(table, "Person")) == LEADS - {PLANTED}
    analyst.choose(files.subset, "")
    analyst.choose(files.family, "j-uniward")
    assert table.model().record(0).user == PLANTED and files.count.text().startswith("224 files: ")
    analyst.tab_to(table)
    analyst.press("Ctrl+End")  # far beyond the rows that were read
    assert analyst.session.file.file.id == files.files.ids[-1] and analyst.session.file.file.format == "PNG"
    analyst.click_row(analyst.window.sidebar.table, "Person", JSTEG_USER)
    assert files.only_person.isChecked() and set(column(table, "Person")) == {JSTEG_USER}
    analyst.qtbot.keyClicks(files.filter, "ZIP archive")
    analyst.settle()
    pane, [finding] = files.pane, analyst.session.file.findings
    assert len(files.files.ids) == 1 and column(pane.finding.members, "Name") == ["payments.csv"]
    pane.tabs.setCurrentWidget(pane.pages["Structure"])
    analyst.settle()
    assert [bool(each) for each in column(pane.structure, "Finding")][-2:] == [False, True]
    assert "Luminance table" in column(pane.properties, "Property")
    pane.tabs.setCurrentWidget(pane.pages["Hex"])
    analyst.settle()
    assert pane.hex.marked == finding.span and 0 <= finding.span[0] - pane.hex.first_shown < 400
    image = analyst.tab("Image")
    assert image.hex.isVisible() and image.hex.data[slice(*image.hex.marked)].startswith(b"PK")
    analyst.tab("Files")
    analyst.qtbot.keyClicks(files.filter, " no such thing")
    analyst.settle()
    assert analyst.session.file is None and not analyst.window.menu_actions["exhibit"].isEnabled()


@pytest.mark.real_data
def test_from_folders_to_the_guilty_user(analyst, data, tmp_path):
    ranking = analyst.start_case(tmp_path / "case.mepesd", bows2_users(data, tmp_path / "e", 5, 25))
    analyst.click(ranking.buttons["analyse"])
    assert column(ranking.table, "Person")[0] == "user-3"


def test_inspect_a_person_and_overlays(analyst, practice):
    analyst.click_row(analyst.open(practice).table, "Person", PLANTED)
    person = analyst.tab("Person")
    assert person.verdict.text().startswith("Lead") and caption(person.gallery.files.record(0)) != "Confirmed"
    others, own, again = (bars.opts["height"] for bars in person.votes.plot.listDataItems())
    assert others[:2].sum() > 75 and others[-1] < 5 and own[:2].sum() < 25 and again[-1] > own[-1]
    assert len(person.scores.plot.listDataItems()) == 2
    assert person.votes.plot.legend.geometry().bottom() <= person.votes.plot.getViewBox().geometry().top()
    analyst.tab_to(person.notes.note)
    analyst.type("Ask for the originals")
    analyst.press("Tab")
    assert not person.notes.note.hasFocus()
    image = analyst.tab("Image")
    assert overview(practice).rows[2].user.notes == "Ask for the originals"
    first, computed = analyst.session.file, image.main.shown.values
    assert computed.shape == (32, 32) and not image.beside.isVisible() and "would hide" in image.caption.text()
    analyst.choose(image.layer, "changes")
    assert np.corrcoef(image.main.shown.values.ravel(), computed.ravel())[0, 1] > 0.6
    analyst.click(image.compare)
    assert image.method.currentData() == analyst.session.row.result.family and "clean photo" in image.caption.text()
    assert np.array_equal(image.beside.overlay.image, computed) and "MAE" in image.errors.text()
    assert image.main.shown.scale == image.beside.shown.scale == image.legend.scale
    image.opacity.setValue(30)
    assert image.beside.overlay.opacity() == pytest.approx(0.3)
    image.beside.hovered.emit(45, 70)
    assert f"computed {computed[5, 8]:.2f}" in image.readout.text()
    image.beside.box.scaleBy((0.25, 0.25))
    image.beside.box.sigRangeChangedManually.emit((True, True))
    zoomed = image.beside.box.viewRect().height()
    assert image.main.box.viewRect().height() == pytest.approx(zoomed, rel=0.02)
    analyst.press("+")
    assert image.main.box.viewRect().height() < 0.8 * zoomed
    analyst.choose(image.method, "uerd")
    assert not np.allclose(image.beside.shown.values, computed) and image.method.findData("steghide") < 0
    analyst.press("Right")
    assert analyst.session.file.result.score <= first.result.score and analyst.session.file != first


def test_overlays_follow_a_turned_jpeg_and_a_changed_file_is_not_shown(analyst, tmp_path):
    picture, exif = Image.new("RGB", (203, 117), "grey"), Image.Exif()
    picture.paste(photo(2, (70, 50), "RGB"))
    exif[0x0112] = 6  # the busy top-left corner is shown top right
    root = write(tmp_path / "e", {"u/a.jpg": encoded(picture, "JPEG", exif=exif), "u/b.jpg": encoded(picture, "JPEG")})
    analyst.start_case(tmp_path / "case.mepesd", root)
    image = analyst.tab("Image")
    analyst.click(image.compare)
    for view in (image.main, image.beside):
        shown = view.overlay.image
        assert shown.shape == (26, 15) and image.photo.rgb.shape[:2] == (203, 117)
        assert shown[:9, -6:].mean() > 5 * shown[13:].mean()
    (root / "u/b.jpg").write_bytes(encoded(photo(), "JPEG"))
    analyst.press("Right")
    assert "changed since import" in image.caption.text() and image.main.picture.image is None
    assert image.beside.picture.image is None


def test_retrain_stop_resume_and_analyse_with_the_new_model(analyst, tmp_path):
    ranking = analyst.start_case(tmp_path / "case.mepesd", jpeg_users(tmp_path / "e"))
    analyst.window.menu_actions["retrain"].trigger()
    panel = analyst.window.panels["Training"]
    panel.covers.edit.setText(
        str(
            write(
                tmp_path / "covers",
                {f"{number}.jpg": encoded(photo(number, (176, 176), "RGB"), "JPEG") for number in range(40)},
            )
        )
    )
    analyst.settle()
    assert panel.domain.currentData() == "jpeg" and "40 files" in panel.estimate.text()
    analyst.qtbot.mouseClick(panel.start_button, LEFT)
    analyst.qtbot.waitUntil(lambda: bool(panel.plots["loss"].listDataItems()), timeout=240_000)
    analyst.click(panel.stop_button)
    assert not model_library.saved_folders()
    analyst.click(panel.resume_button)
    assert "with the model that was in use" in panel.outcome.text() and model_library.in_use() == ModelSet()
    assert all(plot.listDataItems() for plot in panel.plots.values()) and "may rise" in panel.about_curves.text()
    worse = "measured worse" in panel.outcome.text()
    analyst.click(panel.adopt_button)
    assert (analyst.dialog() is not None) == worse
    if worse:
        analyst.answer("Use the worse")
    analyst.tab("Ranking")
    analyst.click(ranking.buttons["analyse"])
    with open_case(tmp_path / "case.mepesd") as case:
        assert (
            case.results.runs()[-1].models["detector-jpeg"]
            == model_library.in_use().sha256("detector-jpeg")
            != ModelSet().sha256("detector-jpeg")
        )
    assert column(ranking.table, "Rank") == ["1", "2", "3"]


def test_run_a_calibration_and_rank_with_its_detector(analyst, practice, tmp_path):
    ranking = analyst.open(practice)
    panel = analyst.tab("Calibration")
    assert len(panel.power.plot.listDataItems()) == 7 and "would have been detected" in panel.power.amounts.text()
    panel.pages.setCurrentWidget(panel.experiment)
    panel.covers.edit.setText(
        str(write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(30)}))
    )
    for payload, box in panel.payloads.boxes.items():
        box.setChecked(payload == 0.5)
    analyst.click(panel.run_button)
    assert len(panel.error_plot.listDataItems()) == 4 and "independent keys" in panel.title.text()
    assert panel.conclusion.text().startswith("Embedding again ")
    analyst.choose(panel.kind, "F_CC")
    analyst.click(panel.save_button)
    analyst.tab("Ranking")
    analyst.choose(ranking.detector, "spam")
    analyst.answer("Run it now")
    assert (
        analyst.session.overview.detector == "spam"
        and {row.user.name for row in analyst.session.overview.leads} == LEADS
    )


def test_the_grid_shows_each_pairs_gain_and_concludes(analyst):
    cells = product(CALIBRATION_METHODS, CALIBRATION_METHODS, (True, False), (True, False), FEATURE_KINDS)
    helped = ("hugo", "mg", True, False, "F_CC")
    points = [GridPoint(*cell, 0.4, 0.2 if cell == helped else 0.3, 0.01) for cell in cells]
    panel = analyst.tab("Calibration")
    panel.show_grid(CalibrationGrid(100, 10, points))
    assert "no clear difference" in panel.conclusion.text() and not panel.save_button.isEnabled()
    panel.grid_table.setCurrentCell(1, 2)
    assert panel.grid_table.currentItem().text() == "+10.0 points"
    assert "helps" in panel.conclusion.text() and "20.0% of images wrong, against 30.0%" in panel.conclusion.text()
    analyst.choose(panel.training, False)
    assert panel.grid_table.currentItem().text() == "+0.0 points"


def test_a_dropped_folder_of_awkward_names_stays_text(analyst, tmp_path):
    analyst.will_pick(tmp_path / "case.mepesd")
    assert set(column(analyst.drop(jpeg_users(tmp_path / "e", AWKWARD_NAMES, 1)).people, "Person")) == {*AWKWARD_NAMES}
    analyst.answer("Import only")
    table = analyst.window.panels["Ranking"].table
    assert set(column(table, "Person")) == set(AWKWARD_NAMES) and set(column(table, "Verdict")) == {"Awaiting analysis"}
    analyst.click_row(table, "Person", "<b>x")
    assert "&lt;b&gt;x" in table.currentIndex().siblingAtColumn(1).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;x" in analyst.tab("Files").table.currentIndex().data(Qt.ItemDataRole.ToolTipRole)
    for name in ("Person", "Image"):
        showing = [each for each in analyst.tab(name).findChildren(QLabel) if "<b>x" in each.text()]
        assert showing and all(each.textFormat() == Qt.TextFormat.PlainText for each in showing)


def test_a_workers_error_becomes_a_message(analyst, tmp_path):
    ranking = analyst.start_case(tmp_path / "case.mepesd", jpeg_users(tmp_path / "e"))
    model_library.adopt(tmp_path / "gone")
    analyst.click(ranking.buttons["analyse"], errors=1)
    assert (
        isinstance(analyst.dialog(), QMessageBox)
        and "is missing" in analyst.dialog().text()
        and ranking.buttons["analyse"].isEnabled()
    )


def test_the_theme_reaches_the_plots_and_leaves_their_scale(analyst):
    plot = analyst.tab("Training").plots["loss"]
    plot.curve([1, 2], [0.2, 0.4], "", 0)
    QApplication.processEvents()
    analyst.menu("dark theme")
    assert plot.backgroundBrush().color().lightness() < 60 and plot.getAxis("left").autoSIPrefixScale == 1


def test_f1_opens_the_guide_with_its_pictures(analyst):
    analyst.press("F1")
    pages = analyst.dialog().pages
    pictures = re.findall(r"!\[.*\]\((.+)\)", Path(pages.source().toLocalFile()).read_text("utf-8"))
    assert "exhibit" in pages.toPlainText() and pictures
    assert not any(pages.loadResource(2, each).isNull() for each in pictures)


_CLOSE_MID_RUN = """
import sys
from PySide6.QtCore import QTimer
from mepesd_gui.cli.main import main
from mepesd_gui.gui import app

def drive():
    window = next(each for each in application.topLevelWidgets() if isinstance(each, app.MainWindow))
    if "Analysing" in window.status.text():
        print("closing")
        window.close()
    else:
        window.menu_actions["analyse"].trigger()
        QTimer.singleShot(20, drive)

application = app.application()
QTimer.singleShot(0, drive)
sys.exit(main([sys.argv[1]]))
"""


def test_closing_in_the_middle_of_a_run_exits_cleanly(mepesd, tmp_path):
    mepesd("import", tmp_path / "case.mepesd", jpeg_users(tmp_path / "e", images=40))
    done = subprocess.run(
        [sys.executable, "-c", _CLOSE_MID_RUN, tmp_path / "case.mepesd"], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout) == (0, "closing\n") and "Traceback" not in done.stderr
    with open_case(tmp_path / "case.mepesd") as case:
        assert case.results.runs()[-1].status in ("stopped", "running")
