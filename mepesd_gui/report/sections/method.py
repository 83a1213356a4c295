"""What ran, and with which settings."""

from dataclasses import dataclass

from mepesd_gui.records.release import FIRST_RELEASE, program_version
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.words import counted, paragraph

_EARLIER_SCORING = "An earlier release made this analysis, and this one may score the same files differently."
_OTHER_WRITER = "Another version, which the footer names, wrote this report from the stored results."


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
            f"MEPESD {run.program} ran the analysis (run {run.id} of this case, started on {run.started[:10]}).",
            _OTHER_WRITER * (run.program != program_version()),
            _EARLIER_SCORING * (run.program == FIRST_RELEASE),
            f"The examiner supplied {counted(passphrases, 'passphrase')}." if passphrases else "",
        ),
    )
