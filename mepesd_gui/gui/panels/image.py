"""One image, opened on what was found in it."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QShortcut, QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QPushButton, QSizePolicy, QSlider, QVBoxLayout, QWidget

from mepesd_gui.gui import layers
from mepesd_gui.gui.files.hex_view import ByteMap, HexView
from mepesd_gui.gui.files.words import finding_line, finding_title
from mepesd_gui.gui.loader import Loader
from mepesd_gui.gui.map_view import Legend, MapView, link
from mepesd_gui.gui.menus import FILE_ITEMS, actions_for
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import button, choice, explained, fill, in_row, label, offer
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.heat_maps import (
    CHANGES,
    COMPUTED,
    ESTIMATED,
    MAP_SIDE,
    RESIDUAL,
    Inspection,
    is_adaptive,
    why_no_map,
)
from mepesd_gui.records.inspection import Photo, Rectangle
from mepesd_gui.records.methods import METHODS, Target
from mepesd_gui.records.results import FileRow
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
_AS_FOUND = ""  # in the list of methods: the one that was found or is suspected, where that has no map


def _grey(rgb: Array) -> Array:
    return np.asarray(Image.fromarray(rgb).convert("L"))


class ImagePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._loader = session, Loader(session, self)
        self.photo: Photo | None = None
        self.inspection: Inspection | None = None
        self._grey_photo: Array | None = None  # under a map, so that only the map has colour
        self._drawing = self._magnified = False
        self._why_no_map = ""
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
        self.payload.setValue(_DEFAULT_PAYLOAD)
        self.compare = explained(QPushButton("Compare ma&ps"), "estimated")
        self.compare.setCheckable(True)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(90)
        self.opacity.setToolTip("How strongly the colours cover the photo")
        self.opacity.setFixedWidth(90)
        self.main, self.beside, self.legend = MapView(), MapView(), Legend()
        self._views, views = (self.main, self.beside), QHBoxLayout()
        link(self._views)
        for view, (name, words) in zip(self._views, layers.COMPARED.items(), strict=True):
            views.addWidget(view, 1)
            explained(view.heading, name).setText(words)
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
        layout.addLayout(views, 1)
        layout.addWidget(self.legend)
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
        self.layer.activated.connect(lambda: self.compare.setChecked(False))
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
        """Opens on the finding, or else on the map of an adaptive method that is suspected."""
        self._show_title()
        self.photo, row, owner, case = None, self._session.file, self._session.row, self._session.overview
        if row and case:
            jpeg, family = row.file.format == "JPEG", row.result.family or (owner.result.family if owner else "")
            family = family if family and METHODS[family].jpeg == jpeg else ""  # a lead's other files may differ
            self._why_no_map = why_no_map(row.findings, family)
            suspected = is_adaptive(family) and row.result.score is not None
            options = {
                layers.finding_layer(n): f"Finding: {finding_title(each)}" for n, each in enumerate(row.findings)
            }
            planted = case.practice and owner and is_adaptive(owner.result.family)
            options |= {name: text for name, text in layers.TITLES.items() if planted or name != CHANGES}
            first = layers.finding_layer(0) if row.findings else COMPUTED if suspected else layers.PHOTO
            kept = self.layer.currentData() in (layers.BITS, RESIDUAL, CHANGES)  # these are compared across files
            fill(self.layer, options, self.layer.currentData() if kept else first)
            methods = {_AS_FOUND: "The method in this file"} if self._why_no_map else {}
            methods |= {name: each.label for name, each in METHODS.items() if each.jpeg == jpeg and is_adaptive(name)}
            fill(self.method, methods, _AS_FOUND if self._why_no_map else family or self.method.currentData())
        self._draw()

    def _draw(self) -> None:
        if self._drawing:
            return
        self._drawing = True
        try:
            self._redraw()
        finally:
            self._drawing = False

    @property
    def _wanted(self) -> tuple[str, ...]:
        """The layer of each view that is showing."""
        return tuple(layers.COMPARED) if self.compare.isChecked() else (self.layer.currentData(),)

    def _redraw(self) -> None:
        row, case = self._session.file if self.isVisible() else None, self._session.overview
        photo = self._loader.get("files", deferred.photo, case.path, row.file) if row and case else None
        finding = layers.finding_of(row, self._wanted[0]) if row else None
        self._arrange(photo, finding)
        self.inspection = None
        self.payload.setSuffix(f" {METHODS[method].unit}" if (method := self.method.currentData()) else "")
        if photo is not self.photo:
            self.photo, self._grey_photo = photo, _grey(photo.rgb) if photo else None
            fill(
                self.part, {n: f"Part {n + 1} of {len(photo.parts)}" for n in range(len(photo.parts))} if photo else {}
            )
            self._fit()
        for view in self._views:
            view.show_overlay(None)
            view.show_outline(None)
        caption = ""
        if row and case:
            caption = self._draw_finding(case, row, finding) if finding else self._draw_layer(case, row)
        self._draw_photo(case, row)
        fault = self._loader.fault(deferred.photo)
        self.caption.setText(visible(f"The picture is not shown: {fault}. {caption}" if fault else caption))
        self.legend.show_scale(self.main.shown.scale if self.main.shown else None)
        self.errors.setText(self.inspection.agreement if self.inspection else "")
        self.errors.setVisible(bool(self.errors.text()))
        self.readout.setText(_HINT if photo and not self.errors.text() else "")
        self._fade()

    def _arrange(self, photo: Photo | None, finding: Finding | None) -> None:
        layer, comparing, was_alone = self._wanted[0], self.compare.isChecked(), self.beside.isHidden()
        of_a_method = layer in layers.OF_A_METHOD
        in_parts = photo and (layer in (layers.BITS, RESIDUAL) or (of_a_method and max(photo.size) > MAP_SIDE))
        for widgets, shown in (
            ((self.beside, self.main.heading), comparing and bool(self.method.currentData())),
            ((self.method,), of_a_method),
            ((self.payload,), of_a_method and bool(self.method.currentData())),
            ((self.channel, self.bit), layer == layers.BITS),
            ((self.part,), bool(photo and in_parts and len(photo.parts) > 1)),
            ((self.opacity,), layer not in (layers.PHOTO, layers.BITS, RESIDUAL)),
            ((self.legend,), of_a_method or layer in (CHANGES, RESIDUAL)),
            ((self.byte_map, self.hex), bool(finding and finding.span)),
        ):
            for widget in widgets:
                widget.setVisible(shown)
        if self.beside.isHidden() != was_alone:
            QTimer.singleShot(0, self, self._fit)  # the views have their new widths only once the layout has run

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
            return f"{said} The bar below is the whole file, with these {counted(len(range(*finding.span)), 'byte')}."
        if not self.photo:
            return said
        if marks := self._loader.get("maps", deferred.marks, case.path, row.file, finding):
            self.main.show_overlay(layers.marks_overlay(marks, self._part[1] if self._magnified else None))
            self.main.show_outline(layers.ring(marks, self.photo.size))
            return f"{said} {layers.marks_caption(marks, not self._magnified)}"
        if self._loader.waiting(deferred.marks):
            return f"{said} Finding its pixels…"
        return f"{said} {self._loader.fault(deferred.marks) or 'It has no place in the picture that can be drawn.'}"

    def _draw_photo(self, case: Overview | None, row: FileRow | None) -> None:
        """Once single pixels can be made out, a scaled photo gets its part at full resolution."""
        photo, grey, part = self.photo, bool(self.inspection and self.inspection.maps), None
        scaled = photo and photo.rgb.shape[1] < photo.size[0] and self._magnified
        if case and row and scaled:
            planes = self._loader.get("files", deferred.planes, case.path, row.file, self._part[0])
            part = planes and (_grey(planes.rgb) if grey else planes.rgb)
        for view in self._views:
            view.show_picture(*((self._grey_photo if grey else photo.rgb, photo.size) if photo else (None,)))
            view.show_part(*((None,) if part is None else (part, self._part[1])))

    def _draw_layer(self, case: Overview, row: FileRow) -> str:
        layer = self._wanted[0]
        if not self.photo:
            return ""
        if layer == layers.PHOTO:
            return finding_line(row)
        corner, place = self._part
        if layer in (layers.BITS, RESIDUAL) and len(self.photo.parts) > 1:
            self.main.show_outline(place)
        if layer != layers.BITS:
            return self._draw_maps(case, row)
        if (planes := self._loader.get("files", deferred.planes, case.path, row.file, corner)) is None:
            return self._loader.fault(deferred.planes) or "Reading the pixels…"
        fill(self.channel, {name: name for name in planes.channels}, self.channel.currentData())
        channel = planes.channels[self.channel.currentData()]
        bits = {bit: f"Bit {bit}{' (lowest)' * (not bit)}" for bit in range(8 * channel.itemsize)}
        fill(self.bit, bits, self.bit.currentData())
        self.main.show_overlay(layers.bit_overlay(channel, self.bit.currentData(), place))
        decoded = "One bit of every decoded pixel. This format stores no pixels, so data hidden in it will not show."
        return layers.CAPTIONS[layer] if planes.stored else decoded

    def _draw_maps(self, case: Overview, row: FileRow) -> str:
        wanted, method, (top, left) = self._wanted, self.method.currentData(), self._part[0]
        of_a_method = wanted[0] in layers.OF_A_METHOD
        if of_a_method and not method:
            return f"{self._why_no_map} Choose an adaptive method above to see where that would hide data."
        # One answer holds all three maps, and serves every part of its region.
        asked = layers.OF_A_METHOD if of_a_method and wanted != (COMPUTED,) else wanted
        corner = (top, left) if wanted == (RESIDUAL,) else (top - top % MAP_SIDE, left - left % MAP_SIDE)
        target = Target(method, round(self.payload.value(), 2)) if of_a_method else None
        found = self._loader.get("maps", deferred.inspect_image, case.path, row.file, corner, asked, target)
        if found is None:
            waiting = "The network is reading the photo…" if ESTIMATED in asked else "Computing the map…"
            return self._loader.fault(deferred.inspect_image) or waiting
        self.inspection = found
        for view, name in zip(self._views, wanted, strict=False):
            view.show_overlay(found.maps.get(name))
        caption = layers.COMPARED_CAPTION if len(wanted) > 1 else layers.CAPTIONS[wanted[0]]
        return found.note or caption.format(self.method.currentText())

    # Moving about

    def _fade(self) -> None:
        for view in self._views:
            view.fade(self.opacity.value() / 100)

    def _fit(self) -> None:
        if self.photo:
            for view in self._views:
                view.fit((0, 0, *self.photo.size))

    def _fit_part(self) -> None:
        for view in self._views if self.photo else ():
            view.fit(self._part[1])

    def _zoom(self, factor: float) -> None:
        for view in self._views:
            view.box.scaleBy((factor, factor))

    def _pan(self, across: float, down: float) -> None:
        shown = self.main.box.viewRect()
        for view in self._views:
            view.box.translateBy((across * shown.width(), down * shown.height()))

    def _on_zoom(self) -> None:
        """With each pixel at least one of the screen's, the part in the middle of the view is drawn exactly."""
        shown, before = self.main.box.viewRect(), self._magnified
        self._magnified = shown.width() <= self.main.box.width()
        if self._magnified:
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
        names = ("estimated", "computed") if self.compare.isChecked() else ("value",)
        values = [
            f"{name} {decimal(value, 2)}"
            for view, name in zip(self._views, names, strict=False)
            if view.shown and view.shown.scale.meaning and (value := view.shown.at(row, column)) is not None
        ]
        self.readout.setText(" · ".join([f"x {column}, y {row}", *values]))
