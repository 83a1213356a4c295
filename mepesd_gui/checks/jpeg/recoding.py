"""Whether a JPEG may be what libjpeg wrote, as it is or after a lossless re-coding. Metadata proves nothing."""

import re

from mepesd_gui.checks.jpeg.layout import leading_segments
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import SCAN
from mepesd_gui.imaging.provenance.structure import Structure, structure_of

# See `Structure.order`. jpegtran, jpegoptim and their kin write through one of these two libraries.
_LIBJPEG = re.compile(r"Q0( Q1)?( Q2)? F( HD( HA)?( Hd( Ha)?)?)?( R)?")
_MOZJPEG = re.compile(r"Q01?2? F( HD(A(da)?|d)?)?( R)?")
_MOST_BITS_DEFERRED = 1  # by the first scan of either; WhatsApp's defers two


def _coding(data: bytes) -> Structure:
    """Up to the first scan, which spares a walk through the coded data."""
    scan = next((each for each in leading_segments(data) if each.marker == SCAN), None)
    return structure_of(data[: scan.start + len(scan.body)] if scan else data)


def _is_recoded(coding: Structure) -> bool:
    optimised = not coding.standard_huffman or "H" not in coding.order
    by_a_library = _LIBJPEG.fullmatch(coding.order) or _MOZJPEG.fullmatch(coding.order)
    return bool(by_a_library and optimised and coding.scans and coding.scans[0][2] <= _MOST_BITS_DEFERRED)


def may_be_recoded(file: ImageFile) -> bool:
    """Such a file keeps its coefficients, but no sign of the encoder that made them."""
    return _is_recoded(_coding(file.data))


def may_be_libjpegs(file: ImageFile) -> bool:
    """Many cameras order their tables as libjpeg does. Only their restart markers set them apart."""
    coding = _coding(file.data)
    by_a_camera = coding.restart_interval and file.header.camera
    return _is_recoded(coding) or (bool(_LIBJPEG.fullmatch(coding.order)) and not by_a_camera)
