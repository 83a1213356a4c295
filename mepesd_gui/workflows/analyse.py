"""Analyse a case: measure and check what is still missing, then judge every file and user afresh."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mepesd_gui.case.file import work_on_case
from mepesd_gui.case.store import Case
from mepesd_gui.execution.cluster import Cluster
from mepesd_gui.execution.device_process import DeviceProcess
from mepesd_gui.execution.pool import WorkerPool, default_workers
from mepesd_gui.networks import model_library
from mepesd_gui.papers.registry import SECOND_OPINIONS
from mepesd_gui.records import limits
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM, DEFAULT_SEED, AnalysisSettings, default_searches
from mepesd_gui.records.errors import Cancelled, MepesdError
from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.held import HeldImage, ImagesByUser
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import Outcome
from mepesd_gui.report.words import counted
from mepesd_gui.scoring.verdicts import Judgement
from mepesd_gui.statistics.measure import FIRST_PASS, Request
from mepesd_gui.workflows.device_choice import gains_on_searches, gains_on_statistics
from mepesd_gui.workflows.identify import name_unavailable, retry_skipped
from mepesd_gui.workflows.judging import judge_case
from mepesd_gui.workflows.passes import Passes
from mepesd_gui.workflows.unlocking import expect_unlocking, unlock

_SECONDS_A_PASSPHRASE = 0.05  # added to the time after which a worker counts as hung


def _held_images(case: Case, recipe: str, monitor: Monitor) -> ImagesByUser:
    checks, images = case.checks.results(), {}
    for user in monitor.each("Reading results", case.users()):
        measured = case.results.measurements(recipe, user.id)
        images[user.id] = [
            HeldImage(number, path, sha256 or str(number), measured.get(sha256), checks.get(sha256), reason)
            for number, path, sha256, reason in case.images(user.id)
        ]
    return images


def _first_device(case: Case, request: Request, settings: AnalysisSettings) -> str:
    """A key search may still open one later."""
    if settings.scheduler or settings.device != "auto":
        return "cpu" if settings.scheduler else settings.device
    unmeasured = set(case.results.unmeasured(request.recipe))
    files = {file.sha256: file for file in case.queued() if file.sha256 in unmeasured} if unmeasured else {}
    return "auto" if gains_on_statistics(files.values(), settings.workers or default_workers()) else "cpu"


def _search(passes: Passes, gpu: DeviceProcess, request: Request, settings: AnalysisSettings, queue: list[str]) -> None:
    """In workers of its own, which may take longer over a file."""
    with ExitStack() as stack:
        if queue and not isinstance(passes.workers, Cluster):
            passes.workers.rest()
            if settings.device == "auto" and not gpu.serving and gains_on_searches(len(queue), passes.workers.size):
                gpu = stack.enter_context(DeviceProcess("auto", gpu.tell))
                passes.monitor.where = gpu.name.upper()
            patient = stack.enter_context(WorkerPool(settings.workers, limits.SEARCH_SECONDS, gpu))
            passes = replace(passes, workers=patient)
        passes.search(request, queue)


def _judged(
    passes: Passes, gpu: DeviceProcess, request: Request, settings: AnalysisSettings, chosen: dict[str, Any]
) -> Judgement:
    case, asked_for = passes.case, {file.sha256 for file in passes.case.files_with(settings.search_files)}
    searches = 0 if settings.put_off_searches else case.file_count() if settings.deep else chosen["searches"]

    def search(likeliest: Callable[[], list[str]]) -> dict[str, CheckResults] | None:
        order = likeliest() if searches or asked_for else []
        queue = [sha256 for place, sha256 in enumerate(order) if place < searches or sha256 in asked_for]
        _search(passes, gpu, request, settings, queue := passes.unsearched(queue))
        return case.checks.results() if unlock(passes, settings.deep) or queue else None

    passes.expect(searches)
    if not settings.put_off_searches:
        expect_unlocking(passes, settings.deep)
    passes.first(request, settings.passphrases)
    passes.compare(request)
    images = _held_images(case, request.recipe, passes.monitor)
    searching = None if settings.put_off_searches else search
    return judge_case(images, request, chosen["false_alarm"], passes.measure, searching, passes.monitor)


def _chosen(case: Case, settings: AnalysisSettings) -> dict[str, Any]:
    """What the analyst set, or else what the case last used, or else the default."""
    defaults = {"seed": DEFAULT_SEED, "false_alarm": DEFAULT_FALSE_ALARM, "searches": default_searches()}
    last = defaults | next((run.settings for run in reversed(case.results.runs())), {})
    return {name: last[name] if (given := getattr(settings, name)) is None else given for name in defaults}


def _close(passes: Passes, status: str, warnings: list[str]) -> None:
    with passes.case.transaction():
        passes.case.results.end_run(passes.run_id, status)
        passes.case.log(f"analysis {status}", ". ".join([f"run {passes.run_id}", *warnings]))


def analyse(case_path: Path, settings: AnalysisSettings, monitor: Monitor) -> str:
    """Returns a warning for the analyst, or nothing. Stopping at any point loses no stored result."""
    if settings.false_alarm is not None and not 0 < settings.false_alarm <= 0.5:
        raise MepesdError("The false-alarm rate must be above 0 and at most 0.5.")
    with work_on_case(case_path) as case:
        monitor.report("Starting")
        retry_skipped(case, monitor)
        chosen, models = _chosen(case, settings), model_library.choose(settings.models)
        request = Request.of(FIRST_PASS, chosen["seed"], models, settings.device)
        if settings.second_opinion == "spam" and not models.has("spam"):
            raise MepesdError("The models in use have no saved SPAM detector. Save one from a calibration first.")
        second = None
        if settings.second_opinion:
            second = SECOND_OPINIONS[settings.second_opinion].request(request.seed, models, settings.device)
        seconds = limits.DECODE_SECONDS + _SECONDS_A_PASSPHRASE * len(settings.passphrases)
        warnings: list[str] = []
        with (
            DeviceProcess(_first_device(case, request, settings), warnings.append) as gpu,
            Cluster(settings.scheduler, settings.cluster_key)
            if settings.scheduler
            else WorkerPool(settings.workers, seconds, gpu) as workers,
        ):
            device = f"cluster at {settings.scheduler}" if settings.scheduler else gpu.name
            folder = str(models.folder) if models.folder else None
            recorded = chosen | {
                "second_opinion": settings.second_opinion,
                "workers": workers.size,
                "models": folder,
                "deep": settings.deep,
                "put_off_searches": settings.put_off_searches,
                "passphrases": len(settings.passphrases),
            }
            with case.transaction():
                run_id = case.results.start_run(
                    device,
                    recorded,
                    dict(
                        [*request.hashes, (CALIBRATION, models.sha256(CALIBRATION)), *(second.hashes if second else ())]
                    ),
                )
                case.log("analysis started", f"run {run_id} on {device}")
            passes = Passes(case, workers, run_id, monitor)
            monitor.where = device.upper() if not settings.scheduler else "cluster"
            try:
                found = _judged(passes, gpu, request, settings, chosen)
                outcome = Outcome(
                    run_id,
                    found.threshold,
                    chosen["false_alarm"],
                    request.seed,
                    folder,
                    request.recipe,
                    found.file_threshold,
                )
                with case.transaction():
                    case.results.replace_verdicts(found.users, found.files, request.recipe)
                    case.set_detail("outcome", asdict(outcome))
                if second:
                    passes.measure("Second opinion", second, dict.fromkeys(case.results.unmeasured(second.recipe)))
            except BaseException as error:
                with suppress(Exception):  # the disk may be the cause
                    _close(
                        passes, "stopped" if isinstance(error, Cancelled | KeyboardInterrupt) else "failed", warnings
                    )
                raise
            _close(passes, "finished", warnings)
        if passes.unavailable:
            warnings.append(name_unavailable(case, passes.unavailable))
    if passes.uncompared:
        warnings.append(
            f"{counted(passes.uncompared, 'pair')} of alike pictures could not be compared, since a file is missing "
            "or could not be decoded. The next analysis tries again."
        )
    return " ".join(warnings)
