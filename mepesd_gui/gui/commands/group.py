"""What every group of commands needs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from mepesd_gui.gui.session import Session
from mepesd_gui.report.overview import Overview


class CommandGroup:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    @property
    def _case(self) -> Overview:
        assert self._session.overview, "the action is disabled without a case"
        return self._session.overview

    def _say(self, text: object) -> None:
        self._session.said.emit(str(text))

    def _change(self, change: Callable[[], object]) -> None:
        """Write to the case, after whatever was being typed, and say the sentence that comes back."""
        self._session.about_to_leave.emit()
        self._session.write(change, self._say)

    def _save_as(self, title: str, suggested: Path, file_filter: str) -> Path | None:
        chosen, _ = QFileDialog.getSaveFileName(self._window, title, str(suggested), file_filter)
        if not chosen:
            return None
        path = Path(chosen)
        if path.suffix.lower() == suggested.suffix.lower() or not suggested.suffix:
            return path
        path = path.with_name(path.name + suggested.suffix)
        # The dialog did not ask about replacing this name, so ask again with it.
        return self._save_as(title, path, file_filter) if path.exists() else path

    def _file(self, title: str, file_filter: str) -> Path | None:
        chosen, _ = QFileDialog.getOpenFileName(self._window, title, "", f"{file_filter};;All files (*)")
        return Path(chosen) if chosen else None

    def _folder(self, title: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self._window, title)
        return Path(chosen) if chosen else None
