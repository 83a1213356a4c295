"""An opaque picture whose alpha has random lowest bits in places: a tool wrote to every channel that it found.

Resampling and blending also leave an alpha of 254, but along edges, in whole lines or in patterns.
"""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np

from mepesd_gui.checks.pixels import generator_prompt, routes
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.scatter import even_scatter
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding, Weight

_OPAQUE, _LEAST_ALPHA = 255, 240  # a tool may use four bits
_LONGEST_GAP, _SHORTEST_RUN, _MOST_RUNS = 32, 96, 4  # pixels, pixels; a header and a payload may lie apart
_MID_LINE = 16  # pixels from either end
_LAGS, _TESTED = (1, 2, 3, 4, 8), 20_000  # pixels
_DEVIATIONS = 4.5
_FEWEST_SCATTERED, _HIGHEST_RATE = 100, 0.1  # noise that was added to every channel changes more
_MOST_CHANGED = 0.9  # of the pixels, so that a run has somewhere to end
_COMMAND = (
    'python -c "import sys; from PIL import Image; '
    "Image.open(sys.argv[1]).getchannel('A').point(lambda a: 255 * (a < 255)).save('changes.png')\" FILE"
)


def _is_random(run: Array, width: int) -> bool:
    """Whether the lowest bits show no bias, and no likeness to those before or above them."""
    sides = (run[:_TESTED] & 1) * 2.0 - 1
    products = [sides, *(sides[lag:] * sides[:-lag] for lag in (*_LAGS, width) if lag < len(sides))]
    return all(abs(each.sum()) <= _DEVIATIONS * sqrt(len(each)) for each in products)


def _random_runs(alpha: Array) -> int:
    """How many there are along the rows; 0 if anything else is not opaque."""
    width, values = alpha.shape[1], alpha.ravel()
    changed = np.flatnonzero(values != _OPAQUE)
    gaps = np.flatnonzero(np.diff(changed) > _LONGEST_GAP)
    firsts, lasts = changed[np.r_[0, gaps + 1]], changed[np.r_[gaps, -1]]
    if len(firsts) > _MOST_RUNS or (lasts - firsts).min() < _SHORTEST_RUN:
        return 0
    if not ((lasts % width >= _MID_LINE) & (lasts % width < width - _MID_LINE)).any():
        return 0
    return len(firsts) * all(_is_random(values[first:last], width) for first, last in zip(firsts, lasts, strict=True))


def _is_scattered(changed: Array, count: int, samples: Samples) -> bool:
    """Rounding in a resize keeps to some rows and columns, and a dither repeats its distances."""
    if not _FEWEST_SCATTERED <= count <= _HIGHEST_RATE * changed.size:
        return False
    for counts in (changed.sum(axis=0), changed.sum(axis=1)):
        if counts.var() / counts.mean() > 1 + _DEVIATIONS * sqrt(2 / len(counts) + 1 / count):
            return False
    expected = count * count / changed.size  # of the commonest distance
    if np.unique(np.diff(np.flatnonzero(changed)), return_counts=True)[1].max() > expected + _DEVIATIONS * sqrt(
        expected + 2
    ):
        return False
    scatter = even_scatter(changed, np.ones_like(changed), samples.values & 0xFE)  # the changes would pass for detail
    return scatter is not None and len(scatter.positions) >= _FEWEST_SCATTERED


def _pattern(samples: Samples, alpha: Array) -> str:
    """Empty if no tool seems to have made it."""
    count = int(np.count_nonzero(changed := alpha != _OPAQUE))
    if count > _MOST_CHANGED * alpha.size:
        return ""
    for lines, words in ((alpha, "rows"), (alpha.T, "columns")):
        if runs := _random_runs(lines):
            return f"{f'{runs} runs' if runs > 1 else 'a run'} of random low bits along the {words}"
    return f"{count:,} pixels, scattered evenly as by a key" if _is_scattered(changed, count, samples) else ""


class OpaqueAlpha(SampleCheck):
    name = "opaque-alpha"
    label = "Random bits in the alpha of an opaque picture"
    needs = "A"

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        alpha = samples.alpha
        if alpha is None or file.damaged or not samples.is_grey_or_rgb_bytes or alpha.min() < _LEAST_ALPHA:
            return
        if generator_prompt.HEADER.match(Stream(samples, Layout("A"), routes.COLUMNS).read(_SHORTEST_RUN)):
            return
        if pattern := _pattern(samples, alpha):
            finding = Finding(
                self.name, f"alpha that is opaque but for {pattern}", Weight.SUSPICIOUS, reproduce=_COMMAND
            )
            yield Trace(finding, lambda: alpha != _OPAQUE)
