"""Bytes as hexadecimal and ASCII. Only the lines on screen are drawn, so their number does not matter."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from mepesd_gui.gui.widgets import copy, own_action
from mepesd_gui.records.layout import Layout, Role
from mepesd_gui.report.charts import PALETTE

_ASCII = bytes(each if 32 <= each < 127 else ord(".") for each in range(256))
_OFFSET_COLUMNS = 10  # eight digits and a gap
_MOST_COPIED = 1 << 20
_MARK = QColor(f"#60{PALETTE[1][1:]}")


class HexView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.data, self.marked, self._per_line = b"", (0, 0), 16
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setAccessibleName("Bytes in hexadecimal")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        own_action(self, "Copy the marked bytes, or those on screen", self._copy, copies=True)

    def show_bytes(self, data: bytes, marked: tuple[int, int] = (0, 0)) -> None:
        """Jumps to the marked bytes, with a line of what comes before them."""
        if data is not self.data or marked != self.marked:
            self.data, self.marked = data, marked
            self._lay_out(max(marked[0] - self._per_line, 0))

    @property
    def first_shown(self) -> int:
        return self.verticalScrollBar().value() * self._per_line

    @property
    def _lines(self) -> int:
        return max(self.viewport().height() // self.fontMetrics().height(), 1)

    def _lay_out(self, first: int) -> None:
        columns = self.viewport().width() / QFontMetricsF(self.font()).horizontalAdvance("0")
        self._per_line = next((count for count in (32, 16) if _OFFSET_COLUMNS + 4 * count + 2 <= columns), 8)
        bar = self.verticalScrollBar()
        bar.setRange(0, max(-(-len(self.data) // self._per_line) - self._lines, 0))
        bar.setPageStep(self._lines)
        bar.setValue(first // self._per_line)
        self.viewport().update()

    def _copy(self) -> None:
        start, end = self.marked
        if start == end:
            start, end = self.first_shown, self.first_shown + self._lines * self._per_line
        copy(self.data[start : min(end, start + _MOST_COPIED)].hex(" "))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out(self.first_shown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if event.key() == Qt.Key.Key_Home else bar.maximum())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = QFontMetricsF(self.font()).horizontalAdvance("0"), self.fontMetrics().height()
        text_column = _OFFSET_COLUMNS + 3 * self._per_line + 1

        def cells(line: int, column: float, count: float) -> QRectF:
            return QRectF((column + 0.5) * width, line * height, count * width, height)

        with QPainter(self.viewport()) as painter:
            for line in range(self._lines + 1):
                start = self.first_shown + line * self._per_line
                if not (chunk := self.data[start : start + self._per_line]):
                    break
                first, last = max(self.marked[0] - start, 0), min(self.marked[1] - start, len(chunk))
                if first < last:
                    painter.fillRect(cells(line, _OFFSET_COLUMNS + 3 * first - 0.5, 3 * (last - first)), _MARK)
                    painter.fillRect(cells(line, text_column + first, last - first), _MARK)
                for column, text, ink in (
                    (0, f"{start:08x}", self.palette().placeholderText()),
                    (_OFFSET_COLUMNS, chunk.hex(" "), self.palette().text()),
                    (text_column, chunk.translate(_ASCII).decode(), self.palette().text()),
                ):
                    painter.setPen(ink.color())
                    painter.drawText(cells(line, column, len(text) + 1), Qt.TextFlag.TextSingleLine, text)


class ByteMap(QWidget):
    """The whole file as one bar: its picture, its other parts, and the marked bytes."""

    def __init__(self) -> None:
        super().__init__()
        self._size, self._marked = 1, (0, 0)
        self._picture: Sequence[tuple[int, int]] = ()
        self.setFixedHeight(self.fontMetrics().height() + 6)

    def show_parts(self, size: int, layout: Layout | None, marked: tuple[int, int]) -> None:
        picture = [each for each in layout.spans if each.role == Role.PICTURE] if layout else []
        self._picture = [(picture[0].start, picture[-1].end)] if picture else []
        self._size, self._marked = max(size, 1), marked
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        parts = [*((span, PALETTE[0], "the picture") for span in self._picture), (self._marked, PALETTE[1], "found")]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#8a8a8a"))
            painter.setPen(Qt.GlobalColor.white)
            for (start, end), colour, name in parts:
                width = max((end - start) / self._size * self.width(), 4)  # a few bytes must still show
                box = QRectF(min(start / self._size * self.width(), self.width() - width), 0, width, self.height())
                painter.fillRect(box, QColor(colour))
                if self.fontMetrics().horizontalAdvance(name) < width:
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
