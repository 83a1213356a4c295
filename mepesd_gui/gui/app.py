"""Start and end the application."""

import gc
import os
import signal
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from mepesd_gui.gui.preferences import preferences
from mepesd_gui.gui.theme import apply_theme
from mepesd_gui.gui.window import MainWindow
from mepesd_gui.records.errors import MepesdError


def application() -> QApplication:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise MepesdError("There is no display to open the window on. The commands in `mepesd --help` need none.")
    existing = QApplication.instance()
    app = existing if isinstance(existing, QApplication) else QApplication(["mepesd"])
    app.setApplicationName("MEPESD")
    app.setDesktopFileName("mepesd")
    app.setWindowIcon(QIcon(str(files("mepesd_resources") / "mepesd.svg")))
    app.setStyle("Fusion")
    apply_theme(str(preferences().value("theme", "system")))
    return app


def destroy(window: MainWindow) -> None:
    """A plot that is still alive when Python exits can crash it."""
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def run(case: Path | None, practice: bool = False, photos: Path | None = None) -> int:
    """With `practice`, the case is a practice case, which is built from `photos` unless it exists."""
    app = application()
    window = MainWindow()
    window.show()
    gc.freeze()  # full collections would walk Qt's many wrappers, and stall the window
    if practice:
        window.commands.cases.practise(case, photos)
    elif case:
        window.session.open(case)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, app.quit))
    heartbeat = QTimer(window, interval=250)  # Python handles signals only while it runs
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    status = app.exec()
    destroy(window)
    return status
