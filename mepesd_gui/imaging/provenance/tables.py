"""Recognise the luminance tables that encoders scale by quality."""

import hashlib

import numpy as np

from mepesd_gui.imaging.picture import scaled_table, standard_table
from mepesd_gui.records.arrays import Array

# Robidoux's table, which is mozjpeg's default.
_MOZJPEG_TABLE = np.array([
    16, 16, 16, 18, 25, 37, 56, 85, 16, 17, 20, 27, 34, 40, 53, 75, 16, 20, 24, 31, 43, 62, 91, 135,
    18, 27, 31, 40, 53, 74, 106, 156, 25, 34, 43, 53, 69, 94, 131, 189, 37, 40, 62, 74, 94, 124, 169, 238,
    56, 53, 91, 106, 131, 169, 226, 311, 85, 75, 135, 156, 189, 238, 311, 418,
]).reshape(8, 8)  # fmt: skip


def _key(table: Array) -> bytes:
    return np.minimum(table, 255).astype(np.uint8).tobytes()


_LIBJPEG = {_key(standard_table(quality)): quality for quality in range(2, 101)}
_MOZJPEG = {_key(scaled_table(_MOZJPEG_TABLE, quality)): quality for quality in range(5, 100)}  # the rest are flat


def table_name(table: Array) -> str:
    """Short, and the same in every release: case files and models store it."""
    return hashlib.sha256(table.astype("<i4").tobytes()).hexdigest()[:8]


def libjpeg_quality(table: Array) -> int | None:
    """None unless the table is exactly one of libjpeg's."""
    return _LIBJPEG.get(_key(table))


def mozjpeg_quality(table: Array) -> int | None:
    return _MOZJPEG.get(_key(table))
