"""What ran, and with which settings."""

from collections.abc import Mapping
from dataclasses import dataclass

from mepesd_gui.records.release import FIRST_RELEASE
from mepesd_gui.report import explanations
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.parts import Fact
from mepesd_gui.report.words import counted

_SCORING = f"{explanations.CALIBRATION} {explanations.KEY_SEARCH} {explanations.PROVENANCE}"
_EARLIER_SCORING = "An earlier release made this analysis, and this one may score the same files differently."


@dataclass(frozen=True)
class Method:
    has_checks: bool
    scoring: str
    checks: list[Fact]  # each exact check, and how many files it ran on
    settings: list[Fact]
    models: list[Fact]  # each one's name and SHA-256


def describe(record: CaseRecord, checks: Mapping[str, int]) -> Method:
    """`checks` counts, by label, the distinct files that each exact check ran on."""
    run, outcome = record.run, record.outcome
    settings = {
        "Analysis": f"run {run.id} of MEPESD {run.program}, started {run.started}, on {run.device}",
        "False-alarm rate": f"{100 * outcome.false_alarm:g}% of cases",
        "Seed": str(outcome.seed),
        "Models": "as shipped" if outcome.models is None else "not the shipped default",
    }
    if record.has_statuses:
        listed = run.settings.get("passphrases")
        searched = counted(run.settings.get("searches", 0), "file")
        settings["Slow searches"] = "all files" if run.settings.get("deep") else f"up to {searched}, likeliest first"
        if run.settings.get("put_off_searches"):
            settings["Slow searches"] = "none in this run"
        settings["Passphrases in this run"] = "the empty one and tools' defaults" + (
            f"; a list of {listed:,} from the examiner" if listed else ""
        )
    return Method(
        has_checks=record.has_statuses,
        scoring=_EARLIER_SCORING if run.program == FIRST_RELEASE else _SCORING,
        checks=[Fact(label, f"{count:,}") for label, count in checks.items()],
        settings=[Fact(*each) for each in settings.items()],
        models=[Fact(*each) for each in run.models.items()],
    )
