"""Send a case's files to the workers, and be the one writer of what comes back."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from mepesd_gui.case.store import Case
from mepesd_gui.checks.running import check_pass
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.cluster import Cluster
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.records.errors import EvidenceUnavailable, MepesdError, UnusableImage, WorkerLost
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import CheckPass
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.statistics.measure import Request, measure
from mepesd_gui.workflows.examining import Examination, examine, search

_COMMIT_SECONDS = 0.5
_HUGE_PIXELS = 60_000_000  # decoding several such images at once would take gigabytes each

Result = Examination | Measurement | MepesdError


@dataclass
class Passes:
    case: Case
    workers: WorkerPool | Cluster
    run_id: int
    monitor: Monitor
    unavailable: set[str] = field(default_factory=set)

    def first(self, request: Request, passphrases: Sequence[str]) -> None:
        """The statistics and the quick checks, of whatever lacks either."""
        checks = check_pass(False, passphrases)
        unmeasured, unchecked = self.case.results.unmeasured(request.recipe), self.case.checks.missing(checks)
        to_measure, to_check = set(unmeasured), set(unchecked)
        tasks = {
            each: (each in to_measure, passphrases if each in to_check else None) for each in unmeasured + unchecked
        }
        self._run("Analysing", examine, request, tasks, checks)

    def search(self, request: Request, queue: Sequence[str]) -> bool:
        """The slow checks, on those files of the queue that they have not finished. Returns whether there were any."""
        checks = check_pass(True, ())
        missing = set(self.case.checks.missing(checks))
        tasks = {sha256: () for sha256 in queue if sha256 in missing}
        self._run("Searching for keys", search, request, tasks, checks)
        return bool(tasks)

    def measure(self, stage: str, request: Request, files: Mapping[str, Readings | None]) -> dict[str, Measurement]:
        """`files` maps each file hash to its first-pass readings, if this pass builds on those."""
        stored = self.case.results.measurements_of(request.recipe, files)
        missing = {sha256: (readings,) for sha256, readings in files.items() if sha256 not in stored}
        self._run(stage, measure, request, missing)
        return stored | self.case.results.measurements_of(request.recipe, missing)

    def _run(
        self,
        stage: str,
        function: Callable[..., Examination | Measurement],
        request: Request,
        tasks: Mapping[str, tuple[Any, ...]],
        checks: CheckPass | None = None,
    ) -> None:
        """`tasks` maps each file hash to the function's further arguments."""
        one_at_a_time = threading.Lock()

        def work(task: tuple[str, list[EvidenceFile]]) -> Result:
            sha256, copies = task
            try:
                with one_at_a_time if copies[0].width * copies[0].height > _HUGE_PIXELS else nullcontext():
                    return self.workers.call(function, read_original(copies), request, *tasks[sha256])
            except (UnusableImage, EvidenceUnavailable) as error:
                return error
            except RuntimeError as error:  # one strange file must not stop a case
                return WorkerLost(f"the analysis failed on this file: {str(error).strip().splitlines()[-1]}")
            except MemoryError:
                return WorkerLost("not enough memory for this file")

        finished: list[tuple[str, Result]] = []
        queue, stored_at = ((sha256, self.case.copies(sha256)) for sha256 in tasks), time.monotonic()
        if tasks:
            self.monitor.report(stage, 0, len(tasks))
        try:
            for done, ((sha256, _), result) in enumerate(run_all(work, queue, self.workers.size, self.monitor), 1):
                finished.append((sha256, result))
                if time.monotonic() - stored_at > _COMMIT_SECONDS:
                    self._store(request, checks, finished)
                    stored_at = time.monotonic()
                self.monitor.report(stage, done, len(tasks))
        finally:
            self._store(request, checks, finished)

    def _store(self, request: Request, checks: CheckPass | None, finished: list[tuple[str, Result]]) -> None:
        with self.case.transaction():
            for sha256, result in finished:
                if isinstance(result, MepesdError):  # it may be different next time
                    self.case.note_problem(sha256, str(result))
                    if isinstance(result, EvidenceUnavailable):
                        self.unavailable.add(sha256)
                    continue
                found = Examination(result) if isinstance(result, Measurement) else result
                if found.measurement:
                    self.case.results.add_measurement(request.recipe, sha256, self.run_id, found.measurement)
                if found.skip_reason:
                    self.case.skip(sha256, found.skip_reason)
                if checks and found.checks:
                    self.case.checks.add(checks, sha256, self.run_id, found.checks)
        finished.clear()
