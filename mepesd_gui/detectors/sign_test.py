"""A test for OutGuess and JSteg that needs no training.

Saving twice treats +c and -c alike. Replacing lowest bits pairs -1 with -2, but 2 with 3.
"""

import numpy as np
from numba import njit

from mepesd_gui.detectors.interface import Statistic
from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import JPEG, Domain
from mepesd_gui.records.methods import OUTGUESS
from mepesd_gui.records.nulls import ScalarNull, Tail, Test

_CONTEXTS = 24
_USUAL_RATE = 0.3  # the weights are the likelihood ratio for OutGuess at about this rate of changes
_THREES_WEIGHT = 0.5  # JSteg moves threes as much as twos, but a camera's rounding moves them more
_ALONE, _AMONG_SIBLINGS = Tail(1.2, 8), Tail(1.1, 10)


@njit(cache=True, nogil=True)
def _counts_by_activity(blocks: Array, counts: Array) -> None:
    """Count the values -3..3 by the size of the coefficients around them, which no sign affects."""
    sizes = np.zeros((10, 10), np.int32)
    for block in blocks:
        for v in range(8):
            for u in range(8):
                sizes[v + 1, u + 1] = min(abs(block[v, u]), 6)
        for v in range(8):
            for u in range(max(0, 2 - v), 8):  # the lowest frequencies follow the lighting, and are lopsided
                value = block[v, u]
                if value != 0 and -3 <= value <= 3:
                    near = sizes[v, u + 1] + sizes[v + 2, u + 1] + sizes[v + 1, u] + sizes[v + 1, u + 2]
                    far = sizes[v, u] + sizes[v, u + 2] + sizes[v + 2, u] + sizes[v + 2, u + 2]
                    counts[v * 8 + u, min(near + far // 2, _CONTEXTS - 1) // 3, value + 3] += 1


def _sign_scores(picture: Jpeg) -> tuple[float, float]:
    counts: Array = np.zeros((len(picture.components), 64, _CONTEXTS // 3, 7))
    for part, part_counts in zip(picture.components, counts, strict=True):
        _counts_by_activity(part.coefficients.reshape(-1, 8, 8), part_counts)
    counts = counts.reshape(-1, 7)
    sizes, surplus = counts[:, 4:] + counts[:, 2::-1], counts[:, 2::-1] - counts[:, 4:]  # of magnitudes 1, 2, 3

    # Many cameras round towards one sign. Replacement never changes a sign, so any imbalance of signs
    # measures that bias, and widens the tests by as much.
    imbalance = surplus.sum() ** 2 / (sizes.sum() + 1)

    def test(weights: Array) -> float:
        return float((weights * surplus).sum() / np.sqrt(((weights**2 * sizes).sum() + 1) * max(1, imbalance - 1)))

    # OutGuess keeps the totals, but moves -2 to where ones are common and -1 to where twos are.
    twos = (sizes[:, 1].sum() + 1) / (sizes[:, 0].sum() + 1)
    odds = twos * (sizes[:, 0] + 2) / (sizes[:, 1] + 2 * twos)
    outguess = np.stack(
        [
            np.log1p(_USUAL_RATE * min(twos, 1) * (1 / odds - 1)),
            np.log1p(_USUAL_RATE * (odds - 1)),
            np.zeros_like(odds),
        ],
        axis=1,
    )
    return test(outguess), test(np.array([-min(twos, 1), 1.0, -_THREES_WEIGHT]))


class SignTest(Statistic):
    """Reads two scores: for OutGuess, and for JSteg."""

    name, label, domains, whole_file = "sign-test", "replaced lowest bits of coefficients", (JPEG,), True

    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        assert isinstance(picture, Jpeg)
        return np.array(_sign_scores(picture), np.float32)

    def null(self, models: ModelSet, domain: Domain, stratum: str) -> ScalarNull:
        return ScalarNull((Test(OUTGUESS, 0.04, 0.5, _ALONE, _AMONG_SIBLINGS),) * 2)
