"""A camera, an editor and a service that end in a whole image file."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes, png_bytes
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.training.history.draws import happens
from mepesd_gui.training.history.steps import rounded, sharpened, with_gamma

_RESAMPLERS = (
    Image.Resampling.BILINEAR,
    Image.Resampling.BICUBIC,
    Image.Resampling.LANCZOS,
    Image.Resampling.BOX,
    Image.Resampling.HAMMING,
)


@dataclass(frozen=True)
class History:
    """Steps in the order they are applied. Each is left out at its default."""

    scale: float = 1.0
    resampler: int = 0
    sharpen: float = 0.0  # negative blurs
    gamma: float = 1.0
    noise: float = 0.0
    largest_side: int = 0  # crop off the JPEG grid to this size
    first_quality: int = 0  # a JPEG save that is opened again
    turn: bool = False
    quality: int = 0  # the last save; 0 is lossless
    subsampling: int = 2
    grey: bool = False

    def encode(self, image: Image.Image, rng: np.random.Generator) -> bytes:
        image = image.convert("L" if self.grey or image.mode == "L" else "RGB")
        if self.scale != 1:
            image = image.resize(
                (round(image.width * self.scale), round(image.height * self.scale)), _RESAMPLERS[self.resampler]
            )
        image = sharpened(image, self.sharpen)
        if self.gamma != 1 or self.noise:
            values = with_gamma(np.asarray(image), self.gamma)
            image = rounded(values + rng.normal(0, self.noise, values.shape))
        if self.largest_side:
            left, top = (max(0, side - self.largest_side) // 16 * 8 + 3 for side in image.size)
            image = image.crop(
                (left, top, min(image.width, left + self.largest_side), min(image.height, top + self.largest_side))
            )
        if self.first_quality:
            image = Image.open(io.BytesIO(jpeg_bytes(image, self.first_quality, self.subsampling)))
        if self.turn:
            image = image.transpose(Image.Transpose.ROTATE_90)
        return jpeg_bytes(image, self.quality, self.subsampling) if self.quality else png_bytes(image)

    def apply(self, image: Image.Image, rng: np.random.Generator) -> Picture:
        return decode(self.encode(image, rng))


def random_history(domain: str, from_jpeg: bool, saved_twice: bool, rng: np.random.Generator) -> History:
    """A plausible camera, editor and service, ending in an image of the domain."""

    def sometimes(chance: float, value: float, otherwise: float = 0) -> float:
        return value if happens(chance, rng) else otherwise

    jpeg = domain == "jpeg"
    quality = int(rng.choice([60, 70, 70, 75, 75, 75, 80, 80, 85, 85, 88, 90, 92, 95, 98])) if jpeg else 0
    first = int(rng.choice([60, 65, 70, 75, 80, 85, 88, 89, 90, 92, 95]))
    turn = saved_twice and (first == quality or happens(0.2, rng))
    return History(
        scale=sometimes(
            0.9 if from_jpeg else 0.5,
            rng.uniform(0.45, 0.8) if from_jpeg else sometimes(0.8, rng.uniform(0.7, 0.98), 1.2),
            1,
        ),
        resampler=int(rng.integers(len(_RESAMPLERS))),
        sharpen=sometimes(0.3, rng.uniform(0.2, 1.2), sometimes(0.15, -rng.uniform(0.3, 0.6))),
        gamma=sometimes(0.15, rng.uniform(0.8, 1.25), 1),
        noise=sometimes(0.25 if jpeg else 0.15, rng.uniform(0.5, 3 if jpeg else 2)),
        largest_side=320 if jpeg else 256 if domain == "grey" else 192,
        first_quality=first if saved_twice else 0,
        turn=turn and jpeg,
        quality=quality,
        subsampling=int(rng.choice([0, 2, 2])),
        grey=domain == "grey",
    )
