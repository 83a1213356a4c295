"""The audit log."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import explained, label, search_box
from mepesd_gui.records.evidence import AuditEntry
from mepesd_gui.workflows import custody

_COLUMNS = [
    Column("No.", lambda entry: str(entry.number), lambda entry: entry.number, width=6),
    Column("Time (UTC)", lambda entry: entry.time[:19].replace("T", " "), width=20),
    Column("Account", lambda entry: entry.actor, width=12),
    Column("Action", lambda entry: entry.action, width=18),
    Column("Detail", lambda entry: entry.detail),
    Column("Hash", lambda entry: entry.hash, term="audit", width=14),
]


class LogPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state, self.table = explained(label(bold=True), "audit"), RecordTable(_COLUMNS)
        layout = QVBoxLayout(self)
        for widget in (self.state, search_box("Filter", self.table.records.set_filter), self.table):
            layout.addWidget(widget)
        session.case_changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        if self.isVisible() and (case := self._session.overview):
            self._session.fetch("log", lambda _: custody.audit_log(case.path), self._show)

    def _show(self, log: tuple[list[AuditEntry], str | None]) -> None:
        entries, fault = log
        self.state.setText(
            fault or "The log's chain is intact. Case → Verify also checks the evidence and the results."
        )
        self.table.records.set_records(entries[::-1])
