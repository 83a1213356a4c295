"""Tell what a file is from its content, without decoding the picture."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from mepesd_gui.imaging.jpeg_structure import read_structure
from mepesd_gui.imaging.trailer import describe_trailer
from mepesd_gui.records import limits
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import Header

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # limits.MAX_PIXELS applies instead

# Other Pillow readers stay out: some of them start outside programs.
_READERS = ("JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP", "GIF", "AVIF", "HEIF")
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM....\0\0\0\0",
}
_NAMES = {"WEBP": "WebP", "HEIF": "HEIC", "MPO": "JPEG"}
_LOSSY_TIFF = {"jpeg", "tiff_jpeg", "webp"}


@contextmanager
def opened(data: bytes) -> Iterator[ImageFile.ImageFile]:
    """Open with Pillow. Whatever goes wrong inside becomes the reason for a skip."""
    claimed = next((name for name, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns about odd metadata
            with Image.open(io.BytesIO(data), formats=_READERS) as image:
                if image.width * image.height > limits.MAX_PIXELS:
                    raise UnusableImage(limits.TOO_MANY_PIXELS)
                yield image
    except UnidentifiedImageError:
        raise UnusableImage(f"truncated or damaged {claimed}" if claimed else "not an image") from None
    except (UnusableImage, MemoryError):
        raise
    except Exception as error:  # decoders raise every kind on damaged input
        if str(error).startswith("Unsupported"):
            raise UnusableImage(f"no detector for this kind of {claimed or 'image'}") from None
        state = "truncated" if "truncated" in str(error).lower() else "truncated or damaged"
        raise UnusableImage(f"{state} {claimed or 'image'}") from None


def _webp_is_lossless(data: bytes) -> bool:
    position = 12
    while position < len(data) and data[position : position + 3] != b"VP8":
        position += 8 + (int.from_bytes(data[position + 4 : position + 8], "little") + 1 & ~1)
    if data[position : position + 4] == b"VP8X":
        return _webp_is_lossless(data[:12] + data[position + 18 :])
    return data[position : position + 4] == b"VP8L"


def _sample_bits(image: ImageFile.ImageFile, data: bytes) -> int:
    """Pillow widens and narrows samples to eight bits silently, so read the stored depth."""
    if image.mode == "1":
        return 1
    if image.format == "PNG":
        return data[24]
    if image.format == "TIFF":
        bits = image.getexif().get(ExifTags.Base.BitsPerSample, 8)
        return int(max(bits) if isinstance(bits, tuple) else bits)
    if image.format == "BMP":
        depth = data[24 if data[14] == 12 else 28]
        return 5 if depth == 16 else min(depth, 8)
    if image.format == "PPM" and image.tile:
        arguments = image.tile[0].args
        if isinstance(arguments, tuple) and image.tile[0].codec_name != "raw":
            return int(arguments[-1]).bit_length()
    return 16 if image.mode.startswith("I") else 8


def _missing_detector(image: ImageFile.ImageFile, name: str, data: bytes) -> str | None:
    """The kind of picture this is, if no detector covers it."""
    if name in ("GIF", "AVIF", "HEIC"):
        return name
    if name in ("WebP", "PNG") and getattr(image, "is_animated", False):
        return f"animated {name}"
    if name == "WebP" and not _webp_is_lossless(data):
        return "lossy WebP"
    if name == "TIFF" and image.info.get("compression") in _LOSSY_TIFF:
        return "TIFF with lossy compression"
    bits = _sample_bits(image, data)
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        grey = palette[0::3] == palette[1::3] == palette[2::3]  # optimisers store grey photos this way
        return None if grey and bits == 8 else f"palette {name}"
    if bits != 8:
        return f"{name} with {bits}-bit samples"
    return None if image.mode in ("L", "LA", "RGB", "RGBA", "RGBX") else f"{image.mode} {name}"


def _camera(image: ImageFile.ImageFile) -> str:
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif", b""))
        make, model = (str(exif.get(tag, "")).strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
    except Exception:
        return ""  # broken metadata does not stop the analysis
    return (model if model.startswith(make) else f"{make} {model}").strip()[:80]


def read_header(data: bytes) -> Header:
    header = Header()
    try:
        if not data:
            raise UnusableImage("empty file")
        if data.startswith(b"\xff\xd8\xff"):
            header = Header("JPEG")
            read_structure(data)
        with opened(data) as image:
            name = _NAMES.get(image.format or "", image.format or "")
            if name == "PPM" and image.mode != "RGB":
                name = "PGM"
            width, height = image.size
            if name == "TIFF":  # Pillow gives the size after turning
                width, height = (image.getexif()[tag] for tag in (ExifTags.Base.ImageWidth, ExifTags.Base.ImageLength))
            header = Header(name, width, height, _camera(image), describe_trailer(name, data))
            if name != "JPEG" and (kind := _missing_detector(image, name, data)):
                raise UnusableImage(f"no detector for {kind}")
            if min(image.size) < limits.MIN_SIDE:
                raise UnusableImage(f"too small: under {limits.MIN_SIDE} pixels on a side")
    except UnusableImage as error:
        return replace(header, skip_reason=str(error))
    return header
