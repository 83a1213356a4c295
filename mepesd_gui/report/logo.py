"""The lab's logo, for the head of the report."""

import base64
import io
from pathlib import Path

from PIL import Image, ImageOps

from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.report.parts import Svg

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_SIDE = 700  # pixels


def read_logo(path: Path) -> Svg:
    """Only its pixels reach the report, with none of its metadata."""
    try:
        with Image.open(path, formats=_FORMATS) as file:
            image = ImageOps.exif_transpose(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole PNG, JPEG, GIF, BMP, TIFF or WebP picture"
        raise MepesdError(f"Cannot use {printable(path)} as the logo: {cause}.") from None
    if image.mode.startswith("I"):  # 16-bit grey, which a conversion would clip to white
        image = image.convert("I").point(lambda value: value / 256)
    image, buffer = image.convert("RGBA"), io.BytesIO()
    image.thumbnail((_SIDE, _SIDE))
    image.info.clear()
    image.save(buffer, "PNG")
    size = f'width="{image.width}" height="{image.height}"'
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} '
        f'href="data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"/></svg>'
    )
