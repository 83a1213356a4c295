"""The list of people beside the tabs that show one person's files."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.user_table import NAME, VERDICT, UserTable, verdict_colour
from mepesd_gui.gui.widgets import search_box
from mepesd_gui.report.overview import Row, Standing
from mepesd_gui.report.words import counted


def _standing(row: Row) -> str:
    if row.standing is Standing.AWAITING:
        return "Awaiting"
    carriers = row.result.carriers
    return f"{row.standing}, {counted(carriers, 'file')}" if carriers else row.standing.value


class Sidebar(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        columns = [replace(NAME, colour=verdict_colour), replace(VERDICT, text=_standing, colour=None, width=14)]
        self.table = UserTable(session, columns, actions)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(9, 9, 0, 9)
        layout.addWidget(search_box("Find a person", self.table.records.set_filter))
        layout.addWidget(self.table)
