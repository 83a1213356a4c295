"""The Gaussian votes behind a person's histogram."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.execution.pool import WorkerPool, run_all
from mepesd_gui.papers.calibrated_vote import TwinMargins, calibrated_votes, voting_models
from mepesd_gui.papers.like_sources import MOST_OWN, Photo
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import EvidenceUnavailable, FeaturesMissing, UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import LEAD, Outcome
from mepesd_gui.records.votes import Abstention, Votes
from mepesd_gui.statistics.measure import Request, measure
from mepesd_gui.workflows.ranking import models_of, outcome_of

_OWN_CANDIDATES, _OTHER_CANDIDATES = 25 * MOST_OWN, 5000  # files; many are no photographs, or of other sources

# Measures the files that have no stored margins, and gives the results by file hash.
_Measurer = Callable[[Case, Sequence[EvidenceFile], Request, Outcome], dict[str, Measurement]]


def _photos(case: Case, outcome: Outcome, files: Sequence[EvidenceFile]) -> dict[Photo, EvidenceFile]:
    surveys = case.results.measurements_of(outcome.recipe, (file.sha256 or "" for file in files))
    return {
        Photo.of(survey.digest, file.user_id, file.width * file.height, survey): file
        for file in files
        if file.user_id and (survey := surveys.get(file.sha256 or "")) and survey.photograph
        if survey.domain in DOMAINS
    }


def _votes(case_path: Path, user_id: int, measurer: _Measurer) -> Votes:
    with open_case(case_path) as case:
        if (outcome := outcome_of(case)) is None:
            return Votes(abstention=Abstention.NOT_ANALYSED)
        results, models = case.results.user_results(), models_of(outcome)
        first = sorted(case.images(user_id), key=lambda image: image[2])[:_OWN_CANDIDATES]
        own = _photos(case, outcome, list(case.files_with(number for number, *_ in first)))
        if family := user_id in results and results[user_id].family:  # show the kind of image that is suspected
            own = {photo: file for photo, file in own.items() if (file.format == "JPEG") == METHODS[family].jpeg}
        leads = {number for number, result in results.items() if result.verdict == LEAD}
        sample = case.sample_of_others(user_id, _OTHER_CANDIDATES)
        others = _photos(case, outcome, [file for file in sample if file.user_id not in leads])

        def read_twins(photos: Sequence[Photo]) -> list[Array | None]:
            files = [own.get(photo) or others[photo] for photo in photos]
            chosen = voting_models(models, photos[0].domain)
            request = Request.of(TwinMargins.name, outcome.seed, chosen, measures=[TwinMargins()])
            known = case.results.measurements_of(request.recipe, (file.sha256 or "" for file in files))
            if missing := [file for file in files if file.sha256 not in known]:
                known |= measurer(case, missing, request, outcome)
            return [known[file.sha256].readings.get(request.work) if file.sha256 in known else None for file in files]

        return calibrated_votes(list(own), list(others), models, read_twins)


def votes_if_stored(case_path: Path, user_id: int) -> Votes | None:
    def refuse(*_: object) -> dict[str, Measurement]:
        raise FeaturesMissing

    try:
        return _votes(case_path, user_id, refuse)
    except FeaturesMissing:
        return None


def gaussian_votes(case_path: Path, user_id: int, monitor: Monitor) -> Votes:
    """What is not yet stored is computed now, and stored."""

    def measured(
        case: Case, files: Sequence[EvidenceFile], request: Request, outcome: Outcome
    ) -> dict[str, Measurement]:
        def work(file: EvidenceFile) -> Measurement | None:
            try:
                return pool.call(measure, read_original([file]), request)
            except (UnusableImage, EvidenceUnavailable):
                return None

        fresh = {}
        stage = f"Testing {'this person’s' if files[0].user_id == user_id else 'other people’s'} photos"
        try:
            for done, (file, result) in enumerate(run_all(work, files, pool.size, monitor), 1):
                if result is not None:
                    fresh[file.sha256 or ""] = result
                monitor.report(stage, done, len(files))
        finally:
            if fresh and not case.read_only:
                with case.transaction():
                    for sha256, result in fresh.items():
                        case.results.add_measurement(request.recipe, sha256, outcome.run, result)
                    models = ", ".join(f"{name} {digest[:12]}" for name, digest in request.hashes)
                    case.log("votes counted", f"{len(fresh)} images, with {models}")
        return fresh

    with WorkerPool() as pool:
        return _votes(case_path, user_id, measured)
