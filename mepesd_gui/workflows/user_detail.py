"""What the case holds about one user."""

from collections import Counter
from pathlib import Path

from mepesd_gui.case.file import open_case
from mepesd_gui.records.results import UserDetail
from mepesd_gui.records.votes import Votes


def _commonest(values: list[str]) -> str:
    counts = Counter(value for value in values if value)
    more = f", and {len(counts) - 3} more" if len(counts) > 3 else ""
    return ", ".join(f"{value} ({count:,})" for value, count in counts.most_common(3)) + more or "not recorded"


def user_detail(case_path: Path, user_id: int) -> UserDetail:
    with open_case(case_path) as case:
        files = list(case.files(user_id))
        owners, scores = case.results.image_scores()
        qualities = case.results.qualities(user_id)
        provenance = case.checks.provenance([file.sha256 or "" for file in files])
    sources = {
        "Formats": _commonest([file.format for file in files]),
        "Sizes": _commonest([f"{file.width}×{file.height}" for file in files if file.width]),
        "Cameras": _commonest([file.camera for file in files]),
    }
    if qualities:
        sources["JPEG qualities"] = _commonest([str(quality) for quality in qualities])
    if provenance:
        sources["JPEG provenance"] = _commonest([each.label for each in provenance.values()])
    if trailers := [file.trailer.partition(": ")[2] for file in files if file.trailer]:
        sources["Data after the image"] = _commonest(trailers)
    return UserDetail(sources, scores[owners == user_id], scores[owners != user_id])


def stored_votes(case_path: Path, user_id: int) -> Votes | None:
    """None if photos must be read first, which `votes.gaussian_votes` does."""
    from mepesd_gui.workflows.votes import votes_if_stored  # too slow to import in the window's own process

    return votes_if_stored(case_path, user_id)
