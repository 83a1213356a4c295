"""What ran, and with which settings."""

from collections.abc import Mapping
from typing import Any

from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.words import counted


def describe(record: CaseRecord, checks: Mapping[str, int]) -> dict[str, Any]:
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
    return {
        "has_checks": record.has_statuses,
        "checks": [(label, f"{count:,}") for label, count in checks.items()],
        "settings": list(settings.items()),
        "models": list(run.models.items()),
    }
