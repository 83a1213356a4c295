"""The report, and the files that go to others."""

from functools import partial

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.report_dialog import ReportChoices, ask_about_report
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.workflows import custody, deferred, notes, ranking
from mepesd_gui.workflows.extract import extract


class ExportCommands(CommandGroup):
    def ranking(self, as_json: bool) -> None:
        case, kind = self._case, "json" if as_json else "csv"
        if out := self._save_as("Export the ranking", case.path.with_suffix(f".{kind}"), f"{kind.upper()} (*.{kind})"):
            self._session.fetch(
                f"export {out}",
                lambda _: ranking.export(case, out, as_json),
                lambda _: self._say(f"Saved {printable(out)}"),
            )

    def files(self, as_json: bool) -> None:
        path, kind = self._case.path, "json" if as_json else "csv"
        suggested = path.with_name(f"{path.stem}-files.{kind}")
        if out := self._save_as("Export the files", suggested, f"{kind.upper()} (*.{kind})"):
            self._session.run(
                deferred.export_files, (path, out, as_json), lambda _: self._say(f"Saved {printable(out)}")
            )

    def hand_over(self) -> None:
        path = self._case.path
        if folder := self._folder("Choose a new or empty folder for the hand-over"):
            self._session.run(deferred.hand_over, (path, folder), partial(dialogs.message, self._window))

    def extract(self) -> None:
        if folder := self._folder("Choose a folder for the payloads, which may be harmful to open"):
            self._session.run(extract, (self._case.path, folder), lambda done: dialogs.message(self._window, str(done)))

    def report(self) -> None:
        """Asks for the details and the conclusion, which are kept in the case, and for what to leave out."""
        case = self._case

        def store(chosen: ReportChoices) -> None:
            custody.set_details(case.path, chosen.details)
            custody.label_items(case.path, chosen.labels)

        def accept(chosen: ReportChoices) -> None:
            if case.read_only:
                self._write_report(chosen.options)
            else:
                self._session.write(partial(store, chosen), lambda _: self._write_report(chosen.options))

        self._session.fetch(
            "details",
            lambda _: (notes.conclusion(case.path), custody.evidence_items(case.path)),
            lambda known: ask_about_report(self._window, case, known[0], known[1], accept),
        )

    def _write_report(self, options: ReportOptions) -> None:
        if out := self._save_as("Save the report", self._case.path.with_suffix(".pdf"), "PDF (*.pdf)"):
            self._session.run(
                partial(deferred.write_report, replace=True),  # the dialog has asked
                (self._case.path, out, options),
                lambda checked: dialogs.message(self._window, f"Saved {printable(out)}\n\n{checked}"),
            )
