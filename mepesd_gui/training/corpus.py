"""Run the statistics over folders of innocent images. Each result is kept as it comes, so stopped work resumes."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.imaging.decode import picture_in
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance.writers import is_as_taken
from mepesd_gui.networks.weights import Weights, read_weights, write_weights
from mepesd_gui.records.domains import EVERY_DOMAIN
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.calibration import signature
from mepesd_gui.statistics.measure import Request, measure_file, measure_picture
from mepesd_gui.statistics.registry import STATISTICS
from mepesd_gui.training.covers import cover_paths, source_of

_FILES_A_SOURCE = 60  # another source teaches more than another file
_HISTORY = "history"


def _save(result: Measurement, signatures: list[str], path: Path) -> None:
    arrays = result.readings | ({} if result.history is None else {_HISTORY: result.history})
    facts = vars(replace(result, readings={}, history=None))
    write_weights(path, Weights(arrays, {"measurement": facts, "signatures": signatures}))


def _load(path: Path) -> tuple[Measurement, list[str]]:
    saved = read_weights(path)
    history = saved.arrays.pop(_HISTORY, None)
    result = replace(Measurement(**saved.settings["measurement"]), readings=saved.arrays, history=history)
    return result, saved.settings["signatures"]


def _measure_both_ways(data: bytes, request: Request) -> list[Measurement]:
    """A camera's own file also stands for the same photo after a lossless turn, which is read in full."""
    file = ImageFile(data)
    whole = measure_picture(picture_in(file), request)
    return [whole, measure_file(file, request)] if is_as_taken(file) else [whole]


def measured_sources(
    folders: Sequence[Path], request: Request, kept: Path, pool: WorkerPool, monitor: Monitor, limit: int | None = None
) -> dict[str, list[HeldImage]]:
    """By source: each sub-folder is one. Files that the statistics cannot read are left out."""
    paths = defaultdict(list)
    for path, folder in cover_paths(folders)[:limit]:
        paths[source_of(path, folder)].append(path)
    most = _FILES_A_SOURCE if len(paths) > _FILES_A_SOURCE else None
    tasks = [(source, path) for source in sorted(paths) for path in paths[source][:most]]
    current = {
        name: [signature(each, request.models, domain) for each in STATISTICS.values() if domain in each.domains]
        for name, domain in EVERY_DOMAIN.items()
    }
    kept.mkdir(parents=True, exist_ok=True)

    def work(task: tuple[str, Path]) -> list[HeldImage]:
        data = task[1].read_bytes()
        sha256 = hashlib.sha256(data).hexdigest()
        saved = [kept / f"{sha256[:24]}-{request.seed}{way}.safetensors" for way in ("", "-as-taken")]
        earlier = [_load(path) for path in saved if path.exists()]
        results = [result for result, _ in earlier]
        if not saved[0].exists() or any(each.readings and made != current[each.domain] for each, made in earlier):
            try:
                results = pool.call(_measure_both_ways, data, request)
            except UnusableImage:
                return []
            for result, path in reversed(list(zip(results, saved, strict=False))):  # the first marks them done
                _save(result, current[result.domain], path)
        return [HeldImage(0, task[1].name, sha256, each) for each in results]

    sources = defaultdict[str, list[HeldImage]](list)
    for done, ((source, _), images) in enumerate(run_all(work, tasks, pool.size, monitor), 1):
        sources[source] += images
        monitor.report("Measuring the corpus", done, len(tasks))
    return dict(sorted(sources.items()))
