"""Cases and their evidence."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.commands.analysis import AnalysisCommands
from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.import_preview import ImportPreview
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.widgets import choice, label
from mepesd_gui.records.importing import ImportPlan, PastImport
from mepesd_gui.records.practice import PRACTICE_SETTINGS
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import custody, deferred, notes, people
from mepesd_gui.workflows.import_evidence import carry_out
from mepesd_gui.workflows.known_files import exclude_known
from mepesd_gui.workflows.relink import relink

_HASH_FILTER = "Hash lists (*.txt *.csv *.hash *.json *.db *.sqlite);;All files (*)"
_CASE_FILTER = "MEPESD cases (*.mepesd)"
_FILES_TITLE = "Choose archives, disk images, backups, mailboxes, documents, chat exports or images"


class CaseCommands(CommandGroup):
    def __init__(self, window: QWidget, session: Session, analysis: AnalysisCommands) -> None:
        super().__init__(window, session)
        self._analysis = analysis

    def _new_path(self) -> Path | None:
        return self._save_as("Save the new case as", Path.home() / "case.mepesd", _CASE_FILTER)

    def new_case(self) -> None:
        if path := self._new_path():
            current = self._session.overview.path if self._session.overview else None
            self._session.fetch(
                "new case",
                lambda _: custody.new_case(path, current),
                lambda _: self._session.open(path, self.edit_details),
            )

    def open_case(self) -> None:
        if path := self._file("Open a case", _CASE_FILTER):
            self._session.open(path)

    def demo(self) -> None:
        self.practise(None, None)

    def practise(self, case: Path | None, photos: Path | None) -> None:
        """The practice case opens before it is analysed, and fills in."""
        session = self._session

        def analyse(path: Path) -> None:
            session.run(deferred.analyse, (path, PRACTICE_SETTINGS), lambda _: self._say("The analysis is finished."))

        session.run(deferred.prepare_demo, (case, photos), lambda path: session.open(path, partial(analyse, path)))

    def edit_details(self) -> None:
        case = self._case

        def ask(conclusion: str) -> None:
            dialogs.edit_details(
                self._window,
                case.details,
                conclusion,
                lambda details: self._session.write(partial(custody.set_details, case.path, details)),
            )

        self._session.fetch("details", lambda _: notes.conclusion(case.path), ask)

    def add_folder(self) -> None:
        if folder := self._folder("Choose a folder of evidence"):
            self.add_evidence([folder])

    def add_files(self) -> None:
        if chosen := QFileDialog.getOpenFileNames(self._window, _FILES_TITLE)[0]:
            self.add_evidence([Path(each) for each in chosen])

    def add_evidence(self, roots: list[Path]) -> None:
        """With no case open, asks where to make one."""
        if not (path := self._session.overview.path if self._session.overview else self._new_path()):
            return

        def carry(plan: ImportPlan, analyse: bool) -> None:
            def opened(text: str) -> None:
                if analyse and self._case.found:
                    self._analysis.analyse(then=partial(self._say, f"{text} The analysis is finished."))
                else:
                    self._say(text)

            self._session.run(carry_out, (path, plan), lambda text: self._session.open(path, partial(opened, text)))

        dialogs.present(ImportPreview(self._window, self._session, path, roots, carry), "Add evidence")

    def undo_import(self) -> None:
        path = self._case.path

        def ask(imports: list[PastImport]) -> None:
            if not imports:
                self._say("This case has no import to undo.")
                return
            which = choice(
                {
                    each.number: f"{each.number}: {counted(each.files, 'file')} from {visible(each.evidence)}"
                    for each in reversed(imports)
                }
            )
            warning = label(
                "Its files leave the case, with their results, notes and exhibit numbers. The evidence is not touched."
            )
            dialogs.form(
                self._window,
                "Undo an import",
                [("Import", which), ("", warning)],
                lambda: self._change(partial(people.undo_import, path, which.currentData())),
                "Undo the import",
            )

        self._session.fetch("imports", lambda _: people.imports(path), ask)

    def exclude_known(self) -> None:
        if hashes := self._file("Choose a list of the hashes of known files", _HASH_FILTER):
            self._session.run(exclude_known, (self._case.path, hashes), partial(dialogs.message, self._window))

    def verify(self) -> None:
        def show(result: custody.Verification) -> None:
            text = f"{result.summary}\n\nThe log's last hash:\n{result.last_hash}\n\n{custody.REWRITE_CAVEAT}"
            if result.problems:
                dialogs.listing(self._window, "Verification failed", text, ("File", "State"), result.problems)
            else:
                dialogs.message(
                    self._window, "Verification failed. " * (not result.intact) + text, warning=not result.intact
                )

        self._session.run(custody.verify, (self._case.path,), show)

    def relink(self) -> None:
        if folder := self._folder("Choose the folder where the evidence is now"):
            self._session.run(relink, (self._case.path, folder), partial(dialogs.message, self._window))

    def show_skipped(self) -> None:
        case = self._case
        summary = (
            f"The statistics have read {case.analysed:,} of {counted(case.found, 'file')}, and the rest are listed "
            "here. The exact checks also run on images that the statistics skip."
        )
        dialogs.listing(self._window, "Files not read by the statistics", summary, ("File", "Reason"), case.skipped)
