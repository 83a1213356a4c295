"""The words and tables of the report that follow from the stored results alone."""

from datetime import datetime
from typing import Any

from mepesd_gui.records.evidence import Run, printable
from mepesd_gui.records.results import INCONCLUSIVE
from mepesd_gui.report import charts
from mepesd_gui.report.measured import measured
from mepesd_gui.report.overview import VERDICT_WORDS, Overview
from mepesd_gui.report.words import counted

_LIMITS = (
    "No message is extracted or read. A lead is a statistical sign, and needs other evidence beside it.",
    "Small amounts, or hiding in only a few of a user's images, can be missed. So can methods unlike those tested.",
    "Data in metadata, palettes or transparency is not looked for. HEIC, AVIF, GIF, lossy WebP, 16-bit and "
    "CMYK images are not analysed.",
    "Screenshots, drawings and blank or tiny images are not judged.",
    "Saving a JPEG twice, sharpening and added noise can both mimic and mask hiding.",
    "The error rates come from public image sets. Sources unlike those may behave differently.",
)


def _summary(overview: Overview, false_alarm: float) -> list[str]:
    leads = overview.leads
    names = ", ".join(f"“{row.user.name}”" for row in leads[:10]) + (" and others" if len(leads) > 10 else "")
    return [
        "Data can be hidden in a picture by changes too small to see. This examination looked for the "
        "statistical traces of "
        "such changes in the images of each person, called a user here.",
        (
            f"The images of {names} carry traces that innocent images rarely show. That is a lead: a reason "
            "to look closer. "
            "It is not proof that anything is hidden, and says nothing of what it might be. "
            if leads
            else "No user's images carry traces strong enough to make a lead. "
        )
        + (
            f"The bar is set so that at most {100 * false_alarm:g} in 100 cases of only innocent users would show "
            "any lead."
        ),
        "“Nothing found” means that a typical amount of well-hidden data would very likely have been noticed "
        "in that user's "
        "images. “Inconclusive” means that the images allow neither statement.",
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
                VERDICT_WORDS[row.finding.verdict],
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
        "rates": measured()["rates"],
        "limits": _LIMITS,
        "counts": (
            f"{counted(overview.found, 'file')} found = {overview.analysed:,} analysed + "
            f"{len(overview.skipped):,} skipped."
        ),
        "skipped": overview.skipped,
        "trailers": overview.trailers,
    }
