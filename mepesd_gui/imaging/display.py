"""Pictures for people. Only here is an image turned, scaled or converted."""

import numpy as np
from PIL import ExifTags, Image

from mepesd_gui.imaging.header import opened
from mepesd_gui.records.arrays import Array

_TURNS_BACK = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def upright(array: Array, orientation: int) -> Array:
    """Turn stored rows and columns as the EXIF orientation asks."""
    if orientation in (5, 6, 7, 8):
        array = array.swapaxes(0, 1)
    return np.ascontiguousarray(
        array[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    )


def as_stored(image: Image.Image) -> tuple[Image.Image, int]:
    """The loaded image in its stored position, and its orientation."""
    if image.format != "TIFF":
        image.load()  # asking a PNG for its metadata decodes it too, and its damage must not pass for the metadata's
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except Exception:
        orientation = 1  # broken metadata
    image.load()
    if orientation not in _TURNS_BACK:
        return image, 1
    # Pillow turns a TIFF as it loads it.
    return image.transpose(_TURNS_BACK[orientation]) if image.format == "TIFF" else image, orientation


def _rgb(image: Image.Image) -> Array:
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
    return np.asarray(image.convert("RGB"))


def stored_part(data: bytes, top: int, left: int, size: int) -> tuple[Array, int]:
    """Part of the image as RGB in its stored position, and its orientation."""
    with opened(data) as file:
        image, orientation = as_stored(file)
        return _rgb(image.crop((left, top, min(left + size, image.width), min(top + size, image.height)))), orientation


def reduced(image: Image.Image, size: int) -> Array:
    """As RGB, with no side longer than `size`."""
    small = Image.fromarray(_rgb(image))
    small.thumbnail((size, size))
    return np.asarray(small)


def thumbnail(data: bytes, size: int) -> Array:
    with opened(data) as file:
        file.draft("RGB", (size, size))
        image, orientation = as_stored(file)
        return upright(reduced(image, size), orientation)
