"""What ran, and with which settings."""

from dataclasses import dataclass

from mepesd_gui.records.release import FIRST_RELEASE
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.words import counted, paragraph

_EARLIER_SCORING = "An earlier release made this analysis, and this one may score the same files differently."


@dataclass(frozen=True)
class Method:
    has_checks: bool
    settings: str


def describe(record: CaseRecord) -> Method:
    run = record.run
    passphrases = run.settings.get("passphrases")
    return Method(
        has_checks=record.has_statuses,
        settings=paragraph(
            f"This was run {run.id} of MEPESD {run.program}, started on {run.started[:10]}.",
            _EARLIER_SCORING * (run.program == FIRST_RELEASE),
            f"The examiner supplied {counted(passphrases, 'passphrase')}." if passphrases else "",
        ),
    )
