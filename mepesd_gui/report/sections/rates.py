"""The measured error rates that apply to a case's kinds of source."""

from collections import Counter, defaultdict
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
from mepesd_gui.report.words import counted, listed

NOT_PHOTOGRAPHS = "not-photographs"
_ANY = "any"
_LEAST = JPEG_STRATA
_FINE_QUALITIES = f"JPEG quality {_LEAST[FINE]}–{_LEAST[FINEST] - 1}"
KINDS = {
    CRUSHED: f"JPEG quality below {_LEAST[COARSEST]}",
    COARSEST: f"JPEG quality {_LEAST[COARSEST]}–{_LEAST[COARSE] - 1}",
    COARSE: f"JPEG quality {_LEAST[COARSE]}–{_LEAST[FINE] - 1} (messengers)",
    FINE: f"{_FINE_QUALITIES} (editors, photo sites)",
    SAVED_TWICE: f"{_FINE_QUALITIES}, saved twice",
    FINEST: f"JPEG quality {_LEAST[FINEST]} or more",
    AS_TAKEN: "JPEG as a camera wrote it",
    "grey": "Lossless grey photos",
    "colour": "Lossless colour photos",
    DRAWN.name: "Screenshots and drawings",
    NOT_PHOTOGRAPHS: "Tiny images and drawn JPEGs",
}
_MAIN_SHARE = 0.1  # of the case's images: a rarer kind gets only the rates that were measured for most kinds


@dataclass(frozen=True)
class Rates:
    about: str
    heads: list[str]  # what was measured for most kinds of image
    by_kind: list[tuple[str, ...]]  # a kind, its images in this case, and a result under each head
    rows: list[tuple[str, str]]  # what else was measured, and the result
    unmeasured: str  # the case's kinds of image that have no rate


def describe(record: CaseRecord, kinds: Counter[str]) -> Rates:
    """`kinds` counts the case's images by stratum. The words of each rate are those of the measured file."""
    if CALIBRATION not in record.run.models:
        stale = "This release's error rates do not apply to an analysis by an earlier release, so none is given."
        return Rates(stale, [], [], [], "")
    about, settings = [measured()["about"]], record.run.settings
    if settings.get("models") is not None:
        about.append("This case used other models than the shipped ones. These rates were not measured for them.")
    if (false_alarm := settings.get("false_alarm", DEFAULT_FALSE_ALARM)) != DEFAULT_FALSE_ALARM:
        about.append(
            f"The rates are for a false-alarm setting of {100 * DEFAULT_FALSE_ALARM:g}%, and this case used "
            f"{100 * false_alarm:g}%."
        )
    results: dict[str, dict[str, str]] = defaultdict(dict)
    for each in measured()["rates"]:
        results[each["kind"]][each["what"]] = each["result"]
    spread = Counter(what for each in results.values() for what in each)
    heads = [what for what, count in spread.items() if count > len(results) / 2]
    held = [kind for kind, _ in kinds.most_common() if kind in results]
    by_kind = [
        (KINDS.get(kind, kind), counted(kinds[kind], "image"), *(results[kind].get(what, "–") for what in heads))
        for kind in held
    ]
    if by_kind:
        about.append("Only the second column below describes this case: it counts its images of each kind.")
    rows = list(results.get(_ANY, {}).items())
    for kind in held:
        others = [(what, result) for what, result in results[kind].items() if what not in heads]
        if set(heads) - set(results[kind]):  # one of them may stand in for the missing head
            rows += [(f"{KINDS.get(kind, kind)}: {what}", result) for what, result in others]
        elif kinds[kind] >= _MAIN_SHARE * kinds.total():
            rows += others
    unmeasured = listed(
        f"{KINDS.get(kind, kind)} ({counted(count, 'image')} here)" for kind, count in kinds.items() if kind not in held
    )
    return Rates(" ".join(about), heads, by_kind, rows, unmeasured and f"No rate was measured for: {unmeasured}.")
