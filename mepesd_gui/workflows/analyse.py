"""Analyse a case: measure what is still missing, then judge every user afresh."""

import threading
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from mepesd_gui.case.file import work_on_case
from mepesd_gui.case.store import Case
from mepesd_gui.detectors import measure as stage_one
from mepesd_gui.detectors.measure import Request, detector_for, measure
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.cluster import Cluster
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.networks import model_library
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM, DEFAULT_SEED, AnalysisSettings
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import Cancelled, EvidenceUnavailable, MepesdError, UnusableImage, WorkerLost
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import Outcome
from mepesd_gui.scoring import sampling
from mepesd_gui.scoring.verdicts import Judgement, judge

_COMMIT_SECONDS = 0.5
_HUGE_PIXELS = 60_000_000  # decoding several such images at once would take gigabytes each

Images = dict[int, dict[str, Measurement]]  # by user and file hash


@dataclass
class _Run:
    """Sends files to the workers, and is the one writer of what comes back."""

    case: Case
    workers: WorkerPool | Cluster
    id: int
    monitor: Monitor
    unavailable: set[str] = field(default_factory=set)

    def measure(self, stage: str, request: Request, files: Mapping[str, Array | None]) -> None:
        """`files` maps each file hash to its first-pass vector, if this pass builds on that."""

        one_at_a_time = threading.Lock()

        def work(task: tuple[str, list[EvidenceFile]]) -> Measurement | MepesdError:
            sha256, copies = task
            try:
                with one_at_a_time if copies[0].width * copies[0].height > _HUGE_PIXELS else nullcontext():
                    return self.workers.call(measure, read_original(copies), request, files[sha256])
            except (UnusableImage, EvidenceUnavailable) as error:
                return error
            except RuntimeError as error:  # one strange file must not stop a case
                return WorkerLost(f"the analysis failed on this file: {str(error).strip().splitlines()[-1]}")
            except MemoryError:
                return WorkerLost("not enough memory for this file")

        finished: list[tuple[str, Measurement | MepesdError]] = []
        tasks, stored_at = ((sha256, self.case.copies(sha256)) for sha256 in files), time.monotonic()
        if files:
            self.monitor.report(stage, 0, len(files))
        try:
            for done, ((sha256, _), result) in enumerate(run_all(work, tasks, self.workers.size, self.monitor), 1):
                finished.append((sha256, result))
                if time.monotonic() - stored_at > _COMMIT_SECONDS:
                    self._store(request, finished)
                    stored_at = time.monotonic()
                self.monitor.report(stage, done, len(files))
        finally:
            self._store(request, finished)

    def _store(self, request: Request, finished: list[tuple[str, Measurement | MepesdError]]) -> None:
        with self.case.transaction():
            for sha256, result in finished:
                if isinstance(result, Measurement):
                    self.case.results.add_measurement(request.recipe, sha256, self.id, result)
                elif isinstance(result, EvidenceUnavailable | WorkerLost):  # may be different next time
                    self.case.note_problem(sha256, str(result))
                    if isinstance(result, EvidenceUnavailable):
                        self.unavailable.add(sha256)
                elif request.work == stage_one.FIRST_PASS:
                    self.case.skip(sha256, str(result))
        finished.clear()

    def extend(self, stage: str, request: Request, images: Images, chosen: Mapping[int, list[str]]) -> Images:
        """Run a later pass on the chosen files of each user, and return its results."""
        missing: dict[str, Array | None] = {}
        for user, files in chosen.items():
            stored = self.case.results.measurements(request.recipe, user)
            missing |= {sha256: images[user][sha256].vector for sha256 in files if sha256 not in stored}
        self.measure(stage, request, missing)
        return {
            user: {
                sha256: each
                for sha256, each in self.case.results.measurements(request.recipe, user).items()
                if sha256 in files
            }
            for user, files in chosen.items()
        }


def _merge(images: Images, later: Images, *fields: str) -> None:
    """Copy fields from a later pass onto every file of the user that shows the same picture."""
    for user, results in later.items():
        by_digest = {result.digest: {name: getattr(result, name) for name in fields} for result in results.values()}
        images[user] = {
            sha256: replace(image, **by_digest[image.digest]) if image.digest in by_digest else image
            for sha256, image in images[user].items()
        }


def _default_analysis(run: _Run, request: Request, false_alarm: float) -> tuple[Judgement, Images]:
    run.measure("Analysing", request, dict.fromkeys(run.case.results.unmeasured(request.recipe)))
    images = {
        user.id: run.case.results.measurements(request.recipe, user.id)
        for user in run.monitor.each("Reading results", run.case.users())
    }
    samples = {user: sampling.re_embedding_sample(found, request.seed) for user, found in images.items()}
    for part, work in enumerate((stage_one.RE_EMBEDDING, stage_one.REFERENCE_RE_EMBEDDING)):
        chosen = {user: sample[part] for user, sample in samples.items()}
        _merge(
            images, run.extend(f"Calibrating ({part + 1} of 2)", replace(request, work=work), images, chosen), "shifts"
        )

    def judged(deep: frozenset[int]) -> Judgement:
        with threadpool_limits(1):  # the matrices are small, and one thread sums in one order
            users = {user: list(found.values()) for user, found in images.items()}
            return judge(users, partial(detector_for, request.models), false_alarm, run.monitor, deep)

    judgement = judged(frozenset())
    chosen = {
        user: sampling.second_pass_sample(images[user], request.seed) for user in sampling.leading_users(judgement)
    }
    if any(chosen.values()):
        deeper = run.extend(
            "Looking closer at the leading users", replace(request, work=stage_one.SECOND_PASS), images, chosen
        )
        _merge(images, deeper, "vector", "examined")
        judgement = judged(
            frozenset(user for user, found in deeper.items() if 2 * len(found) > judgement.findings[user].images)
        )
    return judgement, images


def _device(wanted: str) -> str:
    from mepesd_gui.networks.runtime import pick_device

    return pick_device(wanted)


def analyse(case_path: Path, settings: AnalysisSettings, monitor: Monitor) -> str:
    """Returns a warning for the analyst, or nothing. Stopping at any point loses no stored result."""
    if settings.false_alarm is not None and not 0 < settings.false_alarm <= 0.5:
        raise MepesdError("The false-alarm rate must be above 0 and at most 0.5.")
    with work_on_case(case_path) as case:
        monitor.report("Starting")
        last: dict[str, Any] = (
            case.results.runs()[-1].settings
            if case.results.runs()
            else {"seed": DEFAULT_SEED, "false_alarm": DEFAULT_FALSE_ALARM}
        )
        seed, false_alarm = (
            last["seed"] if settings.seed is None else settings.seed,
            settings.false_alarm or last["false_alarm"],
        )
        models = model_library.choose(settings.models)
        request = Request.of(stage_one.FIRST_PASS, seed, models, settings.device)
        if settings.second_opinion == "spam" and not models.has("spam"):
            raise MepesdError("The models in use have no saved SPAM detector. Save one from a calibration first.")
        second = Request.of(settings.second_opinion, seed, models, settings.device) if settings.second_opinion else None
        with Cluster(settings.scheduler) if settings.scheduler else WorkerPool(settings.workers) as workers:
            if settings.scheduler:
                device = f"cluster at {settings.scheduler}"
            elif second or settings.device != "auto" or case.has_lossless():
                [(_, device)] = run_all(partial(workers.call, _device), [settings.device], 1, monitor)
            else:
                device = "cpu"  # the JPEG detector uses no network
            folder = str(models.folder) if models.folder else None
            recorded = {
                "seed": seed,
                "false_alarm": false_alarm,
                "second_opinion": settings.second_opinion,
                "workers": workers.size,
                "models": folder,
            }
            with case.transaction():
                run = _Run(
                    case,
                    workers,
                    case.results.start_run(device, recorded, dict(request.hashes + (second.hashes if second else ()))),
                    monitor,
                )
                case.log("analysis started", f"run {run.id} on {device}")
            monitor.where = device.upper() if not settings.scheduler else "cluster"
            try:
                judgement, images = _default_analysis(run, request, false_alarm)
                with case.transaction():
                    scores = (
                        (user, sha256, judgement.image_scores[user].get(image.digest))
                        for user, found in images.items()
                        for sha256, image in found.items()
                    )
                    case.results.replace_findings(judgement.findings, scores)
                    case.set_detail("outcome", asdict(Outcome(run.id, judgement.threshold, false_alarm, seed, folder)))
                if second:
                    run.measure("Second opinion", second, dict.fromkeys(case.results.unmeasured(second.recipe)))
            except BaseException as error:
                with suppress(Exception):  # the disk may be the cause
                    _close(run, "stopped" if isinstance(error, Cancelled | KeyboardInterrupt) else "failed")
                raise
            _close(run, "finished")
    if run.unavailable:
        return (
            f"{len(run.unavailable):,} files are missing, unreadable or changed since import and were left out. "
            "Restore or relink them and analyse again."
        )
    return ""


def _close(run: _Run, status: str) -> None:
    with run.case.transaction():
        run.case.results.end_run(run.id, status)
        run.case.log(f"analysis {status}", f"run {run.id}")
