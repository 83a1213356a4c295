"""What the panels share: the open case, the selection, and the work in progress."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from mepesd_gui.execution.elsewhere import Arguments, Result, run_elsewhere
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.gui.jobs import Job, Jobs, Work, describe_error, was_cancelled
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, AnalysisSettings
from mepesd_gui.records.errors import FeaturesMissing
from mepesd_gui.records.file_query import FileQuery, FileSelection
from mepesd_gui.records.progress import Monitor, Progress
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.overview import Overview, Row
from mepesd_gui.workflows import ranking
from mepesd_gui.workflows.files import files_with, query_files

View = tuple[str, str, str | None]  # the detector, the ranking, and the kind of image that it compares
DEFAULT_VIEW: View = (DEFAULT_DETECTOR, "pooled", None)
HELPERS = ("files", "maps", "thumbnails", "tables")  # one process each, so that slow work never holds up quick work
_REFRESH_MILLISECONDS = 2000  # at least, between two readings of a case that is being analysed


class Session(QObject):
    case_changed = Signal()
    user_changed = Signal()
    user_picked = Signal()  # by the analyst, rather than by following a file to its owner
    file_changed = Signal()
    note_changed = Signal()  # only the file's tags, note or exhibit number
    chosen_changed = Signal()
    busy_changed = Signal()
    about_to_leave = Signal()  # the case, the user or the file is about to change: save what is being typed
    progressed = Signal(object)
    failed = Signal(str)
    said = Signal(str)
    features_needed = Signal(str, str)  # detector, ranking
    panel_wanted = Signal(str)
    files_wanted = Signal(str)  # the Files tab, on this subset of the whole case

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.overview: Overview | None = None
        self.row: Row | None = None
        self.file: FileRow | None = None
        self.sequence: Sequence[int] = ()  # the ids of the list that the file was chosen from
        self.position = 0  # in that list
        self.chosen: list[int] = []  # the ids of the files that a command acts on
        self.settings = AnalysisSettings()
        self.jobs = Jobs(self, threads=6)
        self.writes = Jobs(self, threads=1)  # in order, and finished even when the window closes
        self._helpers = {name: (Jobs(self, threads=1), WorkerPool(1)) for name in HELPERS}
        self._long_job: Job | None = None
        self._latest: dict[str, Job] = {}
        self._confirmed: int | None = None  # by the running analysis, when the case was last read
        self._catching_up = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)

    # Work

    @property
    def busy(self) -> bool:
        return self._long_job is not None

    @property
    def _queues(self) -> list[Jobs]:
        return [self.jobs, self.writes, *(jobs for jobs, _ in self._helpers.values())]

    @property
    def settled(self) -> bool:
        """Whether nothing at all is running or loading."""
        return all(jobs.idle for jobs in self._queues)

    def report(self, error: BaseException) -> None:
        self.said.emit(str(error)) if was_cancelled(error) else self.failed.emit(describe_error(error))

    def run(
        self,
        workflow: Callable[[*Arguments, Monitor], Result],
        arguments: tuple[*Arguments],
        done: Callable[[Result], object],
        progressed: Callable[[Progress], None] | None = None,
    ) -> None:
        """Run a long workflow, one at a time, with the status bar's progress and Cancel."""
        if self.busy:
            self.said.emit("Other work is running. Wait for it, or cancel it.")
            return

        def ended(then: Callable[[Any], object], outcome: object) -> None:
            self._long_job, self._confirmed = None, None
            self.busy_changed.emit()
            self.refresh()
            then(outcome)

        def on_progress(progress: Progress) -> None:
            self.progressed.emit(progress)
            # An analysis names its device once the case has recorded it as running.
            if progress.where and progress.confirmed != self._confirmed and not self._catching_up.isActive():
                self._confirmed = progress.confirmed
                self._catching_up.start()
                self.refresh()
            if progressed:
                progressed(progress)

        def work(monitor: Monitor) -> Result:
            self.writes.wait()  # a report must hold the note that was typed last
            return run_elsewhere(workflow, arguments, monitor)

        self.about_to_leave.emit()
        self._long_job = self.jobs.start(
            work,
            lambda result: ended(done, result),
            lambda error: ended(self.report, error),
            on_progress,
        )
        self.busy_changed.emit()

    def cancel(self) -> None:
        if self._long_job:
            self._long_job.monitor.cancel()

    def fetch(
        self,
        purpose: str,
        work: Work,
        done: Callable[[Any], object],
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """Load something in the background. A newer request for the same purpose replaces the older."""
        self.forget(purpose)
        self._latest[purpose] = self.jobs.start(work, done, failed or self.report)

    def fetch_in(
        self,
        helper: str,
        purpose: str,
        function: Callable[[*Arguments], Result],
        arguments: tuple[*Arguments],
        done: Callable[[Result], object],
        failed: Callable[[BaseException], object],
    ) -> None:
        """The same, in a process that stays alive between calls. Evidence is never decoded in the window's own."""
        self.forget(purpose)
        jobs, process = self._helpers[helper]
        self._latest[purpose] = jobs.start(lambda _: process.call(function, *arguments), done, failed)

    def forget(self, purpose: str) -> None:
        if job := self._latest.pop(purpose, None):
            job.abandon()

    def write(self, change: Callable[[], object], done: Callable[[Any], object] = lambda _: None) -> None:
        def ended(result: object) -> None:
            self.refresh()
            done(result)

        self.writes.start(lambda _: change(), ended, self.report)

    def shut_down(self) -> None:
        self.about_to_leave.emit()
        self.writes.wait()
        for jobs in self._queues:
            jobs.abandon_all()
        for _, process in self._helpers.values():
            process.close()
        for jobs in self._queues:
            jobs.wait()

    # The case

    def open(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        self.about_to_leave.emit()
        self._load(path, DEFAULT_VIEW, then)

    @property
    def view(self) -> View:
        case = self.overview
        return (case.detector, case.ranking, case.scope.domain or None) if case else DEFAULT_VIEW

    def refresh(self) -> None:
        if self.overview and self._latest.get("opening") is None:
            self._load(self.overview.path, self.view)

    def show_view(self, detector: str, method: str, domain: str | None = None) -> None:
        if self.overview:
            self._load(self.overview.path, (detector, method, domain), chosen=True)

    def _load(self, path: Path, view: View, then: Callable[[], None] | None = None, chosen: bool = False) -> None:
        purpose = "opening" if then else "overview"

        def done(overview: Overview) -> None:
            self._latest.pop(purpose, None)
            self._show(overview)
            if then:
                then()

        def failed(error: BaseException) -> None:
            self._latest.pop(purpose, None)
            if view != DEFAULT_VIEW:
                self._load(path, DEFAULT_VIEW)
            if not isinstance(error, FeaturesMissing):
                self.report(error)
            elif chosen:
                self.features_needed.emit(*view[:2])

        self.forget("overview")
        if view == DEFAULT_VIEW:
            self.fetch(purpose, lambda _: ranking.overview(path), done, failed)
        else:
            self.fetch_in("tables", purpose, ranking.overview, (path, *view), done, failed)

    def close_case(self) -> None:
        self.about_to_leave.emit()
        self.forget("overview")
        self._show(None)

    def _show(self, overview: Overview | None) -> None:
        before = self.overview
        if not (overview and before and overview.path == before.path):
            self._clear_file()
            self.row = None
            self.settings = replace(self.settings, passphrases=())  # they belong to one case
        elif overview.outcome and not before.outcome:  # start again from whoever ranks first
            self._clear_file()
            self.row = None
        user_id, rows = self.row.user.id if self.row else None, overview.rows if overview else []
        self.overview, self.row = overview, next((row for row in rows if row.user.id == user_id), None)
        self.row = self.row or next(iter(rows), None)
        self.case_changed.emit()
        self.user_changed.emit()
        if self.file and self.row and self.row.user.id == user_id:
            self.go_to(self.sequence, self.position)
        else:
            self._first_file()

    # The selection

    def select_user(self, row: Row) -> None:
        if row is not self.row:
            self.about_to_leave.emit()
            self.row = row
            self.user_changed.emit()
            self._first_file()
        self.user_picked.emit()

    def _clear_file(self) -> None:
        self.about_to_leave.emit()
        self.forget("file")
        self.file, self.sequence = None, ()
        self.choose([])
        self.file_changed.emit()

    def _first_file(self) -> None:
        def done(selection: FileSelection) -> None:
            self.go_to(selection.ids, 0, next(iter(selection.first_rows), None))

        self._clear_file()
        if self.overview and self.row:
            path, query = self.overview.path, FileQuery(user_id=self.row.user.id)
            self.fetch("file", lambda _: query_files(path, query, 1), done)

    def go_to(self, sequence: Sequence[int], position: int, row: FileRow | None = None) -> None:
        """Select a file of a list. `row` is that file, if it is at hand."""
        if not (sequence and self.overview):
            self._clear_file()
            return
        self.forget("file")
        self.sequence, self.position = sequence, position % len(sequence)
        path, number = self.overview.path, sequence[self.position]
        if number not in self.chosen:
            self.choose([number])
        if row:
            self._show_file(row)
        else:
            self.fetch(
                "file",
                lambda _: files_with(path, [number]),
                lambda rows: self._show_file(rows[0]) if rows else self._first_file(),
            )

    def step_file(self, step: int) -> None:
        self.go_to(self.sequence, self.position + step)

    def choose(self, ids: list[int]) -> None:
        self.chosen = ids
        self.chosen_changed.emit()

    def _show_file(self, row: FileRow) -> None:
        if self.file and replace(self.file, note=row.note) == row:
            self.file = row
            self.note_changed.emit()
            return
        self.about_to_leave.emit()
        self.file = row
        rows = self.overview.rows if self.overview else []
        if (owner := next((each for each in rows if each.user.id == row.file.user_id), self.row)) is not self.row:
            self.row = owner
            self.user_changed.emit()
        self.file_changed.emit()
