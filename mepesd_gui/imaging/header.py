"""Tell what a file is from its content, without decoding the picture."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from mepesd_gui.imaging import png_stream
from mepesd_gui.imaging.arrangement import arrangement_of
from mepesd_gui.imaging.jpeg_segments import FRAMES, walk
from mepesd_gui.imaging.jpeg_structure import read_structure
from mepesd_gui.imaging.layout import describe_trailer, lay_out
from mepesd_gui.imaging.layout.heif import largest_size
from mepesd_gui.imaging.layout.tiff import is_whole, raw_kind
from mepesd_gui.imaging.signatures import UNREADABLE, claimed_format
from mepesd_gui.records import limits
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.layout import Layout

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # limits.MAX_PIXELS applies instead

# Other Pillow readers stay out: some of them start outside programs.
_READERS = ("JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP", "GIF", "AVIF", "HEIF")
HEIF_FORMATS = ("HEIC", "AVIF")
_HEIF_EXIF = re.compile(rb"Exif\0\0(?:II\*\0|MM\0\*)")
_EXIF_BYTES = 1 << 16
_MODES = ("1", "L", "LA", "I", "P", "PA", "RGB", "RGBA", "RGBX")
_APPLES_ORDER = {"RGB": "BGR", "RGBA": "BGRa"}
LOSSY_TIFF = {"jpeg", "tiff_jpeg", "webp"}


@contextmanager
def opened(data: bytes) -> Iterator[ImageFile.ImageFile]:
    """Open with Pillow. Whatever goes wrong inside becomes the reason for a skip."""
    claimed = claimed_format(data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns about odd metadata
            readable = png_stream.for_pillow(data) if claimed == "PNG" else data
            with Image.open(io.BytesIO(readable), formats=_READERS) as image:
                if image.width * image.height > limits.MAX_PIXELS:
                    raise UnusableImage(limits.TOO_MANY_PIXELS)
                if claimed == "PNG" and png_stream.is_apples(data):
                    image.tile = [
                        each._replace(args=_APPLES_ORDER.get(str(each.args), each.args)) for each in image.tile
                    ]
                yield image
    except UnidentifiedImageError:
        if claimed == "TIFF" and is_whole(data):  # Pillow turns down many valid kinds without saying why
            raise UnusableImage("no detector for this kind of TIFF") from None
        if claimed == "PNG" and b"IEND" not in data:
            raise UnusableImage("truncated PNG") from None
        raise UnusableImage(f"truncated or damaged {claimed}" if claimed else "not an image") from None
    except (UnusableImage, MemoryError):
        raise
    except Exception as error:  # decoders raise every kind on damaged input
        if str(error).startswith("Unsupported"):
            raise UnusableImage(f"no detector for this kind of {claimed or 'image'}") from None
        state = "truncated" if "truncated" in str(error).lower() else "truncated or damaged"
        raise UnusableImage(f"{state} {claimed or 'image'}") from None


def is_lossless(image: ImageFile.ImageFile, data: bytes) -> bool:
    if image.format == "WEBP":
        layout = lay_out(data)
        return layout is not None and not any(data.startswith(b"VP8 ", each.start) for each in layout.spans)
    if image.format == "TIFF":
        return image.info.get("compression") not in LOSSY_TIFF and not raw_kind(data)
    return image.format in ("PNG", "BMP", "PPM", "GIF")


def sample_bits(image: ImageFile.ImageFile, data: bytes) -> int:
    """Pillow widens and narrows samples to eight bits silently, so read the stored depth."""
    if image.mode == "1":
        return 1
    if image.format == "PNG":
        return data[png_stream.fields_start(data) + 8]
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
    if name == "WebP" and not is_lossless(image, data):
        return "lossy WebP"
    if name == "TIFF" and not is_lossless(image, data):
        return "TIFF with lossy compression"
    if (bits := sample_bits(image, data)) > 16:
        return f"{name} with {bits}-bit samples"
    return None if image.mode.partition(";")[0] in _MODES else f"{image.mode} {name}"


def _camera(exif_block: bytes) -> str:
    exif = Image.Exif()
    try:
        with warnings.catch_warnings(action="ignore"):
            exif.load(exif_block)
            make, model = (str(exif.get(tag, "")).strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
    except Exception:
        return ""  # broken metadata does not stop the analysis
    return (model if model.startswith(make) else f"{make} {model}").strip()[:80]


def _jpeg_facts(header: Header, data: bytes) -> Header:
    """Without Pillow, which gives up on some metadata that does the picture no harm."""
    segments = walk(data).all
    frame = next((each.body(data) for each in segments if each.marker in FRAMES), b"")
    exif = next((each.body(data) for each in segments if data.startswith(b"Exif\0", each.start + 4)), b"")
    return replace(header, width=int.from_bytes(frame[3:5]), height=int.from_bytes(frame[1:3]), camera=_camera(exif))


def _heif_facts(header: Header, data: bytes) -> Header:
    """Without libheif, which crashes on some damaged files that the exact checks can still read."""
    (width, height), exif = largest_size(data), _HEIF_EXIF.search(data)
    block = data[exif.start() : exif.start() + _EXIF_BYTES] if exif else b""
    return replace(header, width=width, height=height, camera=_camera(block))


def _with_pillow(header: Header, data: bytes) -> tuple[Header, str | None]:
    """The header with its size and camera, and the kind of picture if no detector covers it."""
    if header.format == "TIFF" and (kind := raw_kind(data)):
        return header, kind
    try:
        with opened(data) as image:
            width, height = image.size
            if header.format == "TIFF":  # Pillow gives the size after turning
                width, height = (image.getexif()[tag] for tag in (ExifTags.Base.ImageWidth, ExifTags.Base.ImageLength))
            header = replace(header, width=width, height=height, camera=_camera(image.info.get("exif") or b""))
            return header, _missing_detector(image, header.format, data)
    except UnusableImage as error:  # reading a palette decodes the picture, whose damage must not lose the size
        return replace(header, skip_reason=str(error)), None


def read_header(data: bytes, layout: Layout | None = None) -> Header:
    """Damage inside the compressed picture shows only when it is decoded. Give the layout if it is at hand."""
    name = claimed_format(data)
    if not name:
        return Header(skip_reason="not an image" if data else "empty file")
    if name in UNREADABLE:
        return Header(name, skip_reason=f"no detector for {name}")
    layout = layout or lay_out(data)
    assert layout  # every format that is read has a parser
    if layout.refusal:
        return Header(name, skip_reason=layout.refusal)
    header = Header(name, trailer=describe_trailer(data, layout), arrangement=arrangement_of(layout))
    try:
        if name == "JPEG":
            header = _jpeg_facts(header, data)
            kind = read_structure(data).no_detector
        elif name in HEIF_FORMATS:
            header, kind = _heif_facts(header, data), name
        else:
            header, kind = _with_pillow(header, data)
        if header.skip_reason:
            return header
        if name == "PNG" and (damage := png_stream.chunk_damage(data)):
            raise UnusableImage(damage)
        if kind:
            raise UnusableImage(f"no detector for {kind}")
        if min(header.width, header.height) < limits.MIN_SIDE:
            raise UnusableImage(f"too small: under {limits.MIN_SIDE} pixels on a side")
    except UnusableImage as error:
        return replace(header, skip_reason=str(error))
    return header
