"""What the menus and buttons do: ask for what is needed, then start a workflow."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from mepesd_gui import __version__
from mepesd_gui.gui import dialogs
from mepesd_gui.gui.session import Session
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DEFAULT_FALSE_ALARM, DETECTORS, AnalysisSettings
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.report.overview import Overview
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import custody, deferred, ranking
from mepesd_gui.workflows.import_evidence import import_evidence
from mepesd_gui.workflows.relink import relink

_CASE_FILTER = "MEPESD cases (*.mepesd)"


class Commands:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    @property
    def _case(self) -> Overview:
        assert self._session.overview, "the action is disabled without a case"
        return self._session.overview

    def _save_as(self, title: str, suggested: Path, file_filter: str) -> Path | None:
        chosen, _ = QFileDialog.getSaveFileName(self._window, title, str(suggested), file_filter)
        if not chosen:
            return None
        path = Path(chosen)
        if path.suffix.lower() == suggested.suffix:
            return path
        path = path.with_name(path.name + suggested.suffix)
        # The dialog did not ask about replacing this name, so ask again with it.
        return self._save_as(title, path, file_filter) if path.exists() else path

    def _folder(self, title: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self._window, title)
        return Path(chosen) if chosen else None

    # Cases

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
        chosen, _ = QFileDialog.getOpenFileName(self._window, "Open a case", "", f"{_CASE_FILTER};;All files (*)")
        if chosen:
            self._session.open(Path(chosen))

    def demo(self) -> None:
        self._session.run(deferred.make_demo, (None, None), self._session.open)

    def edit_details(self) -> None:
        path = self._case.path
        dialogs.edit_details(
            self._window,
            self._case.details,
            lambda details: self._session.write(partial(custody.set_details, path, details)),
        )

    # Evidence

    def add_folder(self) -> None:
        if folder := self._folder("Choose the folder that holds one sub-folder for each user"):
            self.add_evidence([folder])

    def add_archive(self) -> None:
        if chosen := QFileDialog.getOpenFileNames(self._window, "Choose ZIP exports", "", "ZIP archives (*.zip)")[0]:
            self.add_evidence([Path(each) for each in chosen])

    def add_evidence(self, roots: list[Path]) -> None:
        """With no case open, asks where to make one."""
        if path := self._session.overview.path if self._session.overview else self._new_path():
            self._session.run(
                import_evidence,
                (path, roots),
                lambda text: self._session.open(path, partial(self._session.said.emit, text)),
            )

    def verify(self) -> None:
        def show(result: custody.Verification) -> None:
            if result.problems:
                dialogs.listing(self._window, "Verification failed", result.summary, ("File", "State"), result.problems)
            else:
                dialogs.message(self._window, result.summary, warning=not result.intact)

        self._session.run(custody.verify, (self._case.path,), show)

    def relink(self) -> None:
        if folder := self._folder("Choose the folder where the evidence is now"):
            self._session.run(relink, (self._case.path, folder), partial(dialogs.message, self._window))

    def show_skipped(self) -> None:
        case = self._case
        summary = (
            f"{counted(case.found, 'file')} found = {case.analysed:,} analysed + {len(case.skipped):,} not analysed."
        )
        dialogs.listing(self._window, "Files not analysed", summary, ("File", "Reason"), case.skipped)

    def show_trailers(self) -> None:
        summary = (
            f"{counted(len(self._case.trailers), 'file')} with data after the end of the image. Phones often add "
            "some; it makes no lead."
        )
        dialogs.listing(self._window, "Data after images", summary, ("File", "What follows"), self._case.trailers)

    # Analysis

    def analyse(self, second_opinion: str | None = None, then: Callable[[], None] = lambda: None) -> None:
        def done(warning: str) -> None:
            self._session.settings = replace(self._session.settings, false_alarm=None)  # the case now remembers it
            dialogs.message(self._window, warning, warning=True) if warning else self._session.said.emit(
                "The analysis is finished."
            )
            then()

        self._session.run(
            deferred.analyse,
            (self._case.path, replace(self._session.settings, second_opinion=second_opinion)),
            done,
        )

    def offer_features(self, detector: str, method: str) -> None:
        text = (
            f"The detector “{DETECTORS[detector]}” has not been run on all of this case. Running it once stores "
            "its features for every ranking."
        )
        run = partial(
            self.analyse,
            None if detector == DEFAULT_DETECTOR else detector,
            partial(self._session.show_view, detector, method),
        )
        dialogs.message(self._window, text, None if self._case.read_only else {"Run it now": run})

    def edit_settings(self) -> None:
        def accept(settings: AnalysisSettings) -> None:
            self._session.settings = settings
            self._session.said.emit("The settings apply from the next analysis.")

        outcome = self._session.overview.outcome if self._session.overview else None
        rate = self._session.settings.false_alarm or (outcome.false_alarm if outcome else DEFAULT_FALSE_ALARM)
        dialogs.edit_settings(self._window, self._session.settings, rate, accept)

    # Exports

    def export_ranking(self, as_json: bool) -> None:
        case, kind = self._case, "json" if as_json else "csv"
        if out := self._save_as("Export the ranking", case.path.with_suffix(f".{kind}"), f"{kind.upper()} (*.{kind})"):
            self._session.fetch(
                f"export {out}",
                lambda _: ranking.export(case, out, as_json),
                lambda _: self._session.said.emit(f"Saved {printable(out)}"),
            )

    def export_report(self) -> None:
        def write(with_images: bool) -> None:
            if out := self._save_as("Save the report", self._case.path.with_suffix(".pdf"), "PDF (*.pdf)"):
                self._session.run(
                    deferred.write_report,
                    (self._case.path, out, ReportOptions(with_images)),
                    lambda checked: dialogs.message(self._window, f"Saved {printable(out)}\n\n{checked}"),
                )

        self._session.about_to_leave.emit()
        text = "Should the report show each lead's strongest images? Leave them out if they may be unlawful to pass on."
        dialogs.message(
            self._window, text, {"With images": partial(write, True), "Without images": partial(write, False)}
        )

    # Help

    def self_test(self) -> None:
        def show(results: list[tuple[str, Any]]) -> None:
            failures = sum(bool(fault) for _, fault in results)
            summary = (
                f"{counted(failures, 'check')} failed. Reinstall MEPESD before you rely on it."
                if failures
                else "Every check passed."
            )
            dialogs.listing(
                self._window,
                "Self-test",
                summary,
                ("Check", "Result"),
                [(name, fault or "passed") for name, fault in results],
            )

        self._session.run(deferred.self_test, (), show)

    def about(self) -> None:
        dialogs.message(
            self._window,
            f"MEPESD {__version__}\n\nFinds which of many people hide data in the images they share. Evidence "
            "is only ever read.",
        )
