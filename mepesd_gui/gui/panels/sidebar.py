"""The list of users beside the tabs."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.user_table import NAME, RANK, VERDICT, UserTable
from mepesd_gui.gui.widgets import search_box


class Sidebar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.table = UserTable(session, [RANK, NAME, VERDICT])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 0, 4)
        layout.addWidget(search_box("Find a user", self.table.records.set_filter))
        layout.addWidget(self.table)
