"""The formats of the simplest real tools, for the practice case. The tools themselves can read what is written here."""

import io
import zipfile

import numpy as np
from PIL import Image

from mepesd_gui.imaging.blocks import ZIGZAG
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import png_bytes, with_luminance
from mepesd_gui.imaging.picture import Jpeg

_JSTEG_MAGIC, _JSTEG_HEADER_BYTES = b"jsteg", 9


def stegano(image: Image.Image, message: bytes) -> bytes:
    """A PNG with the message's length, a colon and the message in the lowest bits of R, G and B."""
    bits = np.unpackbits(np.frombuffer(b"%d:%s" % (len(message), message), np.uint8))
    pixels = np.array(image.convert("RGB"))
    pixels.flat[: len(bits)] = pixels.flat[: len(bits)] & 0xFE | bits
    return png_bytes(Image.fromarray(pixels))


def jsteg(cover: bytes, message: bytes) -> bytes:
    """As the Go program writes it, for a 4:2:0 JPEG with sides that 16 divides. A message too long for it is cut."""
    picture = decode(cover)
    assert isinstance(picture, Jpeg)
    values = picture.luminance.coefficients.copy()
    rows, columns = values.shape[:2]
    in_units = np.arange(values.size).reshape(rows // 2, 2, columns // 2, 2, 64).swapaxes(1, 2)[..., ZIGZAG[1:]].ravel()
    usable = in_units[np.abs(values.flat[in_units]) > 1]
    message = message[: max(0, len(usable) // 8 - _JSTEG_HEADER_BYTES)]
    framed = np.frombuffer(_JSTEG_MAGIC + len(message).to_bytes(4, "little") + message, np.uint8)
    bits = np.unpackbits(framed, bitorder="little")[: len(usable)]
    before = values.flat[usable[: len(bits)]]
    values.flat[usable[: len(bits)]] = np.sign(before) * (np.abs(before) & ~1 | bits)
    return with_luminance(cover, values)


def appended_archive(cover: bytes, name: str, content: bytes) -> bytes:
    """What `copy /b photo.jpg + archive.zip` makes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return cover + buffer.getvalue()
