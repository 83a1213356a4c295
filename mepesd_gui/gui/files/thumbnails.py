"""Small pictures of files, made one at a time for whatever is on screen."""

from collections import OrderedDict
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap

from mepesd_gui.gui.jobs import describe_error
from mepesd_gui.gui.session import Session
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.workflows import deferred

SIDE = 104
_PIXELS = 2 * SIDE  # for screens of high density
_KEPT = 400  # several screenfuls, in 70 MB


def _square(image: QImage | None) -> QIcon:
    """So that captions line up whatever the picture's shape."""
    square = QPixmap(_PIXELS, _PIXELS)
    square.fill(QColor(128, 128, 128, 0 if image else 40))
    if image:
        image = image.scaled(_PIXELS, _PIXELS, Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(square) as painter:
            painter.drawImage((_PIXELS - image.width()) // 2, (_PIXELS - image.height()) // 2, image)
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)  # never tinted
    return icon


class Thumbnails(QObject):
    """There is no queue: each arrival repaints the views, which ask again for what they still lack."""

    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._loading = session, False
        self._icons: OrderedDict[str | None, QIcon] = OrderedDict()  # by hash
        self.faults: dict[int, str] = {}  # by file
        self._blank = _square(None)
        session.case_changed.connect(self.faults.clear)

    def of(self, file: EvidenceFile) -> QIcon:
        if file.sha256 in self._icons:
            self._icons.move_to_end(file.sha256)
            return self._icons[file.sha256]
        if file.width and file.id not in self.faults and not self._loading:
            self._loading = True
            done, failed = partial(self._loaded, file), partial(self._failed, file)
            self._session.fetch_in("thumbnails", "thumbnail", deferred.thumbnail, (file, _PIXELS), done, failed)
        return self._blank

    def _loaded(self, file: EvidenceFile, rgb: Array) -> None:
        data, (height, width) = rgb.tobytes(), rgb.shape[:2]
        self._icons[file.sha256] = _square(QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888))
        if len(self._icons) > _KEPT:
            self._icons.popitem(last=False)
        self._loading = False
        self.arrived.emit()

    def _failed(self, file: EvidenceFile, error: BaseException) -> None:
        self.faults[file.id] = describe_error(error)
        self._loading = False
        self.arrived.emit()
