"""An image with one map laid over it, and the map's colour bar. Places are in the upright image's own pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsRectItem, QGridLayout, QWidget

from mepesd_gui.gui.widgets import label
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.inspection import Rectangle

Stops = Sequence[tuple[int, ...]]  # RGB or RGBA


@dataclass(frozen=True)
class Overlay:
    values: Array
    place: Rectangle
    stops: Stops
    levels: tuple[float, float] = (0, 1)
    has_bar: bool = True
    opaque: bool = False


class _ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.overlay: Overlay | None = None
        self.setFixedWidth(18 + self.fontMetrics().horizontalAdvance("-0.000"))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.overlay and self.overlay.has_bar:
            stops, (low, high) = self.overlay.stops, self.overlay.levels
            gradient = QLinearGradient(0, self.height(), 0, 0)
            for place, stop in enumerate(stops):
                gradient.setColorAt(place / (len(stops) - 1), QColor(*stop))
            with QPainter(self) as painter:
                painter.fillRect(0, 0, 12, self.height(), gradient)
                for value, where in (
                    (high, Qt.AlignmentFlag.AlignTop),
                    ((low + high) / 2, Qt.AlignmentFlag.AlignVCenter),
                    (low, Qt.AlignmentFlag.AlignBottom),
                ):
                    painter.drawText(QRect(16, 0, self.width() - 16, self.height()), where, f"{round(value, 3):z.2g}")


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
        self.outline, self.heading, self._bar = QGraphicsRectItem(), label(wrap=False), _ColourBar()
        self.outline.setPen(pg.mkPen("#ffd500", width=2))
        self._sources: dict[int, Array | None] = {}
        for item in (self.picture, self.part, self.overlay, self.outline):
            self.box.addItem(item)
        self.canvas.scene().sigMouseMoved.connect(self._moved)
        self.canvas.double_clicked.connect(lambda position: self.picked.emit(*self._pixel(position)))
        self.heading.setMinimumWidth(40)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.heading, 0, 0, 1, 2)
        layout.addWidget(self.canvas, 1, 0)
        layout.addWidget(self._bar, 1, 1)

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

    def show_overlay(self, overlay: Overlay | None) -> None:
        self._bar.overlay = overlay
        self._bar.update()
        if overlay is None:
            self.overlay.clear()
        else:
            colours = pg.ColorMap(None, list(overlay.stops)).getLookupTable(nPts=256, alpha=True)
            self.overlay.setImage(overlay.values, levels=overlay.levels, lut=colours)
            self.overlay.setRect(QRectF(*overlay.place))

    def show_outline(self, place: Rectangle | None) -> None:
        self.outline.setVisible(place is not None)
        self.outline.setRect(QRectF(*place or (0, 0, 0, 0)))

    def fade(self, opacity: float) -> None:
        self.overlay.setOpacity(1 if self._bar.overlay and self._bar.overlay.opaque else opacity)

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
