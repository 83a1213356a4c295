"""Random innocent ways from a photograph to a lossless colour image. Each stands for one more source."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image
from PIL.Image import Resampling

from mepesd_gui.records.arrays import Array
from mepesd_gui.training.history import colour_steps as steps
from mepesd_gui.training.history.draws import happens, log_uniform, one_of

Step = Callable[[Array], Array]

_RESAMPLERS = (*Resampling, Resampling.BICUBIC, Resampling.LANCZOS, Resampling.LANCZOS)
_MARGIN = 4  # pixels that are cut off after the filters
_LARGEST_REDUCTION = 9.0
# Weaker noise, added to whole numbers, only moves some of them by 1. That is LSB matching, whoever does it.
_LEAST_ADDED_NOISE = 0.8


@dataclass(frozen=True)
class ColourHistory:
    """The parts are applied in this order."""

    reduction: float = 1.0  # below 1 enlarges
    resampler: Resampling = Resampling.LANCZOS
    shear: float | None = None  # if given, points are interpolated with no anti-aliasing, as OpenCV and rotations do
    sensor: Step | None = None  # which photographs the result again
    second_reduction: float = 1.0
    edits: tuple[Step, ...] = ()
    eight_bits: bool = True  # rounded after every step, and not only at the end

    def _scaled(self, image: Image.Image, side: int, rng: np.random.Generator) -> Array:
        span = min(round(side * self.reduction), *image.size)
        left, top = (int(rng.integers(each - span + 1)) for each in image.size)
        part = image.crop((left, top, left + span, top + span))
        if self.shear is not None:
            step, shift = span / side * (1 - self.shear), span * self.shear
            matrix = (step, step * self.shear, 0, -step * self.shear, step, shift)
            return np.asarray(part.transform((side, side), Image.Transform.AFFINE, matrix, Resampling.BILINEAR), "f4")
        if self.eight_bits:
            return np.asarray(part.resize((side, side), self.resampler), np.float32)
        return steps.resized(np.asarray(part, np.float32), (side, side), self.resampler)

    def apply(self, image: Image.Image, side: int, rng: np.random.Generator) -> Array:
        """A square of the result from a random place of an RGB image, as [channel, side, side]."""
        padded = side + 2 * _MARGIN
        values = self._scaled(image, round(padded * self.second_reduction), rng)
        if self.sensor:
            values = steps.resized(self.sensor(values).astype(np.float32), (padded, padded), self.resampler)
        for edit in self.edits:
            values = edit((steps.as_bytes(values) if self.eight_bits else values).astype(np.float32))
        return np.ascontiguousarray(steps.as_bytes(values)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN].transpose(2, 0, 1))


def _colour_matrix(strength: float, rng: np.random.Generator) -> Array:
    """It keeps grey, and a positive strength makes other colours purer."""
    mixing = strength * rng.uniform(0, 1, (3, 3))
    return (np.diag(1 + mixing.sum(axis=1)) - mixing).astype(np.float32)


def _sensor(rng: np.random.Generator) -> Step:
    matrix = _colour_matrix(rng.uniform(0, 0.5), rng) if happens(0.75, rng) else None
    guidance = one_of((0, 0.75, 1, 1), rng)
    return partial(steps.through_sensor, noise=log_uniform(0.3, 4, rng), guidance=guidance, matrix=matrix, rng=rng)


def _edits(whole_numbers: bool, rng: np.random.Generator) -> list[Step]:
    """Each edit comes with its chance."""
    among, between = partial(one_of, rng=rng), partial(log_uniform, rng=rng)
    gains = (between(0.8, 1.3) * (1 + among((0, 0.06)) * rng.standard_normal(3))).astype(np.float32)
    noise = between(_LEAST_ADDED_NOISE if whole_numbers else 0.2, 3)
    quality, subsampling = among((60, 75, 85, 90, 95, 98, 100)), among((0, 1, 2, 2))
    choices: list[tuple[float, Step]] = [
        (0.08, partial(steps.through_codec, kind="JPEG", quality=quality, subsampling=subsampling)),
        (0.02, partial(steps.through_codec, kind="WEBP", quality=quality, subsampling=subsampling)),
        (0.04, partial(steps.as_video, resampler=among((Resampling.NEAREST, Resampling.BILINEAR)))),
        (0.04, partial(steps.without_colour_noise, radius=between(0.5, 2))),
        (0.02, steps.median_filtered),
        (0.2, partial(steps.levels, gamma=among((1, between(0.7, 1.4))), gains=gains, offset=rng.uniform(-15, 10))),
        (0.15, partial(steps.saturated, amount=between(0.6, 1.8))),
        (0.1, partial(steps.in_another_profile, matrix=_colour_matrix(rng.uniform(-0.1, 0.25), rng))),
        (0.03, partial(steps.shaded, slope=between(0.02, 0.3))),
        (0.04, partial(steps.sharpened, radius=between(0.35, 1.2), amount=-1, threshold=0)),
        (0.2, partial(steps.sharpened, radius=between(0.5, 2), amount=between(0.15, 2), threshold=among((0, 0, 3)))),
        (
            0.12,
            partial(steps.with_noise, deviation=noise, channels=among((1, 3, 3)), grain=among((0, 0, 0.6)), rng=rng),
        ),
        (0.15 * (not whole_numbers), partial(steps.dithered, draws=among((1, 2)), rng=rng)),
    ]
    return [edit for chance, edit in choices if happens(chance, rng)]


def random_colour_history(room: float, rng: np.random.Generator) -> ColourHistory:
    """`room` is the most that the photograph can be reduced by."""
    most, kind = min(room, _LARGEST_REDUCTION), rng.random()
    if kind < 0.2 or most < 1.2:
        return ColourHistory(edits=tuple(_edits(True, rng)))
    resampler, eight_bits = one_of(_RESAMPLERS, rng), happens(0.6, rng)
    edits = tuple(_edits(eight_bits or resampler == Resampling.NEAREST, rng))
    if kind < 0.4:
        second = log_uniform(1.2, 3, rng) if happens(0.6, rng) else 1.0
        first = max(1.0, min(most / second, 3))  # which hides the photograph's own compression
        return ColourHistory(first, resampler, None, _sensor(rng), second, edits, eight_bits)
    reduction = log_uniform(0.5, 0.95, rng) if kind < 0.43 else log_uniform(1.1, most, rng)
    if kind > 0.9:
        return ColourHistory(reduction, shear=one_of((0, 0, 0.05), rng), edits=tuple(_edits(True, rng)))
    whole = reduction > 1.5 and happens(0.2, rng)
    return ColourHistory(round(reduction) if whole else reduction, resampler, edits=edits, eight_bits=eight_bits)
