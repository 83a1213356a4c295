"""One image, opened on what was found in it."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShortcut, QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QPushButton, QSizePolicy, QSlider, QVBoxLayout, QWidget

from mepesd_gui.gui import layers
from mepesd_gui.gui.files.hex_view import ByteMap, HexView
from mepesd_gui.gui.files.words import finding_line, finding_title
from mepesd_gui.gui.loader import Loader
from mepesd_gui.gui.map_view import MapView, link
from mepesd_gui.gui.menus import FILE_ITEMS, actions_for
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import button, choice, explained, fill, in_row, label, offer
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.inspection import Inspection, Photo, Rectangle
from mepesd_gui.records.methods import FAMILIES, METHODS
from mepesd_gui.records.results import CONFIRMED, FileRow
from mepesd_gui.report.file_tables import STATUS_WORDS
from mepesd_gui.report.findings import details
from mepesd_gui.report.overview import Overview
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted, decimal
from mepesd_gui.workflows import deferred, save_file

_HINT = "Scroll or press + and − to zoom, 0 to fit. Drag or press Shift and an arrow to pan."
_ZOOM, _PAN = 1.5, 0.2  # for one key press: a factor, and a share of the view
_DEFAULT_PAYLOAD = 0.4
_HEX_LINES = 6


class ImagePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._loader = session, Loader(session, self)
        self.photo: Photo | None = None
        self.inspection: Inspection | None = None
        self._drawing = self._magnified = False
        self.title, self.caption, self.readout = label(bold=True, wrap=False), label(), label(wrap=False)
        self.errors = explained(label(wrap=False), "errors")
        for each in (self.title, self.readout):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.layer, self.channel, self.bit = explained(choice({}), "layer"), choice({}), choice({})
        self.method, self.part = explained(choice({}), "method"), explained(choice({}), "part")
        self.payload = explained(QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.05), "payload")
        self.payload.setKeyboardTracking(False)
        self.compare = explained(QPushButton("Compare ma&ps"), "estimated")
        self.compare.setCheckable(True)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(75)
        self.opacity.setToolTip("The overlay's opacity")
        self.opacity.setFixedWidth(90)
        self.views = {name: MapView() for name in ("image", *layers.MAP_TITLES)}
        self.main, self._grid = self.views["image"], QGridLayout()
        link(list(self.views.values()))
        for name, place in (("image", (0, 0)), ("estimated", (0, 1)), ("difference", (1, 0)), ("true", (1, 1))):
            view = self.views[name]
            self._grid.addWidget(view, *place)
            view.heading.setText(layers.MAP_TITLES.get(name, "The photo"))
            explained(view.heading, "layer" if view is self.main else name)
            view.hovered.connect(self._read_out)
            view.picked.connect(self._pick_part)
        self.byte_map, self.hex = ByteMap(), HexView()
        self.hex.setFixedHeight(_HEX_LINES * self.hex.fontMetrics().height() + 4)

        steps = [button(text, partial(session.step_file, step)) for text, step in (("Previous", -1), ("Next", 1))]
        heading, footer = in_row(self.title, self.compare, *steps), in_row(self.readout, self.errors)
        for row in (heading, footer):
            row.setStretch(0, 1)
        choices = self.layer, self.channel, self.bit, self.method, self.payload, self.part
        layout = QVBoxLayout(self)
        layout.addLayout(heading)
        layout.addLayout(in_row("Show", *choices, None, self.opacity, button("Fit", self._fit)))
        layout.addWidget(self.caption)
        layout.addLayout(self._grid, 1)
        layout.addWidget(self.byte_map)
        layout.addWidget(self.hex)
        layout.addLayout(footer)
        offer(self, *actions_for(FILE_ITEMS, actions, self))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._add_keys()

        session.file_changed.connect(self._on_file)
        session.note_changed.connect(self._show_title)
        for box in (self.layer, self.channel, self.bit, self.method, self.part):
            box.currentIndexChanged.connect(self._draw)
        for changed in (self._loader.changed, self.payload.valueChanged, self.compare.toggled):
            changed.connect(self._draw)
        self.compare.toggled.connect(self._fit)
        self.part.activated.connect(self._fit_part)
        self.opacity.valueChanged.connect(self._fade)
        self.main.box.sigRangeChanged.connect(self._on_zoom)

    def _add_keys(self) -> None:
        for keys, run in (
            (("Left", "PgUp"), partial(self._session.step_file, -1)),
            (("Right", "PgDown"), partial(self._session.step_file, 1)),
            (("+", "=", "Ctrl++"), partial(self._zoom, 1 / _ZOOM)),
            (("-", "Ctrl+-"), partial(self._zoom, _ZOOM)),
            (("0",), self._fit),
            (("Shift+Left",), partial(self._pan, -_PAN, 0)),
            (("Shift+Right",), partial(self._pan, _PAN, 0)),
            (("Shift+Up",), partial(self._pan, 0, -_PAN)),
            (("Shift+Down",), partial(self._pan, 0, _PAN)),
        ):
            for key in keys:
                QShortcut(key, self, run)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    # What to show

    def _show_title(self) -> None:
        session, facts = self._session, ["No file is selected"]
        if row := session.file:
            facts = [
                f"{session.position + 1:,} of {len(session.sequence):,}",
                STATUS_WORDS[row.standing],
                "" if row.result.score is None else f"score {decimal(row.result.score, 1)}",
                f"exhibit {row.note.exhibit}" if row.note.exhibit else "",
                visible(row.file.path),
            ]
        self.title.setText(" · ".join(filter(None, facts)))

    def _on_file(self) -> None:
        """Opens on the finding, or else on the evidence for the method that is suspected."""
        self._show_title()
        self.photo, row, owner, case = None, self._session.file, self._session.row, self._session.overview
        if row and case:
            family = row.result.family or (owner.result.family if owner else "")
            options = {
                layers.finding_layer(n): f"Finding: {finding_title(each)}" for n, each in enumerate(row.findings)
            }
            planted = case.practice and row.result.status != CONFIRMED and family
            options |= {name: text for name, text in layers.TITLES.items() if planted or name != layers.CHANGES}
            suspected = family and row.result.score is not None
            first = layers.finding_layer(0) if row.findings else layers.EVIDENCE if suspected else layers.PHOTO
            kept = self.layer.currentData() in (layers.BITS, layers.RESIDUAL)  # these are compared across files
            fill(self.layer, options, self.layer.currentData() if kept else first)
            methods = {name: each.label for name, each in METHODS.items() if each.jpeg == (row.file.format == "JPEG")}
            fill(self.method, methods, family or self.method.currentData())
            self.payload.blockSignals(True)
            self.payload.setValue(FAMILIES[family].payload if family in methods else _DEFAULT_PAYLOAD)
            self.payload.blockSignals(False)
        self._draw()

    def _draw(self) -> None:
        if self._drawing:
            return
        self._drawing = True
        try:
            self._redraw()
        finally:
            self._drawing = False

    def _redraw(self) -> None:
        row, case = self._session.file if self.isVisible() else None, self._session.overview
        photo = self._loader.get("files", deferred.photo, case.path, row.file) if row and case else None
        finding = layers.finding_of(row, self.layer.currentData()) if row else None
        self._arrange(photo, finding)
        self.inspection = None
        self.payload.setSuffix(f" {METHODS[method].unit}" if (method := self.method.currentData()) else "")
        for view in self.views.values():
            view.show_picture(*((photo.rgb, photo.size) if photo and view is self.main else (None,)))
            view.show_overlay(None)
            view.show_outline(None)
            if not photo:
                view.show_part(None)
        if photo is not self.photo:
            self.photo = photo
            fill(
                self.part, {n: f"Part {n + 1} of {len(photo.parts)}" for n in range(len(photo.parts))} if photo else {}
            )
            self._fit()
        caption = ""
        if row and case:
            caption = self._draw_finding(case, row, finding) if finding else self._draw_layer(case, row)
            caption = self._draw_maps(case, row) if photo and self.compare.isChecked() else caption
        fault = self._loader.fault(deferred.photo)
        self.caption.setText(visible(f"The picture is not shown: {fault}. {caption}" if fault else caption))
        self.errors.setText(self.inspection.errors if self.inspection and self.compare.isChecked() else "")
        self.readout.setText(_HINT if photo else "")
        self._fade()

    def _arrange(self, photo: Photo | None, finding: Finding | None) -> None:
        comparing, layer = self.compare.isChecked(), self.layer.currentData()
        for widgets, shown in (
            ([view for view in self.views.values() if view is not self.main], comparing),
            ((self.method, self.payload, self.main.heading), comparing),
            ((self.channel, self.bit), layer == layers.BITS),
            ((self.part,), bool(photo and len(photo.parts) > 1)),
            ((self.byte_map, self.hex), bool(finding and finding.span and not comparing)),
        ):
            for widget in widgets:
                widget.setVisible(shown)
        for place in (0, 1):
            self._grid.setColumnStretch(place, comparing or not place)
            self._grid.setRowStretch(place, comparing or not place)

    @property
    def _part(self) -> tuple[tuple[int, int], Rectangle]:
        """Its stored corner and its place."""
        assert self.photo
        return list(self.photo.parts.items())[self.part.currentIndex()]

    def _draw_finding(self, case: Overview, row: FileRow, finding: Finding) -> str:
        said = details(finding)
        if finding.span:
            anatomy = self._loader.get("files", deferred.anatomy, case.path, row.file)
            self.byte_map.show_parts(row.file.size, anatomy.layout if anatomy else None, finding.span)
            self.hex.show_bytes(self._loader.get("files", save_file.original, case.path, row.file) or b"", finding.span)
            self._sharpen(case, row)
            return f"{said} The bar below is the whole file, with these {counted(len(range(*finding.span)), 'byte')}."
        if not self.photo:
            return said
        self._sharpen(case, row)
        if marks := self._loader.get("maps", deferred.marks, case.path, row.file, finding):
            self.main.show_overlay(layers.marks_overlay(marks, self._part[1] if self._magnified else None))
            self.main.show_outline(layers.ring(marks, self.photo.size))
            return f"{said} {layers.marks_caption(marks, not self._magnified)}"
        if self._loader.waiting(deferred.marks):
            return f"{said} Finding its pixels…"
        return f"{said} {self._loader.fault(deferred.marks) or 'It has no place in the picture that can be drawn.'}"

    def _sharpen(self, case: Overview, row: FileRow) -> None:
        """Once single pixels can be made out, a scaled photo gets its part at full resolution."""
        scaled = self.photo and self.photo.rgb.shape[1] < self.photo.size[0] and self._magnified
        planes = self._loader.get("files", deferred.planes, case.path, row.file, self._part[0]) if scaled else None
        self.main.show_part(*((planes.rgb, self._part[1]) if planes else (None,)))

    def _draw_layer(self, case: Overview, row: FileRow) -> str:
        layer = self.layer.currentData()
        if not self.photo:
            return ""
        self._sharpen(case, row)
        if layer == layers.PHOTO:
            return finding_line(row)
        corner, place = self._part
        self.main.show_outline(place if len(self.photo.parts) > 1 else None)
        if layer != layers.BITS:
            if inspection := self._inspect(case, row):
                self.main.show_overlay(overlay := layers.map_overlay(inspection, layer, place))
                self.main.show_part(inspection.plane, place)  # grey, so that only the overlay has colour
                return layers.CAPTIONS[layer] if overlay else inspection.note or "This file has no such layer."
            return self._loader.fault(deferred.inspect_image) or "Computing the overlay…"
        if (planes := self._loader.get("files", deferred.planes, case.path, row.file, corner)) is None:
            return self._loader.fault(deferred.planes) or "Reading the pixels…"
        fill(self.channel, {name: name for name in planes.channels}, self.channel.currentData())
        channel = planes.channels[self.channel.currentData()]
        bits = {bit: f"Bit {bit}{' (lowest)' * (not bit)}" for bit in range(8 * channel.itemsize)}
        fill(self.bit, bits, self.bit.currentData())
        self.main.show_overlay(layers.bit_overlay(channel, self.bit.currentData(), place))
        decoded = "One bit of every decoded pixel. This format stores no pixels, so data hidden in it will not show."
        return layers.CAPTIONS[layer] if planes.stored else decoded

    def _inspect(self, case: Overview, row: FileRow) -> Inspection | None:
        choices = self._part[0], self.method.currentData(), self.payload.value()
        self.inspection = self._loader.get("maps", deferred.inspect_image, case.path, row.file, *choices)
        return self.inspection

    def _draw_maps(self, case: Overview, row: FileRow) -> str:
        inspection, place = self._inspect(case, row), self._part[1]
        for name in layers.MAP_TITLES:  # over a grey copy, so that their colours match the bar
            self.views[name].show_part(inspection.plane if inspection else None, place)
            self.views[name].show_overlay(layers.map_overlay(inspection, name, place) if inspection else None)
        if inspection is None:
            return self._loader.fault(deferred.inspect_image) or "Computing the maps…"
        return inspection.note or layers.MAPS_CAPTION.format(self.method.currentText())

    # Moving about

    def _fade(self) -> None:
        for view in self.views.values():
            view.fade(self.opacity.value() / 100)

    def _fit(self) -> None:
        if self.photo and self.compare.isChecked():
            self._fit_part()
        elif self.photo:
            self.main.fit((0, 0, *self.photo.size))

    def _fit_part(self) -> None:
        for view in self.views.values() if self.photo else ():
            view.fit(self._part[1])

    def _zoom(self, factor: float) -> None:
        for view in self.views.values():
            view.box.scaleBy((factor, factor))

    def _pan(self, across: float, down: float) -> None:
        shown = self.main.box.viewRect()
        for view in self.views.values():
            view.box.translateBy((across * shown.width(), down * shown.height()))

    def _on_zoom(self) -> None:
        """With each pixel at least one of the screen's, the part in the middle of the view is drawn exactly."""
        shown, before = self.main.box.viewRect(), self._magnified
        self._magnified = shown.width() <= self.main.box.width()
        if self._magnified and not self.compare.isChecked():
            self._pick_part(int(shown.center().y()), int(shown.center().x()))
        if self._magnified != before:
            self._draw()

    def _pick_part(self, row: int, column: int) -> None:
        for number, (left, top, width, height) in enumerate(self.photo.parts.values() if self.photo else ()):
            if left <= column < left + width and top <= row < top + height:
                self.part.setCurrentIndex(number)

    def _read_out(self, row: int, column: int) -> None:
        if not (self.photo and 0 <= column < self.photo.size[0] and 0 <= row < self.photo.size[1]):
            return
        left, top, width, height = self._part[1]
        maps = self.inspection.layers if self.inspection else {}
        inside = left <= column < left + width and top <= row < top + height
        shown = [*layers.MAP_TITLES] * self.compare.isChecked() + [self.layer.currentData()]
        values = [
            f"{name} {decimal(maps[name][row - top, column - left], 3)}" for name in shown if inside and name in maps
        ]
        self.readout.setText(" · ".join([f"x {column}, y {row}", *values]))
