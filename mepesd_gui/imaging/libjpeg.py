"""Call libjpeg through jpeglib. It is not thread-safe and can crash: use it only in a worker process."""

import locale
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_void_p, create_string_buffer
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array

JPEG_LIBRARY = "turbo210"  # unlike the default 6b, it reads arithmetic coding
_MOST_COMPONENTS = 4


class Outcome(NamedTuple):
    tables: Array | None  # one for each component; None if the reader gave up
    complaint: str  # its first warning and its error, in lower case


@contextmanager
def utf8_paths() -> Iterator[None]:
    """jpeglib passes UTF-8 to C's `fopen`, which on Windows expects the code page of the C locale."""
    before = locale.setlocale(locale.LC_CTYPE)
    if sys.platform == "win32":
        locale.setlocale(locale.LC_CTYPE, ".UTF8")
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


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
        with tempfile.TemporaryDirectory(prefix="mepesd-") as folder, utf8_paths():
            Path(folder, "image.jpg").write_bytes(data)
            yield str(Path(folder, "image.jpg"))


def read_coefficients(data: bytes, planes: Sequence[Array] = ()) -> Outcome:
    """Fill `planes`, which must have the frame's sizes. With none, only learn what libjpeg thinks of the file.

    `data` must hold no comments or application segments.
    This calls the C reader itself: jpeglib's wrapper leaves a second copy on disk, and prints to standard output.
    """
    import jpeglib
    from jpeglib._bind import CJpegLib

    if CJpegLib._lib is None or CJpegLib.version != JPEG_LIBRARY:
        jpeglib.version.set(JPEG_LIBRARY)
    tables, numbers = np.zeros((_MOST_COMPONENTS, 8, 8), np.uint16), np.zeros(_MOST_COMPONENTS, np.int16)
    arrays = (*planes, *[None] * (_MOST_COMPONENTS - len(planes)), tables, numbers)
    pointers = [None if each is None else each.ctypes.data_as(c_void_p) for each in arrays]
    with _readable_path(data) as path, _native_messages() as messages:
        library, name = CJpegLib.get(), path.encode()
        # The reader of coefficients crashes on a header that libjpeg refuses. The reader of markers does not.
        finished = library.read_jpeg_markers(name, create_string_buffer(1)) and library.read_jpeg_dct(name, *pointers)
        messages.seek(0)
        complaint = messages.read().decode(errors="replace").lower()
    if "not possible to open" in complaint:
        raise OSError(f"The JPEG reader cannot open a file in the temporary folder, {tempfile.gettempdir()}.")
    if "insufficient memory" in complaint:
        raise MemoryError
    return Outcome(tables[numbers % _MOST_COMPONENTS].astype(np.int32) if finished else None, complaint)
