"""The Gaussian votes behind a user's histogram."""

from pathlib import Path

import numpy as np

from mepesd_gui.case.file import open_case
from mepesd_gui.detectors.measure import Request, measure
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import EvidenceUnavailable, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.scoring.rankers import VOTES
from mepesd_gui.workflows.ranking import models_of, outcome_of

_VOTE_SAMPLE = 100


def gaussian_votes(case_path: Path, user_id: int, monitor: Monitor) -> tuple[Array, Array]:
    """The votes of a sample of the user's images and of the rest. Those not yet stored are computed now."""
    with open_case(case_path) as case, WorkerPool() as pool:
        outcome = outcome_of(case)
        if outcome is None:
            return np.zeros(0), np.zeros(0)
        request = Request.of("extractor", outcome.seed, models_of(outcome))
        own = sorted({file.sha256 or "": file for file in case.files(user_id) if file.score is not None}.items())[
            :_VOTE_SAMPLE
        ]
        others = [(file.sha256 or "", file) for file in case.sample_of_others(user_id, _VOTE_SAMPLE)]
        known: dict[str, Measurement] = {}
        for owner in {file.user_id or 0 for _, file in own + others}:
            known |= case.results.measurements(request.recipe, owner)

        def work(file: EvidenceFile) -> Measurement | None:
            try:
                return pool.call(measure, read_original([file]), request)
            except (UnusableImage, EvidenceUnavailable):
                return None

        missing = [file for sha256, file in dict(own + others).items() if sha256 not in known]
        fresh = {}
        try:
            for done, (file, result) in enumerate(run_all(work, missing, pool.size, monitor), 1):
                if result is not None:
                    fresh[file.sha256 or ""] = result
                monitor.report("Counting Gaussian votes", done, len(missing))
        finally:
            if fresh and not case.read_only:
                with case.transaction():
                    for sha256, result in fresh.items():
                        case.results.add_measurement(request.recipe, sha256, outcome.run, result)
                    case.log(
                        "votes counted",
                        f"{len(fresh)} images, with "
                        + ", ".join(f"{name} {digest[:12]}" for name, digest in request.hashes),
                    )
    known |= fresh
    own_votes, other_votes = (
        np.array([known[sha256].vector[VOTES] for sha256, _ in files if sha256 in known]) for files in (own, others)
    )
    return own_votes, other_votes
