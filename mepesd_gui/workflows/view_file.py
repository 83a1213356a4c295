"""One file made ready to be looked at: its photo, the place of a finding, its stored values and its parts.

This runs in a worker. It loads no network, so that the photo is there at once.
"""

import hashlib
from pathlib import Path

import numpy as np
from PIL import ExifTags

from mepesd_gui.imaging import display
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.inspection import (
    PART_SIZE,
    Anatomy,
    Marks,
    Photo,
    Planes,
    Rectangle,
    part_corners,
    upright_rectangle,
)
from mepesd_gui.workflows.save_file import original

_PHOTO_SIDE = 2048  # more than a window shows, and quick to draw
_MARK_CELLS = 400  # along the longer side, so that a single marked pixel is never lost between a screen's own
_LONGEST_VALUE = 300  # characters of an EXIF value; the hex view has the rest
_MOST_TAGS = 300  # cameras write under a hundred
_CHANNELS = {"R": "Red", "G": "Green", "B": "Blue", "A": "Alpha", "L": "Grey", "I": "Grey", "P": "Palette index"}
_COMPONENTS = ("Luminance", "Blue difference", "Red difference")


def _upright_part(top: int, left: int, width: int, height: int, orientation: int) -> Rectangle:
    """Where the part with this stored corner lies once the whole is turned upright."""
    part = left, top, min(PART_SIZE, width - left), min(PART_SIZE, height - top)
    return upright_rectangle(part, (width, height), orientation)


def _orientation(data: bytes) -> int:
    return display.stored_part(data, 0, 0, 1)[1]


def photo(case_path: Path, file: EvidenceFile) -> Photo:
    with opened(original(case_path, file)) as image:
        stored, orientation = display.as_stored(image)
        width, height = stored.size
        rgb = display.upright(display.reduced(stored, _PHOTO_SIDE), orientation)
    parts = {corner: _upright_part(*corner, width, height, orientation) for corner in part_corners(width, height)}
    return Photo(rgb, (height, width) if orientation in (5, 6, 7, 8) else (width, height), parts)


def marks(case_path: Path, file: EvidenceFile, finding: Finding) -> Marks | None:
    """None if the check cannot draw it."""
    from mepesd_gui.workflows.locating import locate

    data = original(case_path, file)
    stored = locate(case_path, file.sha256 or "", ImageFile(data), finding)
    if stored is None or not stored.any():
        return None
    exact = display.upright(stored[: file.height, : file.width], _orientation(data))
    cell = -(-max(exact.shape) // _MARK_CELLS)
    cells = exact
    for axis in (0, 1):
        cells = np.logical_or.reduceat(cells, np.arange(0, exact.shape[axis], cell), axis)
    rows, columns = np.flatnonzero(exact.any(axis=1)), np.flatnonzero(exact.any(axis=0))
    bounds = int(columns[0]), int(rows[0]), int(columns[-1] - columns[0] + 1), int(rows[-1] - rows[0] + 1)
    return Marks(np.packbits(exact, axis=1), cells, cell, int(exact.sum()), bounds)


def planes(case_path: Path, file: EvidenceFile, corner: tuple[int, int]) -> Planes:
    """A lossless file gives its stored values, and any other those that it decodes to."""
    data, (top, left) = original(case_path, file), corner
    rgb, orientation = display.stored_part(data, top, left, PART_SIZE)
    samples = ImageFile(data).samples if file.format != "JPEG" else None
    values = samples.values[top : top + PART_SIZE, left : left + PART_SIZE] if samples else rgb
    channels = {
        _CHANNELS.get(letter, letter): display.upright(values[..., number], orientation)
        for number, letter in enumerate(samples.channels if samples else "RGB")
    }
    return Planes(display.upright(rgb, orientation), channels, samples is not None)


def _exif_value(value: object) -> str:
    text = f"({len(value):,} bytes) {value[:16].hex(' ')}" if isinstance(value, bytes) else str(value).strip("\0 ")
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _exif(data: bytes) -> list[tuple[str, str]]:
    facts, directories = [], (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo)
    try:
        with opened(data) as image:
            exif = image.getexif()
            own, place = (exif.get_ifd(each) for each in directories)
            for names, tags in ((ExifTags.TAGS, dict(exif) | own), (ExifTags.GPSTAGS, place)):
                facts += [
                    (f"EXIF {names.get(tag, f'tag {tag}')}", _exif_value(value))
                    for tag, value in tags.items()
                    if tag not in directories
                ]
    except UnusableImage as error:
        facts.append(("EXIF", f"cannot be read: {error}"))
    return facts[:_MOST_TAGS]


def _table_text(table: Array) -> str:
    return " / ".join(" ".join(map(str, row)) for row in table.astype(int))


def _coding(jpeg: Jpeg) -> list[tuple[str, str]]:
    tables = zip(_COMPONENTS, jpeg.components, strict=False)
    return [
        ("JPEG quality", f"about {jpeg.quality}"),
        *((f"{name} table", _table_text(component.table)) for name, component in tables),
    ]


def anatomy(case_path: Path, file: EvidenceFile) -> Anatomy:
    parsed = ImageFile(data := original(case_path, file))
    digests = [
        (label, hashlib.new(name, data, usedforsecurity=False).hexdigest())
        for label, name in (("SHA-1", "sha1"), ("MD5", "md5"))
    ]
    facts = _coding(parsed.jpeg) if parsed.jpeg else []
    if samples := parsed.samples:
        facts.append(("Channels", ", ".join(_CHANNELS.get(letter, letter) for letter in samples.channels)))
    return Anatomy(digests, facts + (_exif(data) if file.width else []), parsed.layout)
