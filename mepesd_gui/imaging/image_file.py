"""One file, parsed at most once however many detectors look at it. Use it only in a worker process."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.display import as_stored
from mepesd_gui.imaging.header import opened, read_header
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import Header


@dataclass(frozen=True)
class Samples:
    """Everything that a lossless file stores for each pixel, transparency and palette indices included."""

    values: Array  # uint8 or uint16, [height, width, channel], top row first
    channels: str  # one letter each, such as "RGBA", "L" or "P"
    palette: Array | None = None  # uint8, [index, RGB]


class ImageFile:
    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def header(self) -> Header:
        return read_header(self.data)

    @cached_property
    def _decoded(self) -> Picture | UnusableImage:
        try:
            return decode(self.data)
        except UnusableImage as error:
            return error

    @property
    def picture(self) -> Picture | None:
        """What the statistics read. None if the file is damaged or of a kind that they do not cover."""
        return None if isinstance(self._decoded, UnusableImage) else self._decoded

    @property
    def skip_reason(self) -> str | None:
        """Why there is no picture."""
        return str(self._decoded) if isinstance(self._decoded, UnusableImage) else None

    @property
    def jpeg(self) -> Jpeg | None:
        """The coefficients, for exact checks."""
        return self.picture if isinstance(self.picture, Jpeg) else None

    @cached_property
    def samples(self) -> Samples | None:
        """The first frame of a lossless file, for exact checks."""
        if self.header.format not in ("PNG", "BMP", "TIFF", "PPM", "PGM", "GIF", "WebP"):
            return None
        try:
            with opened(self.data) as file:
                image, _ = as_stored(file)
                values, palette = np.atleast_3d(np.asarray(image)), image.getpalette()
                channels = "".join(band[0] for band in image.getbands())
        except UnusableImage:
            return None
        if values.dtype not in (np.uint8, np.uint16):
            return None
        return Samples(values, channels, np.array(palette, np.uint8).reshape(-1, 3) if palette else None)
