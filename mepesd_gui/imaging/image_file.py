"""One file, parsed at most once however many detectors look at it. Use it only in a worker process."""

from functools import cached_property

import numpy as np

from mepesd_gui.imaging.header import HEIF_FORMATS, read_header
from mepesd_gui.imaging.jpeg_reading import JpegReading, read_jpeg
from mepesd_gui.imaging.layout import lay_out
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.imaging.png_pixels import read_png
from mepesd_gui.imaging.png_stream import PngRows
from mepesd_gui.imaging.samples import RasterReading, Samples, read_raster
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.layout import Layout

__all__ = ["ImageFile", "Samples"]


def _raster(samples: Samples) -> Raster:
    """Of 16-bit samples it keeps the low bytes, which are what a tool changes."""
    planes, alpha = samples.planes, samples.alpha
    if samples.palette is not None and not samples.drawn:  # all grey
        greys = np.zeros(256, np.uint8)
        greys[: len(samples.palette)] = samples.palette[:, 0]
        return Raster(greys[planes[:1]], alpha)
    planes = planes[: 3 if samples.channels.startswith("RGB") else 1]
    if all(np.array_equal(planes[0], other) for other in planes[1:]):
        planes = planes[:1]  # grey, whatever the container says
    return Raster(planes, alpha, samples.palette, samples.drawn)


class ImageFile:
    """A damaged file has no `picture`, but what can be read of it is offered to the exact checks."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def _stated_layout(self) -> Layout | None:
        return lay_out(self.data)

    @cached_property
    def header(self) -> Header:
        return read_header(self.data, self._stated_layout)

    @cached_property
    def _jpeg_reading(self) -> JpegReading:
        try:
            return read_jpeg(self.data) if self.header.format == "JPEG" else JpegReading(None, None)
        except UnusableImage:  # the header gives the same reason
            return JpegReading(None, None)

    @cached_property
    def _raster_reading(self) -> RasterReading:
        if samples := self._png_reading[1]:
            return RasterReading(samples)
        readable = self.header.width and self.header.format not in ("JPEG", *HEIF_FORMATS)
        return read_raster(self.data) if readable else RasterReading(None)

    @cached_property
    def _png_reading(self) -> tuple[PngRows, Samples | None]:
        return read_png(self.data) if self.header.width and self.header.format == "PNG" else (PngRows(None), None)

    @property
    def png_rows(self) -> PngRows:
        return self._png_reading[0]

    @cached_property
    def skip_reason(self) -> str | None:
        """Why there is no picture."""
        reason = self.header.skip_reason or self._jpeg_reading.damage or self.png_rows.damage
        return reason or self._raster_reading.damage

    @property
    def damaged(self) -> bool:
        """Whether some of `samples` or `jpeg` may be wrong or missing. A payload that validates is still a payload."""
        reasons = (self.skip_reason, self._jpeg_reading.damage, self.png_rows.damage, self._raster_reading.damage)
        return any(each.startswith(("damaged", "truncated")) for each in reasons if each)

    @cached_property
    def picture(self) -> Picture | None:
        """What the statistics read. None if the file is damaged or of a kind that they do not cover."""
        if self.skip_reason:
            return None
        return _raster(self.samples) if self.samples else self.jpeg

    @property
    def jpeg(self) -> Jpeg | None:
        """The coefficients of a JPEG with one or three components, for exact checks."""
        found = self._jpeg_reading.jpeg
        return found if found and len(found.components) in (1, 3) else None

    @property
    def samples(self) -> Samples | None:
        """The first frame of a lossless file, for exact checks."""
        return self._raster_reading.samples

    @cached_property
    def layout(self) -> Layout | None:
        """Every byte, as named spans. None if the file is not in a format that we parse."""
        coded_end = self._jpeg_reading.coded_end or self.png_rows.coded_end
        return lay_out(self.data, coded_end) if coded_end else self._stated_layout
