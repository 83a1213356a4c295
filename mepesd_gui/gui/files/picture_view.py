"""A picture that a worker has decoded, as large as its pane allows."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mepesd_gui.records.arrays import Array


class PictureView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.words = ""
        self.setAccessibleName(name)

    def show_picture(self, rgb: Array | None, words: str) -> None:
        """`words` stand in for a picture that is not there."""
        self.image, self.words = None, words
        if rgb is not None:
            data, (height, width) = rgb.tobytes(), rgb.shape[:2]
            self.image = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.words)
                return
            fitted = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            place = QRect(0, 0, fitted.width(), fitted.height())
            place.moveCenter(self.rect().center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, fitted.width() < self.image.width())
            painter.drawImage(place, self.image)
