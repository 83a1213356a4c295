"""Find where replaced low bits start and stop, along rows or columns: at the stretch whose ratios sum highest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.statistics.low_bits.gates import at_least, at_most
from mepesd_gui.statistics.low_bits.ratios import PIECE, piece_ratios
from mepesd_gui.statistics.low_bits.stretches import best_stretches

ALL_CHANNELS = -1
_HEADER_PIECES, _FEWEST_PIECES = 8, 3  # that may come before a run from a corner; of a run
_LAST_LINES = 6  # of a run, which are compared with as many after it
_MOST_TESTED = 20_000  # pixels of a run whose bits are tested for randomness
# Tools start at a corner, and stop where the message ends. Innocent dither lies anywhere, and fills whole lines.
_ADRIFT, _WHOLE_LINES = 0.2, 0.2
_ONE_CHANNEL = 0.4  # what a run counts for if it is not in three channels at once, which dither seldom is


class Run(NamedTuple):
    evidence: float = 0.0  # in nats, less what speaks for an innocent cause
    by_columns: bool = False
    backwards: bool = False  # from the last line
    bits: int = 0
    channel: int = ALL_CHANNELS
    start: int = 0  # in pixels along the route
    stop: int = 0


def _end(route: Array, first: int, last: int) -> float:
    """The evidence that a run stops: the lesser of that for its last lines and that against the lines after it.

    Noise and dither can lean one way for a long time, but they do not stop from one line to the next.
    `route` is [line, piece].
    """
    pieces = route.shape[1]
    reach = _LAST_LINES * pieces
    skipped = max(first, last - reach) // pieces
    ratios, end = route[skipped : last // pieces + _LAST_LINES + 1].ravel(), last - skipped * pieces
    inside, after = ratios[max(first - skipped * pieces, end - reach) : end].sum(), -ratios[end : end + reach].sum()
    return float(min(inside, after)) * max(at_least(min(last % pieces, -last % pieces), 3, 1), _WHOLE_LINES)


def _candidates(ratios: Array, width: int, by_columns: bool) -> Iterator[Run]:
    """`ratios` are [choice of channels, bit, piece, line], and a line has `width` pixels."""
    pieces = ratios.shape[2]
    for choice, bit, backwards, first, last in set(map(tuple, best_stretches(ratios, _HEADER_PIECES).tolist())):
        if last - first >= _FEWEST_PIECES:
            evidence = _end(ratios[choice, bit].T[:: -1 if backwards else 1], first, last)
            evidence *= 1 if first <= _HEADER_PIECES else _ADRIFT
            evidence *= 1 if choice == 0 and len(ratios) > 1 else _ONE_CHANNEL
            start, stop = (each // pieces * width + each % pieces * PIECE for each in (first, last))
            yield Run(evidence, by_columns, bool(backwards), bit + 1, ALL_CHANNELS + choice, start, stop)


def _randomness(planes: Array, run: Run) -> float:
    """Between 0 and 1. Ciphertext has no bias or correlation beyond chance, and dither has much."""
    planes = (planes.swapaxes(1, 2) if run.by_columns else planes)[:, :: -1 if run.backwards else 1]
    planes = planes if run.channel == ALL_CHANNELS else planes[run.channel, None]
    width, count = planes.shape[2], min(max(run.stop - run.start - PIECE, PIECE), _MOST_TESTED)
    lines = planes[:, run.start // width : (run.start + count) // width + 1]
    values = lines.reshape(len(planes), -1)[:, run.start % width :][:, :count]
    sides = np.concatenate([(values >> bit & 1).astype(np.float32) * 2 - 1 for bit in range(run.bits)])
    lags = [lag for lag in (1, 2, 3, 4, width, 2 * width) if lag < count // 2]
    leanings = [np.vecdot(sides[:, lag:], sides[:, :-lag]) / (sides.shape[1] - lag) for lag in lags]
    leanings += [sides.mean(axis=1), (sides @ sides.T / count - np.eye(len(sides))).ravel()]
    return at_most(float(np.abs(np.concatenate(leanings)).max() - 3.5 / np.sqrt(count)), 0.02, 0.15)


def strongest_run(planes: Array) -> Run:
    """In uint8 [1 or 3, height, width]."""
    (by_rows, by_columns), best = piece_ratios(planes), Run()
    found = [
        *_candidates(by_rows, planes.shape[2], False),
        *_candidates(by_columns, planes.shape[1], True),
    ]
    for run in sorted(found, reverse=True):
        if run.evidence > best.evidence:
            best = max(best, run._replace(evidence=run.evidence * _randomness(planes, run)))
    return best
