"""Send a case's files to the workers, and be the one writer of what comes back."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from mepesd_gui.case.store import Case
from mepesd_gui.checks.pairs.candidates import candidates, same_pictures
from mepesd_gui.checks.pairs.findings import findings
from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.checks.running import check_pass
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.cluster import Cluster
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.records.errors import EvidenceUnavailable, MepesdError, UnusableImage, WorkerLost
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import CheckPass
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.pairs import Difference
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.statuses import surely_confirms
from mepesd_gui.statistics.measure import Request, measure
from mepesd_gui.workflows.examining import Examination, compare_files, examine, search
from mepesd_gui.workflows.judging import CALIBRATING
from mepesd_gui.workflows.work_order import (
    RE_EMBEDDING_SECONDS,
    SEARCH_SECONDS,
    UNLOCKING,
    UnlockingAhead,
    likeliest_first,
)

SEARCHING = "Searching for keys"
_COMMIT_SECONDS = 0.5
_RE_EMBEDDED = 10  # of one person's images, roughly
_HUGE_PIXELS = 60_000_000  # decoding several such images at once would take gigabytes each

Hashes = tuple[str, ...]  # of the files that one task reads
Result = TypeVar("Result")


@dataclass
class Passes:
    case: Case
    workers: WorkerPool | Cluster
    run_id: int
    monitor: Monitor
    unavailable: set[str] = field(default_factory=set)
    uncompared: int = 0  # pairs of files
    ahead: UnlockingAhead = field(default_factory=UnlockingAhead)

    @cached_property
    def _most_runs(self) -> int:
        return (len(CHECKS) + 1) * self.case.file_count()  # one more for the comparison of pairs

    def expect(self, searches: int) -> None:
        """Guess at the later stages, so that the first one's estimate of the time left covers them."""
        files = list(self.case.queued())
        searchable = sum(file.format in ("JPEG", "BMP") and not file.camera for file in files)
        sampled = sum(min(held, _RE_EMBEDDED) for held in Counter(file.user_id for file in files).values())
        self.monitor.plan.to_do |= {
            SEARCHING: SEARCH_SECONDS * min(searches, searchable / 2),
            CALIBRATING[0]: RE_EMBEDDING_SECONDS * sampled,
        }

    def first(self, request: Request, passphrases: Sequence[str]) -> None:
        """The statistics, the quick checks and the key, of whatever lacks any."""
        checks, results = check_pass(False, passphrases), self.case.results
        lacking = results.unmeasured(request.recipe), self.case.checks.missing(checks), results.pairs.unkeyed()
        to_measure, to_check, to_key = map(set, lacking)
        seconds = likeliest_first(self.case.queued(), wanted) if (wanted := set(chain(*lacking))) else {}
        tasks = {
            each: (each in to_measure, passphrases if each in to_check else None, each in to_key) for each in seconds
        }
        self._run("Analysing", examine, request, tasks, seconds.__getitem__, checks)

    def compare(self, request: Request) -> None:
        """Hold alike pictures against each other. The findings are drawn afresh, since any file may alter them."""
        stored = self.case.results.pairs
        keys = stored.keys()
        pictures = same_pictures(keys)
        wanted, known = candidates({sha256: keys[sha256] for sha256 in pictures}), stored.comparisons()

        def store(hashes: Hashes, result: Difference | MepesdError | None) -> None:
            first, second = hashes
            if isinstance(result, MepesdError):  # it is tried again next time
                self.uncompared += 1
            else:
                stored.add_comparison((first, second), result)
                known[first, second] = result

        def call(_: Hashes, first: bytes, second: bytes) -> Difference | None:
            return self.workers.call(compare_files, first, request, second)

        unknown: dict[Hashes, float] = {pair: RE_EMBEDDING_SECONDS for pair in wanted if pair not in known}
        self.send("Comparing alike pictures", unknown, call, store)
        differences = {pair: found for pair in wanted if (found := known.get(pair))}
        with self.case.transaction():
            stored.replace_findings(findings(differences, pictures, stored.held()))

    def unsearched(self, queue: Sequence[str]) -> list[str]:
        """Those of the files that the slow checks have not finished."""
        missing = set(self.case.checks.missing(check_pass(True, ())))
        return [sha256 for sha256 in queue if sha256 in missing]

    def search(self, request: Request, queue: Sequence[str]) -> None:
        """The slow checks."""
        self._run(SEARCHING, search, request, dict.fromkeys(queue, ()), lambda _: SEARCH_SECONDS, check_pass(True, ()))

    def measure(self, stage: str, request: Request, files: Mapping[str, Readings | None]) -> dict[str, Measurement]:
        """`files` maps each file hash to its first-pass readings, if this pass builds on those."""
        stored = self.case.results.measurements_of(request.recipe, files)
        missing = {sha256: (readings,) for sha256, readings in files.items() if sha256 not in stored}
        self._run(stage, measure, request, missing, lambda _: RE_EMBEDDING_SECONDS)
        return stored | self.case.results.measurements_of(request.recipe, missing)

    def _run(
        self,
        stage: str,
        function: Callable[..., Examination | Measurement],
        request: Request,
        tasks: Mapping[str, tuple[Any, ...]],
        seconds: Callable[[str], float],
        checks: CheckPass | None = None,
    ) -> None:
        """`tasks` maps each file hash to the function's further arguments."""
        self.send(
            stage,
            {(sha256,): seconds(sha256) for sha256 in tasks},
            lambda hashes, data: self.workers.call(function, data, request, *tasks[hashes[0]]),
            lambda hashes, result: self._store(request, checks, hashes[0], result),
        )

    def send(
        self,
        stage: str,
        tasks: Mapping[Hashes, float],
        call: Callable[..., Result],
        store: Callable[[Hashes, Result | MepesdError], None],
    ) -> None:
        """`tasks` has their expected seconds. `call` gets a task and the bytes of its files. `store` runs in this
        thread, inside a transaction."""
        self.monitor.plan.to_do[stage] = sum(tasks.values())
        one_at_a_time = threading.Lock()

        def work(task: tuple[Hashes, list[list[EvidenceFile]]]) -> Result | MepesdError:
            hashes, files = task
            pixels = sum(copies[0].width * copies[0].height for copies in files)
            try:
                with one_at_a_time if pixels > _HUGE_PIXELS else nullcontext():
                    return call(hashes, *map(read_original, files))
            except (UnusableImage, EvidenceUnavailable) as error:
                return error
            except RuntimeError as error:  # one strange file must not stop a case
                return WorkerLost(f"the analysis failed on this file: {str(error).strip().splitlines()[-1]}")
            except MemoryError:
                return WorkerLost("not enough memory for this file")

        finished: list[tuple[Hashes, Result | MepesdError]] = []

        def commit() -> None:
            with self.case.transaction():
                for each in finished:
                    store(*each)
            finished.clear()

        queue, stored_at = ((hashes, list(map(self.case.copies, hashes))) for hashes in tasks), time.monotonic()
        if tasks:
            self.monitor.report(stage, 0, len(tasks))
        try:
            for done, ((hashes, _), result) in enumerate(run_all(work, queue, self.workers.size, self.monitor), 1):
                finished.append((hashes, result))
                self.monitor.plan.spend(stage, tasks[hashes])
                if time.monotonic() - stored_at > _COMMIT_SECONDS:
                    commit()
                    stored_at = time.monotonic()
                self.monitor.report(stage, done, len(tasks))
        finally:
            commit()

    def _store(
        self, request: Request, checks: CheckPass | None, sha256: str, result: Examination | Measurement | MepesdError
    ) -> None:
        if isinstance(result, MepesdError):  # it may be different next time
            self.case.note_problem(sha256, str(result))
            if isinstance(result, EvidenceUnavailable):
                self.unavailable.add(sha256)
            return
        found = Examination(result) if isinstance(result, Measurement) else result
        if found.measurement:
            self.case.results.add_measurement(request.recipe, sha256, self.run_id, found.measurement)
        if found.skip_reason:
            self.case.skip(sha256, found.skip_reason)
        if checks and found.checks:
            self.monitor.plan.to_do[UNLOCKING] = self.ahead.after(found.checks.findings, searched=checks.slow)
            self.case.checks.add(checks, sha256, self.run_id, found.checks)
            if found.checks.findings and surely_confirms(found.checks, self._most_runs):
                self.monitor.confirmed += self.case.results.confirm(sha256)
        if found.keyed:
            self.case.results.pairs.add_key(sha256, found.key)
