"""The edits that the simulators share."""

import numpy as np
from PIL import Image, ImageFilter

from mepesd_gui.records.arrays import Array


def rounded(values: Array) -> Image.Image:
    return Image.fromarray(np.clip(np.rint(values), 0, 255).astype(np.uint8))


def with_gamma(values: Array, gamma: float) -> Array:
    """On the scale of 0 to 255, and not rounded."""
    return 255 * (values / 255) ** gamma


def sharpened(image: Image.Image, amount: float) -> Image.Image:
    """A negative amount is the radius of a blur."""
    if amount > 0:
        return image.filter(ImageFilter.UnsharpMask(1, round(100 * amount), 0))
    return image.filter(ImageFilter.GaussianBlur(-amount)) if amount else image
