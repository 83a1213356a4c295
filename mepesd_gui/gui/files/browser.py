"""Ties a view of files to the session: its query, its selection and its right-click menu."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QModelIndex, QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView

from mepesd_gui.gui.files.model import FileModel
from mepesd_gui.gui.files.thumbnails import Thumbnails
from mepesd_gui.gui.menus import FILE_ITEMS, actions_for
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import offer
from mepesd_gui.records.file_query import FileQuery


class Browser(QObject):
    """A hidden view neither loads nor selects anything."""

    def __init__(
        self,
        session: Session,
        view: QAbstractItemView,
        model: FileModel,
        thumbnails: Thumbnails,
        actions: Mapping[str, QAction],
        query: Callable[[], FileQuery | None],
    ) -> None:
        super().__init__(view)
        self._session, self._view, self._model, self._query = session, view, model, query
        self._following = False
        view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        offer(view, *actions_for(FILE_ITEMS, actions, view))
        view.installEventFilter(self)
        view.selectionModel().currentChanged.connect(self._moved)
        view.selectionModel().selectionChanged.connect(self._choose)
        view.activated.connect(lambda: session.panel_wanted.emit("Image"))
        for arrival in (model.rows_arrived, thumbnails.arrived):
            arrival.connect(self._repaint)
        model.selected.connect(self._follow)
        session.case_changed.connect(self.reload)

    def reload(self) -> None:
        self._model.select(self._query() if self._view.isVisible() else None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide) and not event.spontaneous():
            if event.type() == QEvent.Type.Show:
                self._model.select(self._query())
            else:
                self._model.select(None)
                self._session.choose([self._session.file.file.id] if self._session.file else [])
        return False

    def _repaint(self) -> None:
        self._view.viewport().update()

    def _follow(self) -> None:
        """Stay on the session's file if it is listed, and otherwise go to the first."""
        ids, session = self._model.ids, self._session
        wanted = session.sequence[session.position] if session.file else None
        place = ids.index(wanted) if wanted is not None and wanted in ids else 0
        if ids and self._view.currentIndex().row() != place:
            self._following = True
            self._view.doItemsLayout()  # or it cannot scroll there yet
            self._view.setCurrentIndex(self._model.index(place, 0))
            self._following = False
        session.go_to(ids, place, self._model.fresh(place) if ids else None)
        self._choose()

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._session.go_to(self._model.ids, index.row(), self._model.fresh(index.row()))
            self._choose()

    def _choose(self) -> None:
        ranges = sorted({(each.top(), each.bottom()) for each in self._view.selectionModel().selection().toList()})
        if chosen := [number for top, bottom in ranges for number in self._model.ids[top : bottom + 1]]:
            self._session.choose(list(dict.fromkeys(chosen)))
