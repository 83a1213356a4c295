"""The files that a query selects. Only their ids are held; the rows on screen are read as they are needed."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from mepesd_gui.gui.files.thumbnails import Thumbnails
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import ROOT, Column, ColumnModel, Index
from mepesd_gui.records.file_query import FileQuery, FileSelection
from mepesd_gui.records.results import FileRow
from mepesd_gui.workflows.files import files_with, query_files

_PAGE = 150  # rows read at once: more than a screenful
_KEPT = 3000


class FileModel(ColumnModel):
    """The first column shows the thumbnail."""

    selected = Signal()  # the query has been answered
    rows_arrived = Signal()

    def __init__(self, session: Session, thumbnails: Thumbnails, columns: Sequence[Column], view: QWidget) -> None:
        super().__init__(columns, view)
        self._session, self._thumbnails = session, thumbnails
        self.ids: list[int] = []
        self.counts: dict[str, int] = {}
        self._path: Path | None = None
        self._rows: dict[int, FileRow | None] = {}  # by id; None if the case no longer holds it
        self._outdated: dict[int, FileRow | None] = {}  # shown until they are read again, so that nothing flickers
        self._reading = False
        self._purposes = f"files for {id(self)}", f"rows for {id(self)}"

    def select(self, query: FileQuery | None) -> None:
        case = self._session.overview
        self._session.forget(self._purposes[0])
        if (path := case.path if case and query else None) != self._path:
            self._path = path
            self._replace(FileSelection())
            self._outdated = {}
        if path and query:
            self._session.fetch(self._purposes[0], lambda _: query_files(path, query, _PAGE), self._answered)

    def _answered(self, selection: FileSelection) -> None:
        self._replace(selection)
        self.selected.emit()

    def _replace(self, selection: FileSelection) -> None:
        self._session.forget(self._purposes[1])
        self._outdated, self._rows = self._rows, {row.file.id: row for row in selection.first_rows}
        self.counts, self._reading = selection.counts, False
        if selection.ids != self.ids:  # otherwise the view keeps its place and its selection
            self.beginResetModel()
            self.ids = selection.ids
            self.endResetModel()
        self.rows_arrived.emit()

    def fresh(self, row: int) -> FileRow | None:
        return self._rows.get(self.ids[row])

    def record(self, row: int) -> FileRow | None:
        number, path = self.ids[row], self._path
        if number in self._rows:
            return self._rows[number]
        if path and not self._reading:
            self._reading, page = True, self.ids[max(row - _PAGE // 3, 0) : row + 2 * _PAGE // 3]
            self._session.fetch(self._purposes[1], lambda _: files_with(path, page), partial(self._read, page))
        return self._outdated.get(number)

    def _read(self, page: list[int], rows: list[FileRow]) -> None:
        if len(self._rows) > _KEPT:
            self._outdated, self._rows = self._rows, {}
        self._rows |= dict.fromkeys(page) | {row.file.id: row for row in rows}
        self._reading = False
        self.rows_arrived.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def match(self, *_: object, **__: object) -> list[QModelIndex]:
        """Typing in a view would otherwise read every row of the case. The filter does that job."""
        return []

    def decoration(self, record: FileRow, column: Column) -> object:
        if column is self.columns[0]:
            return self._thumbnails.of(record.file)
        return super().decoration(record, column)
