"""A grid of check boxes."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from mepesd_gui.gui.widgets import CheckBox


class CheckGrid(QWidget):
    def __init__(self, options: Mapping[Any, str], columns: int, checked: Collection[Any] = ()) -> None:
        super().__init__()
        self.boxes = {value: CheckBox(text) for value, text in options.items()}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for number, (value, box) in enumerate(self.boxes.items()):
            box.setChecked(value in checked)
            layout.addWidget(box, *divmod(number, columns))

    def checked(self) -> tuple[Any, ...]:
        return tuple(value for value, box in self.boxes.items() if box.isChecked())
