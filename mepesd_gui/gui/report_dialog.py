"""What to put in a report: the case's details, the lab, the evidence items' numbers, and what to leave out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.preferences import preferences
from mepesd_gui.gui.widgets import CheckBox, button, in_row, label, tip
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.reporting import EvidenceItem, ReportOptions
from mepesd_gui.report.overview import Overview
from mepesd_gui.report.tables import visible

_BOXES = {
    "images": "&Pictures (leave them out if they may be unlawful to pass on)",
    "blur": "&Blur the pictures",
    "payloads": "The start of each exhibit's recovered &data",
    "passphrases": "The pa&ssphrases that opened them",
}
_MOST_ITEMS = 200  # each dropped file is an item, and so many fields open at once
_ITEMS_IN_VIEW = 3


@dataclass(frozen=True)
class ReportChoices:
    details: dict[str, str]
    labels: dict[int, str]  # by evidence item
    options: ReportOptions


class _Items(QScrollArea):
    def __init__(self, items: Sequence[EvidenceItem], read_only: bool) -> None:
        super().__init__(widgetResizable=True)
        self.edits: dict[int, QLineEdit] = {}
        inside = QWidget()
        rows = QFormLayout(inside)
        rows.setContentsMargins(0, 0, 0, 0)
        for item in items[:_MOST_ITEMS]:
            edit = self.edits[item.number] = QLineEdit(item.label, placeholderText=str(item.number), readOnly=read_only)
            name = label(visible(printable(item.root.name)), wrap=False)
            name.setMaximumWidth(260)
            edit.setAccessibleName(f"Item number of {name.text()}")
            edit.setToolTip(tip(f"The report prints this number in place of {visible(printable(item.root))}"))
            rows.addRow(name, edit)
        self.setWidget(inside)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFixedHeight(inside.sizeHint().height() * min(len(items), _ITEMS_IN_VIEW) // max(len(self.edits), 1))


def ask_about_report(
    parent: QWidget,
    case: Overview,
    conclusion: str,
    items: Sequence[EvidenceItem],
    accepted: Callable[[ReportChoices], object],
) -> None:
    """The lab's name and logo belong to the workstation, so the window remembers them."""
    lab = QLineEdit(str(preferences().value("lab", "")))
    logo = QLineEdit(str(preferences().value("logo", "")), placeholderText="A PNG or JPEG picture")
    boxes, numbers = {name: CheckBox(text) for name, text in _BOXES.items()}, _Items(items, case.read_only)
    lab.setAccessibleName("Lab")
    logo.setAccessibleName("Logo")
    for name, box in boxes.items():
        box.setChecked(getattr(ReportOptions(), name))
    boxes["images"].toggled.connect(boxes["blur"].setEnabled)

    def browse() -> None:
        chosen, _ = QFileDialog.getOpenFileName(parent, "Choose the logo", "", "Pictures (*.png *.jpg *.jpeg)")
        logo.setText(chosen or logo.text())

    def accept(details: dict[str, str]) -> None:
        preferences().setValue("lab", lab.text())
        preferences().setValue("logo", logo.text())
        options = ReportOptions(
            **{name: box.isChecked() for name, box in boxes.items()},
            lab=lab.text().strip(),
            logo=Path(logo.text()).expanduser() if logo.text().strip() else None,
        )
        accepted(ReportChoices(details, {number: edit.text() for number, edit in numbers.edits.items()}, options))

    logo_row = QWidget()
    layout = QVBoxLayout(logo_row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addLayout(in_row(logo, button("Browse…", browse)))
    more: list[tuple[str, QWidget]] = [("Lab", lab), ("Logo", logo_row), ("Item numbers", numbers)]
    more += [("" if number else "Include", box) for number, box in enumerate(boxes.values())]
    details = None if case.read_only else case.details
    dialogs.edit_details(parent, details, conclusion, accept, "Write the report", more, "Save as…")
