"""Tables and plots of the papers' experiments."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields
from itertools import product
from statistics import fmean

from mepesd_gui.records.experiments import (
    CALIBRATION_METHODS,
    FEATURE_KINDS,
    CalibrationGrid,
    ErrorPoint,
    EvaluationSettings,
    GridPoint,
    Rate,
)
from mepesd_gui.records.methods import METHODS
from mepesd_gui.report.calibration_words import ERROR_AXES, FEATURE_KEY, FEATURE_NAMES, chance_error
from mepesd_gui.report.charts import curves_chart

_PAYLOAD_AXIS = "Payload, in bits a pixel (for JPEG, bits a non-zero coefficient)"
_X_LABELS = {
    "payloads": _PAYLOAD_AXIS,
    "partial": "% of the guilty user's images that hide data",
    "many": "Guilty users",
    "mixed-by-payload": _PAYLOAD_AXIS,
    "many-by-payload": "Guilty users",
    "images": _PAYLOAD_AXIS,
}
_ERRORS_KEY = f"Each figure is the share of images judged wrongly (P_E), where 0.5 is guessing. {FEATURE_KEY}"
_ERRORS_HEADING = "| Payload | " + " | ".join(FEATURE_KINDS) + " |"


def _csv(records: Sequence[Rate] | Sequence[ErrorPoint] | Sequence[GridPoint]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [[field.name for field in fields(records[0])], *map(astuple, records)]
    )
    return text.getvalue()


def rates_table(rates: Sequence[Rate]) -> str:
    lines = [
        f"| {rate.condition} | {rate.ranking} | {rate.measure} | {rate.rate:.1%} | {rate.low:.0%}–{rate.high:.0%} |"
        for rate in rates
    ]
    return (
        "\n".join(["| Condition | Ranking | Measure | Rate | 95% interval |", "|---|---|---|---|---|", *lines]) + "\n"
    )


def times_table(seconds: Mapping[str, float]) -> str:
    lines = [f"| {ranking} | {each:.3f} |" for ranking, each in seconds.items()]
    return "\n".join(["| Ranking | CPU seconds for one case |", "|---|---|", *lines]) + "\n"


def evaluation_files(rates: Sequence[Rate], settings: EvaluationSettings, covers: int, backbone: str) -> dict[str, str]:
    detector = f"{settings.detector} ({backbone})" if backbone else settings.detector
    about = (
        f"Detector: {detector}. {covers:,} covers, {settings.users} users of {settings.images} images, "
        f"{settings.trials} trials.\n\n"
    )
    files = {"results.md": about + rates_table(rates), "results.csv": _csv(rates)}
    for suite, label in _X_LABELS.items():
        curves = defaultdict(list)
        for rate in rates:
            if rate.suite == suite:
                series = rate.condition.split(" in ")[0] if suite == "partial" else rate.measure
                if suite == "many-by-payload":
                    series += f" at {rate.condition.split(' at ')[1]}"
                curves[f"{rate.ranking}: {series}"].append((rate.x, 100 * rate.rate, 100 * rate.low, 100 * rate.high))
        if curves:
            files[f"{suite}.svg"] = curves_chart(curves, (label, "Rate, %"), 102)
    return files


def _error_rows(points: Sequence[ErrorPoint]) -> Iterator[str]:
    for payload in sorted({point.payload for point in points}):
        cells = [f"{point.error:.3f} ± {point.deviation:.3f}" for point in points if point.payload == payload]
        yield f"| {payload:.0%} | " + " | ".join(cells) + " |"


def errors_table(points: Sequence[ErrorPoint]) -> str:
    return "\n".join([_ERRORS_HEADING, "|---" * (len(FEATURE_KINDS) + 1) + "|", *_error_rows(points)]) + "\n"


def _errors_chart(points: Sequence[ErrorPoint]) -> str:
    curves = defaultdict(list)
    for point in sorted(points, key=lambda point: point.payload):
        error, deviation = 100 * point.error, 100 * point.deviation
        curves[FEATURE_NAMES[point.features]].append((100 * point.payload, error, error - deviation, error + deviation))
    return curves_chart(curves, ERROR_AXES, 55)


def calibration_files(points: Sequence[ErrorPoint], title: str) -> dict[str, str]:
    return {
        "results.md": f"{title}\n\n{errors_table(points)}\n{_ERRORS_KEY}\n",
        "results.csv": _csv(points),
        "errors.svg": _errors_chart(points),
    }


def _grid_means(grid: CalibrationGrid) -> Iterator[str]:
    errors: dict[tuple[bool, bool, float], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for point in grid.points:
        errors[point.shared_key, point.paired, point.payload][point.features].append(point.error)
    yield from (f"| Keys | Training {_ERRORS_HEADING}", "|---" * (len(FEATURE_KINDS) + 3) + "|")
    for (shared, paired, payload), found in sorted(errors.items()):
        cells = ["Shared" if shared else "Independent", "Paired" if paired else "Unpaired", f"{payload:.0%}"]
        yield f"| {' | '.join([*cells, *(f'{fmean(found[kind]):.3f}' for kind in FEATURE_KINDS)])} |"


def grid_files(grid: CalibrationGrid) -> dict[str, str]:
    """A table for each pairing and kind of key, and a plot for each panel of the paper's figures."""
    files, lines = {"results.csv": _csv(grid.points)}, [grid.title, "", _ERRORS_KEY]
    lines += ["", "## Means over the pairs", "", f"Pure noise would err by {chance_error(grid.covers):.3f}.", ""]
    lines += _grid_means(grid)
    for shared, paired in product((False, True), repeat=2):
        pairing, keys = "paired" if paired else "unpaired", "shared" if shared else "independent"
        lines += ["", f"## {pairing.capitalize()}, {keys} keys", ""]
        lines += [f"| Embedder | Re-embedder {_ERRORS_HEADING}", "|---" * (len(FEATURE_KINDS) + 3) + "|"]
        for first, second in product(CALIBRATION_METHODS, repeat=2):
            points = grid.curves(first, second, paired, shared)
            lines += [f"| {METHODS[first].label} | {METHODS[second].label} {row}" for row in _error_rows(points)]
            files[f"{first}-then-{second}-{pairing}-{keys}.svg"] = _errors_chart(points)
    return files | {"results.md": "\n".join(lines) + "\n"}
