"""The main window: menus, the list of users, the tabs and the status bar."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QProgressBar, QSizePolicy, QSplitter, QTabWidget, QWidget

from mepesd_gui.gui import dialogs, menus
from mepesd_gui.gui.commands import Commands
from mepesd_gui.gui.panels.calibration import CalibrationPanel
from mepesd_gui.gui.panels.image import ImagePanel
from mepesd_gui.gui.panels.log import LogPanel
from mepesd_gui.gui.panels.ranking import RankingPanel
from mepesd_gui.gui.panels.sidebar import Sidebar
from mepesd_gui.gui.panels.start import StartPanel
from mepesd_gui.gui.panels.training import TrainingPanel
from mepesd_gui.gui.panels.user import UserPanel
from mepesd_gui.gui.preferences import preferences, recent_cases, remember_case
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.theme import THEMES, apply_theme
from mepesd_gui.gui.widgets import button, label
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.progress import Progress

_CASE_TABS = ("Ranking", "User", "Image", "Log")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.commands = Commands(self, session)
        self.menu_actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, menus.Condition]] = []
        self._shown_case: Path | None = None
        self._build_menus()

        self.panels: dict[str, QWidget] = {
            "Start": StartPanel(session, self.menu_actions),
            "Ranking": RankingPanel(session, self.menu_actions),
            "User": UserPanel(session),
            "Image": ImagePanel(session),
            "Calibration": CalibrationPanel(session),
            "Training": TrainingPanel(session),
            "Log": LogPanel(session),
        }
        self.tabs, self.sidebar, self._splitter = QTabWidget(documentMode=True), Sidebar(session), QSplitter()
        for name, panel in self.panels.items():
            self.tabs.addTab(panel, name)
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([290, 1000])
        self.setCentralWidget(self._splitter)

        self.status, self._bar = label(wrap=False), QProgressBar(textVisible=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar.setMaximumWidth(220)
        self.cancel_button = button("Cancel", session.cancel)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self._bar)
        self.statusBar().addPermanentWidget(self.cancel_button)

        session.case_changed.connect(self._on_case)
        session.busy_changed.connect(self._on_busy)
        session.progressed.connect(self._on_progress)
        session.said.connect(self.status.setText)
        session.failed.connect(partial(dialogs.message, self, warning=True))
        session.features_needed.connect(self.commands.offer_features)
        session.panel_wanted.connect(self.show_panel)
        self.setAcceptDrops(True)
        self.resize(1300, 700)
        for key, restore in (("geometry", self.restoreGeometry), ("splitter", self._splitter.restoreState)):
            if isinstance(saved := preferences().value(key), QByteArray):
                restore(saved)
        self._on_case()
        self._on_busy()

    def _build_menus(self) -> None:
        made = {}
        for title, items in menus.menu_table(self.commands, self.session, self.close).items():
            made[title] = self.menuBar().addMenu(title)
            for item in items:
                if item is None:
                    made[title].addSeparator()
                    continue
                action = self.menu_actions[item.name] = made[title].addAction(item.text)
                action.setShortcut(item.shortcut)
                action.triggered.connect(lambda _=False, run=item.run: run())
                self._conditions.append((action, item.enabled))
        self._recent = QMenu("Open r&ecent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        self._conditions.append((made["&File"].insertMenu(self.menu_actions["demo"], self._recent), menus.idle))
        view, themes = made["&View"], QActionGroup(self)
        for number, name in enumerate(("Ranking", "User", "Image", "Calibration", "Training", "Log"), 1):
            action = view.addAction(name, partial(self.show_panel, name))
            action.setShortcut(f"Ctrl+{number}")
            self._conditions.append((action, menus.has_case if name in _CASE_TABS else menus.always))
        view.addSeparator()
        for name in THEMES:
            action = self.menu_actions[f"{name} theme"] = themes.addAction(
                view.addAction(f"{name.capitalize()} theme", partial(self._set_theme, name))
            )
            action.setCheckable(True)
            action.setChecked(name == preferences().value("theme", "system"))

    def _set_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        apply_theme(name)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_cases():
            self._recent.addAction(printable(path).replace("&", "&&"), partial(self.session.open, path))

    def show_panel(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.panels[name])

    def _update_actions(self) -> None:
        for action, enabled in self._conditions:
            action.setEnabled(enabled(self.session))

    def _on_case(self) -> None:
        case = self.session.overview
        for number, name in enumerate(self.panels):
            self.tabs.setTabVisible(
                number, case is None if name == "Start" else case is not None or name not in _CASE_TABS
            )
        self.sidebar.setVisible(case is not None)
        marks = f"{' (practice case)' * case.practice}{' (read-only)' * case.read_only}" if case else ""
        self.setWindowTitle(
            f"{printable(case.path.stem).replace('[*]', '[*][*]')}{marks} – MEPESD" if case else "MEPESD"
        )
        if case is None or case.path != self._shown_case:
            self._shown_case = case.path if case else None
            self.show_panel("Ranking" if case else "Start")
            if case:
                remember_case(case.path)
        self._update_actions()

    def _on_busy(self) -> None:
        self._bar.setRange(0, 0)
        self._bar.setVisible(self.session.busy)
        self.cancel_button.setVisible(self.session.busy)
        self.status.setText("Starting" if self.session.busy else "")
        self._update_actions()

    def _on_progress(self, progress: Progress) -> None:
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
        self.status.setText(str(progress))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.session.busy and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would tell the source to delete the evidence
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if paths:
            self.session.open(paths[0]) if paths[0].suffix == ".mepesd" else self.commands.add_evidence(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        if self.sidebar.isVisible():
            preferences().setValue("splitter", self._splitter.saveState())
        self.hide()
        self.session.shut_down()
        event.accept()
