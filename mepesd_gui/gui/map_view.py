"""An image with one map laid over it, and a map's legend. Places are in the upright image's own pixels."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsRectItem, QVBoxLayout, QWidget

from mepesd_gui.gui.widgets import label
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.heat_maps import GREY, HeatMap, Scale
from mepesd_gui.records.inspection import Rectangle

_BAR_WIDTH, _GAP = 260, 8


class Legend(QWidget):
    """One line: what the colours mean, and their bar between its two ends."""

    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def show_scale(self, scale: Scale | None) -> None:
        self.scale = scale if scale and scale.meaning else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (scale := self.scale) is None:
            return
        before, after = f"{scale.meaning}:   {scale.low:g}", f"{scale.high:g} or more"
        left, right = (self.fontMetrics().horizontalAdvance(each) + _GAP for each in (before, after))
        bar = QRect(left + (self.width() - left - right - _BAR_WIDTH) // 2, 1, _BAR_WIDTH, self.height() - 2)
        gradient = QLinearGradient(bar.left(), 0, bar.right(), 0)
        for place, stop in enumerate(scale.stops):
            gradient.setColorAt(place / (len(scale.stops) - 1), QColor(*stop))
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor("grey"))  # it stands for the photo
            painter.fillRect(bar, gradient)
            for text, start in ((before, bar.left() - left), (after, bar.right() + _GAP)):
                painter.drawText(QRect(start, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, text)


class _Canvas(pg.GraphicsView):
    double_clicked = Signal(QPointF)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit(self.mapToScene(event.position().toPoint()))


class MapView(QWidget):
    hovered = Signal(int, int)  # row, column
    picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.canvas = _Canvas(background="#44474c")
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self.box.disableAutoRange()
        self.canvas.setCentralItem(self.box)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picture, self.part, self.overlay = (pg.ImageItem(axisOrder="row-major") for _ in range(3))
        self.outline, self.heading = QGraphicsRectItem(), label(bold=True, wrap=False)
        self.shown: HeatMap | None = None
        self.outline.setPen(pg.mkPen("#ffd500", width=2))
        self._sources: dict[int, Array | None] = {}
        for item in (self.picture, self.part, self.overlay, self.outline):
            self.box.addItem(item)
        self.canvas.scene().sigMouseMoved.connect(self._moved)
        self.canvas.double_clicked.connect(lambda position: self.picked.emit(*self._pixel(position)))
        self.heading.setMinimumWidth(40)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.heading)
        layout.addWidget(self.canvas, 1)

    def _pixel(self, position: QPointF) -> tuple[int, int]:
        point = self.box.mapSceneToView(position)
        return int(np.floor(point.y())), int(np.floor(point.x()))

    def _moved(self, position: QPointF) -> None:
        self.hovered.emit(*self._pixel(position))

    def _place(self, item: pg.ImageItem, values: Array | None, place: Rectangle) -> None:
        if values is None:
            item.clear()
        elif values is not self._sources.get(id(item)):
            item.setImage(values, levels=(0, 255))
            item.setRect(QRectF(*place))
        self._sources[id(item)] = values

    def show_picture(self, rgb: Array | None, size: tuple[int, int] = (0, 0)) -> None:
        self._place(self.picture, rgb, (0, 0, *size))

    def show_part(self, values: Array | None, place: Rectangle = (0, 0, 0, 0)) -> None:
        """At full resolution, over the scaled picture."""
        self._place(self.part, values, place)

    def show_overlay(self, heat: HeatMap | None) -> None:
        self.shown = heat
        if heat is None:
            self.overlay.clear()
        else:
            colours = pg.ColorMap(None, list(heat.scale.stops)).getLookupTable(nPts=256, alpha=True)
            self.overlay.setImage(heat.values, levels=(heat.scale.low, heat.scale.high), lut=colours)
            self.overlay.setRect(QRectF(*heat.place))

    def show_outline(self, place: Rectangle | None) -> None:
        self.outline.setVisible(place is not None)
        self.outline.setRect(QRectF(*place or (0, 0, 0, 0)))

    def fade(self, opacity: float) -> None:
        self.overlay.setOpacity(1 if self.shown and self.shown.scale.stops == GREY else opacity)

    def fit(self, place: Rectangle) -> None:
        self.box.setRange(QRectF(*place), padding=0.02)


def link(views: Sequence[MapView]) -> None:
    """Zooming or panning one view moves them all."""

    def follow(source: pg.ViewBox) -> None:
        for view in views:
            if view.box is not source:
                view.box.setRange(source.viewRect(), padding=0)

    for view in views:
        view.box.sigRangeChangedManually.connect(lambda _, box=view.box: follow(box))
