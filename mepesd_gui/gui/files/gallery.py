"""A person's files as thumbnails. Carriers come first, and are framed."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mepesd_gui.gui.files.browser import Browser
from mepesd_gui.gui.files.model import FileModel
from mepesd_gui.gui.files.thumbnails import SIDE, Thumbnails
from mepesd_gui.gui.files.words import STATUS_COLOURS, finding_line
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, Index
from mepesd_gui.records.file_query import FileQuery
from mepesd_gui.records.results import CONFIRMED, NOTHING_FOUND, SUSPECTED, FileRow
from mepesd_gui.report.file_tables import STATUS_WORDS
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import decimal

_MARGIN = 5
_WIDEST_CAPTION = "Suspected, 888.8"


def caption(row: FileRow) -> str:
    status, score = row.standing, row.result.score
    if score is None or status not in (NOTHING_FOUND, SUSPECTED):
        return STATUS_WORDS[status]
    return f"{'Suspected,' if status == SUSPECTED else 'score'} {decimal(score, 1)}"


def _in_words(row: FileRow) -> str:
    return ": ".join(filter(None, (row.file.path, STATUS_WORDS[row.standing], finding_line(row))))


class _Tile(QStyledItemDelegate):
    """Only the name may be shortened, never the caption under it."""

    def __init__(self, gallery: "Gallery", thumbnails: Thumbnails) -> None:
        super().__init__(gallery)
        self._gallery, self._thumbnails = gallery, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = self._gallery.fontMetrics()
        width = max(SIDE, metrics.horizontalAdvance(_WIDEST_CAPTION))
        return QSize(width + 2 * _MARGIN, SIDE + 2 * metrics.height() + 3 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (row := self._gallery.files.record(index.row())) is None:
            return
        whole, metrics, palette = option.rect, self._gallery.fontMetrics(), self._gallery.palette()
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        picture = QRect(whole.left() + (whole.width() - SIDE) // 2, whole.top() + _MARGIN, SIDE, SIDE)
        painter.save()
        if selected:
            painter.fillRect(whole, palette.highlight())
        self._thumbnails.of(row.file).paint(painter, picture)
        if row.result.status in (CONFIRMED, SUSPECTED):
            painter.setPen(QPen(QColor(STATUS_COLOURS[row.result.status]), 4, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(picture)
        if row.note.exhibit:
            badge = QRect(picture.left(), picture.top(), SIDE, metrics.height())
            painter.fillRect(badge, QColor(0, 0, 0, 170))
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, f"Exhibit {row.note.exhibit}")
        name = visible(row.file.path.rpartition("/")[2])
        name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, whole.width() - 2 * _MARGIN)
        state = "Cannot be shown" if row.file.id in self._thumbnails.faults and not row.findings else caption(row)
        painter.setPen((palette.highlightedText() if selected else palette.text()).color())
        painter.drawText(whole.adjusted(0, SIDE + 2 * _MARGIN, 0, 0), Qt.AlignmentFlag.AlignHCenter, f"{name}\n{state}")
        painter.restore()


class Gallery(QListView):
    def __init__(self, session: Session, thumbnails: Thumbnails, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.files = FileModel(session, thumbnails, [Column("File", _in_words)], self)
        self.setModel(self.files)
        self.setItemDelegate(_Tile(self, thumbnails))
        self.setAccessibleName("This person's files")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(1000)
        self.setUniformItemSizes(True)
        self._browser = Browser(session, self, self.files, thumbnails, actions, self._query)
        session.user_changed.connect(self._browser.reload)

    def _query(self) -> FileQuery | None:
        return FileQuery(user_id=self._session.row.user.id) if self._session.row else None
