"""A bar that walks a newcomer through the practice case. Real cases never show it."""

from functools import partial

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame

from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import button, in_row, label
from mepesd_gui.records.practice import TOUR
from mepesd_gui.report.words import paragraph

_TOO_EARLY = "The analysis has not finished, so this may not show yet."


class TourBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.AlternateBase)
        self._session, self._step = session, 0
        self._case: object = None  # the path of the practice case that is open
        self.place, self.text = label(bold=True, wrap=False), label()
        self.back, self.next = (button(text, partial(self._go, by)) for text, by in (("Back", -1), ("Next step", 1)))
        self.close_button = button("Close the tour", self.hide)
        self.setLayout(row := in_row(self.place, self.text, self.back, self.next, self.close_button))
        row.setStretch(1, 1)
        row.setContentsMargins(9, 3, 6, 3)
        self.hide()
        session.case_changed.connect(self._on_case)

    def _on_case(self) -> None:
        case = self._session.overview
        if (path := case.path if case and case.practice else None) != self._case:
            self._case, self._step = path, 0
            self.setVisible(path is not None)
        self._show_step()

    def _show_step(self) -> None:
        self.place.setText(f"Practice case\nStep {self._step + 1} of {len(TOUR)}")
        case, step = self._session.overview, TOUR[self._step]
        self.text.setText(paragraph(_TOO_EARLY * bool(step.person and case and not case.outcome), step.text))
        self.back.setEnabled(self._step > 0)
        self.next.setEnabled(self._step < len(TOUR) - 1)

    def _go(self, by: int) -> None:
        self._step += by
        self._show_step()
        step, case = TOUR[self._step], self._session.overview
        self._session.panel_wanted.emit(step.tab)
        for row in case.rows if case else ():
            if row.user.name == step.person:
                self._session.select_user(row)
