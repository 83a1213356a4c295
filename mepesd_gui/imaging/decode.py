"""Decode a file. JPEG decoding is not thread-safe and can crash: run it in a worker process."""

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Picture, Raster
from mepesd_gui.records.errors import UnusableImage


def picture_in(file: ImageFile) -> Picture:
    """Raises UnusableImage with the reason if no statistic reads the file."""
    if file.picture is None:
        raise UnusableImage(file.skip_reason)
    return file.picture


def decode(data: bytes) -> Picture:
    """For the models of noise, which read only JPEGs and 8-bit levels."""
    picture = picture_in(ImageFile(data))
    if isinstance(picture, Raster) and picture.drawn:
        raise UnusableImage("no model of noise for a palette, or for samples that do not have 8 bits")
    return picture
