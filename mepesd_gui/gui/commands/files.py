"""What can be done with the selected files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QWidget

from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.widgets import copy
from mepesd_gui.records.evidence import EvidenceFile, printable
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import notes, save_file
from mepesd_gui.workflows.extract import payload_name
from mepesd_gui.workflows.files import files_with


class FileCommands(CommandGroup):
    @property
    def _row(self) -> FileRow:
        assert self._session.file, "the action is disabled without a file"
        return self._session.file

    def _copy(self, what: str, text: Callable[[EvidenceFile], str]) -> None:
        path, ids = self._case.path, self._session.chosen

        def done(rows: list[FileRow]) -> None:
            copy("\n".join(text(row.file) for row in rows))
            self._say(f"Copied the {what} of {counted(len(rows), 'file')}.")

        self._session.fetch("copy", lambda _: files_with(path, ids), done)

    def copy_paths(self) -> None:
        self._copy("path", lambda file: visible(file.path))

    def copy_hashes(self) -> None:
        self._copy("SHA-256", lambda file: file.sha256 or "")

    def mark_exhibits(self, marked: bool) -> None:
        path, ids = self._case.path, self._session.chosen

        def change() -> str:
            notes.mark_exhibits(path, [row.file for row in files_with(path, ids)], marked)
            return f"{'Marked' if marked else 'Withdrew'} {counted(len(ids), 'exhibit')}."

        self._change(change)

    def save_copy(self) -> None:
        path, file = self._case.path, self._row.file
        name = PureWindowsPath(visible(file.path)).name.strip(".") or "copy"  # it cuts at either kind of slash
        if out := self._save_as("Save a copy", path.parent / name, "All files (*)"):
            self._session.run(save_file.save_copy, (path, file, out), self._say)

    def save_payload(self, finding: Finding) -> None:
        path, file, payload = self._case.path, self._row.file, finding.payload or b""
        suggested = path.parent / payload_name(file.sha256 or "", finding)
        if out := self._save_as("Save the payload, which may be harmful to open", suggested, "All files (*)"):
            self._change(partial(save_file.save, path, out, payload, "payload", file.path))

    def save_view(self, view: QWidget, name: str) -> None:
        picture, case = QBuffer(), self._session.overview
        view.grab().save(picture, "PNG")
        data, folder = bytes(picture.data().data()), case.path.parent if case else Path.home()
        if out := self._save_as("Save this view", folder / "view.png", "PNG (*.png)"):
            file = self._session.file if name == "Image" else None
            source = printable(file.file.path) if file else f"the {name} tab"
            self._change(partial(save_file.save, case.path if case else None, out, data, "view", source))
