"""Decode a file. JPEG decoding is not thread-safe and can crash: run it in a worker process."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from pathlib import Path
from typing import IO

import numpy as np

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.display import as_stored
from mepesd_gui.imaging.header import opened, read_header
from mepesd_gui.imaging.jpeg_structure import read_structure
from mepesd_gui.imaging.picture import Jpeg, Picture, Raster
from mepesd_gui.records.errors import UnusableImage

JPEG_LIBRARY = "turbo210"  # unlike the default 6b, it reads arithmetic coding
_STRIP_ROWS = 512


@contextmanager
def _native_messages() -> Iterator[IO[bytes]]:
    """Collect what C code writes to standard error: libjpeg reports damage nowhere else."""
    with tempfile.TemporaryFile() as messages:
        sys.stderr.flush()
        original = os.dup(2)
        os.dup2(messages.fileno(), 2)
        try:
            yield messages
        finally:
            os.dup2(original, 2)
            os.close(original)


@contextmanager
def _readable_path(data: bytes) -> Iterator[str]:
    """jpeglib reads only paths. Where the system allows, the file has no name, so even a kill leaves no copy."""
    if os.name == "posix":
        with tempfile.TemporaryFile(buffering=0) as nameless:
            with open(nameless.fileno(), "wb", closefd=False) as writer:
                writer.write(data)
            nameless.seek(0)
            yield f"/dev/fd/{nameless.fileno()}"
    else:
        with tempfile.TemporaryDirectory(prefix="mepesd-") as folder:
            Path(folder, "image.jpg").write_bytes(data)
            yield str(Path(folder, "image.jpg"))


def _read_components(data: bytes, block_counts: tuple[tuple[int, int], ...]) -> list[Component]:
    """Call jpeglib's C reader itself: its wrapper would leave a second copy in the temporary folder."""
    import jpeglib
    from jpeglib._bind import CJpegLib

    jpeglib.version.set(JPEG_LIBRARY)
    planes = [np.zeros((*counts, 8, 8), np.int16) for counts in block_counts]
    tables, table_numbers = np.zeros((4, 8, 8), np.uint16), np.zeros(4, np.int16)
    y, cb, cr = (*(plane.ctypes.data_as(c_void_p) for plane in planes), None, None)[:3]
    with _readable_path(data) as path:
        try:
            CJpegLib.read_jpeg_dct(
                path=path, srcfile=path, Y=y, Cb=cb, Cr=cr, K=None,
                qt=tables.ctypes.data_as(c_void_p), quant_tbl_no=table_numbers.ctypes.data_as(c_void_p),
            )  # fmt: skip
        except OSError:
            raise UnusableImage("damaged JPEG") from None
    return [
        Component(plane, tables[number].astype(np.int32)) for plane, number in zip(planes, table_numbers, strict=False)
    ]


def _decode_jpeg(data: bytes) -> Jpeg:
    structure = read_structure(data)
    with _native_messages() as messages:
        components = _read_components(structure.without_metadata(data), structure.block_counts)
        messages.seek(0)
        complaint = messages.read().decode(errors="replace").lower()
    if "premature end" in complaint:
        raise UnusableImage("truncated JPEG")
    if "bad " in complaint or "instead of" in complaint or not all(part.table.all() for part in components):
        raise UnusableImage("damaged JPEG")
    return Jpeg(tuple(components))


def _decode_raster(data: bytes) -> Raster:
    with opened(data) as file:
        image, _ = as_stored(file)
        colour = image.mode.startswith("RGB")
        planes = np.empty((3 if colour else 1, image.height, image.width), np.uint8)
        for top in range(0, image.height, _STRIP_ROWS):  # strips keep a huge image from being held three times
            strip = image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
            pixels = (
                np.asarray(strip)[..., :3].transpose(2, 0, 1) if colour else np.asarray(strip.convert("LA"))[..., 0]
            )
            planes[:, top : top + _STRIP_ROWS] = pixels
    if colour and np.array_equal(planes[0], planes[1]) and np.array_equal(planes[0], planes[2]):
        planes = planes[:1]  # grey, whatever the container says
    return Raster(planes)


def decode(data: bytes) -> Picture:
    """Raises UnusableImage with the reason if the file cannot be analysed."""
    header = read_header(data)
    if header.skip_reason:
        raise UnusableImage(header.skip_reason)
    return _decode_jpeg(data) if header.format == "JPEG" else _decode_raster(data)
