"""Call libjpeg through jpeglib. It is not thread-safe and can crash: use it only in a worker process."""

import locale
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_char_p,
    c_int,
    c_uint,
    c_void_p,
    cast,
    create_string_buffer,
    memmove,
)
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from mepesd_gui.records.arrays import Array

JPEG_LIBRARY = "turbo210"  # unlike the default 6b, it reads arithmetic coding
_MOST_COMPONENTS = 4
# From jpeglib.h, unchanged since version 6b: the places of `mem` in the state, and of `access_virt_barray` in that.
_MEMORY_MANAGER, _ACCESS_BLOCKS = 1, 8
_STATE_BYTES = 4096  # several times what libjpeg's structures take
_Pointers = POINTER(c_void_p)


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


def _nameless_file() -> IO[bytes]:
    """On Linux it lies in memory."""
    if sys.platform == "linux":
        return os.fdopen(os.memfd_create("jpeg"), "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


@contextmanager
def _readable_path(data: bytes) -> Iterator[str]:
    """jpeglib reads only paths. Where the system allows, the file has no name, so even a kill leaves no copy."""
    if os.name == "posix":
        with _nameless_file() as nameless:
            with open(nameless.fileno(), "wb", closefd=False) as writer:
                writer.write(data)
            nameless.seek(0)
            yield f"/dev/fd/{nameless.fileno()}"
    else:
        with tempfile.TemporaryDirectory(prefix="mepesd-") as folder, utf8_paths():
            Path(folder, "image.jpg").write_bytes(data)
            yield str(Path(folder, "image.jpg"))


def _library() -> CDLL:
    import jpeglib
    from jpeglib._bind import CJpegLib

    if CJpegLib._lib is None or CJpegLib.version != JPEG_LIBRARY:
        jpeglib.version.set(JPEG_LIBRARY)
    return CJpegLib.get()


def _complaint(messages: IO[bytes]) -> str:
    messages.seek(0)
    complaint = messages.read().decode(errors="replace").lower()
    if "not possible to open" in complaint:
        raise OSError(f"The JPEG reader cannot open a file in the temporary folder, {tempfile.gettempdir()}.")
    if "insufficient memory" in complaint:
        raise MemoryError
    return complaint


def read_coefficients(data: bytes, planes: Sequence[Array] = ()) -> Outcome:
    """Fill `planes`, which must have the frame's sizes. With none, only learn what libjpeg thinks of the file.

    `data` must hold no comments or application segments.
    This calls the C reader itself: jpeglib's wrapper leaves a second copy on disk, and prints to standard output.
    """
    tables, numbers = np.zeros((_MOST_COMPONENTS, 8, 8), np.uint16), np.zeros(_MOST_COMPONENTS, np.int16)
    arrays = (*planes, *[None] * (_MOST_COMPONENTS - len(planes)), tables, numbers)
    pointers = [None if each is None else each.ctypes.data_as(c_void_p) for each in arrays]
    with _readable_path(data) as path, _native_messages() as messages:
        library, name = _library(), path.encode()
        # The reader of coefficients crashes on a header that libjpeg refuses. The reader of markers does not.
        finished = library.read_jpeg_markers(name, create_string_buffer(1)) and library.read_jpeg_dct(name, *pointers)
        complaint = _complaint(messages)
    return Outcome(tables[numbers % _MOST_COMPONENTS].astype(np.int32) if finished else None, complaint)


def can_read_by_rows() -> bool:
    """Windows' build does not export libjpeg's own functions."""
    return hasattr(_library(), "jpeg_read_coefficients")


def read_by_rows(data: bytes, planes: Sequence[Array]) -> str:
    """Fill `planes` in half the time, since jpeglib's reader makes a call for each coefficient. Returns the complaint.

    An error would end the process here, so `read_coefficients` must have accepted all of the file's headers.
    Faults in Huffman-coded data are only warnings.
    """
    library, state, errors = _library(), create_string_buffer(_STATE_BYTES), create_string_buffer(_STATE_BYTES)
    with _readable_path(data) as path, _native_messages() as messages:
        read_header = CFUNCTYPE(c_void_p, c_char_p, c_void_p, c_void_p, c_bool)(("_read_jpeg", library))
        if file := read_header(path.encode(), state, errors, True):
            stored = CFUNCTYPE(_Pointers, c_void_p)(("jpeg_read_coefficients", library))(state)
            manager = cast(cast(state, _Pointers)[_MEMORY_MANAGER], _Pointers)
            rows_of = CFUNCTYPE(_Pointers, c_void_p, c_void_p, c_uint, c_uint, c_int)(manager[_ACCESS_BLOCKS])
            for component, plane in enumerate(planes):
                start, size = plane.ctypes.data, plane.strides[0]
                for row in range(len(plane)):
                    memmove(start + row * size, rows_of(state, stored[component], row, 1, False)[0], size)
            library.jpeg_destroy_decompress(state)
            library.fclose(c_void_p(file))
        return _complaint(messages)
