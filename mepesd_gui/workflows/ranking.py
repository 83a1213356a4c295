"""Rank a case's users from what is stored. No image is read."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mepesd_gui.case.activity import analysis_state
from mepesd_gui.case.coverage import with_unopened
from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DETECTORS, RANKINGS, rankings_for
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import FeaturesMissing, MepesdError
from mepesd_gui.records.evidence import CASE_DETAILS
from mepesd_gui.records.results import Outcome
from mepesd_gui.records.votes import Scope
from mepesd_gui.report import tables
from mepesd_gui.report.overview import Overview, ranked
from mepesd_gui.workflows.case_guard import guard_of


def outcome_of(case: Case) -> Outcome | None:
    stored = case.detail("outcome")
    return Outcome(**stored) if stored else None


def models_of(outcome: Outcome) -> ModelSet:
    return ModelSet(Path(outcome.models) if outcome.models else None)


def _other_scores(
    case: Case, outcome: Outcome | None, detector: str, ranking: str, domain: str | None
) -> tuple[dict[int, float], Scope]:
    """Features of different domains cannot be compared, so one is ranked: by default, the one that most users hold."""
    from mepesd_gui.papers.registry import SECOND_OPINIONS
    from mepesd_gui.papers.zhong.description import backbone_label, extractor_name
    from mepesd_gui.papers.zhong.rankers import UserFeatures, rank_users
    from mepesd_gui.statistics.learned.statistic import Learned

    if ranking not in rankings_for(detector):
        raise MepesdError(f"{RANKINGS[ranking]} needs the extractor as the detector.")
    missing = FeaturesMissing(
        f"The features of the detector “{DETECTORS[detector]}” are not stored yet. Analyse with that detector first."
    )
    if outcome is None or (detector == "spam" and not models_of(outcome).has("spam")):
        raise missing
    default, models = detector == DEFAULT_DETECTOR, models_of(outcome)
    recipe = outcome.recipe if default else SECOND_OPINIONS[detector].request(outcome.seed, models).recipe
    by_domain: dict[str, dict[int, UserFeatures]] = {}
    if case.results.lacks(recipe):
        raise missing
    for user in case.users():
        images = {image.digest: image for image in case.results.measurements(recipe, user.id).values()}
        domains: dict[str, list[np.ndarray]] = {}
        for image in images.values():
            if (vector := image.readings.get(Learned.name if default else detector)) is not None:
                domains.setdefault(image.domain, []).append(np.append([0, 0], vector) if default else vector)
        for name, rows in domains.items():
            by_domain.setdefault(name, {})[user.id] = UserFeatures.of(np.stack(rows))
    sizes = {name: (len(users), sum(user.images for user in users.values())) for name, users in by_domain.items()}
    present = tuple(sorted(sizes, key=lambda name: (sizes[name], name), reverse=True))
    if domain and domain not in present:
        raise MepesdError(f"The detector “{DETECTORS[detector]}” has read no {DOMAINS[domain].label} in this case.")
    if not present:
        return {}, Scope()
    domain, voting = domain or present[0], detector == "extractor"
    facts, users = models.load(extractor_name(models, domain)).settings if voting else {}, by_domain[domain]
    scores = dict(zip(users, rank_users(ranking, list(users.values()), facts).tolist(), strict=True))
    return scores, Scope(domain, present, backbone_label(models, domain) if voting else "")


def read_overview(
    case: Case, path: Path, detector: str = DEFAULT_DETECTOR, ranking: str = "pooled", domain: str | None = None
) -> Overview:
    outcome, uncovered = outcome_of(case), case.holdings.uncovered()
    results = {
        user: with_unopened(each, uncovered[user].unopened) for user, each in case.results.user_results().items()
    }
    if (detector, ranking) == (DEFAULT_DETECTOR, "pooled"):
        if domain:
            raise MepesdError(
                "The default ranking covers every domain. Choose a domain with another detector or ranking."
            )
        scores = {user: result.score for user, result in results.items() if result.score is not None}
        threshold, scope = outcome.threshold if outcome else None, Scope()
    else:
        scores, scope = _other_scores(case, outcome, detector, ranking, domain)
        threshold = 0.0 if ranking == "vote-threshold" else None
    read = Overview(
        path,
        {key: case.detail(key, "") for key in CASE_DETAILS},
        ranked(case.users(), results, scores, uncovered, case.image_counts()),
        case.file_count() - (opened := case.opened_count()),
        case.skipped(),
        case.unanalysable(),
        case.trailers(),
        outcome,
        bool(case.detail("practice")),
        case.read_only,
        detector,
        ranking,
        threshold,
        scope,
        analysis_state(case, path),
        opened,
    )
    if read.has_results and outcome is None:  # a file that awaits the exact checks is counted as that alone
        return replace(read, unanalysable=max(len(read.skipped) - read.pending, 0))
    return read


def overview(
    case_path: Path, detector: str = DEFAULT_DETECTOR, ranking: str = "pooled", domain: str | None = None
) -> Overview:
    with open_case(case_path) as case, case.snapshot():
        return read_overview(case, case_path, detector, ranking, domain)


def export(shown: Overview, out: Path, as_json: bool) -> None:
    # The byte order mark makes spreadsheets read names as UTF-8.
    data = tables.as_json(shown).encode() if as_json else tables.as_csv(shown).encode("utf-8-sig")
    with open_case(shown.path) as case:
        guard_of(case).write(out, data, replace=True)  # the window has asked
        if not case.read_only:
            with case.transaction():
                case.log("ranking exported", str(out))
