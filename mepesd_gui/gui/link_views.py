"""The graph of links and the timeline. Both keep their text at its size, and grow downwards with the case."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from mepesd_gui.gui.files.words import STATUS_COLOURS
from mepesd_gui.gui.widgets import tip
from mepesd_gui.records.links import Sending
from mepesd_gui.records.results import CONFIRMED
from mepesd_gui.report.link_graph import COLOURS, Graph, Hub, Person
from mepesd_gui.report.links import KIND_WORDS, when
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import first_few

_Align = Qt.AlignmentFlag
_MARGIN, _DOT, _TALLEST_ROW = 10, 4.0, 56  # pixels
_FAINT = 0.35  # the opacity of lines that are not selected
_STEPS = [timedelta(minutes=each) for each in (1, 5, 15, 30, 60, 180, 360, 720)]
_STEPS += [timedelta(days=each) for each in (1, 2, 4, 7, 14)]
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 1200)


class _Drawing(QWidget):
    """Rows of text and marks, inside `scrolled`. A subclass says what lies under a point."""

    picked = Signal(object)  # None for the background

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.words = ""  # in place of an empty drawing
        self.scrolled = QScrollArea(widgetResizable=True)
        self.scrolled.setWidget(self)
        self.scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the table beside it does the same by keyboard
        self._rows = 0.0

    def _set_rows(self, rows: float) -> None:
        self._rows = rows
        self.setMinimumHeight(round(rows * (self.fontMetrics().height() + 3)) + 2 * _MARGIN)
        self.update()

    @property
    def _row_height(self) -> float:
        return min((self.height() - 2 * _MARGIN) / max(self._rows, 1), _TALLEST_ROW)

    def _y(self, row: float) -> float:
        return (self.height() - self._rows * self._row_height) / 2 + row * self._row_height

    def _name(self, painter: QPainter, name: str, place: QRectF, align: _Align) -> None:
        """Numbered names differ at their ends, so a long one loses its middle."""
        shown = painter.fontMetrics().elidedText(visible(name), Qt.TextElideMode.ElideMiddle, int(place.width()))
        painter.drawText(place, align | _Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)

    def _name_width(self, names: Sequence[str], share: float) -> float:
        (bold := self.font()).setBold(True)
        widest = max(map(QFontMetrics(bold).horizontalAdvance, names), default=0)
        return min(widest + 4, share * self.width())

    def _at(self, point: QPointF) -> tuple[object, str] | None:
        """What is there, and its tooltip."""
        raise NotImplementedError

    def _draw(self, painter: QPainter, shown: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self.palette().base())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._rows:
                self._draw(painter, QRectF(event.rect()))
            else:
                painter.setPen(self.palette().placeholderText().color())
                place = self.rect().adjusted(40, 0, -40, 0)
                painter.drawText(place, _Align.AlignCenter | Qt.TextFlag.TextWordWrap, self.words)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(found[0] if (found := self._at(event.position())) else None)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            found = self._at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(visible(found[1])) if found else "", self)
            return True
        return super().event(event)


class LinkGraph(_Drawing):
    """Picking gives a hub or a person."""

    def __init__(self) -> None:
        super().__init__("Graph of links")
        self.graph, self._chosen = Graph(), 0
        self._widths: dict[tuple[int, str], float] = {}

    def show_graph(self, graph: Graph) -> None:
        self.graph, self._chosen, self._widths = graph, 0, {}
        self._set_rows(graph.rows)

    def choose(self, number: int) -> None:
        """The number of a link, or 0."""
        self._chosen = number
        if hub := next((each for each in self.graph.hubs if self._is_chosen(each)), None):
            self.resize(self.width(), max(self.minimumHeight(), self.scrolled.viewport().height()))  # if it is new
            self.scrolled.ensureVisible(0, round(self._y(hub.y)), 0, 30)
        self.update()

    def _is_chosen(self, hub: Hub) -> bool:
        return self._chosen in hub.numbers

    @property
    def _side(self) -> float:
        """The width of each column of names."""
        if (key := (self.width(), self.font().key())) not in self._widths:
            self._widths = {key: max(self._name_width(list(self.graph.people), 0.27), 0.14 * self.width())}
        return self._widths[key]

    def place_of(self, node: Person | Hub) -> QRectF:
        height = min(self._row_height - 2, self.fontMetrics().height() + 8)
        if isinstance(node, Hub):
            width = self.fontMetrics().horizontalAdvance("0000. Original") + 8
            return QRectF((self.width() - width) / 2, self._y(node.y) - height / 2, width, height)
        left = _MARGIN if node.on_left else self.width() - _MARGIN - self._side
        return QRectF(left, self._y(node.y) - height / 2, self._side, height)

    def _dot(self, person: Person) -> QPointF:
        inset = _MARGIN + self._side + 2 * _DOT + 2
        return QPointF(inset if person.on_left else self.width() - inset, self._y(person.y))

    def _at(self, point: QPointF) -> tuple[object, str] | None:
        row = (point.y() - self._y(0)) / self._row_height
        for hub in (each for each in self.graph.hubs if abs(each.y - row) < 1 and self.place_of(each).contains(point)):
            return hub, f"{KIND_WORDS[hub.kind]}: {first_few(hub.users, 12)}"
        return next(((it, it.name) for it in self.graph.people.values() if self.place_of(it).contains(point)), None)

    def _draw_lines(self, painter: QPainter, hub: Hub, shown: QRectF) -> None:
        place, chosen = self.place_of(hub), self._is_chosen(hub)
        painter.setOpacity(1 if chosen or not self._chosen else _FAINT)
        painter.setPen(QPen(QColor(COLOURS[hub.kind]), 2.4 if chosen else 1.5))
        for person in map(self.graph.people.__getitem__, hub.users):
            start, end = self._dot(person), QPointF(place.left() if person.on_left else place.right(), self._y(hub.y))
            if QRectF(start, end).normalized().adjusted(0, -2, 0, 2).intersects(shown):
                line, middle = QPainterPath(start), (start.x() + end.x()) / 2
                line.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
                painter.drawPath(line)

    def _draw(self, painter: QPainter, shown: QRectF) -> None:
        ink, font = self.palette().text().color(), self.font()
        top, bottom = ((y - self._y(0)) / self._row_height for y in (shown.top(), shown.bottom()))
        hubs = [hub for hub in self.graph.hubs if top - 1 < hub.y < bottom + 1]
        for hub in sorted(self.graph.hubs, key=self._is_chosen):
            self._draw_lines(painter, hub, shown)
        painter.setOpacity(1)
        for hub in hubs:
            place, chosen, colour = self.place_of(hub), self._is_chosen(hub), QColor(COLOURS[hub.kind])
            painter.setPen(QPen(colour, 2.4 if chosen else 1.2))
            colour.setAlpha(110 if chosen else 40)
            painter.setBrush(colour)
            painter.drawRoundedRect(place, 6, 6)
            painter.setPen(ink)
            painter.drawText(place, _Align.AlignCenter, hub.label)
        tied = {user for hub in self.graph.hubs if self._is_chosen(hub) for user in hub.users}
        for person in self.graph.people.values():
            if top - 1 < person.y < bottom + 1:
                font.setBold(person.name in tied)
                painter.setFont(font)
                painter.setPen(ink)
                painter.setBrush(ink)
                painter.drawEllipse(self._dot(person), _DOT - 1, _DOT - 1)
                align = _Align.AlignRight if person.on_left else _Align.AlignLeft
                self._name(painter, person.name, self.place_of(person), align)


class Timeline(_Drawing):
    """A lane for each sender, under an axis that is repeated every so many lanes. Picking gives a sending."""

    _LANES_AN_AXIS = 20

    def __init__(self) -> None:
        super().__init__("Timeline of carriers")
        self._sent: list[tuple[Sending, datetime]] = []
        self._lanes: dict[str, float] = {}  # by person: the row
        self._span, self._side = (datetime.min, datetime.max), 0.0
        self._chosen: Sending | None = None

    def show_sent(self, sent: Sequence[Sending]) -> None:
        self._sent, self._chosen = [(each, each.time) for each in sent if each.time], None
        names = enumerate(dict.fromkeys(each.file.user for each, _ in self._sent))
        self._lanes = {name: place + place // self._LANES_AN_AXIS + 1.5 for place, name in names}
        if self._sent:
            first, last = self._sent[0][1], self._sent[-1][1]
            room = max((last - first) / 20, timedelta(minutes=2))
            self._span = first - room, last + room
        self._set_rows(max(self._lanes.values(), default=-0.5) + 0.5)

    def choose(self, sending: Sending | None) -> None:
        self._chosen = sending
        if sending and sending.time:
            self.scrolled.ensureVisible(0, round(self._y(self._lanes[sending.file.user])), 0, 30)
        self.update()

    def _x(self, time: datetime) -> float:
        left, (start, end) = self._side + 2 * _MARGIN, self._span
        return left + (time - start) / (end - start) * (self.width() - left - _MARGIN)

    def place_of(self, sending: Sending) -> QPointF:
        return QPointF(self._x(sending.time or self._span[0]), self._y(self._lanes[sending.file.user]))

    def _at(self, point: QPointF) -> tuple[object, str] | None:
        distances = (((self.place_of(each) - point).manhattanLength(), each) for each, _ in self._sent)
        distance, found = min(distances, key=lambda each: each[0], default=(0, None))
        return (found, f"{when(found)}: {found.file.path} ({found.status})") if found and distance < 12 else None

    def _ticks(self) -> list[tuple[datetime, str]]:
        (start, end), room = self._span, self.fontMetrics().horizontalAdvance("00 Mar 00:00__")
        most = max(int(self.width() - self._side) // room, 3)
        if step := next((each for each in _STEPS if (end - start) / each <= most), None):
            midnight = datetime(start.year, start.month, start.day)
            times = (midnight + step * n for n in range((start - midnight) // step + 1, (end - midnight) // step + 1))
            return [(each, f"{each.day} {each:%b} {each:{'%Y' if step.days else '%H:%M'}}") for each in times]
        months = range(12 * start.year + start.month, 12 * end.year + end.month)
        every = next(each for each in _MONTH_STEPS if len(months) <= each * most)
        times = (datetime(each // 12, each % 12 + 1, 1) for each in months if each % every == 0)
        return [(each, f"{each:%b %Y}") for each in times]

    def _draw(self, painter: QPainter, shown: QRectF) -> None:
        self._side, line = self._name_width(list(self._lanes), 0.3), self.fontMetrics().height()
        ink, rule = self.palette().text().color(), self.palette().placeholderText().color()
        rule.setAlpha(70)
        for axis in range(0, int(self._rows), self._LANES_AN_AXIS + 1):
            top, bottom = self._y(axis + 0.5) + line / 2, self._y(min(axis + self._LANES_AN_AXIS + 1, self._rows))
            for time, text in self._ticks():
                x, width = self._x(time), self.fontMetrics().horizontalAdvance(text) + 2
                painter.setPen(rule)
                painter.drawLine(QPointF(x, top), QPointF(x, bottom))
                painter.setPen(ink)
                painter.drawText(QRectF(min(x - width / 2, self.width() - width), top - line, width, line), text)
        for name, row in self._lanes.items():
            painter.setPen(rule)
            painter.drawLine(*(QPointF(self._x(each), self._y(row)) for each in self._span))
            painter.setPen(ink)
            self._name(painter, name, QRectF(_MARGIN, self._y(row) - line / 2, self._side, line), _Align.AlignRight)
        for sending, _ in self._sent:
            if shown.adjusted(-9, -9, 9, 9).contains(centre := self.place_of(sending)):
                colour = QColor(STATUS_COLOURS[sending.status])
                painter.setPen(QPen(colour, 2))
                painter.setBrush(colour if sending.status == CONFIRMED else self.palette().base().color())
                painter.drawEllipse(centre, _DOT, _DOT)
        if self._chosen and self._chosen.time:
            painter.setPen(QPen(ink, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.place_of(self._chosen), 2 * _DOT, 2 * _DOT)
