"""A table of people that keeps in step with the session's selection."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QAction

from mepesd_gui.gui.menus import PERSON_ITEMS, actions_for
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import offer
from mepesd_gui.report.charts import PALETTE, VERDICT_COLOURS
from mepesd_gui.report.overview import Row, Standing


def verdict_colour(row: Row) -> str:
    special = {Standing.AWAITING: PALETTE[3], Standing.NOT_ANALYSED: "#30888888"}
    return special.get(row.standing, VERDICT_COLOURS[row.result.verdict])


NAME = Column("Person", lambda row: row.user.name)
VERDICT = Column("Verdict", lambda row: row.standing.value, None, "verdict", 19, verdict_colour)


class UserTable(RecordTable):
    def __init__(self, session: Session, columns: Sequence[Column], actions: Mapping[str, QAction]) -> None:
        super().__init__(columns)
        self._session, self._following = session, False
        offer(self, *actions_for((None, *PERSON_ITEMS), actions, self))
        session.case_changed.connect(self._reload)
        session.user_changed.connect(self._follow)
        self.records.modelReset.connect(self._follow)
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.clicked.connect(self._chosen)
        self.activated.connect(lambda: session.panel_wanted.emit("Person"))

    def _reload(self) -> None:
        self.records.set_records(self._session.overview.rows if self._session.overview else [])

    def _follow(self) -> None:
        self._following = True
        place = next((number for number, row in enumerate(self.records.shown) if row is self._session.row), None)
        self.clearSelection() if place is None else self.selectRow(place)
        self._following = False

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._session.select_user(self.records.shown[index.row()])
