"""Run work in a thread pool, and hand its progress, result or error back on the window's thread."""

import traceback
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThreadPool, Signal, Slot

from mepesd_gui.records.errors import Cancelled, MepesdError
from mepesd_gui.records.progress import Monitor, Progress

Work = Callable[[Monitor], Any]


def describe_error(error: BaseException) -> str:
    if isinstance(error, MepesdError | OSError):
        return str(error)
    traceback.print_exception(error)
    return (
        "Something unexpected went wrong, and the case is "
        f"unharmed.\n\n{str(error).strip().splitlines()[-1] if str(error).strip() else type(error).__name__}"
    )


class Job:
    def __init__(
        self,
        done: Callable[[Any], object],
        failed: Callable[[BaseException], object],
        progressed: Callable[[Progress], None] | None,
    ) -> None:
        self.done, self.failed, self.progressed = done, failed, progressed
        self.monitor = Monitor()
        self.abandoned = False

    def abandon(self) -> None:
        """Stop it, and hear no more of it."""
        self.abandoned = True
        self.monitor.cancel()


class Jobs(QObject):
    _progressed = Signal(object, object)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject, threads: int) -> None:
        super().__init__(parent)
        self._pool = QThreadPool(self)
        self._pool.setMaxThreadCount(threads)
        self._pool.setStackSize(8 << 20)  # macOS gives threads too little for numerical libraries
        self._running: set[Job] = set()
        self._progressed.connect(self._on_progress)
        self._ended.connect(self._on_end)

    @property
    def idle(self) -> bool:
        return not self._running

    def start(
        self,
        work: Work,
        done: Callable[[Any], object],
        failed: Callable[[BaseException], object],
        progressed: Callable[[Progress], None] | None = None,
    ) -> Job:
        job = Job(done, failed, progressed)
        job.monitor = Monitor(lambda progress: self._progressed.emit(job, progress))

        def run() -> None:
            try:
                job.monitor.check()
                self._ended.emit(job, work(job.monitor), None)
            except Exception as error:
                self._ended.emit(job, None, error)

        self._running.add(job)
        self._pool.start(run)
        return job

    @Slot(object, object)
    def _on_progress(self, job: Job, progress: Progress) -> None:
        if job.progressed and not job.abandoned:
            job.progressed(progress)

    @Slot(object, object, object)
    def _on_end(self, job: Job, result: object, error: BaseException | None) -> None:
        self._running.discard(job)
        if not job.abandoned:
            job.failed(error) if error else job.done(result)

    def abandon_all(self) -> None:
        for job in self._running:
            job.abandon()

    def wait(self) -> None:
        self._pool.waitForDone()


def was_cancelled(error: BaseException) -> bool:
    return isinstance(error, Cancelled)
