"""Tables of records, one a row. They show text as text, never as markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from mepesd_gui.gui.glossary import TERMS
from mepesd_gui.gui.widgets import copy, own_action, tip
from mepesd_gui.report.tables import visible

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_SHOWN_ROLES = frozenset((_Role.DisplayRole, _Role.ToolTipRole, _Role.TextAlignmentRole, _Role.DecorationRole))


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Any], str]
    key: Callable[[Any], Any] | None = None  # a column with its own sort key holds numbers
    term: str = ""
    width: int = 0  # in digits; 0 stretches
    colour: Callable[[Any], str | None] | None = None  # of a swatch before the text
    filtered: bool = True  # whether the filter looks at its words

    def padded(self, text: str) -> str:
        """So that a number does not run into the next column's text."""
        return f"{text}\N{EN SPACE}" if self.key else text

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return (Qt.AlignmentFlag.AlignRight if self.key else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter


class ColumnModel(QAbstractTableModel):
    """Shows one record a row."""

    def __init__(self, columns: Sequence[Column], parent: QWidget) -> None:
        super().__init__(parent)
        self.columns = columns

    def record(self, row: int) -> Any:
        """None while it is loading."""
        raise NotImplementedError

    def decoration(self, record: Any, column: Column) -> object:
        return QColor(colour) if column.colour and (colour := column.colour(record)) else None

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            column = self.columns[section]
            if role == _Role.DisplayRole:
                return column.padded(column.title)
            if role == _Role.TextAlignmentRole:
                return column.alignment
            if role == _Role.ToolTipRole and column.term:
                return tip(TERMS[column.term])
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _SHOWN_ROLES or (record := self.record(index.row())) is None:
            return None
        column = self.columns[index.column()]
        if role == _Role.TextAlignmentRole:
            return column.alignment
        if role == _Role.DecorationRole:
            return self.decoration(record, column)
        text = visible(column.text(record))
        return column.padded(text) if role == _Role.DisplayRole else text and tip(text)


class RecordModel(ColumnModel):
    """Sorts and filters in Python lists, which stays quick with many thousands of rows."""

    def __init__(self, columns: Sequence[Column], parent: QWidget) -> None:
        super().__init__(columns, parent)
        self._all: Sequence[Any] = ()
        self.shown: list[Any] = []
        self._filter, self._order = "", (-1, False)

    def set_records(self, records: Sequence[Any]) -> None:
        self.beginResetModel()
        self._all = records
        worded = [column.text for column in self.columns if column.filtered and not column.key]
        self.shown = [
            each
            for each in records
            if not self._filter or any(self._filter in text(each).casefold() for text in worded)
        ]
        if self._order[0] >= 0:
            column = self.columns[self._order[0]]
            self.shown.sort(key=column.key or (lambda each: column.text(each).casefold()), reverse=self._order[1])
        self.endResetModel()

    def set_filter(self, text: str) -> None:
        self._filter = text.casefold()
        self.set_records(self._all)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder)
        self.set_records(self._all)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def record(self, row: int) -> Any:
        return self.shown[row]


class Table(QTableView):
    def present(self, model: ColumnModel) -> None:
        self.setModel(model)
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
        for number, column in enumerate(model.columns):
            if column.width:
                self.setColumnWidth(number, column.width * self.fontMetrics().horizontalAdvance("0"))
            else:
                header.setSectionResizeMode(number, header.ResizeMode.Stretch)


class RecordTable(Table):
    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.records = RecordModel(columns, self)
        self.present(self.records)
        own_action(self, "Copy cell", self._copy_cell, copies=True)
        own_action(self, "Copy row", self._copy_row)

    def current(self) -> Any:
        index = self.currentIndex()
        return self.records.shown[index.row()] if index.isValid() else None

    def _copy_cell(self) -> None:
        if (record := self.current()) is not None:
            copy(visible(self.records.columns[self.currentIndex().column()].text(record)))

    def _copy_row(self) -> None:
        if (record := self.current()) is not None:
            copy("\t".join(visible(column.text(record)) for column in self.records.columns))
