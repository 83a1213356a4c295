"""Make the pictures in docs/images from the practice case:  xvfb-run python docs/make_screenshots.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest

from mepesd_gui.gui import app
from mepesd_gui.gui.theme import apply_theme

IMAGES = Path(__file__).resolve().parent / "images"


def capture(window, panel, name):
    window.show_panel(panel)
    QTest.qWait(300)
    while not (window.session.jobs.idle and window.session.thumbnails.idle):
        QTimer.singleShot(50, (loop := QEventLoop()).quit)
        loop.exec()
    QTest.qWait(200)
    window.grab().save(str(IMAGES / f"{name}.png"))


with tempfile.TemporaryDirectory() as folder:
    os.environ["MEPESD_DATA"] = folder
    os.chdir(folder)
    IMAGES.mkdir(exist_ok=True)
    app.application()
    apply_theme("light")
    window = app.MainWindow()
    window.resize(1366, 720)
    window.show()
    capture(window, "Start", "start")
    window.commands.demo()
    for panel in ("Ranking", "User", "Image"):
        capture(window, panel, panel.lower())
    calibration, training = window.panels["Calibration"], window.panels["Training"]
    for panel in (calibration, training):
        panel.covers.edit.setText("practice-evidence")
    calibration.run_button.click()
    capture(window, "Calibration", "calibration")
    apply_theme("dark")
    training.domain.setCurrentIndex(training.domain.findData("jpeg"))
    training.start_button.click()
    capture(window, "Training", "training")
    app.destroy(window)
