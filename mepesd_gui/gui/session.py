"""What the panels share: the open case, the selection, and the work in progress."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from mepesd_gui.execution.elsewhere import Arguments, Result, run_elsewhere
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.gui.jobs import Job, Jobs, Work, describe_error, was_cancelled
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, AnalysisSettings
from mepesd_gui.records.errors import FeaturesMissing
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.progress import Monitor, Progress
from mepesd_gui.records.results import UserDetail
from mepesd_gui.report.overview import Overview, Row
from mepesd_gui.workflows import ranking
from mepesd_gui.workflows.user_detail import user_detail

DEFAULT_VIEW = (DEFAULT_DETECTOR, "pooled")


class Session(QObject):
    case_changed = Signal()
    user_changed = Signal()
    detail_changed = Signal()
    file_changed = Signal()
    busy_changed = Signal()
    about_to_leave = Signal()  # the case or the user is about to change: save what is being typed
    progressed = Signal(object)
    failed = Signal(str)
    said = Signal(str)
    features_needed = Signal(str, str)  # detector, ranking
    panel_wanted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.overview: Overview | None = None
        self.row: Row | None = None
        self.detail: UserDetail | None = None
        self.file: EvidenceFile | None = None
        self.settings = AnalysisSettings()
        self.jobs = Jobs(self, threads=6)
        self.writes = Jobs(self, threads=1)  # in order, and finished even when the window closes
        self.thumbnails = Jobs(self, threads=1)
        self._helpers = {name: WorkerPool(1) for name in ("images", "thumbnails", "rankings")}
        self._long_job: Job | None = None
        self._latest: dict[str, Job] = {}

    # Work

    @property
    def busy(self) -> bool:
        return self._long_job is not None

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
            self._long_job = None
            self.busy_changed.emit()
            self.refresh()
            then(outcome)

        def on_progress(progress: Progress) -> None:
            self.progressed.emit(progress)
            if progressed:
                progressed(progress)

        self._long_job = self.jobs.start(
            lambda monitor: run_elsewhere(workflow, arguments, monitor),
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
        done: Callable[[Any], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Load something in the background. A newer request for the same purpose replaces the older."""
        self.forget(purpose)
        self._latest[purpose] = self.jobs.start(work, done, failed or self.report)

    def forget(self, purpose: str) -> None:
        if job := self._latest.pop(purpose, None):
            job.abandon()

    def in_helper(self, helper: str, function: Callable[[*Arguments], object], *arguments: *Arguments) -> Work:
        """Work for a process that stays alive between calls. Evidence is never decoded in the window's own."""
        return lambda _: self._helpers[helper].call(function, *arguments)

    def write(self, change: Callable[[], object]) -> None:
        self.writes.start(lambda _: change(), lambda _: self.refresh(), self.report)

    def shut_down(self) -> None:
        self.about_to_leave.emit()
        self.writes.wait()
        for jobs in (self.jobs, self.thumbnails, self.writes):
            jobs.abandon_all()
        for helper in self._helpers.values():
            helper.close()
        self.jobs.wait()
        self.thumbnails.wait()

    # The case

    def open(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        self.about_to_leave.emit()
        self._load(path, DEFAULT_VIEW, then)

    def refresh(self) -> None:
        if self.overview and self._latest.get("opening") is None:
            self._load(self.overview.path, (self.overview.detector, self.overview.ranking))

    def show_view(self, detector: str, method: str) -> None:
        if self.overview:
            self._load(self.overview.path, (detector, method), chosen=True)

    def _load(
        self, path: Path, view: tuple[str, str], then: Callable[[], None] | None = None, chosen: bool = False
    ) -> None:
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
                self.features_needed.emit(*view)

        self.forget("overview")
        work = (
            (lambda _: ranking.overview(path))
            if view == DEFAULT_VIEW
            else self.in_helper("rankings", ranking.overview, path, *view)
        )
        self.fetch(purpose, work, done, failed)

    def close_case(self) -> None:
        self.about_to_leave.emit()
        self.forget("overview")
        self._show(None)

    def _show(self, overview: Overview | None) -> None:
        same_case = overview and self.overview and overview.path == self.overview.path
        if not same_case:
            self.about_to_leave.emit()
            self.row = self.detail = self.file = None
        user_id = self.row.user.id if self.row else None
        self.overview = overview
        self.case_changed.emit()
        rows = overview.rows if overview else []
        self.select_user(next((row for row in rows if row.user.id == user_id), rows[0] if rows else None))

    def select_user(self, row: Row | None) -> None:
        if not (row and self.row and row.user.id == self.row.user.id):
            self.about_to_leave.emit()
            self.forget("detail")
            self.row, self.detail = row, None
            self.detail_changed.emit()
            self.select_file(None)
        self.row = row
        self.user_changed.emit()
        if row and self.overview:
            path = self.overview.path
            self.fetch("detail", lambda _: user_detail(path, row.user.id), self._show_detail)

    def _show_detail(self, detail: UserDetail) -> None:
        if self.detail and detail.files == self.detail.files:
            return
        self.detail = detail
        self.detail_changed.emit()
        kept = (file for file in detail.files if self.file and file.id == self.file.id)
        self.select_file(next(kept, detail.files[0] if detail.files else None))

    def select_file(self, file: EvidenceFile | None) -> None:
        self.file = file
        self.file_changed.emit()

    def step_file(self, step: int) -> None:
        if self.detail and self.file in self.detail.files:
            self.select_file(self.detail.files[(self.detail.files.index(self.file) + step) % len(self.detail.files)])
