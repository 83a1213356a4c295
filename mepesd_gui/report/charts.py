"""Small SVG charts for the report and the experiments. They never hold a user's text."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.results import INCONCLUSIVE, LEAD, NOTHING_FOUND
from mepesd_gui.report.histograms import Y_LABEL, Histogram
from mepesd_gui.report.parts import Svg

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a")
VERDICT_COLOURS = {LEAD: "#d55e00", NOTHING_FOUND: "#0072b2", INCONCLUSIVE: "#8a8a8a"}
_LEFT, _TOP, _RIGHT, _BOTTOM = 46, 24, 10, 36


def _ticks(low: float, high: float) -> Array:
    rough = (high - low) / 6
    step = next(
        each * 10 ** np.floor(np.log10(rough))
        for each in (1, 2, 5, 10)
        if each * 10 ** np.floor(np.log10(rough)) >= rough
    )
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


class _Chart:
    def __init__(
        self,
        size: tuple[int, int],
        xs: tuple[float, float],
        ys: tuple[float, float],
        labels: tuple[str, str],
    ) -> None:
        (self.width, self.height), self._xs, self._ys = size, xs, ys
        self._parts: list[str] = []
        self._legend_at = float(_LEFT)
        for tick in _ticks(*ys):
            self.line([xs[0], xs[1]], [tick, tick], "#e4e4e4", 0.6)
            self._text(_LEFT - 5, self.y(tick) + 3, f"{tick:g}", "end")
        for tick in _ticks(*xs):
            self._text(self.x(tick), self.height - _BOTTOM + 13, f"{tick:g}", "middle")
        self.line([xs[0], xs[1]], [ys[0], ys[0]], "#555", 0.8)
        self._text((self.width + _LEFT) / 2, self.height - 6, labels[0], "middle")
        self._text(-(self.height - _BOTTOM + _TOP) / 2, 11, labels[1], "middle", ' transform="rotate(-90)"')

    def x(self, value: float) -> float:
        return float(np.interp(value, self._xs, (_LEFT, self.width - _RIGHT)))

    def y(self, value: float) -> float:
        return float(np.interp(value, self._ys, (self.height - _BOTTOM, _TOP)))

    def _text(self, x: float, y: float, text: str, anchor: str, more: str = "") -> None:
        self._parts.append(
            f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="#222"{more}>{escape(text)}</text>'
        )

    def line(
        self, xs: Sequence[float], ys: Sequence[float], colour: str, width: float = 1.5, dashes: str = "none"
    ) -> None:
        points = " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in zip(xs, ys, strict=True))
        self._parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" '
            f'stroke-dasharray="{dashes}"/>'
        )

    def dot(self, x: float, y: float, colour: str, radius: float = 3) -> None:
        self._parts.append(f'<circle cx="{self.x(x):.1f}" cy="{self.y(y):.1f}" r="{radius}" fill="{colour}"/>')

    def box(self, xs: tuple[float, float], ys: tuple[float, float], colour: str, opacity: float) -> None:
        place = (
            f'x="{self.x(xs[0]):.1f}" y="{self.y(ys[1]):.1f}" width="{self.x(xs[1]) - self.x(xs[0]):.1f}" '
            f'height="{self.y(ys[0]) - self.y(ys[1]):.1f}"'
        )
        self._parts.append(f'<rect {place} fill="{colour}" fill-opacity="{opacity}"/>')

    def key(self, label: str, colour: str) -> None:
        self._parts.append(f'<rect x="{self._legend_at}" y="6" width="9" height="9" fill="{colour}"/>')
        self._text(self._legend_at + 12, 14, label, "start")
        self._legend_at += 26 + 4.8 * len(label)

    def svg(self) -> Svg:
        size = f'width="{self.width}" height="{self.height}" viewBox="0 0 {self.width} {self.height}"'
        font = 'font-family="Libertinus Serif, serif" font-size="10.5"'
        return Svg(
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}><rect width="100%" height="100%" '
            f'fill="white"/>{"".join(self._parts)}</svg>'
        )


def score_ceiling(scores: Sequence[float], threshold: float) -> float:
    """Scores far above the threshold are drawn at this height, so that the rest stay readable."""
    return float(np.clip(max(scores, default=0), threshold + 1, 4 * threshold))


def bar_chart(histogram: Histogram) -> Svg:
    top = 1.05 * max(each.shares.max() for each in histogram.series)
    chart = _Chart((300, 170), histogram.span, (0, top), (histogram.x_label, Y_LABEL))
    for name, colour, lefts, rights, shares, median in histogram.series:
        for left, right, share in zip(lefts, rights, shares, strict=True):
            chart.box((left, right), (0, share), colour, 1)
        chart.line((median, median), (0, top), colour, 1.2, "4 3")
        chart.key(name, colour)
    return chart.svg()


def span_chart(span: tuple[int, int], size: int) -> Svg:
    """The file as a bar, with some of its bytes marked."""
    width, least = 400, 3
    length = max(least, width * (span[1] - span[0]) / max(size, 1))
    left = min(width * span[0] / max(size, 1), width - length)
    words = f"The whole file from left to right. Orange: offsets {span[0]:,} to {span[1] - 1:,}."
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="22" font-family="Libertinus Serif, serif">'
        f'<rect width="{width}" height="8" fill="#ccc"/><rect x="{left:.1f}" width="{length:.1f}" height="8" '
        f'fill="{PALETTE[1]}"/><text y="19" font-size="8.5" fill="#3c3c3c">{words}</text></svg>'
    )


def curves_chart(
    curves: Mapping[str, Sequence[tuple[float, float, float, float]]], labels: tuple[str, str], top: float
) -> str:
    """Each point is x, y, and the low and high ends of its error bar."""
    xs = [point[0] for points in curves.values() for point in points]
    margin = 0.04 * (max(xs) - min(xs) or 1)
    chart = _Chart((560, 300), (min(xs) - margin, max(xs) + margin), (0, top), labels)
    for number, (name, points) in enumerate(curves.items()):
        colour = PALETTE[number % len(PALETTE)]
        chart.line([point[0] for point in points], [point[1] for point in points], colour)
        for x, y, low, high in points:
            chart.line((x, x), (low, high), colour, 1)
            chart.dot(x, y, colour)
        chart.key(name, colour)
    return chart.svg()
