"""Which files the stored verdicts do not cover, and what is left of their holders' verdicts.

It is worked out on every read, so it holds however the files came, and in old and read-only cases too.
"""

from dataclasses import replace

from mepesd_gui.case.checks import IS_IMAGE
from mepesd_gui.records.findings import Weight
from mepesd_gui.records.results import (
    CONFIRMED,
    FOUND,
    INCOMPLETE,
    INCONCLUSIVE,
    LEAD,
    NOT_EXAMINED,
    NOTHING_FOUND,
    UserResult,
)


def _outcome(field: str) -> str:
    return f"(SELECT json_extract(value, '$.{field}') FROM details WHERE key = 'outcome')"


# Conditions on a row of `files`.
_UNREAD = """NOT scored AND problem IS NULL AND sha256 IS NOT NULL
    AND (skip_reason IS NULL OR NOT EXISTS (SELECT 1 FROM checks WHERE checks.sha256 = files.sha256 AND NOT slow))"""
_FOUND_SINCE = f"""sha256 IN (SELECT sha256 FROM file_findings CROSS JOIN checks USING (sha256)
    WHERE weight != '{Weight.NOTE}' AND run_id > {_outcome("run")})"""  # by an analysis that has not finished
_IMPORTED_SINCE = f"""files.import_id IN (SELECT id FROM imports
    WHERE time > (SELECT started FROM runs WHERE id = {_outcome("run")}))"""
_FORMAT_1_VERDICTS = f"{_outcome('run')} IS NOT NULL AND {_outcome('file_threshold')} IS NULL"  # no file has a status
AWAITS = f"""IFNULL({IS_IMAGE} AND ({_FOUND_SINCE} OR CASE WHEN {_FORMAT_1_VERDICTS}
    THEN NOT scored AND (COALESCE(skip_reason, problem) IS NULL OR {_IMPORTED_SINCE})
    ELSE files.id NOT IN (SELECT file_id FROM file_results) OR {_UNREAD} END), FALSE)"""
ONLY_CHECKED = f"""skip_reason IS NOT NULL AND {IS_IMAGE} AND NOT {AWAITS} AND
    (SELECT NOT MIN(slow) AND NOT MAX(partial) AND MAX(failed) = '' FROM checks WHERE checks.sha256 = files.sha256)"""
# Of `files` joined with `file_results`.
STATUS = f"""CASE WHEN status IS NULL OR status = '{NOTHING_FOUND}' AND {_FOUND_SINCE}
    THEN '{NOT_EXAMINED}' ELSE status END"""


def with_unopened(result: UserResult, unopened: int) -> UserResult:
    """A file that could not be opened may hold anything, so its holder is never cleared. A lead stands."""
    if not unopened or result.checks == FOUND:
        return result
    if result.verdict == LEAD or result.awaiting:
        return replace(result, checks=INCOMPLETE)
    reason = f"{unopened:,} of the files could not be opened"
    reason += f", and {result.reason}" if result.reason else ""
    return replace(result, verdict=INCONCLUSIVE, checks=INCOMPLETE, reason=reason)


def present_result(stored: UserResult | None, confirmed: list[str], awaiting: int) -> UserResult | None:
    """`confirmed` has the paths of the person's confirmed files, and `awaiting` counts their uncovered ones.

    More files cannot take evidence away, so a lead stands. Whatever speaks for the person does not.
    """
    if stored is None or stored.confirmed != len(confirmed):  # an analysis is under way, or a carrier was replaced
        score, images = (stored.score, stored.images) if stored else (None, 0)
        lead = UserResult(LEAD, score, images, checks=FOUND, basis=CONFIRMED, confirmed=len(confirmed), named=confirmed)
        kept = replace(lead, suspected=stored.suspected, unsearched=stored.unsearched) if stored else lead
        stored = kept if confirmed else None
    if not awaiting:
        return stored
    if stored and stored.verdict == LEAD:
        return replace(stored, checks=FOUND if stored.confirmed else INCOMPLETE, awaiting=awaiting)
    reason = "1 file awaits analysis" if awaiting == 1 else f"{awaiting:,} files await analysis"
    images, unsearched = (stored.images, stored.unsearched) if stored else (0, 0)
    return UserResult(INCONCLUSIVE, None, images, reason, unsearched=unsearched, awaiting=awaiting)
