"""Small widgets that the panels share. All of them show text as text, never as markup."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QTableView,
    QWidget,
)

from mepesd_gui.gui.glossary import TERMS
from mepesd_gui.report.tables import visible

Widget = TypeVar("Widget", bound=QWidget)
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML with the text escaped."""
    return f"<qt>{escape(text)}</qt>"


def explained(widget: Widget, term: str) -> Widget:
    widget.setToolTip(tip(TERMS[term]))
    return widget


def label(text: str = "", scale: float = 1.0, bold: bool = False, wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(40)  # a long name must not widen the window
    font = made.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    made.setFont(font)
    return made


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.clicked.connect(lambda: clicked())
    return made


def action_button(text: str, action: QAction) -> QPushButton:
    """A button that does what a menu item does, and is enabled when that is."""
    made = button(text, action.trigger)
    action.enabledChanged.connect(made.setEnabled)
    return made


def choice(options: Mapping[Any, str]) -> QComboBox:
    made = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    fill(made, options)
    return made


def fill(box: QComboBox, options: Mapping[Any, str], chosen: object = None) -> None:
    """Replace the options without signalling a change."""
    blocked = box.blockSignals(True)
    box.clear()
    for value, text in options.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    box.blockSignals(blocked)


def in_row(*parts: QWidget | str | None) -> QHBoxLayout:
    """Strings become labels, and None a stretch."""
    row = QHBoxLayout()
    for part in parts:
        row.addStretch() if part is None else row.addWidget(label(part, wrap=False) if isinstance(part, str) else part)
    return row


def search_box(hint: str, changed: Callable[[str], None]) -> QLineEdit:
    box = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    box.textChanged.connect(changed)
    return box


class FolderField(QWidget):
    def __init__(self, hint: str) -> None:
        super().__init__()
        self.edit = QLineEdit(placeholderText=hint)
        row = in_row(self.edit, button("Browse…", self._browse))
        row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(row)

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Choose a folder", self.edit.text()):
            self.edit.setText(chosen)

    def path(self) -> Path | None:
        return Path(self.edit.text()).expanduser() if self.edit.text() else None


class Column:
    def __init__(
        self,
        title: str,
        text: Callable[[Any], str],
        key: Callable[[Any], Any] | None = None,
        term: str = "",
        width: int = 0,
    ) -> None:
        """A column with its own sort key holds numbers. Width 0 stretches."""
        self.title, self.text, self.key, self.term, self.width = title, text, key, term, width


class RecordModel(QAbstractTableModel):
    """Sorts and filters in Python lists, which stays quick with many thousands of rows."""

    def __init__(self, columns: Sequence[Column], colour: Callable[[Any, int], str | None], parent: QWidget) -> None:
        super().__init__(parent)
        self._columns, self._colour = columns, colour
        self._all: Sequence[Any] = ()
        self.shown: list[Any] = []
        self._filter, self._order = "", (-1, False)

    def set_records(self, records: Sequence[Any]) -> None:
        self.beginResetModel()
        self._all = records
        worded = [column.text for column in self._columns if not column.key]
        self.shown = [
            each
            for each in records
            if not self._filter or any(self._filter in text(each).casefold() for text in worded)
        ]
        if self._order[0] >= 0:
            column = self._columns[self._order[0]]
            self.shown.sort(key=column.key or (lambda each: column.text(each).casefold()), reverse=self._order[1])
        self.endResetModel()

    def set_filter(self, text: str) -> None:
        self._filter = text.casefold()
        self.set_records(self._all)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder)
        self.set_records(self._all)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            column = self._columns[section]
            if role == Qt.ItemDataRole.DisplayRole:
                return column.title
            if role == Qt.ItemDataRole.ToolTipRole and column.term:
                return tip(TERMS[column.term])
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        record, column = self.shown[index.row()], self._columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return visible(column.text(record))
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(visible(column.text(record)))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if column.key else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Qt.ItemDataRole.DecorationRole and (colour := self._colour(record, index.column())):
            return QColor(colour)
        return None


class RecordTable(QTableView):
    def __init__(self, columns: Sequence[Column], colour: Callable[[Any, int], str | None] = lambda *_: None) -> None:
        super().__init__()
        self.records = RecordModel(columns, colour, self)
        self.setModel(self.records)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setIconSize(QSize(10, 10))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        for number, column in enumerate(columns):
            if column.width:
                self.setColumnWidth(number, column.width * self.fontMetrics().horizontalAdvance("0"))
            else:
                header.setSectionResizeMode(number, header.ResizeMode.Stretch)
