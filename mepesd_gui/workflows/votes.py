"""The Gaussian votes behind a user's histogram."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.papers.interface import VOTES
from mepesd_gui.papers.zhong.description import backbone_label
from mepesd_gui.papers.zhong.second_opinions import Extractor
from mepesd_gui.records.errors import EvidenceUnavailable, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.votes import Votes
from mepesd_gui.statistics.measure import Request, measure
from mepesd_gui.workflows.ranking import models_of, outcome_of

_VOTE_SAMPLE = 100
_CANDIDATES = 50 * _VOTE_SAMPLE  # of others' files, so that a kind that is one in fifty still fills the sample


def _measured(
    case: Case, files: Sequence[EvidenceFile], request: Request, run: int, pool: WorkerPool, monitor: Monitor
) -> list[Measurement]:
    """Of the files that can vote. What is not yet stored is computed now, and stored."""
    known: dict[str, Measurement] = {}
    for owner in {file.user_id or 0 for file in files}:
        known |= case.results.measurements(request.recipe, owner)

    def work(file: EvidenceFile) -> Measurement | None:
        try:
            return pool.call(measure, read_original([file]), request)
        except (UnusableImage, EvidenceUnavailable):
            return None

    missing, fresh = [file for file in files if file.sha256 not in known], {}
    try:
        for done, (file, result) in enumerate(run_all(work, missing, pool.size, monitor), 1):
            if result is not None:
                fresh[file.sha256 or ""] = result
            monitor.report("Counting Gaussian votes", done, len(missing))
    finally:
        if fresh and not case.read_only:
            with case.transaction():
                for sha256, result in fresh.items():
                    case.results.add_measurement(request.recipe, sha256, run, result)
                models = ", ".join(f"{name} {digest[:12]}" for name, digest in request.hashes)
                case.log("votes counted", f"{len(fresh)} images, with {models}")
    known |= fresh
    return [each for file in files if (each := known.get(file.sha256 or "")) and each.readings]


def gaussian_votes(case_path: Path, user_id: int, monitor: Monitor) -> Votes:
    """A sample of the user's images and of the rest. Votes compare only within a domain: the user's commonest."""
    nothing = Votes(np.zeros(0), np.zeros(0))
    with open_case(case_path) as case, WorkerPool() as pool:
        outcome = outcome_of(case)
        if outcome is None:
            return nothing
        request = Extractor().request(outcome.seed, models_of(outcome))
        by_hash = {file.sha256 or "": file for file in case.files(user_id) if file.score is not None}
        sample = [by_hash[sha256] for sha256 in sorted(by_hash)[:_VOTE_SAMPLE]]
        own = _measured(case, sample, request, outcome.run, pool, monitor)
        if not own:
            return nothing
        ((domain, _),) = Counter(each.domain for each in own).most_common(1)
        alike = [
            file
            for file in case.sample_of_others(user_id, _CANDIDATES)
            if (file.format == "JPEG") == (domain == "jpeg")
        ]
        alike.sort(key=lambda file: file.sha256 or "")
        others = _measured(case, alike[:_VOTE_SAMPLE], request, outcome.run, pool, monitor)
    own_votes, other_votes = (
        np.array([each.readings[request.work][VOTES] for each in measured if each.domain == domain])
        for measured in (own, others)
    )
    return Votes(own_votes, other_votes, domain, backbone_label(request.models, domain))
