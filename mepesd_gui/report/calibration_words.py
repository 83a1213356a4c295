"""What a re-embedding experiment shows, in words."""

from collections.abc import Sequence
from math import hypot, pi, sqrt
from statistics import fmean

from mepesd_gui.records.experiments import FEATURE_KINDS, ErrorPoint

# What the detector is given, as a short name with the paper's symbol, and as a phrase.
FEATURE_NAMES = {
    "F_nc": "Image alone (F_nc)",
    "F_re-emb": "Re-embedded (F_re-emb)",
    "F_DF": "Difference (F_DF)",
    "F_CC": "Both together (F_CC)",
}
FEATURE_PHRASES = {
    "F_nc": "the image alone",
    "F_re-emb": "the image after re-embedding",
    "F_DF": "the difference that re-embedding makes",
    "F_CC": "the image both before and after re-embedding",
}
FEATURE_KEY = f"The detector sees {'; or '.join(f'{phrase} ({kind})' for kind, phrase in FEATURE_PHRASES.items())}."
ERROR_AXES = "Payload, in % of one bit a pixel", "Images judged wrongly, %"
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
    best = min(FEATURE_KINDS[1:], key=lambda kind: fmean(each.error for each in points if each.features == kind))
    plain, chosen = ([each for each in points if each.features == kind] for kind in (_PLAIN, best))
    spread = hypot(*(fmean(each.deviation for each in group) for group in (plain, chosen)))
    before, after = (f"{fmean(each.error for each in group):.1%}" for group in (plain, chosen))
    if gain(points, best, covers) > spread:
        text = "Embedding again helps here."
    elif gain(points, best, covers) < -spread:
        text = "Embedding again does harm here."
    else:
        text = "Embedding again makes no clear difference here, beyond what luck can explain."
    text += (
        f" Its best use is to show the detector {FEATURE_PHRASES[best]}. "
        f"That gets {after} of images wrong, against {before} for {FEATURE_PHRASES[_PLAIN]}."
    )
    if min(each.error for each in points) > _GUESSING:
        text += " Nothing does much better than guessing, so try more photos or larger payloads."
    return text + " This used the hider's key, which a real analyst does not have." * shared_key
