"""The guard on a case's outputs."""

from collections.abc import Collection

from mepesd_gui.case.store import Case
from mepesd_gui.evidence.guard import OutputGuard


def guard_of(case: Case, own: Collection[str] = ()) -> OutputGuard:
    return OutputGuard(case.evidence_places(), own, follow_links=case.has_unrecorded_links())
