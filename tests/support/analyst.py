"""Drives the real window as a person would. Only the system's file dialogs are replaced."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog

from mepesd_gui.gui import app
from mepesd_gui.gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton


def column(table, title):
    model = table.model()
    number = [each.title for each in model.columns].index(title)
    return [model.index(row, number).data().strip() for row in range(model.rowCount())]


class Analyst:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        app.application()
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.session, self.errors, self.suggested = self.window.session, [], None
        self.session.failed.connect(self.errors.append)

    def settle(self, errors=0):
        for _ in range(2):  # painting may ask for more
            self.qtbot.waitUntil(lambda: self.session.settled, timeout=480_000)
            QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.session.settled, timeout=480_000)
        assert len(self.errors) == errors, self.errors

    def click(self, widget, errors=0):
        assert widget.isEnabled() and widget.isVisible()
        self.qtbot.mouseClick(widget, LEFT)
        self.settle(errors)

    def click_row(self, table, title, text, modifier=Qt.KeyboardModifier.NoModifier):
        cell = table.model().index(column(table, title).index(text), 0)
        self.qtbot.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(cell).center())
        self.settle()

    def menu(self, name, errors=0):
        assert self.window.menu_actions[name].isEnabled()
        self.window.menu_actions[name].trigger()
        self.settle(errors)

    def _focus(self):
        front = self.dialog() or self.window
        front.activateWindow()  # the job of a window manager
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is front)
        return QApplication.focusWidget() or front

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self._focus(), QKeySequence(key))
            self.settle()

    def type(self, text):
        QTest.keyClicks(self._focus(), text)
        self.settle()

    def tab_to(self, widget):
        for _ in range(40):
            if self._focus() is widget:
                return
            self.press("Tab")
        raise AssertionError("Tab never reaches it")

    def will_pick(self, path):
        def save_as(parent, title, suggested, kinds):
            self.suggested = suggested
            return str(path), ""

        self.monkeypatch.setattr(QFileDialog, "getSaveFileName", save_as)
        self.monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        self.monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def drop(self, path):
        dropped = QMimeData()
        dropped.setUrls([QUrl.fromLocalFile(str(path))])
        self.window.dropEvent(
            QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier)
        )
        self.settle()
        return self.dialog()

    def tab(self, name):
        bar, panel = self.window.tabs, self.window.panels[name]
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(list(self.window.panels).index(name)).center())
        self.settle()
        assert panel.isVisible()
        return panel

    def open(self, case):
        self.will_pick(case)
        self.click(self.window.panels["Start"].buttons["open"])
        return self.window.panels["Ranking"]

    def dialog(self):
        return next((each for each in reversed(self.window.findChildren(QDialog)) if each.isVisible()), None)

    def button(self, text):
        return next(
            each for each in self.dialog().findChildren(QAbstractButton) if text in each.text().replace("&", "")
        )

    def answer(self, text, errors=0):
        self.click(self.button(text), errors)

    def choose(self, box, value):
        assert box.findData(value) >= 0
        box.setCurrentIndex(box.findData(value))
        box.activated.emit(box.currentIndex())
        self.settle()

    def start_case(self, case, evidence):
        self.will_pick(case)
        self.click(self.window.panels["Start"].buttons["new"])
        self.answer("OK")
        self.will_pick(evidence)
        ranking = self.window.panels["Ranking"]
        self.click(ranking.buttons["add"])
        self.answer("Import only")
        return ranking
