"""An image with one map laid over it, and the map's colour bar."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from mepesd_gui.records.arrays import Array

Stops = Sequence[tuple[int, int, int]]


class _ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: tuple[Stops, tuple[float, float]] | None = None
        self.setFixedWidth(18 + self.fontMetrics().horizontalAdvance("-0.000"))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale:
            stops, (low, high) = self.scale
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
                    painter.drawText(QRect(16, 0, self.width() - 16, self.height()), where, f"{round(value, 3):.2g}")


class MapView(QWidget):
    hovered = Signal(int, int)  # row, column

    def __init__(self, heading: QWidget) -> None:
        super().__init__()
        self.canvas, self.box = (
            pg.GraphicsView(background="#80808028"),
            pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False),
        )
        self.canvas.setCentralItem(self.box)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picture, self.overlay, self._bar = (
            pg.ImageItem(axisOrder="row-major"),
            pg.ImageItem(axisOrder="row-major"),
            _ColourBar(),
        )
        self.box.addItem(self.picture)
        self.box.addItem(self.overlay)
        self.canvas.scene().sigMouseMoved.connect(self._moved)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        heading.setFixedHeight(self.fontMetrics().height() + 10)
        layout.addWidget(heading, 0, 0)
        layout.addWidget(self.canvas, 1, 0)
        layout.addWidget(self._bar, 1, 1)

    def _moved(self, position: QPointF) -> None:
        point = self.box.mapSceneToView(position)
        self.hovered.emit(int(np.floor(point.y())), int(np.floor(point.x())))

    def show_picture(self, rgb: Array | None) -> None:
        self.picture.clear() if rgb is None else self.picture.setImage(rgb, levels=(0, 255))

    def show_map(self, values: Array | None, stops: Stops = (), levels: tuple[float, float] = (0, 1)) -> None:
        self._bar.scale = None if values is None else (stops, levels)
        self._bar.update()
        if values is None:
            self.overlay.clear()
        else:
            self.overlay.setImage(values, levels=levels, lut=pg.ColorMap(None, list(stops)).getLookupTable(nPts=256))


def link(views: Sequence[MapView]) -> None:
    """Zooming or panning one view moves them all."""

    def follow(source: pg.ViewBox) -> None:
        for view in views:
            if view.box is not source:
                view.box.setRange(source.viewRect(), padding=0)

    for view in views:
        view.box.sigRangeChangedManually.connect(lambda _, box=view.box: follow(box))
