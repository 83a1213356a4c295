"""Write pictures as the bytes of a file."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from mepesd_gui.imaging.libjpeg import utf8_paths
from mepesd_gui.records.arrays import Array


def jpeg_bytes(image: Image.Image, quality: int, subsampling: int = 2) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, subsampling=subsampling)
    return buffer.getvalue()


def with_luminance(jpeg: bytes, coefficients: Array) -> bytes:
    """The same JPEG with other luminance coefficients. Not for evidence: it passes through named files."""
    import jpeglib

    with tempfile.TemporaryDirectory(prefix="mepesd-") as folder, utf8_paths():
        source, target = Path(folder, "source.jpg"), Path(folder, "target.jpg")
        source.write_bytes(jpeg)
        image = jpeglib.read_dct(str(source))
        image.Y[:] = coefficients
        image.write_dct(str(target))
        return target.read_bytes()


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
