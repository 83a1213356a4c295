"""The main window: menus, the toolbar, the list of people, the tabs and the status bar."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QProgressBar,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from mepesd_gui.gui import dialogs, menus
from mepesd_gui.gui.commands import Commands
from mepesd_gui.gui.files.thumbnails import Thumbnails
from mepesd_gui.gui.panels.calibration import CalibrationPanel
from mepesd_gui.gui.panels.files import FilesPanel
from mepesd_gui.gui.panels.image import ImagePanel
from mepesd_gui.gui.panels.links import LinksPanel
from mepesd_gui.gui.panels.log import LogPanel
from mepesd_gui.gui.panels.person import PersonPanel
from mepesd_gui.gui.panels.ranking import RankingPanel
from mepesd_gui.gui.panels.sidebar import Sidebar
from mepesd_gui.gui.panels.start import StartPanel
from mepesd_gui.gui.panels.training import TrainingPanel
from mepesd_gui.gui.plots import Plot
from mepesd_gui.gui.preferences import preferences, recent_cases, remember_case
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.theme import THEMES, apply_theme
from mepesd_gui.gui.toolbar import Toolbar
from mepesd_gui.gui.tour import TourBar
from mepesd_gui.gui.widgets import button, in_row, label, own_action
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.progress import Progress

_TABS = ("Ranking", "Files", "Person", "Image", "Links", "Calibration", "Training", "Log")
_CASE_TABS = ("Ranking", "Files", "Person", "Image", "Links", "Log")
_SIDEBAR_TABS = ("Files", "Person", "Image")
_SAID_MILLISECONDS = 12_000  # after which a remark in the status bar would be stale


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.commands = Commands(self, session)
        self.menu_actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, menus.Condition]] = []
        self._shown_case: Path | None = None
        self._build_menus()

        actions, thumbnails = self.menu_actions, Thumbnails(session, self)
        self._files = FilesPanel(session, thumbnails, actions)
        self._files.pane.finding.save_wanted.connect(self.commands.files.save_payload)
        self.panels: dict[str, QWidget] = {
            "Start": StartPanel(session, actions),
            "Ranking": RankingPanel(session, actions),
            "Files": self._files,
            "Person": PersonPanel(session, thumbnails, actions),
            "Image": ImagePanel(session, actions),
            "Links": LinksPanel(session),
            "Calibration": CalibrationPanel(session),
            "Training": TrainingPanel(session),
            "Log": LogPanel(session),
        }
        self.tabs, self._pages = QTabBar(documentMode=True, expanding=False, drawBase=False), QStackedWidget()
        self.tabs.setUsesScrollButtons(False)
        self.toolbar, self.sidebar, self._splitter = Toolbar(actions), Sidebar(session, actions), QSplitter()
        for name, panel in self.panels.items():
            self.tabs.addTab(name)
            self._pages.addWidget(panel)
            for plot in panel.findChildren(Plot):
                own_action(plot, "Save this plot…", partial(self.commands.files.save_view, plot, name))
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(self._pages)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([240, 1040])
        self.setCentralWidget(centre := QWidget())
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top := in_row(self.tabs, None, self.toolbar))
        top.setContentsMargins(9, 0, 6, 0)
        self.tour = TourBar(session)
        layout.addWidget(self.tour)
        layout.addWidget(self._splitter, 1)
        self.tabs.currentChanged.connect(self._on_tab)

        self.status, self._bar = label(wrap=False), QProgressBar(textVisible=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar.setMaximumWidth(220)
        self.cancel_button = button("Cancel", session.cancel)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self._bar)
        self.statusBar().addPermanentWidget(self.cancel_button)
        self._expiry = QTimer(self, singleShot=True, interval=_SAID_MILLISECONDS)
        self._expiry.timeout.connect(self.status.clear)

        session.case_changed.connect(self._on_case)
        session.busy_changed.connect(self._on_busy)
        session.progressed.connect(self._on_progress)
        session.said.connect(self._say)
        session.files_wanted.connect(lambda: self.show_panel("Files"))
        for changed in (session.user_changed, session.file_changed, session.note_changed, session.chosen_changed):
            changed.connect(self._update_actions)
        session.failed.connect(partial(dialogs.message, self, warning=True))
        session.features_needed.connect(self.commands.analysis.offer_features)
        session.panel_wanted.connect(self.show_panel)
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        for key, restore in (("geometry", self.restoreGeometry), ("sidebar", self._splitter.restoreState)):
            if isinstance(saved := preferences().value(key), QByteArray):
                restore(saved)
        self._on_case()
        self._on_tab()
        self._on_busy()

    def _build_menus(self) -> None:
        made = {}
        for title, items in menus.menu_table(self.commands, self.session, self._save_view, self.close).items():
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
        for number, name in enumerate(_TABS, 1):
            action = view.addAction(name, partial(self.show_panel, name))
            action.setShortcut(f"Ctrl+{number}")
            self._conditions.append((action, menus.has_case if name in _CASE_TABS else menus.always))
        find = view.addAction("&Find a file", self._find)
        find.setShortcut("Ctrl+F")
        self._conditions.append((find, menus.has_case))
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
        self.tabs.setCurrentIndex(list(self.panels).index(name))
        self.panels[name].setFocus()

    @property
    def _tab(self) -> str:
        return list(self.panels)[self.tabs.currentIndex()]

    def _on_tab(self) -> None:
        self.sidebar.setVisible(self._tab in _SIDEBAR_TABS)
        self._pages.setCurrentWidget(self.panels[self._tab])

    def _find(self) -> None:
        self.show_panel("Files")
        self._files.filter.setFocus()
        self._files.filter.selectAll()

    def _save_view(self) -> None:
        self.commands.files.save_view(self.panels[self._tab], self._tab)

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self._expiry.start()

    def _update_actions(self) -> None:
        for action, enabled in self._conditions:
            action.setEnabled(enabled(self.session))

    def _on_case(self) -> None:
        case = self.session.overview
        for number, name in enumerate(self.panels):
            self.tabs.setTabVisible(
                number, case is None if name == "Start" else case is not None or name not in _CASE_TABS
            )
        self.tabs.updateGeometry()
        marks = f"{' (practice case)' * case.practice}{' (read-only)' * case.read_only}" if case else ""
        self.setWindowTitle(
            f"{printable(case.path.stem).replace('[*]', '[*][*]')}{marks} – MEPESD" if case else "MEPESD"
        )
        if case is None or case.path != self._shown_case:
            self._shown_case = case.path if case else None
            self._files.show_subset("")
            self.status.clear()
            self.show_panel("Ranking" if case else "Start")
            if case:
                remember_case(case.path)
        self._update_actions()

    def _on_busy(self) -> None:
        self._bar.setRange(0, 0)
        self._bar.setVisible(self.session.busy)
        self.cancel_button.setVisible(self.session.busy)
        self._expiry.stop()
        self.status.setText("Starting" if self.session.busy else "")
        self._update_actions()

    def _on_progress(self, progress: Progress) -> None:
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
        self._expiry.stop()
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
            is_case = paths[0].suffix == ".mepesd"
            self.session.open(paths[0]) if is_case else self.commands.cases.add_evidence(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        preferences().setValue("sidebar", self._splitter.saveState())
        self.hide()
        self.session.shut_down()
        event.accept()
