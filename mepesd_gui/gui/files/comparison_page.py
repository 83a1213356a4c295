"""A carrier beside its original, and where they differ."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QVBoxLayout, QWidget

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.files.picture_view import PictureView
from mepesd_gui.gui.loader import Loader
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import button, label, tip
from mepesd_gui.records.links import Comparison
from mepesd_gui.report.tables import visible
from mepesd_gui.workflows import deferred

_SIDE, _GAP = 1200, 12  # pixels: of a picture, and between titles
_UNCHANGED, _CHANGED = (24, 24, 28), (255, 176, 32)


class ComparisonPage(QWidget):
    def __init__(self, session: Session, can_enlarge: bool = True) -> None:
        super().__init__()
        self._session, self._loaders = session, (Loader(session, self), Loader(session, self))
        self._comparison: Comparison | None = None
        self.titles = [label(bold=True, wrap=False) for _ in range(3)]
        self.pictures = [PictureView(name) for name in ("The original", "The changed copy", "Their difference")]
        self.enlarge_button = button("En&large…", self._enlarge)
        self.enlarge_button.setVisible(can_enlarge)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 6, 0, 0)
        for column, (title, picture) in enumerate(zip(self.titles, self.pictures, strict=True)):
            title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            grid.addWidget(title, 0, column)
            grid.addWidget(picture, 1, column)
            grid.setColumnStretch(column, 1)
        grid.addWidget(self.enlarge_button, 1, 3, Qt.AlignmentFlag.AlignBottom)
        grid.setRowStretch(1, 1)
        for loader in self._loaders:
            loader.changed.connect(self._draw)

    def show_comparison(self, comparison: Comparison | None) -> None:
        self._comparison = comparison
        self.enlarge_button.setEnabled(comparison is not None)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _draw(self) -> None:
        pair, case = self._comparison, self._session.overview
        if not (pair and case and self.isVisible()):
            for place, (title, picture) in enumerate(zip(self.titles, self.pictures, strict=True)):
                title.clear()
                picture.show_picture(None, "The case holds no original or changed copy of this file." * (place == 1))
            return
        names = ("Original", "Changed copy") if pair.told else ("One copy", "The other copy")
        for place, (loader, file) in enumerate(zip(self._loaders, (pair.original, pair.changed), strict=True)):
            title, words = self.titles[place], f"{names[place]}: {visible(file.path).rpartition('/')[2]}"
            room = (self.width() - self.enlarge_button.sizeHint().width()) // len(self.titles) - _GAP
            title.setText(title.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, room))
            title.setToolTip(tip(visible(file.path)))
            rgb, fault = loader.get("files", deferred.thumbnail, file, _SIDE), loader.fault(deferred.thumbnail)
            self.pictures[place].show_picture(rgb, f"Not shown: {fault}" if fault else "Reading…")
        loader = self._loaders[0]
        marks = loader.get("files", deferred.marks, case.path, pair.changed, pair.finding)
        fault = loader.fault(deferred.marks) or "the original cannot be read"
        rgb = np.array([_UNCHANGED, _CHANGED], np.uint8)[marks.cells.astype(int)] if marks else None
        self.titles[2].setText("Changes, in yellow")
        self.pictures[2].show_picture(rgb, "Comparing…" if loader.waiting(deferred.marks) else f"Not shown: {fault}")

    def _enlarge(self) -> None:
        dialog, page = QDialog(self), ComparisonPage(self._session, can_enlarge=False)
        layout = QVBoxLayout(dialog)
        layout.addWidget(page, 1)
        if self._comparison:
            layout.addWidget(label(visible(f"{self._comparison.changed.path}: {self._comparison.finding.detail}.")))
        layout.addWidget(button("Close", dialog.reject), alignment=Qt.AlignmentFlag.AlignRight)
        page.show_comparison(self._comparison)
        dialog.resize(self.window().size() * 0.95)
        dialogs.present(dialog, "A carrier beside its original")
