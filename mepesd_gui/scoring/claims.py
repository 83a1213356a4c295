"""From the power in each part of a user's images to what may be said of the user."""

from collections.abc import Callable, Sequence

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import FAMILIES
from mepesd_gui.records.results import POWER_STEPS, Amount
from mepesd_gui.scoring.part_results import PartResult
from mepesd_gui.scoring.power import ONE_IMAGE_STEPS, WANTED, Power

COVERED_SHARE = 0.9  # of the images, for a claim to be made of the user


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
        self._sizes = np.array([len(each.part.images) for each in self._results])

    def _chances(self, steps: Sequence[float], curve: Callable[[Power], Sequence[float]]) -> Array:
        """[part, step]"""
        powers = [each.power.get(self._family.method) for each in self._results]
        return np.array([curve(power) if power else np.zeros(len(steps)) for power in powers])

    def _amount(self, steps: Sequence[float], chances: Array, percentile: int) -> Amount | None:
        for step, caught in zip(steps, (chances >= WANTED).T, strict=True):
            if (covered := int(self._sizes @ caught)) >= COVERED_SHARE * self._sizes.sum():
                parts = [each.part for each, wanted in zip(self._results, caught, strict=True) if wanted]
                rooms = [image.room[self._family.method] for part in parts for image in part.images]
                payload = self._family.at(step).payload
                return Amount(payload, int(np.ceil(payload * np.percentile(rooms, percentile))), covered)
        return None

    def curve(self) -> list[float]:
        """At each of POWER_STEPS, the chance that nine in ten of the images reach."""
        by_image = np.repeat(self._chances(POWER_STEPS, lambda power: power.in_every_image), self._sizes, axis=0)
        return np.sort(by_image, axis=0)[int((1 - COVERED_SHARE) * len(by_image) + 1e-9)].round(3).tolist()

    def in_every_image(self) -> Amount | None:
        """The bytes are those of the middle image."""
        return self._amount(POWER_STEPS, self._chances(POWER_STEPS, lambda power: power.in_every_image), 50)

    def in_one_image(self) -> Amount | None:
        """The bytes suffice for all but the roomiest images."""
        return self._amount(ONE_IMAGE_STEPS, self._chances(ONE_IMAGE_STEPS, lambda power: power.in_one_image), 80)
