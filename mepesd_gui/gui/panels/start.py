"""The page shown while no case is open."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from mepesd_gui.gui.preferences import recent_cases
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import action_button, in_row, label
from mepesd_gui.records.evidence import printable


class StartPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.buttons = {
            name: action_button(text, actions[name])
            for name, text in (("new", "New case…"), ("open", "Open case…"), ("demo", "Try a practice case"))
        }
        for each in self.buttons.values():
            each.setMinimumHeight(42)
        self.recent, self._recent_title = QListWidget(), label("Recent cases", bold=True)
        self.recent.setMaximumHeight(170)
        self.recent.itemActivated.connect(self._open)
        column = QVBoxLayout()
        column.setSpacing(12)
        column.addStretch(2)
        column.addWidget(label("MEPESD", 2.6, bold=True))
        column.addWidget(label("Find which of many people hide data in the images they share.", 1.25))
        column.addLayout(in_row(*self.buttons.values()))
        column.addWidget(
            label("Or drop evidence here: folders, archives, chat exports or single images. It is only ever read.")
        )
        column.addWidget(
            label(
                "New here? The practice case has eight invented people, and a short tour shows which of them hid data."
            )
        )
        column.addWidget(self._recent_title)
        column.addWidget(self.recent)
        column.addStretch(3)
        layout = QHBoxLayout(self)
        layout.addStretch(1)
        layout.addLayout(column, 2)
        layout.addStretch(1)

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for path in recent_cases():
            QListWidgetItem(printable(path), self.recent).setData(Qt.ItemDataRole.UserRole, str(path))
        for widget in (self.recent, self._recent_title):
            widget.setVisible(self.recent.count() > 0)

    def _open(self, item: QListWidgetItem) -> None:
        if not self._session.busy:
            self._session.open(Path(item.data(Qt.ItemDataRole.UserRole)))
