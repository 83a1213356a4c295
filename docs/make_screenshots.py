"""Make the pictures in docs/images from a practice case:  xvfb-run python docs/make_screenshots.py

The case is cut from those of the demo's photographs that show nobody. The links come from a made-up chat.
With --every FOLDER, it also saves every picture there in both themes, to look them over after a change.
"""

import argparse
import os
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog

from mepesd_gui.embedding import tool_formats
from mepesd_gui.gui import app, dialogs
from mepesd_gui.gui.import_preview import ImportPreview
from mepesd_gui.gui.theme import apply_theme
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import deferred
from mepesd_gui.workflows.demo import JSTEG_USER, MESSAGE, PLANTED, SAMPLE_PHOTOS, STEGANO_USER
from mepesd_gui.workflows.import_evidence import import_evidence

IMAGES = Path(__file__).resolve().parent / "images"
IN_THE_GUIDE = ("import", "ranking", "files", "image", "person", "training", "calibration", "links")
DARK = ("training",)
PORTRAITS = ("astronaut.png", "camera.png")
LOCKED_CARRIERS = IMAGES.parents[1] / "tests/fixtures/jpeg_carriers"


def photos_of_nobody(folder):
    folder.mkdir(exist_ok=True)
    for name in set(SAMPLE_PHOTOS) - set(PORTRAITS):
        shutil.copy(files("skimage") / "data" / name, folder)
    return folder


def linked_case(path, photos):
    """A chat whose senders share a message, a passphrase and an original."""
    first, second, third = sorted(photos.glob("*.jpg"), key=lambda each: -each.stat().st_size)[:3]
    message, chat = MESSAGE, Path("Group chat")
    sent = [
        ("user-1", "jpg", (LOCKED_CARRIERS / "stegpy-jpeg-key.jpg").read_bytes()),
        ("user-2", "jpg", (LOCKED_CARRIERS / "outguess-key.jpg").read_bytes()),
        ("user-2", "jpg", tool_formats.jsteg(first.read_bytes(), message)),
        ("user-3", "jpg", tool_formats.jsteg(second.read_bytes(), message)),
        ("user-4", "png", tool_formats.stegano(Image.open(third), message)),
        ("user-5", "jpg", third.read_bytes()),
    ]
    chat.mkdir(exist_ok=True)
    lines = ["[13/03/2021, 09:00:00] user-1: The password is sunshine1"]
    for number, (sender, kind, data) in enumerate(sent, 1):
        (chat / f"{number}.{kind}").write_bytes(data)
        lines.append(f"[{13 + number}/03/2021, 1{number}:30:00] {sender}: <attached: {number}.{kind}>")
    (chat / "_chat.txt").write_text("\n".join(lines))
    import_evidence(path, [chat], Monitor())
    return path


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
    window.commands.cases.practise(Path("practice.mepesd").resolve(), photos_of_nobody(Path("photos")))
    settle(window)
    window.tour.hide()
    yield "ranking"
    show("Files", STEGANO_USER)
    actions["exhibit"].trigger()
    panels["Files"].pane.notes.tags.setText("text")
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
    chat = linked_case(Path("chat.mepesd").resolve(), evidence / "user-1")
    session.run(deferred.analyse, (chat, AnalysisSettings(searches=0)), lambda _: session.open(chat))
    settle(window)
    show("Links")
    panels["Links"].links.selectRow(0)
    yield "links"
    panels["Links"].tabs.setCurrentIndex(1)
    yield "links-timeline"
    show("Files", "user-5")
    panels["Files"].pane.tabs.setCurrentWidget(panels["Files"].pane.pages["Original"])
    yield "files-changed-copy"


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
