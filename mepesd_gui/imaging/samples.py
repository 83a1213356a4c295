"""The values that a lossless file stores. Pillow rescales several kinds for display, which is undone here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PIL import Image, ImageFile
from PIL.TiffImagePlugin import IMAGEWIDTH, TiffImageFile

from mepesd_gui.imaging.display import as_stored
from mepesd_gui.imaging.header import is_lossless, opened, sample_bits
from mepesd_gui.imaging.layout.pnm import read_pnm_header
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.errors import UnusableImage

_STRIP_ROWS = 512
_MOST_COMPRESSION = {"PNG": 1032, "GIF": 2731, "BMP": 2731}  # of deflate and of LZW; a BMP's runs reach less
_CHEAP_PIXELS = 25_000_000  # up to which a file is read however little of it is left
# Pillow's ways of unpacking that change values, and those that copy the same bytes.
_AS_STORED = {"RGBa": "RGBA", "RGBaX": "RGBAX", "RGBaXX": "RGBAXX", "RGBa;16L": "RGBA;16L", "RGBa;16B": "RGBA;16B"}
_AS_STORED |= {"RGBa;16N": "RGBA;16N", "LA;16B": "RGBA", "BGRa": "BGRA"}
_OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B"}  # Pillow keeps the high byte of 16-bit colour
_PNM_COMMENT = re.compile(rb"#[^\r\n]*")
_BMP_BITS = {"BGR;15": (5, 5, 5), "BGR;16": (5, 6, 5)}


@njit(cache=True, nogil=True)
def _separate(values: Array, planes: Array) -> None:
    """The steps are written out, since only constant ones vectorise."""
    if len(planes) == 3:
        for at in range(planes.shape[1]):
            planes[0, at], planes[1, at], planes[2, at] = values[3 * at], values[3 * at + 1], values[3 * at + 2]
    else:
        for at in range(planes.shape[1]):
            planes[0, at], planes[1, at] = values[4 * at], values[4 * at + 1]
            planes[2, at], planes[3, at] = values[4 * at + 2], values[4 * at + 3]


@dataclass(frozen=True)
class Samples:
    """Everything that a lossless file stores for each pixel, transparency and palette indices included."""

    values: Array  # uint8 or uint16, [height, width, channel], top row first
    channels: str  # one letter each, such as "RGBA", "L" or "P"
    palette: Array | None = None  # uint8, [index, RGB]
    drawn: bool = False  # they are not the 8-bit levels that a photograph has

    @cached_property
    def planes(self) -> Array:
        """The low bytes, which are what a tool changes: uint8, [channel, height, width]. Its readers share it."""
        planes = self.values.transpose(2, 0, 1)
        if planes.dtype != np.uint8 or len(planes) not in (3, 4):
            return np.ascontiguousarray(planes, np.uint8)
        planes = np.empty(planes.shape, np.uint8)
        _separate(self.values.ravel(), planes.reshape(len(planes), -1))
        return planes

    @cached_property
    def alpha(self) -> Array | None:
        """Its plane; None if there is none, or it is the same everywhere."""
        varies = self.channels.endswith("A") and self.planes[-1].min() < self.planes[-1].max()
        return self.planes[-1] if varies else None

    @property
    def is_grey_or_rgb_bytes(self) -> bool:
        """With or without alpha."""
        return self.values.dtype == np.uint8 and self.channels in ("L", "LA", "RGB", "RGBA")


@dataclass(frozen=True)
class RasterReading:
    samples: Samples | None  # of a damaged file, the rows that could be read, and zeros for the rest
    damage: str | None = None


def with_palette(values: Array, channels: str, palette: Array | None, drawn: bool = False) -> Samples:
    coloured = palette is not None and bool((palette != palette[:, :1]).any())  # optimisers give grey photos a palette
    return Samples(values, channels, palette, drawn or coloured)


def _unpacking(image: ImageFile.ImageFile) -> str:
    arguments = image.tile[0].args if image.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _unpack_as(image: ImageFile.ImageFile, change: Callable[[str], str]) -> None:
    for index, tile in enumerate(image.tile):
        if isinstance(tile.args, str):
            image.tile[index] = tile._replace(args=change(tile.args))
        elif isinstance(tile.args, tuple) and isinstance(tile.args[0], str):
            image.tile[index] = tile._replace(args=(change(tile.args[0]), *tile.args[1:]))


def _array(image: Image.Image) -> Array:
    """Strips keep a huge image from being held three times."""
    wide = image.mode.startswith("I")
    values = np.empty((image.height, image.width, len(image.getbands())), np.uint16 if wide else np.uint8)
    for top in range(0, image.height, _STRIP_ROWS):
        strip = image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
        values[top : top + _STRIP_ROWS] = np.asarray(strip).reshape(strip.height, strip.width, -1)
    return values


def low_bytes(file: ImageFile.ImageFile) -> Array:
    """Of the current frame of 16-bit colour, which must not have been loaded."""

    def other_byte(unpacking: str) -> str:
        stored = _AS_STORED.get(unpacking, unpacking)
        return stored[:-4] + _OTHER_BYTE[stored[-4:]]

    _unpack_as(file, other_byte)
    return _array(as_stored(file)[0])


def _first_low_bytes(data: bytes) -> Array:
    with opened(data) as file:
        return low_bytes(file)


def _stored(image: Image.Image, unpacking: str, bits: int, read_low_bytes: Callable[[], Array]) -> Samples:
    values, channels = _array(image), "".join(band[0] for band in image.getbands()).replace("I", "L").replace("1", "L")
    if unpacking == "LA;16B":
        return Samples(values.view(">u2").astype(np.uint16), "LA", drawn=True)
    if values.dtype == np.uint8 and unpacking[-4:] in _OTHER_BYTE:
        values = values.astype(np.uint16) << 8 | read_low_bytes()
    elif unpacking in _BMP_BITS:
        values >>= 8 - np.array(_BMP_BITS[unpacking], np.uint8)
    elif image.mode == "L" and bits < 8 and unpacking.startswith("L;"):
        values >>= 8 - bits
    palette = np.array(stored, np.uint8).reshape(-1, 3) if (stored := image.getpalette()) else None
    return with_palette(values, channels, palette, bits != 8 or image.format == "GIF")


def loaded_samples(file: ImageFile.ImageFile, bits: int, read_low_bytes: Callable[[], Array]) -> Samples:
    """Of the current frame, which must not have been loaded."""
    unpacking = _unpacking(file)
    _unpack_as(file, lambda each: _AS_STORED.get(each, each))
    return _stored(as_stored(file)[0], unpacking, bits, read_low_bytes)


def _read_pnm(data: bytes) -> RasterReading:
    """Pillow would stretch the values to 255 or 65,535."""
    header = read_pnm_header(data)
    assert header  # Pillow has read it
    count, stored = (
        header.shape[0] * header.shape[1] * header.shape[2],
        np.dtype(">u2" if header.largest > 255 else "u1"),
    )
    if header.decimal:
        found = np.fromiter(map(int, _PNM_COMMENT.sub(b"", data[header.end :]).split(maxsplit=count)[:count]), stored)
    else:
        found = np.frombuffer(data, stored, min(count, (len(data) - header.end) // stored.itemsize), header.end)
    values = np.zeros(count, stored.newbyteorder("="))
    values[: len(found)] = found
    name, channels = ("PPM", "RGB") if header.shape[2] == 3 else ("PGM", "L")
    return RasterReading(
        Samples(values.reshape(header.shape), channels, drawn=header.largest.bit_length() != 8),
        f"truncated {name}" * (len(found) < count) or None,
    )


def _overstates_its_size(file: ImageFile.ImageFile, bits: int, length: int) -> bool:
    """Then a few bytes would take gigabytes, for rows that are not there."""
    pixels, most = file.width * file.height, _MOST_COMPRESSION.get(file.format or "")
    return most is not None and pixels > _CHEAP_PIXELS and pixels * len(file.getbands()) * bits > 8 * most * length


def read_raster(data: bytes) -> RasterReading:
    """The first frame. There are no samples if the file is lossy, or holds numbers wider than 16 bits."""
    samples = None
    try:
        with opened(data) as file:
            bits, unpacking = sample_bits(file, data), _unpacking(file)
            if not is_lossless(file, data) or bits > 16:
                return RasterReading(None)
            if file.format == "PPM" and file.mode != "1":
                return _read_pnm(data)
            if _overstates_its_size(file, bits, len(data)):
                return RasterReading(None, f"damaged {file.format}: far too short for its stated size")
            # Pillow 13.1 drops the rows of a file that is cut short, unless their room was made beforehand.
            # A TIFF that is stored on its side needs room of another shape.
            upright_tiff = isinstance(file, TiffImageFile) and file.tag_v2[IMAGEWIDTH] == file.width
            if upright_tiff or file.format in ("PNG", "BMP", "GIF"):
                ImageFile.ImageFile.load_prepare(file)
            try:
                return RasterReading(loaded_samples(file, bits, partial(_first_low_bytes, data)))
            except (OSError, SyntaxError):
                file.tile = []  # keep the rows that were read
                samples = _stored(file, unpacking, bits, partial(_first_low_bytes, data))
                raise
    except UnusableImage as error:
        return RasterReading(samples, str(error))
