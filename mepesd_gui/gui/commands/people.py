"""Putting right who holds which files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from mepesd_gui.gui import dialogs
from mepesd_gui.gui.commands.group import CommandGroup
from mepesd_gui.gui.widgets import choice, label
from mepesd_gui.records.evidence import composed, person_name
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted
from mepesd_gui.workflows import people

_WITHDRAWN = "The verdicts are withdrawn until the next analysis. Measurements and confirmed files are kept."


class PeopleCommands(CommandGroup):
    @property
    def _name(self) -> str:
        assert self._session.row, "the action is disabled without a person"
        return self._session.row.user.name

    def _others(self) -> dict[str, str]:
        return {name: visible(name) for name in sorted(row.user.name for row in self._case.rows) if name != self._name}

    def rename(self) -> None:
        path, name, others = self._case.path, self._name, self._others()
        typed = QLineEdit(name)
        typed.selectAll()

        def accept() -> None:
            wanted = person_name(typed.text())
            if taken := next((other for other in others if composed(other) == wanted), None):
                text = f"Somebody in this case is already called {others[taken]}. Are the two one person?"
                merge = partial(self._change, partial(people.merge, path, [name], taken))
                dialogs.message(self._window, text, {"No, choose another name": self.rename, "Yes, merge them": merge})
            else:
                self._change(partial(people.rename, path, name, wanted))

        dialogs.form(self._window, "Rename", [("Name", typed)], accept, "Rename", needs=typed)

    def merge(self) -> None:
        path, name, into = self._case.path, self._name, choice(self._others())
        about = label(f"They take over the files, tags and notes of {visible(name)}. {_WITHDRAWN}")
        dialogs.form(
            self._window,
            "Merge two people",
            [("Merge into", into), ("", about)],
            lambda: self._change(partial(people.merge, path, [name], into.currentData())),
            "Merge",
        )

    def give_files(self) -> None:
        path, ids = self._case.path, self._session.chosen
        everybody = {name: visible(name) for name in sorted(row.user.name for row in self._case.rows)}
        owner, typed = choice({"": "A new person", **everybody}), QLineEdit()
        owner.currentIndexChanged.connect(lambda: typed.setText(owner.currentData()))
        owner.currentIndexChanged.connect(lambda: typed.setEnabled(not owner.currentData()))

        def accept() -> None:
            self._change(
                partial(people.split, path, ids, owner.currentData() or typed.text(), bool(owner.currentData()))
            )

        fields = [("Give to", owner), ("Name", typed), ("", label(_WITHDRAWN))]
        dialogs.form(self._window, f"Move {counted(len(ids), 'file')}", fields, accept, "Move", needs=typed)

    def _exclude(self, what: str, ids: Callable[[], list[int]]) -> None:
        path, reason = self._case.path, QLineEdit(placeholderText="Printed in the report")

        def accept() -> None:
            why = reason.text()
            self._change(lambda: people.exclude(path, ids(), why))

        about = label(f"{what} will stay listed and verified, but be neither examined nor judged. {_WITHDRAWN}")
        dialogs.form(self._window, "Exclude", [("Reason", reason), ("", about)], accept, "Exclude", needs=reason)

    def exclude_files(self) -> None:
        ids = self._session.chosen
        self._exclude(counted(len(ids), "file"), lambda: ids)

    def exclude_person(self) -> None:
        self._exclude(f"The files of {visible(self._name)}", partial(people.select_files, self._case.path, self._name))

    def include_files(self) -> None:
        self._change(partial(people.include, self._case.path, self._session.chosen))

    def include_person(self) -> None:
        path, name = self._case.path, self._name
        self._change(lambda: people.include(path, people.select_files(path, name)))
