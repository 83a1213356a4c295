"""Dialogs. They open without blocking, and show text as text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import choice, explained, label, search_box, selectable, text_box
from mepesd_gui.records.analysis import DEFAULT_SEARCHES, DEVICES, AnalysisSettings
from mepesd_gui.records.notes import CONCLUSION

_Button = QDialogButtonBox.StandardButton
_FORM_WIDTH = 600


def present(dialog: QDialog, title: str) -> None:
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
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setIcon(
        QMessageBox.Icon.Warning if warning else QMessageBox.Icon.Question if choices else QMessageBox.Icon.Information
    )
    actions = {box.addButton(name, QMessageBox.ButtonRole.AcceptRole): act for name, act in (choices or {}).items()}
    box.addButton(QMessageBox.StandardButton.Cancel if choices else QMessageBox.StandardButton.Ok)
    if actions:
        box.setDefaultButton(next(iter(actions)))
    box.finished.connect(lambda: actions.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    present(box, "MEPESD")


def listing(parent: QWidget, title: str, summary: str, heads: tuple[str, str], rows: Sequence[tuple[str, str]]) -> None:
    dialog, table = (
        QDialog(parent),
        RecordTable([Column(heads[0], lambda row: row[0]), Column(heads[1], lambda row: row[1])]),
    )
    table.records.set_records(rows)
    buttons = QDialogButtonBox(_Button.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    for widget in (selectable(label(summary)), search_box("Filter", table.records.set_filter), table, buttons):
        layout.addWidget(widget)
    dialog.resize(820, 460)
    present(dialog, title)


def form(
    parent: QWidget,
    title: str,
    fields: Sequence[tuple[str, QWidget | QLayout]],
    accepted: Callable[[], object],
    verb: str = "OK",
    needs: QLineEdit | None = None,
) -> None:
    """It cannot be accepted while `needs` is blank."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(_Button.Ok | _Button.Cancel)
    layout, go = QFormLayout(dialog), buttons.button(_Button.Ok)
    for name, field in fields:
        layout.addRow(name, field)
        if isinstance(field, QLabel):  # or it would be given the height that it needs when narrow
            field.setMinimumWidth(3 * _FORM_WIDTH // 4)
        if isinstance(field, QComboBox):  # a long name must not push the form past its edge
            field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    layout.addRow(buttons)
    go.setText(verb)
    go.setDefault(True)
    if needs:
        go.setEnabled(bool(needs.text().strip()))
        needs.textChanged.connect(lambda text: go.setEnabled(bool(text.replace("\0", "").strip())))
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(accepted)
    dialog.setFixedWidth(_FORM_WIDTH)
    present(dialog, title)


def edit_details(
    parent: QWidget,
    details: Mapping[str, str] | None,
    conclusion: str,
    accepted: Callable[[dict[str, str]], object],
    title: str = "Case details",
    more: Sequence[tuple[str, QWidget]] = (),
    verb: str = "OK",
) -> None:
    """Without details, as in a read-only case, nothing can be edited."""
    edits = {key: QLineEdit(value) for key, value in (details or {}).items()}
    for edit in edits.values():
        edit.setCursorPosition(0)
    own_words = text_box("What you conclude, in your own words. The report prints it.", read_only=details is None)
    own_words.setPlainText(conclusion)
    form(
        parent,
        title,
        [*((key.capitalize(), edit) for key, edit in edits.items()), ("Conclusion", own_words), *more],
        lambda: accepted({key: edit.text() for key, edit in edits.items()} | {CONCLUSION: own_words.toPlainText()}),
        verb,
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
    searches = explained(QSpinBox(minimum=-1, maximum=1_000_000, suffix=" of the likeliest files"), "key search")
    searches.setSpecialValueText(f"As before in this case, or else {DEFAULT_SEARCHES}")
    searches.setValue(-1 if settings.searches is None else settings.searches)
    form(
        parent,
        "Analysis settings",
        [("False alarms", rate), ("Key search", searches), ("Device", device), ("Workers", workers)],
        lambda: accepted(
            replace(
                settings,
                false_alarm=rate.value() / 100,
                searches=None if searches.value() < 0 else searches.value(),
                device=device.currentData(),
                workers=workers.value() or None,
            )
        ),
    )
