"""From the power in each part of a user's images to what may be said of the user."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.results import POWER_STEPS, Amount
from mepesd_gui.scoring.part_results import PartResult
from mepesd_gui.scoring.power import ONE_IMAGE_STEPS, WANTED, Power

COVERED_SHARE = 0.9  # of the images, for a claim to be made of the user
_NO_POWER = Power([0.0] * len(POWER_STEPS), [0.0] * len(ONE_IMAGE_STEPS), False)


def rules_out_the_reference(result: PartResult) -> bool:
    power = result.power.get(result.part.domain.reference.method)
    return power is not None and power.in_every_image[POWER_STEPS.index(1.0)] >= WANTED


def is_cleared(result: PartResult) -> bool:
    return rules_out_the_reference(result) and not result.power[result.part.domain.reference.method].looks_embedded


class Claim:
    """About one family, in the photographs that it could have been hidden in."""

    def __init__(self, method: str, results: Sequence[PartResult]) -> None:
        self._family = FAMILIES[method]
        self._results = [each for each in results if self._family in each.part.domain.families]
        self._sizes = [len(each.part.images) for each in self._results]
        powers = [each.power.get(method, _NO_POWER) for each in self._results]
        self._in_every_image = [each.in_every_image for each in powers]  # [part][step]
        self._in_one_image = [each.in_one_image for each in powers]

    def _amount(self, steps: Sequence[float], chances: Sequence[Sequence[float]], quantile: float) -> Amount | None:
        for step, *by_part in zip(steps, *chances, strict=True):
            caught = [each >= WANTED for each in by_part]
            if (covered := sum(compress(self._sizes, caught))) >= COVERED_SHARE * sum(self._sizes):
                images = (image for each in compress(self._results, caught) for image in each.part.images)
                rooms = sorted(image.room[self._family.method] for image in images)
                payload, room = (
                    self._family.at(step).payload,
                    np.interp(quantile * (covered - 1), range(covered), rooms),
                )
                return Amount(payload, math.ceil(payload * room), covered)
        return None

    def curve(self) -> list[float]:
        """At each of POWER_STEPS, the chance that nine in ten of the images reach."""
        by_image = np.repeat(self._in_every_image, self._sizes, axis=0)
        return np.sort(by_image, axis=0)[int((1 - COVERED_SHARE) * len(by_image) + 1e-9)].round(3).tolist()

    def in_every_image(self) -> Amount | None:
        """The bytes are those of the middle image."""
        return self._amount(POWER_STEPS, self._in_every_image, 0.5)

    def in_one_image(self) -> Amount | None:
        """The bytes suffice for all but the roomiest images."""
        return self._amount(ONE_IMAGE_STEPS, self._in_one_image, 0.8)
