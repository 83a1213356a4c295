"""The measured error rates that apply to a case's kinds of source."""

from collections import Counter
from dataclasses import dataclass

from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM
from mepesd_gui.records.domains import (
    AS_TAKEN,
    COARSE,
    COARSEST,
    CRUSHED,
    DRAWN,
    FINE,
    FINEST,
    JPEG_STRATA,
    SAVED_TWICE,
)
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.report.case_record import CaseRecord
from mepesd_gui.report.measured import measured
from mepesd_gui.report.words import counted

NOT_PHOTOGRAPHS = "not-photographs"
_ANY = "any"
_LEAST = JPEG_STRATA
_FINE_QUALITIES = f"JPEG photographs of quality {_LEAST[FINE]} to {_LEAST[FINEST] - 1}"
KINDS = {
    CRUSHED: f"JPEG photographs of quality below {_LEAST[COARSEST]}, which get only the exact checks",
    COARSEST: f"JPEG photographs of quality {_LEAST[COARSEST]} to {_LEAST[COARSE] - 1}",
    COARSE: f"JPEG photographs of quality {_LEAST[COARSE]} to {_LEAST[FINE] - 1}, as messengers save them",
    FINE: f"{_FINE_QUALITIES}, as editors and photo sites save them",
    SAVED_TWICE: f"{_FINE_QUALITIES} that look saved twice",
    FINEST: f"JPEG photographs of quality {_LEAST[FINEST]} or more",
    AS_TAKEN: "JPEG photographs as a camera wrote them",
    "grey": "Lossless grey photographs",
    "colour": "Lossless colour photographs",
    DRAWN.name: "Lossless screenshots, drawings and palette images",
    NOT_PHOTOGRAPHS: "Tiny images, drawings that were saved as JPEGs, and others that get only the exact checks",
}


@dataclass(frozen=True)
class RateGroup:
    title: str
    rows: list[tuple[str, str]]  # what was measured, and the result


@dataclass(frozen=True)
class Rates:
    about: str
    groups: list[RateGroup]
    unmeasured: list[str]  # the case's kinds of image that have no rate


def _rows(kind: str) -> list[tuple[str, str]]:
    return [(each["what"], each["result"]) for each in measured()["rates"] if each["kind"] == kind]


def describe(record: CaseRecord, kinds: Counter[str]) -> Rates:
    """`kinds` counts the case's images by stratum."""
    if CALIBRATION not in record.run.models:
        stale = "This release's error rates do not apply to an analysis by an earlier release, so none is given."
        return Rates(stale, [], [])
    about, outcome = [measured()["about"]], record.outcome
    if outcome.models is not None:
        about.append("This case used other models than the shipped ones. These rates were not measured for them.")
    if outcome.false_alarm != DEFAULT_FALSE_ALARM:
        about.append(
            f"The rates are for a false-alarm setting of {100 * DEFAULT_FALSE_ALARM:g}%, and this case used "
            f"{100 * outcome.false_alarm:g}%."
        )
    titles = {kind: f"{KINDS.get(kind, kind)} ({counted(count, 'image')} here)" for kind, count in kinds.most_common()}
    groups = {_ANY: "All kinds of image", **titles}
    return Rates(
        about=" ".join(about),
        groups=[RateGroup(title, rows) for kind, title in groups.items() if (rows := _rows(kind))],
        unmeasured=[title for kind, title in titles.items() if not _rows(kind)],
    )
