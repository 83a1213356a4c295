"""Tell what scattered some changes of one step: a hiding tool, a colour conversion, or what may be noise.

A tool that overwrites the lowest bit moves even values only up, and odd values only down. Noise, dither and rounding
know nothing of that. A tool that adds or subtracts one at random is the same thing as faint noise.
"""

from collections.abc import Callable
from itertools import product
from math import exp

import numpy as np

from mepesd_gui.checks.pixels.scatter import keeps_to_levels
from mepesd_gui.records.arrays import Array

# From positions and steps to add, [pixel, attempt, channel], to how well each attempt fits the JPEG, from 0 to 1.
Fit = Callable[[Array, Array], Array]

_MOST_JUDGED = 5000  # changed pixels
_NO_FIT, _LARGEST_VOTE = 1e-3, 2.0
_LEANING = 0.12  # of all votes: so much of a lead is allowed to innocent changes, however many there are
_COLOUR_SAMPLE = 200_000  # pixels
_LEAST_REPETITION, _AS_REPEATED = 0.2, 0.8


def _packed(pixels: Array) -> Array:
    return pixels.astype(np.int64) @ 256 ** np.arange(pixels.shape[1])


def chance_of_overwriting(pixels: Array, positions: Array, known: Array, fit: Fit) -> float:
    """That innocent changes would be undone so much better by flipping lowest bits than by the opposite steps.

    A picture one level brighter has the two swapped, so Hoeffding's inequality bounds the lead of either.
    Each colour votes once.
    """
    positions, others = (each[:: len(each) // _MOST_JUDGED + 1] for each in (positions, np.flatnonzero(known)))
    changed = pixels[positions].astype(int)
    if any(keeps_to_levels(*each) for each in zip(changed.T >> 1, pixels[others].T >> 1, strict=True)):
        return 1.0  # a curve moves a few levels, which may all lie the right way
    attempts = np.array(list(product((0, 1), repeat=pixels.shape[1]))[1:])
    flips = attempts * (1 - 2 * (changed[:, None] & 1))
    flipped, opposite = fit(positions, flips), fit(positions, -flips)
    colours, chances = np.unique(_packed(changed), return_inverse=True)[1], []
    for used in (attempts.sum(axis=1) == 1, attempts.any(axis=1)):  # tools pick samples, or whole pixels
        odds = (flipped[:, used].sum(axis=1) + _NO_FIT) / (opposite[:, used].sum(axis=1) + _NO_FIT)
        votes = np.bincount(colours, np.log(odds)).clip(-_LARGEST_VOTE, _LARGEST_VOTE)
        lead = max(0.0, votes.sum() - _LEANING * abs(votes).sum())
        chances.append(exp(-(lead**2) / (2 * votes @ votes)) if lead else 1.0)
    return min(1.0, len(chances) * min(chances))


def follows_colour(pixels: Array, odd: Array, known: Array) -> bool:
    """A conversion changes all pixels of a colour alike, so its odd colours recur as often as the others do."""
    chosen = np.flatnonzero(known)
    chosen = chosen[:: len(chosen) // _COLOUR_SAMPLE + 1]
    _, colours, counts = np.unique(_packed(pixels[chosen]), return_inverse=True, return_counts=True)
    repetition, is_odd = np.log(counts[colours]), odd.ravel()[chosen]
    if not is_odd.any():
        return False
    return bool(repetition[is_odd].mean() >= max(_LEAST_REPETITION, _AS_REPEATED * repetition.mean()))
