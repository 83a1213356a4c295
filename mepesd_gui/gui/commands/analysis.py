"""Analysing, searching deeper and trying passphrases."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from mepesd_gui.evidence.passphrases import read_passphrases
from mepesd_gui.gui import dialogs
from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.widgets import button, in_row, label, text_box
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DEFAULT_FALSE_ALARM, DETECTORS, AnalysisSettings
from mepesd_gui.records.file_query import FileQuery, FileSelection, Subset
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import deferred
from mepesd_gui.workflows.files import query_files

_ASK_ABOVE = 3  # files: a search of more takes minutes


class AnalysisCommands(CommandGroup):
    def analyse(self, settings: AnalysisSettings | None = None, then: Callable[[], None] = lambda: None) -> None:
        def done(warning: str) -> None:
            # The case now remembers these.
            self._session.settings = replace(self._session.settings, false_alarm=None, searches=None)
            dialogs.message(self._window, warning, warning=True) if warning else self._say("The analysis is finished.")
            then()

        self._session.run(deferred.analyse, (self._case.path, settings or self._session.settings), done)

    def search_case(self) -> None:
        self._search(None, replace(self._session.settings, deep=True))

    def search_chosen(self) -> None:
        chosen = frozenset(self._session.chosen)
        self._search(chosen, replace(self._session.settings, search_files=chosen))

    def _search(self, chosen: frozenset[int] | None, settings: AnalysisSettings) -> None:
        case = self._case

        def ask(unsearched: FileSelection) -> None:
            count = len(unsearched.ids if chosen is None else chosen.intersection(unsearched.ids))
            has_statuses = case.outcome and case.outcome.file_threshold is not None and not case.pending
            if not count and has_statuses:
                among = "No file" if chosen is None else "No selected file"
                dialogs.message(self._window, f"{among} is waiting for the key search: it has run, or does not apply.")
            elif chosen is not None and count <= _ASK_ABOVE:
                self.analyse(settings)
            else:
                text = (
                    f"Search {counted(count, 'file') if count else 'every file'} for a Steghide message, whatever its "
                    "passphrase? It can take half a minute a file. You can cancel at any time and go on later."
                )
                dialogs.message(self._window, text, {"Search": partial(self.analyse, settings)})

        query = FileQuery(subset=Subset.UNSEARCHED)
        self._session.fetch("unsearched", lambda _: query_files(case.path, query, 0), ask)

    def try_passphrases(self) -> None:
        typed, listed = text_box("One on each line"), QLineEdit(placeholderText="A text file, one on each line")

        def browse() -> None:
            if path := self._file("Choose a list of passphrases", "Text files (*.txt *.lst)"):
                listed.setText(str(path))

        def start(passphrases: tuple[str, ...]) -> None:
            self._session.settings = replace(self._session.settings, passphrases=tuple(dict.fromkeys(passphrases)))
            self.analyse()

        def read() -> None:
            lines, path = typed.toPlainText().split("\n"), listed.text()
            own = tuple(each for line in lines if line.strip() for each in (line, line.strip()))
            self._session.fetch(
                "passphrases", lambda _: own + (read_passphrases(Path(path).expanduser()) if path else ()), start
            )

        about = label(
            "Each is tried on every image, for the tools that take one. The empty passphrase is always tried. "
            "The case keeps only those that open something."
        )
        source = in_row(listed, button("Browse…", browse))
        dialogs.form(
            self._window,
            "Try passphrases",
            [("Passphrases", typed), ("And a list", source), ("", about)],
            read,
            "Try them",
        )

    def offer_features(self, detector: str, method: str) -> None:
        text = (
            f"The detector “{DETECTORS[detector]}” has not been run on all of this case. Running it once stores "
            "its features for every ranking."
        )
        settings = replace(self._session.settings, second_opinion=None if detector == DEFAULT_DETECTOR else detector)
        run = partial(self.analyse, settings, partial(self._session.show_view, detector, method))
        dialogs.message(self._window, text, None if self._case.read_only else {"Run it now": run})

    def edit_settings(self) -> None:
        def accept(settings: AnalysisSettings) -> None:
            self._session.settings = settings
            self._say("The settings apply from the next analysis.")

        outcome = self._session.overview.outcome if self._session.overview else None
        rate = self._session.settings.false_alarm or (outcome.false_alarm if outcome else DEFAULT_FALSE_ALARM)
        dialogs.edit_settings(self._window, self._session.settings, rate, accept)
