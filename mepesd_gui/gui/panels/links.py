"""Who shares what, as a graph and a table; and when the carriers were sent."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from mepesd_gui.gui.files.ties import show_file
from mepesd_gui.gui.files.words import STATUS_COLOURS
from mepesd_gui.gui.link_views import LinkGraph, Timeline
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import label, search_box
from mepesd_gui.records.links import Links, Sending
from mepesd_gui.report.link_graph import COLOURS, Hub, Person, lay_out
from mepesd_gui.report.links import CAVEAT, KIND_WORDS, MEANINGS, about_times, headline, locked_words, role, when
from mepesd_gui.workflows.links import case_links

_MOST_DRAWN = 100  # links; more would be a thicket
_LINKS = [  # of a link's number, and the link
    Column("No.", lambda row: str(row[0]), lambda row: row[0], width=6),
    Column("Link", lambda row: KIND_WORDS[row[1].kind], width=17, colour=lambda row: COLOURS[row[1].kind]),
    Column("People", lambda row: ", ".join(row[1].users)),
    Column("Files", lambda row: f"{len(row[1].files):,}", lambda row: len(row[1].files), width=8),
]
_FILES = [  # of a file's part in its link, and the file
    Column("Person", lambda row: row[1].user, width=17),
    Column("File", lambda row: f"{row[1].path} ({row[0]})" if row[0] else row[1].path),
    Column("Sent", lambda row: row[1].sent, width=20),
]
_SENT = [  # of a sending's place in time, and the sending
    Column("Sent", lambda row: when(row[1]), lambda row: row[0], width=21),
    Column("By", lambda row: row[1].file.user, width=20),
    Column("File", lambda row: row[1].file.path.rpartition("/")[2]),
    Column(
        "Status", lambda row: row[1].status.capitalize(), width=13, colour=lambda row: STATUS_COLOURS[row[1].status]
    ),
]


def _stacked(*parts: tuple[QWidget, int]) -> QWidget:
    """Each part with its stretch."""
    layout = QVBoxLayout(page := QWidget())
    layout.setContentsMargins(0, 6, 0, 0)
    for part, stretch in parts:
        layout.addWidget(part, stretch)
    return page


def _beside(drawing: QWidget, rest: QWidget, percent: int) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
    splitter.addWidget(drawing)
    splitter.addWidget(rest)
    splitter.setSizes([100 * percent, 100 * (100 - percent)])
    return splitter


class LinksPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown = session, Links()
        self._path: Path | None = None
        self.headline, self.about, self.about_times, self.cut = label(bold=True), label(), label(), label()
        self.graph, self.timeline, self.tabs = LinkGraph(), Timeline(), QTabWidget(documentMode=True)
        self.graph.words = "People appear here when they share a payload, a key, a carrier or an original."
        self.timeline.words = "Carriers appear here when a chat export or a mail says when they were sent."
        self.links, self.files, self.sent = RecordTable(_LINKS), RecordTable(_FILES), RecordTable(_SENT)
        for table, name in ((self.links, "Links"), (self.files, "The link's files"), (self.sent, "Carriers sent")):
            table.setAccessibleName(name)
        for table in (self.files, self.sent):
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.filter = search_box("Filter by person or kind of link", self._list)
        tables = _stacked((self.filter, 0), (self.links, 1), (self.about, 0), (self.files, 1))
        self.tabs.addTab(_beside(_stacked((self.graph.scrolled, 1), (self.cut, 0)), tables, 56), "Who shares what")
        timeline = _stacked((self.timeline.scrolled, 1), (self.about_times, 0))
        self.tabs.addTab(_beside(timeline, _stacked((self.sent, 1)), 52), "Timeline")
        self.tabs.setCornerWidget(label("Double-click a file to open it.", wrap=False))
        layout = QVBoxLayout(self)
        layout.addWidget(self.headline)
        layout.addWidget(self.tabs, 1)
        self.setFocusProxy(self.links)

        self.links.selectionModel().currentChanged.connect(self._show_link)
        self.links.records.modelReset.connect(self._show_link)
        self.sent.selectionModel().currentChanged.connect(self._show_sending)
        self.graph.picked.connect(self._pick)
        self.timeline.picked.connect(self._pick_sending)
        self.files.activated.connect(lambda: show_file(session, self.files.current()[1].id))
        self.sent.activated.connect(lambda: show_file(session, self.sent.current()[1].file.id))
        session.case_changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        self._session.forget("links")
        if not (case := self._session.overview) or case.path != self._path:
            self._path = case.path if case else None
            self.filter.clear()
            self._show(Links())
            self.headline.setText("Reading…")
        if case and self.isVisible():
            self._session.fetch("links", lambda _: case_links(case.path), self._show)

    def _show(self, found: Links) -> None:
        self.headline.setText(f"{headline(found)} {locked_words(found)}")
        before, self._shown = self._shown, found
        if found.links != before.links:  # otherwise the selection stays
            self._list(self.filter.text())
        if found.sent != before.sent:
            self.timeline.show_sent(found.sent)
            self.sent.records.set_records(list(enumerate(found.sent)))
        key = "A filled dot is a confirmed file, and a ring a suspected one."
        self.about_times.setText(f"{key} {about_times(found.sent)}" if found.sent else "")

    def _list(self, text: str) -> None:
        """A whole name lists that person's links, and not those of someone whose name contains it."""
        numbered = list(enumerate(self._shown.links, 1))
        self.links.records.set_filter(text)
        self.links.records.set_records([row for row in numbered if text in row[1].users] or numbered)

    def _show_link(self) -> None:
        """The graph draws what the table lists."""
        number, link = self.links.current() or (0, None)
        hint = f"Select a link to see its files, or a name to see that person's links. {CAVEAT}"
        self.about.setText(f"{link.about} {MEANINGS[link.kind]}" if link else hint * bool(self._shown.links))
        self.files.records.set_records([(role(link, each), each) for each in link.files] if link else [])
        listed = dict(row for row in self.links.records.shown if len(row[1].users) > 1)
        drawn = sorted({*sorted(listed)[:_MOST_DRAWN], *listed.keys() & {number}})
        self.cut.setText(f"The graph shows {len(drawn)} of {len(listed):,} links. Filter the table to see others.")
        self.cut.setVisible(len(drawn) < len(listed))
        self.graph.show_graph(lay_out((each, listed[each]) for each in drawn))
        self.graph.choose(number * (number in listed))

    def _pick(self, node: Hub | Person | None) -> None:
        if isinstance(node, Hub):
            self.links.selectRow([number for number, _ in self.links.records.shown].index(node.numbers[0]))
        else:
            self.filter.setText(node.name if node else "")
            self._list(self.filter.text())  # which also ends the selection

    def _show_sending(self) -> None:
        self.timeline.choose(row[1] if (row := self.sent.current()) else None)

    def _pick_sending(self, sending: Sending | None) -> None:
        if sending:
            self.sent.selectRow([each for _, each in self.sent.records.shown].index(sending))
