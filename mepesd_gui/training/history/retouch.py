"""Retouch a JPEG, and save it again on the same grid with the same tables, as most editors do.

That rounds the large coefficients afresh and leaves the small ones, which makes a photo blockier just as hiding does.
A detector that is shown such twins learns to tell the two apart.
"""

from functools import partial

import numpy as np
from PIL import Image

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.training.history import colour_steps
from mepesd_gui.training.history.draws import log_uniform


def _edited(values: Array, rng: np.random.Generator) -> Array:
    """One or two mild edits of [height, width, RGB]. Stronger ones leave traces of their own."""
    gain, even = log_uniform(0.87, 1.18, rng), np.ones(3)
    edits = [
        partial(colour_steps.levels, gamma=1, gains=gain * even, offset=0),
        partial(colour_steps.levels, gamma=1, gains=log_uniform(1.02, 1.15, rng) * even, offset=0),
        partial(colour_steps.levels, gamma=1, gains=gain * even, offset=128 * (1 - gain)),
        partial(colour_steps.levels, gamma=1, gains=rng.normal(1, 0.04, 3), offset=rng.normal(0, 5)),
        partial(colour_steps.levels, gamma=log_uniform(0.8, 1.25, rng), gains=even, offset=0),
        partial(colour_steps.saturated, amount=log_uniform(0.6, 1.4, rng)),
        partial(colour_steps.sharpened, radius=log_uniform(0.6, 3, rng), amount=rng.uniform(-0.3, 0.6), threshold=0),
        partial(colour_steps.shaded, slope=rng.uniform(-0.15, 0.25)),
        partial(colour_steps.with_noise, deviation=rng.uniform(0.5, 3), channels=1, grain=0, rng=rng),
    ]
    for place in rng.permutation(len(edits))[: rng.integers(1, 3)]:
        values = edits[place](values)
    return values


def _fitted(plane: Array, shape: tuple[int, ...]) -> Array:
    """Cut, or padded with its edge: a subsampled component may reach past the luminance's last block."""
    kept = plane[: shape[0], : shape[1]]
    return np.pad(kept, [(0, wanted - side) for wanted, side in zip(shape, kept.shape, strict=True)], "edge")


def _scaled(plane: Array, factors: Array, resampler: Image.Resampling) -> Array:
    height, width = np.rint(factors * plane.shape).astype(int)
    return np.asarray(Image.fromarray(plane).resize((width, height), resampler))


def retouched(picture: Jpeg, rng: np.random.Generator) -> Jpeg:
    stored = [part.rounded_pixels() for part in picture.components]
    factors = [2 ** np.rint(np.log2(np.divide(picture.shape, plane.shape))) for plane in stored]
    planes = [
        _fitted(_scaled(plane, factor, Image.Resampling.BILINEAR), picture.shape)
        for plane, factor in zip(stored, factors, strict=True)
    ]
    bands = [Image.fromarray(plane) for plane in planes]
    opened = Image.merge("YCbCr", bands) if len(bands) == 3 else bands[0]
    edited = Image.fromarray(colour_steps.as_bytes(_edited(np.asarray(opened.convert("RGB"), np.float32), rng)))
    saved = [np.asarray(band) for band in edited.convert("YCbCr").split()]
    return Jpeg(
        tuple(
            Component.compress(_fitted(_scaled(plane, 1 / factor, Image.Resampling.BOX), old.shape), part.table)
            for part, old, factor, plane in zip(picture.components, stored, factors, saved, strict=False)
        )
    )
