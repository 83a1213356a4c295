"""Dialogs. They open without blocking, and show text as text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mepesd_gui.gui.widgets import Column, RecordTable, choice, explained, label, search_box
from mepesd_gui.records.analysis import DEVICES, AnalysisSettings

_Button = QDialogButtonBox.StandardButton


def _present(dialog: QDialog, title: str) -> None:
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def message(
    parent: QWidget, text: str, choices: Mapping[str, Callable[[], object]] | None = None, warning: bool = False
) -> None:
    """With choices, the first is the default and there is a Cancel."""
    box = QMessageBox(parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setIcon(
        QMessageBox.Icon.Warning if warning else QMessageBox.Icon.Question if choices else QMessageBox.Icon.Information
    )
    actions = {box.addButton(name, QMessageBox.ButtonRole.AcceptRole): act for name, act in (choices or {}).items()}
    box.addButton(QMessageBox.StandardButton.Cancel if choices else QMessageBox.StandardButton.Ok)
    if actions:
        box.setDefaultButton(next(iter(actions)))
    box.finished.connect(lambda: actions.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    _present(box, "MEPESD")


def listing(parent: QWidget, title: str, summary: str, heads: tuple[str, str], rows: Sequence[tuple[str, str]]) -> None:
    dialog, table = (
        QDialog(parent),
        RecordTable([Column(heads[0], lambda row: row[0]), Column(heads[1], lambda row: row[1])]),
    )
    table.records.set_records(rows)
    buttons = QDialogButtonBox(_Button.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    for widget in (label(summary), search_box("Filter", table.records.set_filter), table, buttons):
        layout.addWidget(widget)
    dialog.resize(820, 460)
    _present(dialog, title)


def _form(parent: QWidget, title: str, fields: Mapping[str, QWidget], accepted: Callable[[], object]) -> None:
    dialog, buttons = QDialog(parent), QDialogButtonBox(_Button.Ok | _Button.Cancel)
    layout = QFormLayout(dialog)
    for name, field in fields.items():
        layout.addRow(name, field)
    layout.addRow(buttons)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(accepted)
    dialog.setMinimumWidth(460)
    _present(dialog, title)


def edit_details(parent: QWidget, details: Mapping[str, str], accepted: Callable[[dict[str, str]], object]) -> None:
    edits = {key: QLineEdit(value) for key, value in details.items()}
    _form(
        parent,
        "Case details",
        {key.capitalize(): edit for key, edit in edits.items()},
        lambda: accepted({key: edit.text() for key, edit in edits.items()}),
    )


def edit_settings(
    parent: QWidget, settings: AnalysisSettings, false_alarm: float, accepted: Callable[[AnalysisSettings], object]
) -> None:
    rate = explained(
        QDoubleSpinBox(suffix="% of cases", minimum=0.01, maximum=50, value=100 * false_alarm), "false alarm"
    )
    workers = QSpinBox(maximum=256, value=settings.workers or 0)
    workers.setSpecialValueText("One a core")
    device = choice({name: "A GPU if there is one" if name == "auto" else name.upper() for name in DEVICES})
    device.setCurrentIndex(DEVICES.index(settings.device))
    _form(
        parent,
        "Analysis settings",
        {"False alarms": rate, "Device": device, "Workers": workers},
        lambda: accepted(
            replace(
                settings, false_alarm=rate.value() / 100, device=device.currentData(), workers=workers.value() or None
            )
        ),
    )
