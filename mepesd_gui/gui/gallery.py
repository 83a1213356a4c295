"""A user's images as thumbnails, loaded as they scroll into view."""

from collections import OrderedDict
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListView

from mepesd_gui.gui.jobs import Job
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import Index, tip
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.report.tables import visible
from mepesd_gui.workflows import deferred

_SIDE, _KEPT = 104, 600
_ROOT = QModelIndex()


class _Thumbnails(QAbstractListModel):
    def __init__(self, session: Session, view: QListView) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self.files: list[EvidenceFile] = []
        self._icons: OrderedDict[int, QIcon] = OrderedDict()
        self._faults: dict[int, str] = {}
        self._loading: dict[int, Job] = {}
        self._newest_first = count()
        blank = QPixmap(_SIDE, _SIDE)
        blank.fill(QColor(128, 128, 128, 40))
        self._blank = QIcon(blank)

    def reload(self) -> None:
        self.beginResetModel()
        for job in self._loading.values():
            job.abandon()
        self.files = self._session.detail.files if self._session.detail else []
        for cache in (self._icons, self._faults, self._loading):
            cache.clear()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.files)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, file = index.row(), self.files[index.row()]
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.DecorationRole):
            return None
        state = (
            self._faults.get(row)
            or file.not_analysed
            or ("not judged" if file.score is None else f"score {file.score:.1f}")
        )
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{visible(file.path.rpartition('/')[2])}\n{state}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{visible(file.path)}: {state}")
        if row not in self._icons and row not in self._faults and row not in self._loading and file.width:
            work = self._session.in_helper("thumbnails", deferred.thumbnail, file, 2 * _SIDE)
            self._loading[row] = self._session.thumbnails.start(
                work, partial(self._loaded, row), partial(self._failed, row), priority=next(self._newest_first)
            )
        return self._icons.get(row, self._blank)

    def _loaded(self, row: int, rgb: Array) -> None:
        del self._loading[row]
        self._icons[row] = QIcon(
            QPixmap.fromImage(
                QImage(rgb.tobytes(), rgb.shape[1], rgb.shape[0], 3 * rgb.shape[1], QImage.Format.Format_RGB888).copy()
            )
        )
        if len(self._icons) > _KEPT:
            self._icons.popitem(last=False)
        self._view.viewport().update()

    def _failed(self, row: int, error: BaseException) -> None:
        del self._loading[row]
        self._faults[row] = str(error)
        self._view.viewport().update()


class Gallery(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._thumbnails = session, _Thumbnails(session, self)
        self.setModel(self._thumbnails)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self.setGridSize(QSize(_SIDE + 18, _SIDE + 2 * self.fontMetrics().height() + 14))
        session.detail_changed.connect(self._thumbnails.reload)
        self.selectionModel().currentChanged.connect(self._chosen)
        self.activated.connect(self._open)

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self._session.select_file(self._thumbnails.files[index.row()])

    def _open(self, index: QModelIndex) -> None:
        self._chosen(index)
        self._session.panel_wanted.emit("Image")
