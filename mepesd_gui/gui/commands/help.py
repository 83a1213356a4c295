"""The Help menu."""

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.guide import Guide
from mepesd_gui.records.release import program_version
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import deferred


class HelpCommands(CommandGroup):
    def guide(self) -> None:
        guide = self._window.findChild(Guide) or Guide(self._window)
        guide.show()
        guide.activateWindow()

    def self_test(self) -> None:
        def show(results: list[tuple[str, str | None]]) -> None:
            failures = sum(bool(fault) for _, fault in results)
            summary = (
                f"{counted(failures, 'check')} failed. Reinstall MEPESD before you rely on it."
                if failures
                else "Every check passed."
            )
            rows = [(name, fault or "passed") for name, fault in results]
            dialogs.listing(self._window, "Self-test", summary, ("Check", "Result"), rows)

        self._session.run(deferred.self_test, (), show)

    def about(self) -> None:
        dialogs.message(
            self._window,
            f"MEPESD {program_version()}\n\nFinds which of many people hide data in the images they share. Evidence "
            "is only ever read.",
        )
