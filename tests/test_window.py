"""Journeys through the real widgets. Only the system's file dialogs are replaced."""

import subprocess
import sys

import numpy as np
import pypdf
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QMessageBox
from samples import AWKWARD_NAMES, bows2_users, encoded, jpeg_users, photo, write

from mepesd_gui.case.file import open_case
from mepesd_gui.gui import app
from mepesd_gui.gui.window import MainWindow
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.workflows.demo import LEADS, PLANTED
from mepesd_gui.workflows.ranking import overview

LEFT = Qt.MouseButton.LeftButton


class Analyst:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        app.application()
        self.window = MainWindow()
        self.window.resize(1366, 720)
        self.window.show()
        self.session, self.errors = self.window.session, []
        self.session.failed.connect(self.errors.append)

    def settle(self, errors=0):
        self.qtbot.waitUntil(lambda: self.session.jobs.idle and self.session.writes.idle, timeout=240_000)
        assert len(self.errors) == errors, self.errors

    def click(self, widget, errors=0):
        assert widget.isEnabled() and widget.isVisible()
        self.qtbot.mouseClick(widget, LEFT)
        self.settle(errors)

    def will_pick(self, path):
        for name in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def tab(self, name):
        bar, panel = self.window.tabs.tabBar(), self.window.panels[name]
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(self.window.tabs.indexOf(panel)).center())
        self.settle()
        assert panel.isVisible()
        return panel

    def open(self, case):
        self.will_pick(case)
        self.click(self.window.panels["Start"].buttons["open"])
        return self.window.panels["Ranking"]

    def dialog(self):
        return next(each for each in self.window.findChildren(QDialog) if each.isVisible())

    def answer(self, text):
        self.click(next(each for each in self.dialog().buttons() if text in each.text()))

    def choose(self, box, value):
        assert box.findData(value) >= 0
        box.setCurrentIndex(box.findData(value))
        box.activated.emit(box.currentIndex())
        self.settle()

    def start_case(self, case, evidence):
        self.will_pick(case)
        self.click(self.window.panels["Start"].buttons["new"])
        self.dialog().accept()
        self.will_pick(evidence)
        ranking = self.window.panels["Ranking"]
        self.click(ranking.buttons["add"])
        return ranking


@pytest.fixture
def analyst(qtbot, monkeypatch):
    made = Analyst(qtbot, monkeypatch)
    yield made
    app.destroy(made.window)


def column(table, number):
    return [table.records.index(row, number).data() for row in range(table.records.rowCount())]


def test_open_a_case_and_rank(analyst, practice, tmp_path):
    ranking = analyst.open(practice)
    assert ranking.sentence.text().startswith("3 leads among 8 users")
    assert (column(ranking.table, 1)[2], column(ranking.table, 2)[2]) == (PLANTED, "Lead")
    ranking.table.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    assert column(ranking.table, 1)[-3] == PLANTED
    analyst.qtbot.keyClicks(ranking.filter, "lead")
    assert set(column(ranking.table, 1)) == LEADS
    analyst.choose(ranking.ranking, "mmd-clustering")
    assert analyst.session.overview.ranking == "mmd-clustering" and column(ranking.table, 2) == ["Lead"] * 3
    analyst.will_pick(tmp_path / "ranking")
    analyst.click(ranking.buttons["csv"])
    assert PLANTED in (tmp_path / "ranking.csv").read_text("utf-8-sig")
    assert "ranking exported" in column(analyst.tab("Log").table, 3)
    assert analyst.window.minimumSizeHint().width() <= 1366 and analyst.window.minimumSizeHint().height() <= 700


@pytest.mark.real_data
def test_from_folders_to_the_guilty_user(analyst, data, tmp_path):
    ranking = analyst.start_case(tmp_path / "case.mepesd", bows2_users(data, tmp_path / "e", 5, 25))
    analyst.click(ranking.buttons["analyse"])
    assert column(ranking.table, 1)[0] == "user-3"


def test_inspect_a_user_and_overlays(analyst, practice):
    analyst.open(practice)
    user = analyst.tab("User")
    assert (
        user.verdict.text().startswith("Lead")
        and len(user.score_plot.listDataItems()) == len(user.vote_plot.listDataItems()) == 2
    )
    analyst.qtbot.keyClicks(user.notes, "Ask for the originals")
    image = analyst.tab("Image")
    assert overview(practice).rows[0].user.notes == "Ask for the originals"
    first, layers = analyst.session.file, image.inspection.layers
    assert layers["changes"].any() and layers["true"][layers["changes"] != 0].mean() > layers["true"].mean()
    assert (
        np.array_equal(image.views["difference"].overlay.image, layers["estimated"] - layers["true"])
        and "MAE" in image.errors.text()
    )
    image.opacity.setValue(30)
    assert image.views["true"].overlay.opacity() == pytest.approx(0.3)
    image.views["true"].hovered.emit(5, 7)
    assert f"true {layers['true'][5, 7]:.3f}" in image.readout.text()
    image.views["true"].box.scaleBy((0.25, 0.25))
    image.views["true"].box.sigRangeChangedManually.emit((True, True))
    assert image.views["image"].box.viewRect().height() == pytest.approx(
        image.views["true"].box.viewRect().height(), rel=0.02
    )
    analyst.choose(image.method, "uerd" if first.format == "JPEG" else "hill")
    assert not np.allclose(image.inspection.layers["true"], layers["true"])
    analyst.window.activateWindow()
    analyst.qtbot.waitUntil(analyst.window.isActiveWindow)
    analyst.qtbot.keyClick(image, Qt.Key.Key_Right)
    analyst.settle()
    assert analyst.session.file.score <= first.score and analyst.session.file != first


def test_overlays_follow_a_turned_jpeg_and_a_changed_file_is_not_shown(analyst, tmp_path):
    picture, exif = Image.new("RGB", (203, 117), "grey"), Image.Exif()
    picture.paste(photo(2, (70, 50), "RGB"))
    exif[0x0112] = 6  # the busy top-left corner is shown top right
    root = write(tmp_path / "e", {"u/a.jpg": encoded(picture, "JPEG", exif=exif), "u/b.jpg": encoded(picture, "JPEG")})
    analyst.start_case(tmp_path / "case.mepesd", root)
    image = analyst.tab("Image")
    for name in ("true", "estimated"):
        shown = image.views[name].overlay.image
        assert (
            shown.shape == image.inspection.rgb.shape[:2] == (203, 117)
            and shown[:70, -50:].mean() > 5 * shown[100:].mean()
        )
    (root / "u/b.jpg").write_bytes(encoded(photo(), "JPEG"))
    analyst.session.step_file(1)
    analyst.settle()
    assert "changed since import" in image.readout.text() and image.views["image"].picture.image is None


def test_export_the_pdf(analyst, practice, tmp_path):
    ranking = analyst.open(practice)
    analyst.click(ranking.buttons["report"])
    analyst.will_pick(tmp_path / "report.pdf")
    analyst.answer("With images")
    assert f"Lead: {PLANTED}" in "".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages)
    assert "All 224 files match" in analyst.dialog().text()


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
    analyst.choose(panel.domain, "jpeg")
    assert "40 files" in panel.estimate.text()
    analyst.qtbot.mouseClick(panel.start_button, LEFT)
    analyst.qtbot.waitUntil(lambda: "Describing" in analyst.window.status.text(), timeout=120_000)
    analyst.click(panel.stop_button)
    assert not model_library.saved_folders()
    analyst.click(panel.resume_button)
    assert "with the current one" in panel.outcome.text() and model_library.in_use() == ModelSet()
    assert all(plot.listDataItems() for plot in panel.plots.values())
    analyst.click(panel.adopt_button)
    analyst.tab("Ranking")
    analyst.click(ranking.buttons["analyse"])
    with open_case(tmp_path / "case.mepesd") as case:
        assert (
            case.results.runs()[-1].models["detector-jpeg"]
            == model_library.in_use().sha256("detector-jpeg")
            != ModelSet().sha256("detector-jpeg")
        )
    assert column(ranking.table, 0) == ["1", "2", "3"]


def test_run_a_calibration_and_rank_with_its_detector(analyst, practice, tmp_path):
    ranking = analyst.open(practice)
    panel = analyst.tab("Calibration")
    assert len(panel.power_plot.listDataItems()) == 7
    panel.covers.edit.setText(
        str(write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(30)}))
    )
    for payload, box in panel.payloads.boxes.items():
        box.setChecked(payload == 0.5)
    analyst.click(panel.run_button)
    assert len(panel.error_plot.listDataItems()) == 4 and "independent keys" in panel.title.text()
    analyst.choose(panel.kind, "F_CC")
    analyst.click(panel.save_button)
    analyst.tab("Ranking")
    analyst.choose(ranking.detector, "spam")
    analyst.answer("Run it now")
    assert (
        analyst.session.overview.detector == "spam"
        and {row.user.name for row in analyst.session.overview.leads} == LEADS
    )


def test_a_dropped_folder_of_awkward_names_stays_text(analyst, tmp_path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(jpeg_users(tmp_path / "e", AWKWARD_NAMES, 1)))])
    analyst.will_pick(tmp_path / "case.mepesd")
    analyst.window.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    analyst.settle()
    table = analyst.window.sidebar.table
    assert set(column(table, 1)) == set(AWKWARD_NAMES)
    cell = table.records.index(column(table, 1).index("<b>x"), 1)
    analyst.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(cell).center())
    assert "&lt;b&gt;x" in cell.data(Qt.ItemDataRole.ToolTipRole)
    for name in ("User", "Image"):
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


def test_the_theme_reaches_the_plots(analyst):
    analyst.window.menu_actions["dark theme"].trigger()
    QApplication.processEvents()
    assert analyst.window.panels["Ranking"].plot.backgroundBrush().color().lightness() < 60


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
