"""A person's two histograms and the words under them. The window and the report only draw what is made here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.results import UserDetail
from mepesd_gui.records.votes import MOST_VOTES, Abstention, Votes
from mepesd_gui.report.words import counted, people

Y_LABEL = "% of photos"
_OTHERS, _OWN, _RE_EMBEDDED = "#9a9a9a", "#d55e00", "#56b4e9"
_VOTE_BINS, _SCORE_BINS = 10, 14
_GAP = 0.12  # of a bin's width, between its bars and the next bin's


class Series(NamedTuple):
    name: str
    colour: str
    lefts: Array  # of its bars. The bars of one bin stand side by side, so that none hides another.
    rights: Array
    shares: Array  # in per cent
    median: float  # drawn as a dashed line


@dataclass(frozen=True)
class Histogram:
    caption: str  # how to read it, or why nothing is drawn
    x_label: str = ""
    span: tuple[float, float] = (0, 1)
    series: Sequence[Series] = ()


def _binned(caption: str, x_label: str, edges: Array, sets: Sequence[tuple[str, str, Array]]) -> Histogram:
    """Values beyond the edges go to the end bins."""
    bin_width, series = edges[1] - edges[0], []
    width = bin_width * (1 - _GAP) / len(sets)
    for number, (name, colour, values) in enumerate(sets):
        counts = np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0]
        lefts = edges[:-1] + bin_width * _GAP / 2 + number * width
        median = float(np.clip(np.median(values), edges[0], edges[-1]))
        series.append(Series(name, colour, lefts, lefts + width, 100 * counts / len(values), median))
    return Histogram(caption, x_label, (float(edges[0]), float(edges[-1])), series)


def score_histogram(detail: UserDetail) -> Histogram:
    own, others = detail.own_scores, detail.other_scores
    if not len(own):
        return Histogram("No histogram is drawn, because the statistics scored none of this person's images.")
    sets = [("Everyone else", _OTHERS, others)] * bool(len(others)) + [("This person", _OWN, own)]
    ends = np.array([np.percentile(values, (1, 99)) for _, _, values in sets])
    edges = np.linspace(ends.min() - 0.5, ends.max() + 0.5, _SCORE_BINS + 1)
    caption = (
        "Innocent files score near 0 or less, and further right is more suspicious. The dashed lines are the "
        "medians, and the end bars take in all beyond them."
    )
    return _binned(caption, "Score of a file, in standard deviations", edges, sets)


def vote_histogram(votes: Votes) -> Histogram:
    if votes.abstention:
        leads = " Leads do not count." * (votes.abstention is Abstention.NO_PEERS)
        return Histogram(f"No Gaussian votes are drawn, because {votes.abstention}.{leads}")
    own, others, re_embedded = (round(np.median(each)) for each in (votes.own, votes.others, votes.re_embedded))
    said = [
        "Hiding data moves a photo's votes to the right.",
        f"At the median (dashed), the {len(votes.own)} photos shown get {counted(own, 'vote')}, or "
        f"{re_embedded} with test data added. Like photos of {people(votes.peers)} who are not leads get {others}.",
        f"The vote abstains on {counted(votes.left_out, 'unusual photo')}." * bool(votes.left_out),
        "This second opinion plays no part in the verdict.",
    ]
    sets = [
        ("Others", _OTHERS, votes.others),
        ("This person", _OWN, votes.own),
        ("With test data added", _RE_EMBEDDED, votes.re_embedded),
    ]
    edges = np.linspace(0, MOST_VOTES, _VOTE_BINS + 1)
    return _binned(" ".join(filter(None, said)), f"{votes.title}, out of {MOST_VOTES:,} a photo", edges, sets)
