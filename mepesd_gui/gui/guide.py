"""The guide, read from the installed program. Nothing is fetched from anywhere."""

from importlib.resources import files
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from mepesd_gui.gui.widgets import button, in_row

_WIDTH = 860  # of the pictures


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(str(files("mepesd_docs") / "images" / QUrl(name).fileName()))
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(round(_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Guide(QDialog):
    """It stays open beside the window, so that its steps can be followed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The examiner's guide")
        self.pages = _Pages(openLinks=False)
        self.pages.document().setDocumentMargin(12)
        self.pages.anchorClicked.connect(self._open)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addLayout(in_row(button("Back", self.pages.backward), None, button("Close", self.close)))
        self.resize(_WIDTH + 80, 680)
        self.pages.setFocus()
        self._open(QUrl("guide.md"))

    def _open(self, link: QUrl) -> None:
        """Only the other installed pages can be opened."""
        page = files("mepesd_docs") / link.fileName()
        if link.isRelative() and page.name.endswith(".md") and page.is_file():
            self.pages.setSource(QUrl.fromLocalFile(str(page)))
