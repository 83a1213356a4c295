"""Tell what last wrote a JPEG. Metadata can be copied, so it names a writer only where the coding agrees."""

import re
from dataclasses import dataclass, replace

from PIL import ExifTags

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import COMMENT
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.imaging.provenance import family, tools
from mepesd_gui.imaging.provenance.structure import EXIF, ICC, JFIF, JOINED, LIBJPEG, Structure, structure_in
from mepesd_gui.imaging.provenance.tables import libjpeg_quality, mozjpeg_quality
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.provenance import CAMERA, REWRITTEN, SERVICE, UNKNOWN, Provenance

VERSION = 4  # raise it when a change alters results, so that stored ones are made again

_PHOTOSHOP, _SAVED_FOR_WEB, _ADOBE = (0xED, b"Photoshop 3.0\0"), (0xEC, b"Ducky"), (0xEE, b"Adobe")
_MOZJPEG = re.compile(r"Q01? F HDA?(da?)?( R)?")
_APPLE = re.compile(r"F HD HA( Hd Ha)? Q0( Q1)?( R)?")
_VK, _VK_RESTART_INTERVAL = "Q0 Q1 F HD Hd HA Ha R", 5
_WHATSAPP_SCANS = (  # the second is for large photos
    ((0, 0, 2), (0, 0, 1), (0, 0, 0), (1, 63, 0), (1, 63, 0), (1, 63, 2), (1, 63, 1), (1, 63, 0)),
    ((0, 0, 2), (0, 0, 1), (1, 2, 2), (0, 0, 0), (1, 63, 0), (1, 63, 0), (3, 63, 2), (1, 63, 1), (1, 63, 0)),
)
_CAMERA_PIXELS = 1_900_000  # smaller photos are quick to read whole
_TELEGRAM_SIDES, _TELEGRAM_DENSITY = (1280, 2560), b"\1\0\x48\0\x48"  # 72 dots an inch
_TELEGRAM_LIBJPEG_QUALITY, _TELEGRAM_MOZJPEG_QUALITY = 87, 75


@dataclass(frozen=True)
class _File:
    structure: Structure
    picture: Jpeg
    header: Header
    family: str
    tools: tuple[str, ...]

    @property
    def libjpeg_quality(self) -> int | None:
        return libjpeg_quality(self.picture.luminance.table)

    @property
    def in_libjpeg_layout(self) -> bool:
        return bool(LIBJPEG.fullmatch(self.structure.order))

    def comment_starts(self, start: bytes) -> bool:
        return bool(self.structure.body(COMMENT, start))


def _is_telegram(file: _File) -> bool:
    """Its settings are open to any program, so all must agree."""
    structure = file.structure
    if file.in_libjpeg_layout:
        usual_quality = file.libjpeg_quality == _TELEGRAM_LIBJPEG_QUALITY
    else:
        usual_quality = mozjpeg_quality(file.picture.luminance.table) == _TELEGRAM_MOZJPEG_QUALITY
    return (
        usual_quality
        and structure.progressive
        and structure.body(*JFIF)[7:12] == _TELEGRAM_DENSITY
        and structure.holds_only(JFIF, EXIF, ICC)
        and not file.header.camera
        and max(file.header.width, file.header.height) in _TELEGRAM_SIDES
    )


def _service(file: _File) -> str:
    structure = file.structure
    if b"FBMD" in structure.body(*_PHOTOSHOP) and structure.progressive and structure.holds_only(JFIF, ICC, _PHOTOSHOP):
        return "Facebook or Instagram"
    if structure.scans in _WHATSAPP_SCANS and structure.holds_only(JFIF):
        return "WhatsApp"
    if (structure.order, structure.restart_interval) == (_VK, _VK_RESTART_INTERVAL) and not file.header.camera:
        return "VK"
    return "Telegram" if _is_telegram(file) else ""


def _signed_library(file: _File) -> str:
    """One that leaves a mark which its layout bears out. Later programs copy comments, but not layouts."""
    structure = file.structure
    if file.in_libjpeg_layout:
        return ""
    if structure.body(*_ADOBE) and (structure.body(*_PHOTOSHOP) or structure.body(*_SAVED_FOR_WEB)):
        return "Adobe's encoder"
    if file.comment_starts(b"Lavc") and structure.order.endswith("F"):
        return "FFmpeg"
    if file.comment_starts(b"JPEG Encoder Copyright 1998, James R. Weeks") and JOINED.fullmatch(structure.order):
        return "James R. Weeks's Java encoder"
    return "Apple's Image I/O" if _APPLE.fullmatch(structure.order) else ""


def _camera(file: _File) -> Provenance | None:
    """Cameras start with EXIF that gives the picture's true size, and code in one pass with the standard tables."""
    structure, tags = file.structure, file.structure.camera_tags()
    if not file.header.camera or structure.progressive or not structure.standard_huffman:
        return None
    stated = {str(tags[each]) for each in (ExifTags.Base.ExifImageWidth, ExifTags.Base.ExifImageHeight) if each in tags}
    if stated and stated != {str(file.header.width), str(file.header.height)}:
        return None
    exif_first = structure.metadata[0][1].startswith(EXIF[1])
    if file.in_libjpeg_layout:
        if exif_first and structure.body(*JFIF) and file.family == family.CAMERA:
            remark = "phones that code in software write this layout, and so can their apps"
            return Provenance(CAMERA, file.header.camera, remark)
        return Provenance(UNKNOWN) if exif_first else None  # a phone, or a program that put the EXIF back
    could_be_go = JOINED.fullmatch(structure.order) and file.libjpeg_quality and file.family != family.CAMERA
    if (exif_first or (stated and ExifTags.Base.MakerNote in tags)) and not could_be_go:
        return Provenance(CAMERA, file.header.camera)
    return None


def _by_libjpeg(file: _File) -> Provenance:
    """Tools that change coefficients keep the tables, and so do lossless turns and crops."""
    if file.libjpeg_quality:
        source = "a camera" if file.family == family.CAMERA else file.family
        remark = source and f"its quality and size are like {source}'s"
        camera, service = file.family == family.CAMERA, file.family in family.WITH_OWN_LAYOUT
        return Provenance(REWRITTEN, "libjpeg or its kin", remark, camera_like=camera, service_like=service)
    whose = {family.CAMERA: "a camera's", family.MOZJPEG: "mozjpeg's, which WhatsApp and Telegram use"}
    tables = f"like {whose[file.family]}" if file.family in whose else "not that library's own"
    return Provenance(REWRITTEN, "libjpeg or its kin", f"its tables are {tables}", foreign_tables=True)


def _library(file: _File) -> Provenance | None:
    structure = file.structure
    if file.in_libjpeg_layout:
        return _by_libjpeg(file)
    if file.family == family.MOZJPEG and _MOZJPEG.fullmatch(structure.order):
        return Provenance(REWRITTEN, "mozjpeg")
    plain = JOINED.fullmatch(structure.order) and structure.standard_huffman and not structure.metadata
    if plain and file.libjpeg_quality and file.family != family.CAMERA:  # else it may be a phone's, less its metadata
        like_pixelknot = tools.PIXELKNOT.name in file.tools and not structure.last_bit
        return Provenance(REWRITTEN, "an encoder like PixelKnot's" if like_pixelknot else "Go's encoder")
    return None


def _writer(file: _File) -> Provenance:
    if service := _service(file):
        return Provenance(SERVICE, service)
    if library := _signed_library(file):
        return Provenance(REWRITTEN, library)
    return _camera(file) or _library(file) or Provenance(UNKNOWN)


def provenance_of(image: ImageFile) -> Provenance | None:
    """None for anything but a JPEG whose coefficients can be read."""
    if image.jpeg is None:
        return None
    possible = tools.possible_tools(image)
    file = _File(structure_in(image), image.jpeg, image.header, family.source_family(image.jpeg), possible)
    return replace(_writer(file), tools=possible)


def is_as_taken(image: ImageFile) -> bool:
    """Whether a JPEG of a camera's size names its camera, and no library's layout shows that it was written again."""
    if not image.header.camera or image.jpeg is None or image.header.width * image.header.height < _CAMERA_PIXELS:
        return False
    return (found := provenance_of(image)) is not None and found.kind != REWRITTEN
