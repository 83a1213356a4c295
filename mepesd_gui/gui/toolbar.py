"""The commands of an examination, in their order."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from mepesd_gui.gui.icons import icon

_TEXTS = {
    "add": "Add evidence",
    "analyse": "Analyse",
    "deep": "Search deeper",
    "passphrases": "Passphrases",
    "verify": "Verify",
    "report": "Report",
}


class Toolbar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._actions = actions
        self.buttons: dict[str, QToolButton] = {}
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(18, 18))
        for name, text in _TEXTS.items():
            action = actions[name]
            action.setIconText(text)
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{action.text().replace('&', '').rstrip('…')} ({action.shortcut().toString()})")
            self.addAction(action)
            assert isinstance(made := self.widgetForAction(action), QToolButton)
            self.buttons[name] = made
        kinds = QMenu(self)
        kinds.addActions([actions["add"], actions["add files"]])
        self.buttons["add"].setMenu(kinds)
        self.buttons["add"].setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self._paint_icons()

    def _paint_icons(self) -> None:
        for name in self.buttons:
            self._actions[name].setIcon(icon(name, self.palette().buttonText().color()))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._paint_icons()
