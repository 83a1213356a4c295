"""Rank a case's users from what is stored. No image is read."""

from pathlib import Path

import numpy as np

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DETECTORS, RANKINGS, rankings_for
from mepesd_gui.records.errors import FeaturesMissing, MepesdError
from mepesd_gui.records.evidence import CASE_DETAILS
from mepesd_gui.records.results import Outcome
from mepesd_gui.report import tables
from mepesd_gui.report.overview import Overview, ranked


def outcome_of(case: Case) -> Outcome | None:
    stored = case.detail("outcome")
    return Outcome(**stored) if stored else None


def models_of(outcome: Outcome) -> ModelSet:
    return ModelSet(Path(outcome.models) if outcome.models else None)


def _other_scores(case: Case, outcome: Outcome | None, detector: str, ranking: str) -> dict[int, float]:
    """Features of different domains cannot be compared, so a user is ranked in the domain of most of their images."""
    from mepesd_gui.detectors.learned.statistic import Learned
    from mepesd_gui.detectors.measure import Request
    from mepesd_gui.scoring.rankers import UserFeatures, rank_users

    if ranking not in rankings_for(detector):
        raise MepesdError(f"{RANKINGS[ranking]} needs the paper's extractor as the detector.")
    missing = FeaturesMissing(
        f"The features of the detector “{DETECTORS[detector]}” are not stored yet. Analyse with that detector first."
    )
    if outcome is None or (detector == "spam" and not models_of(outcome).has("spam")):
        raise missing
    default, models = detector == DEFAULT_DETECTOR, models_of(outcome)
    recipe = outcome.recipe if default else Request.of(detector, outcome.seed, models).recipe
    by_domain: dict[str, dict[int, UserFeatures]] = {}
    if case.results.lacks(recipe):
        raise missing
    for user in case.users():
        images = {image.digest: image for image in case.results.measurements(recipe, user.id).values()}
        domains: dict[str, list[np.ndarray]] = {}
        for image in images.values():
            if (vector := image.readings.get(Learned.name if default else detector)) is not None:
                name = image.domain if default or image.domain == "jpeg" else "lossless"
                domains.setdefault(name, []).append(np.append([0, 0], vector) if default else vector)
        if domains:
            domain = max(sorted(domains), key=lambda name: len(domains[name]))
            by_domain.setdefault(domain, {})[user.id] = UserFeatures.of(np.stack(domains[domain]))
    scores: dict[int, float] = {}
    for domain, users in by_domain.items():
        facts = (
            models.load("jpeg-extractor" if domain == "jpeg" else "extractor").settings
            if detector == "extractor"
            else {}
        )
        scores |= zip(users, rank_users(ranking, list(users.values()), facts).tolist(), strict=True)
    return scores


def read_overview(case: Case, path: Path, detector: str = DEFAULT_DETECTOR, ranking: str = "pooled") -> Overview:
    outcome, findings = outcome_of(case), case.results.findings()
    if (detector, ranking) == (DEFAULT_DETECTOR, "pooled"):
        scores = {user: finding.score for user, finding in findings.items() if finding.score is not None}
        threshold = outcome.threshold if outcome else None
    else:
        scores, threshold = (
            _other_scores(case, outcome, detector, ranking),
            0.0 if ranking == "vote-threshold" else None,
        )
    return Overview(
        path,
        {key: case.detail(key, "") for key in CASE_DETAILS},
        ranked(case.users(), findings, scores),
        case.file_count(),
        case.skipped(),
        case.trailers(),
        outcome,
        bool(case.detail("practice")),
        case.read_only,
        detector,
        ranking,
        threshold,
    )


def overview(case_path: Path, detector: str = DEFAULT_DETECTOR, ranking: str = "pooled") -> Overview:
    with open_case(case_path) as case, case.snapshot():
        return read_overview(case, case_path, detector, ranking)


def export(shown: Overview, out: Path, as_json: bool) -> None:
    # The byte order mark makes spreadsheets read names as UTF-8.
    data = tables.as_json(shown).encode() if as_json else tables.as_csv(shown).encode("utf-8-sig")
    with open_case(shown.path) as case:
        OutputGuard(case.evidence_places()).write(out, data)
        if not case.read_only:
            with case.transaction():
                case.log("ranking exported", str(out))
