"""What a re-embedding experiment shows, in words."""

from collections.abc import Sequence
from math import hypot, pi, sqrt
from statistics import fmean

from mepesd_gui.records.experiments import FEATURE_KINDS, ErrorPoint

_PLAIN = FEATURE_KINDS[0]  # the features with no re-embedding
_GUESSING = 0.45  # a total error above this is of no use on a single image


def chance_error(covers: int) -> float:
    """The total error of pure noise, since it takes the best threshold on the tenth of the covers that is tested."""
    return (1 - sqrt(pi / (4 * max(covers // 10, 1)))) / 2


def gain(points: Sequence[ErrorPoint], features: str, covers: int) -> float:
    """How much lower the total error is than with no re-embedding, averaged over the payloads.

    Twins score alike, so blind features err by 0.5. Re-embedding adds noise, and so reaches chance's error for nothing.
    """
    plain, chosen = (
        fmean(min(each.error, chance_error(covers)) for each in points if each.features == kind)
        for kind in (_PLAIN, features)
    )
    return plain - chosen


def conclusion(points: Sequence[ErrorPoint], shared_key: bool, covers: int) -> str:
    """A difference counts only where it exceeds the spread between the splits."""
    best = max(FEATURE_KINDS[1:], key=lambda kind: gain(points, kind, covers))
    plain, chosen = ([each for each in points if each.features == kind] for kind in (_PLAIN, best))
    spread = hypot(*(fmean(each.deviation for each in group) for group in (plain, chosen)))
    before, after = (f"{fmean(each.error for each in group):.1%}" for group in (plain, chosen))
    errors = f"{best}, the best use of it, gets {after} of images wrong, against {before} without"
    if gain(points, best, covers) > spread:
        text = f"Embedding again helps here: {errors}."
    elif gain(points, best, covers) < -spread:
        text = f"Embedding again does harm here: {errors}."
    else:
        text = f"Embedding again makes no clear difference here: {errors}, which luck can explain."
    if min(each.error for each in points) > _GUESSING:
        text += " None does much better than guessing; try more covers or larger payloads."
    return text + " This used the hider's key, which a real analyst does not have." * shared_key
