"""The kind of source that a JPEG's tables, subsampling and size suggest.

A tool that changes coefficients keeps all three, so a carrier stays in its cover's family.
"""

from collections.abc import Collection
from typing import NamedTuple

from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.imaging.provenance.tables import libjpeg_quality, mozjpeg_quality

CAMERA = "camera"
MOZJPEG = "mozjpeg"  # most of WhatsApp's photos and some of Telegram's, which only their layout tells apart
FULL, HALVED, QUARTERED = 1, 2, 4  # luminance blocks for each of chrominance: 4:4:4, 4:2:2 and 4:2:0


class _Service(NamedTuple):
    name: str
    qualities: Collection[int]  # of libjpeg's tables
    subsampling: int
    long_sides: Collection[int]  # that it scales to, rounded up to whole blocks
    own_layout: bool = False  # so that libjpeg's shows a later writer


_SERVICES = (
    _Service("Telegram", (80, 87), QUARTERED, (1280,)),
    _Service("Telegram", (87,), QUARTERED, (2560,)),
    _Service("WhatsApp", (75, 80), QUARTERED, (1080, 1280, 1600, 2048), own_layout=True),
    _Service("VK", (95, 96), QUARTERED, (1080, 1280, 1600, 2160), own_layout=True),
    _Service("Flickr", (90, 96), FULL, (240, 320, 504, 640, 800, 1024)),
)
WITH_OWN_LAYOUT = {each.name for each in _SERVICES if each.own_layout}
_CAMERA_PIXELS, _CAMERA_QUALITY = 2_900_000, 83  # smaller or coarser photos have mostly been through a service
_SENSOR_SHAPES = (1, 4 / 3, 3 / 2, 16 / 9, 2, 19.5 / 9, 20 / 9)
_SHAPE_TOLERANCE = 0.015


def subsampling_of(picture: Jpeg) -> int:
    rows, columns = picture.luminance.coefficients.shape[:2]
    fewer_rows, fewer_columns = picture.components[-1].coefficients.shape[:2]
    return int(round(rows / fewer_rows) * round(columns / fewer_columns))


def _is_camera_like(picture: Jpeg) -> bool:
    """Editors use libjpeg's tables too, so with those the picture must also be uncropped."""
    short, long = sorted(picture.shape)
    if short * long < _CAMERA_PIXELS or picture.quality < _CAMERA_QUALITY or subsampling_of(picture) == FULL:
        return False
    uncropped = any(abs(long / short / shape - 1) < _SHAPE_TOLERANCE for shape in _SENSOR_SHAPES)
    return uncropped or libjpeg_quality(picture.luminance.table) is None


def source_family(picture: Jpeg) -> str:
    """A service's name, MOZJPEG, CAMERA, or "" if unknown. It groups alike files, and proves no origin."""
    if mozjpeg_quality(picture.luminance.table):
        return MOZJPEG
    quality, subsampling = libjpeg_quality(picture.luminance.table), subsampling_of(picture)
    for each in _SERVICES:
        if quality in each.qualities and subsampling == each.subsampling and max(picture.shape) in each.long_sides:
            return each.name
    return CAMERA if _is_camera_like(picture) else ""
