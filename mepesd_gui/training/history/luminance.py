"""What cameras, editors and messengers do to a photograph's luminance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from mepesd_gui.imaging.blocks import Component, forward_dct
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.libjpeg import with_trellis
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.imaging.provenance.tables import is_fine, libjpeg_quality
from mepesd_gui.records.arrays import Array
from mepesd_gui.training.history.draws import happens, one_of
from mepesd_gui.training.history.steps import rounded, sharpened, with_gamma

_KEPT = (768, 640)  # of the result: more only costs time
_SHORTEST_SIDE = 48  # before a crop and a second scaling, which must leave some blocks
_LONG_SIDES = (400, 500, 640, 800, 960, 1024, 1280, 1280, 1600, 1600, 2048, 2560)  # that services shrink photos to
_SERVICE_QUALITIES = (60, 70, 70, 75, 75, 80, 80, 82, 85, 85, 87, 87, 90, 92, 95)
_CAMERA_QUALITIES = (85, 88, 90, 92, 93, 94, 95, 95, 96, 97, 98, 99, 100)
_MESSENGER_SIDES, _PHONE_QUALITIES = (
    (960, 1024, 1280, 1280, 1600, 1600, 1600, 2048),
    (70, 75, 80, 80, 80, 85, 87, 90, 95),
)
_RESAMPLERS = tuple(Image.Resampling)


@dataclass(frozen=True)
class Save:
    """One JPEG compression."""

    table: Array
    rounding: float = 0.5  # added to a magnitude before it is cut to a whole number; less makes a dead zone
    trellis: bool = False  # as mozjpeg chooses coefficients, which several messengers use
    gains: Array | float = 1.0  # of each frequency: a fast or hardware DCT is inexact

    def __call__(self, image: Image.Image) -> Component:
        pixels = np.asarray(image)
        if self.trellis:
            picture = decode(with_trellis(pixels, self.table))
            assert isinstance(picture, Jpeg)
            return picture.luminance
        values = forward_dct(pixels.astype(np.float32) - 128) / (self.table / self.gains).astype(np.float32)
        return Component((np.sign(values) * np.floor(np.abs(values) + self.rounding)).astype(np.int16), self.table)


@dataclass(frozen=True)
class Pipeline:
    """Steps in the order they are applied. Each is left out at its default."""

    last_save: Save
    scale: float = 1.0
    long_side: int = 0  # instead of a scale
    resampler: Image.Resampling = Image.Resampling.BICUBIC
    aliased: bool = False  # phones often shrink without smoothing first
    noise: float = 0.0
    denoise: bool = False
    sharpen: float = 0.0  # negative blurs
    gamma: float = 1.0
    first_save: Save | None = None
    shift: tuple[int, int] = (0, 0)  # a crop between the saves
    rescale: float = 1.0  # likewise
    turn: bool = False  # likewise

    def _scaled(self, image: Image.Image, rng: np.random.Generator) -> Image.Image:
        """At its own scale it keeps its block grid, so that a JPEG is saved twice."""
        scale = min(self.long_side / max(image.size), 1) if self.long_side else self.scale
        scale = max(scale, _SHORTEST_SIDE / min(image.size))
        width, height = (min(kept, int(side * scale)) for kept, side in zip(_KEPT, image.size, strict=True))
        left, top = (
            int(rng.uniform(0, max(side - kept / scale, 0))) // 8 * 8
            for side, kept in ((image.width, width), (image.height, height))
        )
        box = (left, top, min(left + width / scale, image.width), min(top + height / scale, image.height))
        if self.aliased and scale != 1:
            return image.transform((width, height), Image.Transform.EXTENT, box, Image.Resampling.BILINEAR)
        return image.resize((width, height), self.resampler, box)

    def _edited(self, image: Image.Image, rng: np.random.Generator) -> Image.Image:
        if self.noise or self.gamma != 1:
            values = with_gamma(np.arange(256, dtype=np.float32), self.gamma)[np.asarray(image)]
            values += self.noise * rng.standard_normal(values.shape, np.float32)
            image = rounded(values)
        if self.denoise:  # shrink the fine detail where it is faint, and keep edges
            values = np.asarray(image, np.float32)
            detail = values - np.asarray(image.filter(ImageFilter.GaussianBlur(1.5)), np.float32)
            image = Image.fromarray(np.rint(values - detail / (1 + (detail / 5) ** 2)).astype(np.uint8))
        return sharpened(image, self.sharpen)

    def __call__(self, grey: Image.Image, rng: np.random.Generator) -> Component:
        image = self._edited(self._scaled(grey, rng), rng)
        if self.first_save:
            image = Image.fromarray(self.first_save(image).rounded_pixels()).crop((*self.shift, *image.size))
            image = image.resize([round(side * self.rescale) for side in image.size], self.resampler)
            image = image.transpose(Image.Transpose.ROTATE_90) if self.turn else image
        return self.last_save(image)


class _Chances:
    """Draws the parts of a pipeline. `tables` are real ones, used beside libjpeg's."""

    def __init__(self, tables: Sequence[Array], rng: np.random.Generator) -> None:
        self.tables, self.rng = tables, rng

    def __call__(self, chance: float) -> bool:
        return happens(chance, self.rng)

    def table(self, fine: bool, real: float) -> Array:
        alike = [each for each in self.tables if is_fine(each) == fine]
        if alike and self(real):
            scaled = one_of(alike, self.rng) * self.rng.choice([1, 1, 1, 1, 0.8, 1.3])
            return np.clip(np.rint(scaled), 1, 255).astype(int)
        return standard_table(int(self.rng.choice(_CAMERA_QUALITIES if fine else _SERVICE_QUALITIES)))

    def save(self, fine: bool) -> Save:
        rounding = self.rng.uniform(0.35, 0.5) if self(0.08) else 0.5
        gains = self.rng.normal(1, self.rng.uniform(0, 0.025), (8, 8)) if self(0.3 if fine else 0.08) else 1.0
        return Save(self.table(fine, 0.4), rounding, not fine and self(0.15), gains)


def _messenger(sometimes: _Chances) -> Pipeline:
    """The phone shrinks and saves a photo. The service often saves it again on the same grid, mostly with mozjpeg."""
    rng, table = sometimes.rng, sometimes.table(False, 0.9)
    return Pipeline(
        last_save=Save(table, trellis=sometimes(0.3 if libjpeg_quality(table) else 0.75)),
        long_side=int(rng.choice(_MESSENGER_SIDES)),
        resampler=one_of(_RESAMPLERS, rng),
        aliased=sometimes(0.5),
        sharpen=rng.uniform(0.2, 0.8) * sometimes(0.15),
        first_save=Save(standard_table(int(rng.choice(_PHONE_QUALITIES)))) if sometimes(0.7) else None,
        turn=sometimes(0.1),
    )


def random_pipeline(tables: Sequence[Array], rng: np.random.Generator) -> Pipeline:
    """A plausible messenger, camera, or editor and photo site."""
    sometimes = _Chances(tables, rng)
    if sometimes(0.4):
        return _messenger(sometimes)
    camera = sometimes(0.45)
    return Pipeline(
        last_save=sometimes.save(camera),
        scale=1 if sometimes(0.25) else rng.uniform(0.45, 1.3),
        long_side=0 if camera or sometimes(0.1) else int(rng.choice(_LONG_SIDES)),
        resampler=one_of(_RESAMPLERS, rng),
        aliased=sometimes(0.2),
        noise=rng.uniform(0.5, 3) * sometimes(0.25),
        denoise=sometimes(0.25 if camera else 0.08),
        sharpen=rng.uniform(0.2, 1.5) if sometimes(0.3) else -rng.uniform(0.3, 0.8) * sometimes(0.12),
        gamma=rng.uniform(0.75, 1.3) if sometimes(0.2) else 1,
        first_save=sometimes.save(sometimes(0.7 if camera else 0.2)) if sometimes(0.4) else None,
        shift=(int(rng.integers(8)), int(rng.integers(8))) if sometimes(0.25) else (0, 0),
        rescale=rng.choice([0.5, 2, rng.uniform(0.6, 1.3), rng.uniform(0.6, 1.3)]) if sometimes(0.2) else 1,
        turn=sometimes(0.2),
    )
