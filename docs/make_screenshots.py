"""Make the pictures in docs/images from the practice case:  xvfb-run python docs/make_screenshots.py

With --every FOLDER, it also saves every picture there in both themes, to look them over after a change.
"""

import argparse
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog

from mepesd_gui.gui import app, dialogs
from mepesd_gui.gui.import_preview import ImportPreview
from mepesd_gui.gui.theme import apply_theme
from mepesd_gui.workflows.demo import JSTEG_USER, PLANTED, STEGANO_USER

IMAGES = Path(__file__).resolve().parent / "images"
IN_THE_GUIDE = ("import", "ranking", "files", "image", "person", "training", "calibration")
DARK = ("training",)


def settle(window):
    quiet = 0
    while quiet < 3:  # painting asks for more
        QTimer.singleShot(60, (loop := QEventLoop()).quit)
        loop.exec()
        quiet = quiet + 1 if window.session.settled else 0


def tour(window, evidence):
    """Yields each picture's name once the window shows it."""
    session, panels, actions = window.session, window.panels, window.menu_actions

    def show(panel, person=None):
        if person:
            session.select_user(next(row for row in session.overview.rows if row.user.name == person))
        window.show_panel(panel)
        settle(window)

    yield "start"
    window.commands.cases.demo()
    yield "ranking"
    show("Files", STEGANO_USER)
    actions["exhibit"].trigger()
    panels["Files"].pane.notes.tags.setText("message")
    panels["Files"].pane.notes.note.setPlainText("Ask for the original photo.")
    session.about_to_leave.emit()
    yield "files"
    show("Image")
    yield "image"
    show("Person", JSTEG_USER)
    yield "person-carriers"
    session.step_file(not session.file.findings[0].span)
    show("Image")
    yield "image-bytes"
    show("Files")
    for name, page in reversed(panels["Files"].pane.pages.items()):
        panels["Files"].pane.tabs.setCurrentWidget(page)
        yield f"files-{name.lower()}"
    show("Person", PLANTED)
    yield "person"
    show("Image")
    yield "image-evidence"
    panels["Image"].compare.click()
    yield "image-maps"
    show("Log")
    yield "log"
    dialogs.present(ImportPreview(window, session, Path("new.mepesd"), [evidence], print), "Add evidence")
    yield "import"
    for name in ("report", "passphrases", "settings", "guide"):
        actions[name].trigger()
        yield name
    for name in ("Calibration", "Training"):
        panels[name].covers.edit.setText(evidence.name)
    show("Calibration")
    for payload, box in panels["Calibration"].payloads.boxes.items():
        box.setChecked(payload in (0.1, 0.3, 0.5))
    panels["Calibration"].run_button.click()
    yield "calibration"
    show("Training")
    panels["Training"].start_button.click()
    yield "training"


def main(folder, every):
    os.environ.setdefault("MEPESD_DATA", folder)
    os.chdir(os.environ["MEPESD_DATA"])
    if every:
        every.mkdir(parents=True, exist_ok=True)
    app.application()
    window = app.MainWindow()
    window.resize(1280, 720)
    window.show()
    for name in tour(window, Path("practice-evidence")):
        for theme in ("dark", "light"):
            apply_theme(theme)
            settle(window)
            shown = next((each for each in window.findChildren(QDialog) if each.isVisible()), window)
            if every:
                shown.grab().save(str(every / f"{name}-{theme}.png"))
            if name in IN_THE_GUIDE and (name in DARK) == (theme == "dark"):
                shown.grab().save(str(IMAGES / f"{name}.png"))
        if shown is not window:
            shown.reject()
    app.destroy(window)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=lambda text: Path(text).resolve(), metavar="FOLDER")
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary, parser.parse_args().every)
