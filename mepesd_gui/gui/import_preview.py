"""Shows who will get which files, before anything is imported."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from mepesd_gui.execution.elsewhere import run_elsewhere
from mepesd_gui.gui.jobs import describe_error
from mepesd_gui.gui.session import Session
from mepesd_gui.gui.tables import Column, RecordTable
from mepesd_gui.gui.widgets import button, choice, in_row, label, text_box
from mepesd_gui.records.evidence import Contents
from mepesd_gui.records.importing import ImportPlan, ImportSettings, PlannedFile, PlannedPerson
from mepesd_gui.report.charts import PALETTE
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted
from mepesd_gui.workflows.plan_import import plan_import

_OWNERS = {
    "layout": "By folder, and by sender in chats",
    "one": "All to one person",
    "list": "As a CSV of path and person says",
}
_CLASHES = {"": "Choose…", "join": "The same person: join their files", "apart": "Somebody else: keep them apart"}
_PAUSE_MILLISECONDS = 500  # after typing, before the evidence is listed again

Share = tuple[PlannedPerson | None, list[PlannedFile]]


def _counted_files(plan: ImportPlan) -> list[PlannedFile]:
    """An opened document or message is shown by what it holds."""
    return [file for file in plan.files if file.contents is not Contents.OPENED]


class ImportPreview(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        case_path: Path,
        evidence: list[Path],
        accepted: Callable[[ImportPlan, bool], object],
    ) -> None:
        """`accepted` gets the plan, and whether to analyse afterwards."""
        super().__init__(parent)
        self._session, self._case_path, self._evidence, self._accepted = session, case_path, evidence, accepted
        self._found: ImportPlan | None = None
        self._typed: dict[PlannedPerson, str] = {}
        self._clashing: set[PlannedPerson] = set()
        self.plan: ImportPlan | None = None
        self.owners, self.clash = choice(_OWNERS), choice(_CLASHES)
        self.one_person, self.list_path = QLineEdit(placeholderText="Name"), QLineEdit(placeholderText="CSV file")
        self.encoding = QLineEdit(placeholderText="Only if names look garbled: shift_jis, gbk, cp866…")
        self.password = QLineEdit(placeholderText="Of an encrypted phone backup or PDF")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.follow_links = QCheckBox("Follow links that lead out of the evidence")
        self.name, self._browse = QLineEdit(), button("Browse…", self._choose_list)
        self.summary, self.notices, self._question = label(bold=True), text_box(read_only=True), label()
        self.notices.setFixedHeight(3 * self.fontMetrics().height() + 12)
        self.people = RecordTable(
            [
                Column("Person", self._name, colour=lambda share: PALETTE[4] if share[0] in self._clashing else None),
                Column("Files", lambda share: f"{len(share[1]):,}", lambda share: len(share[1]), width=7),
                Column("In the case", self._standing, width=20),
            ]
        )
        self.files = RecordTable(
            [
                Column("File", lambda file: file.path),
                Column(
                    "Remark or time sent", lambda file: file.problem or file.left_out or file.message.sent, width=24
                ),
            ]
        )
        self.buttons = {
            True: button("Import and &analyse", partial(self._accept, True)),
            False: button("&Import only", partial(self._accept, False)),
        }
        self._lay_out()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._replan)
        self.owners.currentIndexChanged.connect(self._replan)
        for field in (self.one_person, self.list_path, self.encoding, self.password):
            field.textChanged.connect(self._wait)
        self.follow_links.toggled.connect(self._replan)
        self.name.textEdited.connect(self._rename)
        self.clash.currentIndexChanged.connect(self._settle)
        self.people.selectionModel().currentRowChanged.connect(self._show_share)
        self.finished.connect(self._withdraw)
        self._replan()

    def _lay_out(self) -> None:
        form, lists, layout = QFormLayout(), QHBoxLayout(), QVBoxLayout(self)
        form.addRow("Give the files", in_row(self.owners, self.one_person, self.list_path, self._browse))
        form.addRow("Encoding of archives", self.encoding)
        form.addRow("Password", in_row(self.password, self.follow_links))
        left = QVBoxLayout()
        left.addWidget(self.people)
        left.addLayout(in_row("Name in the case", self.name))
        lists.addLayout(left, 2)
        lists.addWidget(self.files, 3)
        question = in_row(self._question, self.clash)
        question.setStretch(0, 1)
        layout.addLayout(form)
        layout.addWidget(self.summary)
        layout.addLayout(lists, 1)
        layout.addWidget(self.notices)
        layout.addLayout(question)
        layout.addLayout(in_row(None, *self.buttons.values(), button("Cancel", self.reject)))
        self.buttons[True].setDefault(True)
        self.resize(980, 560)

    def _name(self, share: Share) -> str:
        return self.plan.names[share[0]] if self.plan and share[0] else "(nobody)"

    def _standing(self, share: Share) -> str:
        if not (self.plan and (person := share[0])):
            return "listed, not analysed"
        if person in self._clashing:
            return {"": "the name is taken", "join": "joins", "apart": "new, kept apart"}[self.clash.currentData()]
        return "known already" if person in self.plan.recognised else "new"

    def _choose_list(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Choose the list", "", "CSV (*.csv *.txt);;All files (*)")[0]:
            self.list_path.setText(chosen)
            self._replan()

    def _withdraw(self) -> None:
        self._pause.stop()
        self._session.forget("plan")

    def _wait(self) -> None:
        self._refuse("Reading the evidence…")
        self._pause.start()

    def _refuse(self, why: str) -> None:
        self._withdraw()
        self._found = None
        self.people.records.set_records([])
        self._settle()
        self._show_share()
        self.summary.setText(visible(why))

    def _replan(self) -> None:
        mode = self.owners.currentData()
        self.one_person.setVisible(mode == "one")
        for widget in (self.list_path, self._browse):
            widget.setVisible(mode == "list")
        settings = ImportSettings(
            self.one_person.text().strip() or None if mode == "one" else None,
            Path(self.list_path.text()).expanduser() if mode == "list" and self.list_path.text() else None,
            self.encoding.text().strip() or None,
            follow_links=self.follow_links.isChecked(),
            passwords=tuple(filter(None, [self.password.text()])),
        )
        if mode != "layout" and not (settings.as_user or settings.users):
            self._refuse("Type the person's name." if mode == "one" else "Choose the CSV file.")
            return
        self._refuse("Reading the evidence…")
        work = partial(run_elsewhere, plan_import, (self._case_path, self._evidence, settings))
        self._session.fetch("plan", work, self._show, lambda error: self._refuse(describe_error(error)))

    def _show(self, plan: ImportPlan) -> None:
        shares: dict[PlannedPerson | None, list[PlannedFile]] = defaultdict(list, {each: [] for each in plan.names})
        for file in _counted_files(plan):
            shares[file.person].append(file)
        self._found, self._typed = plan, {}
        self.clash.setCurrentIndex(0)
        self._settle()
        self.people.records.set_records(sorted(shares.items(), key=lambda share: share[0] not in self._clashing))
        self.people.selectRow(0)

    def _show_share(self) -> None:
        person, files = self.people.current() or (None, [])
        self.files.records.set_records(files)
        self.name.setEnabled(person is not None)
        self.name.setText(self._typed.get(person, self._found.names[person]) if self._found and person else "")

    def _rename(self, text: str) -> None:
        person = self.people.current()[0]
        self._typed[person] = text
        if not text.replace("\0", "").strip():
            del self._typed[person]
        self._settle()

    def _settle(self) -> None:
        """Nobody joins a person of the same name unless the examiner says so."""
        plan = self._found.renamed(self._typed) if self._found else None
        clashes, answer = plan.clashes if plan else [], self.clash.currentData()
        names = list(dict.fromkeys(plan.names[person] for person in clashes)) if plan else []
        self.plan, self._clashing = plan.kept_apart(clashes) if plan and answer == "apart" else plan, set(clashes)
        taken = f"The name {visible(names[0])} is" if len(names) == 1 else f"{len(names):,} names are"
        self._question.setText(f"{taken} taken. Say who is meant, or give a marked person another name.")
        for widget in (self._question, self.clash):
            widget.setVisible(bool(clashes))
        for each in self.buttons.values():
            each.setEnabled(bool(plan and (answer or not clashes)))
        self.notices.setPlainText("\n".join(map(visible, plan.remarks)) if plan else "")
        self.notices.setVisible(bool(plan and plan.remarks))
        if self.plan:
            count = len(set(self.plan.names.values()))
            people = "1 person" if count == 1 else f"{count:,} people"
            files = counted(len(_counted_files(self.plan)), "file")
            self.summary.setText(f"{files} of {people}. Nothing is imported yet.")
        self.people.viewport().update()

    def _accept(self, analyse: bool) -> None:
        if plan := self.plan:
            self.accept()
            self._accepted(plan, analyse)
