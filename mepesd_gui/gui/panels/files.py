"""Every file of the case, sorted and filtered, above the selected one in full."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QStyledItemDelegate, QStyleOptionViewItem, QVBoxLayout, QWidget

from mepesd_gui.gui.files.browser import Browser
from mepesd_gui.gui.files.model import FileModel
from mepesd_gui.gui.files.pane import FilePane
from mepesd_gui.gui.files.thumbnails import Thumbnails
from mepesd_gui.gui.files.words import STATUS_COLOURS, finding_line
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, Index, Table
from mepesd_gui.gui.widgets import CheckBox, choice, explained, in_row, label, search_box
from mepesd_gui.records.file_query import FileQuery, Order, Subset
from mepesd_gui.records.methods import FAMILIES, METHODS
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.findings import STATUS_WORDS, tally
from mepesd_gui.report.words import counted, decimal, paragraph

_SUBSETS = {
    "": "All files",
    **STATUS_WORDS,
    Subset.FINDINGS.value: "With a finding",
    Subset.PAYLOADS.value: "With a payload",
    Subset.UNSEARCHED.value: "Key search not run",
    Subset.AWAITING.value: "Awaiting analysis",
    Subset.EXHIBITS.value: "Exhibits",
    Subset.NOTED.value: "With tags or a note",
    Subset.EXCLUDED.value: "Excluded",
}
_ICON = 28


class _PathCell(QStyledItemDelegate):
    """A long path loses its folders rather than its file's name."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode, option.decorationSize = Qt.TextElideMode.ElideLeft, QSize(_ICON, _ICON)


class FilesPanel(QWidget):
    def __init__(self, session: Session, thumbnails: Thumbnails, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.filter = search_box("Filter by path, person, finding, note or hash", lambda _: self._browser.reload())
        self.subset, self.only_person = explained(choice(_SUBSETS), "status"), CheckBox("&Only the selected person")
        scores = {"": "Overall score"} | {method: f"{METHODS[method].label} score" for method in FAMILIES}
        self.family, self.count = explained(choice(scores), "image score"), label()
        columns = {
            Order.PATH: Column("File", lambda row: row.file.path, width=31),
            Order.OWNER: Column("Person", lambda row: row.user, width=10),
            Order.WEIGHT: Column(
                "Status",
                lambda row: STATUS_WORDS[row.standing],
                term="status",
                width=16,
                colour=lambda row: STATUS_COLOURS[row.standing],
            ),
            Order.FINDING: Column("Finding", finding_line),
            Order.SCORE: Column("Score", self._score, self._score, "image score", 8),
            Order.EXHIBIT: Column("Exhibit", lambda row: str(row.note.exhibit or ""), str, "exhibit", 8),
            Order.TAGS: Column("Tags", lambda row: row.note.tags, width=7),
        }
        self._orders, self.table = list(columns), Table()
        self.files = FileModel(session, thumbnails, list(columns.values()), self.table)
        self.table.present(self.files)
        self.table.setAccessibleName("Files")
        self.table.setItemDelegateForColumn(0, _PathCell(self.table))
        self.table.verticalHeader().setDefaultSectionSize(max(_ICON, self.fontMetrics().height()) + 4)
        header = self.table.horizontalHeader()
        header.setSortIndicator(self._orders.index(Order.WEIGHT), Qt.SortOrder.AscendingOrder)
        self._browser = Browser(session, self.table, self.files, thumbnails, actions, self._query)
        self.pane = FilePane(session, actions)

        splitter, layout = QSplitter(Qt.Orientation.Vertical), QVBoxLayout(self)
        splitter.addWidget(self.table)
        splitter.addWidget(self.pane)
        splitter.setHandleWidth(8)
        splitter.setSizes([3200, 2500])
        layout.addLayout(in_row(self.filter, self.subset, self.family, self.only_person))
        layout.addWidget(self.count)
        layout.addWidget(splitter, 1)
        self.setFocusProxy(self.table)
        for changed in (header.sortIndicatorChanged, self.subset.currentIndexChanged, self.only_person.toggled):
            changed.connect(self._browser.reload)
        self.family.currentIndexChanged.connect(self._sort_by_score)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.files.selected.connect(self._count)
        session.user_picked.connect(self._narrow)
        session.files_wanted.connect(self.show_subset)

    def _score(self, row: FileRow) -> str:
        score = row.result.scores.get(family) if (family := self.family.currentData()) else row.result.score
        return "" if score is None else decimal(score, 1)

    def _query(self) -> FileQuery:
        header, person = self.table.horizontalHeader(), self._session.row
        return FileQuery(
            self.filter.text(),
            self.subset.currentData(),
            person.user.id if person and self.only_person.isChecked() else None,
            self._orders[header.sortIndicatorSection()],
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
            self.family.currentData(),
        )

    def _sort_by_score(self) -> None:
        self.table.horizontalHeader().setSortIndicator(self._orders.index(Order.SCORE), Qt.SortOrder.DescendingOrder)
        self._browser.reload()

    def _narrow(self) -> None:
        if self.isVisible():
            self.only_person.setChecked(True)
            self._browser.reload()

    def show_subset(self, subset: str) -> None:
        self.filter.clear()
        self.only_person.setChecked(False)
        self.subset.setCurrentIndex(self.subset.findData(subset))

    def _count(self) -> None:
        shown, case = len(self.files.ids), self._session.overview
        total = case.found + case.opened if case else 0
        files = counted(total, "file") if shown == total else f"{shown:,} of {counted(total, 'file')}"
        counts = f"{files}: {tally(self.files.counts)}." if shown else f"{files}."
        self.count.setText(paragraph(counts, case.warning if case else ""))
