"""A table of users that keeps in step with the session's selection."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import Column, RecordTable
from mepesd_gui.report.charts import VERDICT_COLOURS
from mepesd_gui.report.overview import VERDICT_WORDS, Row

RANK = Column("Rank", lambda row: str(row.rank or ""), lambda row: row.rank or float("inf"), "rank", 7)
NAME = Column("User", lambda row: row.user.name)
VERDICT = Column(
    "Verdict",
    lambda row: VERDICT_WORDS[row.finding.verdict] if row.finding.images else "Not analysed",
    None,
    "verdict",
    16,
)


class UserTable(RecordTable):
    def __init__(self, session: Session, columns: Sequence[Column]) -> None:
        def colour(row: Row, column: int) -> str | None:
            return VERDICT_COLOURS[row.finding.verdict] if columns[column] is VERDICT and row.finding.images else None

        super().__init__(columns, colour)
        self._session, self._following = session, False
        session.case_changed.connect(self._reload)
        session.user_changed.connect(self._follow)
        self.records.modelReset.connect(self._follow)
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.activated.connect(lambda: session.panel_wanted.emit("User"))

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
