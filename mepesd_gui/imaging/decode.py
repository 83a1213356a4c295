"""Decode a file. JPEG decoding is not thread-safe and can crash: run it in a worker process."""

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.records.errors import UnusableImage


def decode(data: bytes) -> Picture:
    """Raises UnusableImage with the reason if the file cannot be analysed."""
    file = ImageFile(data)
    if file.picture is None:
        raise UnusableImage(file.skip_reason)
    return file.picture
