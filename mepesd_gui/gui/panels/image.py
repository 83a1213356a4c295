"""One image with its maps."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QSizePolicy, QSlider, QVBoxLayout, QWidget

from mepesd_gui.gui.jobs import describe_error
from mepesd_gui.gui.map_view import MapView, link
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import button, choice, explained, fill, in_row, label
from mepesd_gui.records.inspection import DIVERGING, SEQUENTIAL, Inspection, part_corners
from mepesd_gui.records.methods import METHODS
from mepesd_gui.report.tables import visible
from mepesd_gui.workflows import deferred

_GREY = ((0, 0, 0), (255, 255, 255))
_MAPS = {
    "estimated": "Estimated map: where data would be hidden",
    "true": "True map: where this method would hide it",
    "difference": "Estimated minus true",
}
_LAYERS = {
    "evidence": ("Where the detector's evidence lies", DIVERGING, 1),
    "residual": ("Noise residual", _GREY, 4),
    "changes": ("The actual changes (practice case)", DIVERGING, 1),
}
_SHOWN_VALUES = ("estimated", "true", "difference", "evidence", "residual")


class ImagePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.inspection: Inspection | None = None
        self._stale = True
        self.title, self.errors, self.readout = (
            label(bold=True, wrap=False),
            explained(label(wrap=False), "errors"),
            label(wrap=False),
        )
        for each in (self.title, self.readout):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.method, self.part, self.layer = explained(choice({}), "method"), choice({}), explained(choice({}), "layer")
        self.payload = explained(QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.05, value=0.4), "payload")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(75)
        self.payload.setKeyboardTracking(False)
        self.opacity.setMaximumWidth(160)
        self.views = {"image": MapView(self.layer)} | {
            name: MapView(explained(label(text, wrap=False), name)) for name, text in _MAPS.items()
        }
        link(list(self.views.values()))
        grid = QGridLayout()
        for name, place in (("image", (0, 0)), ("estimated", (0, 1)), ("difference", (1, 0)), ("true", (1, 1))):
            grid.addWidget(self.views[name], *place)
            grid.setColumnStretch(place[1], 1)
            grid.setRowStretch(place[0], 1)
            self.views[name].hovered.connect(self._read_out)
        steps = []
        for text, step, keys in (("Previous", -1, ("Left", "PgUp")), ("Next", 1, ("Right", "PgDown"))):
            steps.append(button(text, partial(session.step_file, step)))
            steps[-1].setToolTip(f"{keys[0]} arrow key")
            for key in keys:
                QShortcut(key, self, partial(session.step_file, step))
        layout = QVBoxLayout(self)
        heading, footer = in_row(self.title, *steps), in_row(self.readout, self.errors)
        for row in (heading, footer):
            row.setStretch(0, 1)
        layout.addLayout(heading)
        layout.addLayout(
            in_row(
                "True map of",
                self.method,
                "at payload",
                self.payload,
                self.part,
                None,
                "Opacity",
                self.opacity,
                button("Fit", self._fit),
            )
        )
        layout.addLayout(grid, 1)
        layout.addLayout(footer)

        session.file_changed.connect(self._on_file)
        self.method.currentIndexChanged.connect(self._load)
        self.part.currentIndexChanged.connect(self._load)
        self.payload.valueChanged.connect(self._load)
        self.layer.currentIndexChanged.connect(self._show_layer)
        self.opacity.valueChanged.connect(self._fade)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._load()

    def _on_file(self) -> None:
        file, detail = self._session.file, self._session.detail
        self._show(None)
        self.title.setText("No image")
        if file and detail:
            score = "" if file.score is None else f" · image score {file.score:.1f}"
            size = f" · {file.format} {file.width}×{file.height}" if file.width else ""
            self.title.setText(
                f"{detail.files.index(file) + 1} of {len(detail.files):,} · {visible(file.path)}{size}{score}"
            )
            fill(
                self.method,
                {name: each.label for name, each in METHODS.items() if each.jpeg == (file.format == "JPEG")},
                self.method.currentData(),
            )
            parts = len(part_corners(file.width, file.height))
            fill(self.part, {number: f"Part {number + 1} of {parts}" for number in range(parts)})
        self.part.setVisible(self.part.count() > 1)
        self._load()

    def _load(self) -> None:
        file, case = self._session.file, self._session.overview
        self._session.forget("image")
        self._stale = not self.isVisible()
        if self._stale or not (file and case):
            return
        if not file.width:
            self.readout.setText(f"Not analysed: {file.not_analysed}.")
            return
        self.readout.setText("Computing the maps…")
        corner = part_corners(file.width, file.height)[self.part.currentIndex()]
        work = self._session.in_helper(
            "images",
            deferred.inspect_image,
            case.path,
            file,
            corner,
            self.method.currentData(),
            self.payload.value(),
        )
        self._session.fetch("image", work, self._show, self._refuse)

    def _refuse(self, error: BaseException) -> None:
        self._show(None)
        self.readout.setText(f"This file is not shown: {describe_error(error)}")

    def _show(self, inspection: Inspection | None) -> None:
        same_size = inspection and self.inspection and inspection.rgb.shape == self.inspection.rgb.shape
        self.inspection, layers = inspection, inspection.layers if inspection else {}
        top = inspection.map_top if inspection else 1
        for name, view in self.views.items():
            # Maps lie over a grey copy, so that their colours match the bar.
            view.show_picture((inspection.rgb if name == "image" else inspection.plane) if inspection else None)
            view.show_map(
                layers.get(name),
                *((DIVERGING, (-top / 2, top / 2)) if name == "difference" else (SEQUENTIAL, (0, top))),
            )
        self.errors.setText(inspection.errors if inspection else "")
        self.readout.setText(
            (inspection.note or "Scroll to zoom, drag to pan. Clean images light up too.") if inspection else ""
        )
        if inspection:
            options = {"image": "The image"} | {name: text for name, (text, _, _) in _LAYERS.items() if name in layers}
            fill(
                self.layer,
                options | {str(bit): f"Bit plane {bit}" for bit in range(8 if layers else 0)},
                self.layer.currentData(),
            )
            self._show_layer()
            if not same_size:
                self._fit()

    def _show_layer(self) -> None:
        name, seen, view = self.layer.currentData(), self.inspection, self.views["image"]
        if seen and name in seen.layers:
            _, stops, reach = _LAYERS[name]
            view.show_map(seen.layers[name], stops, (-reach, reach))
        elif seen and seen.plane is not None and name.isdigit():
            view.show_map(seen.plane >> int(name) & 1, _GREY)
        else:
            view.show_map(None)
        self._fade()

    def _fade(self) -> None:
        for name, view in self.views.items():
            opaque = name == "image" and self.layer.currentData() not in ("evidence", "changes")
            view.overlay.setOpacity(1 if opaque else self.opacity.value() / 100)

    def _fit(self) -> None:
        for view in self.views.values() if self.inspection else ():
            assert self.inspection
            view.box.setRange(QRectF(0, 0, self.inspection.rgb.shape[1], self.inspection.rgb.shape[0]), padding=0.01)

    def _read_out(self, row: int, column: int) -> None:
        seen = self.inspection
        if seen and seen.layers and 0 <= row < seen.rgb.shape[0] and 0 <= column < seen.rgb.shape[1]:
            values = " · ".join(f"{name} {seen.layers[name][row, column]:.3f}" for name in _SHOWN_VALUES)
            self.readout.setText(f"x {column}, y {row} · {values}")
