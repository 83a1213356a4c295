"""The words and tables of the report that follow from the stored results alone."""

from datetime import datetime
from typing import Any

from mepesd_gui.records.evidence import Run, printable
from mepesd_gui.records.results import INCONCLUSIVE
from mepesd_gui.report import charts
from mepesd_gui.report.measured import measured
from mepesd_gui.report.overview import Overview
from mepesd_gui.report.words import counted

_LIMITS = (
    "A confirmed file does not show who hid the data, or who knew of it. A statistical lead is not proof.",
    "The exact checks know certain tools. Small amounts hidden by any other can be missed.",
    "The statistics do not read HEIC, AVIF, GIF, lossy WebP, 16-bit or CMYK images, nor judge screenshots, drawings "
    "and blank or tiny images. Only the exact checks look at those.",
    "Saving a JPEG twice, sharpening and added noise can both mimic and mask hiding.",
    "The error rates come from public image sets. Sources unlike those may behave differently.",
)


def _summary(overview: Overview, false_alarm: float) -> list[str]:
    leads = overview.leads
    names = ", ".join(f"“{row.user.name}”" for row in leads[:10]) + (" and others" if len(leads) > 10 else "")
    return [
        "Data can be hidden in a picture by changes too small to see. This examination looked for the traces of "
        "known hiding tools, and for the statistical traces of such changes, in the images of each person, called a "
        "user here. Recovered data and passphrases are left out of this report.",
        (
            f"These users are leads: {names}. Each has a section that says which files the lead rests on, and "
            "whether hidden data is confirmed in them. "
            if leads
            else "No user's images carry traces strong enough to make a lead. "
        )
        + (
            f"The bar is set so that at most {100 * false_alarm:g} in 100 cases of only innocent users would show "
            "any lead."
        ),
        "“Nothing found” means that a typical amount of well-hidden data would very likely have been noticed, "
        "had it been in every one of that user's images. “No known trace” means that the exact checks found nothing, "
        "and the statistics could not decide. “Inconclusive” means that the images allow no statement.",
        "A short Steghide message is not ruled out in "
        f"{counted(sum(row.finding.unsearched for row in overview.rows), 'file')} that the key search did not reach.",
    ]


def describe(overview: Overview, run: Run, now: datetime) -> dict[str, Any]:
    outcome, details = overview.outcome, overview.details
    assert outcome is not None
    stated = [
        (key.capitalize(), value or "not stated") for key, value in details.items() if value or key != "description"
    ]
    own_models = outcome.models is not None
    return {
        "practice": overview.practice,
        "date": f"{now:%Y-%m-%d}",
        "short_title": f"Case {details['case number'] or printable(overview.path.stem)}"[:70],
        "details": [*stated, ("Case file", printable(overview.path.name)), ("Date", f"{now:%Y-%m-%d %H:%M %Z}")],
        "sentence": overview.sentence,
        "summary": _summary(overview, outcome.false_alarm),
        "ranking_svg": charts.ranking_chart(overview.rows, outcome.threshold),
        "ranking": [
            (
                str(row.rank or "–"),
                row.user.name,
                row.verdict_word,
                "–" if row.score is None else f"{row.score:.2f}",
                f"{row.finding.images:,}",
                row.examined_text or "–",
                row.reference_caught[1] or "–",
            )
            for row in overview.rows
        ],
        "inconclusive": [
            (row.user.name, row.finding.reason) for row in overview.rows if row.finding.verdict == INCONCLUSIVE
        ],
        "notes": [
            (row.user.name, row.user.tags, row.user.notes) for row in overview.rows if row.user.tags or row.user.notes
        ],
        "settings": [
            ("Analysis", f"run {run.id}, started {run.started}, on {run.device}"),
            ("Program", f"MEPESD {run.program}"),
            ("False-alarm rate", f"{100 * outcome.false_alarm:g}% of cases"),
            ("Threshold", f"{outcome.threshold:.2f}"),
            ("Seed", str(outcome.seed)),
            ("Models", "the analyst's own" if own_models else "as shipped"),
        ],
        "models": list(run.models.items()),
        "rates_about": measured()["about"]
        + (" This case used retrained models, for which these rates were not measured." if own_models else ""),
        "rates": [(each["what"], each["result"]) for each in measured()["rates"]],
        "limits": _LIMITS,
        "counts": (
            f"{counted(overview.found, 'file')} found = {overview.analysed:,} analysed + "
            f"{len(overview.skipped):,} skipped."
        ),
        "skipped": overview.skipped,
        "trailers": overview.trailers,
    }
