"""Decode the usual kinds of PNG from the one inflation that also checks their stream.

Pillow says neither where the stream ends nor what follows the last row, so with it every file is inflated twice.
"""

import struct
from itertools import groupby

import numpy as np

from mepesd_gui.imaging.png_stream import PngRows, chunks, read_rows
from mepesd_gui.imaging.samples import Samples, with_palette
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_CHANNELS = {0: "L", 2: "RGB", 3: "P", 4: "LA", 6: "RGBA"}  # by colour type
_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
_STRETCH = 96  # bytes: whole pixels of every kind
_BATCH = 1 << 17  # bytes that are unfiltered at once
_LONGEST_PALETTE = 768


@njit(cache=True, nogil=True)
def _undo_paeth(stored: Array, above: Array, row: Array, step: np.uint64) -> None:
    """After the first pixel. A stretch that only repeats the row above, as most of a screenshot does, is copied."""
    for first in range(step, np.uint64(len(row)), np.uint64(_STRETCH)):
        stretch, differs = range(first, min(first + np.uint64(_STRETCH), np.uint64(len(row)))), np.uint8(0)
        for at in range(first - step, first):
            differs |= row[at] ^ above[at]
        if not differs:
            for at in stretch:
                differs |= stored[at]
                row[at] = above[at]
        if differs:
            for at in stretch:
                left, up, corner = np.int64(row[at - step]), np.int64(above[at]), np.int64(above[at - step])
                from_left, from_up, from_corner = abs(up - corner), abs(left - corner), abs(left + up - 2 * corner)
                nearer = up if from_up <= from_corner else corner
                row[at] = stored[at] + (left if from_left <= min(from_up, from_corner) else nearer)


@njit(cache=True, nogil=True)
def _unfilter(lines: Array, rows: Array, step: np.uint64) -> bool:
    """Fill rows[1:] from `lines`, each a filter's number and a row's bytes (PNG, section 9). False at a wrong number.

    rows[0] is the row above them, and a pixel has `step` bytes.
    """
    size = np.uint64(rows.shape[1])
    for line in range(len(lines)):
        kind, stored, above, row = lines[line, 0], lines[line, 1:], rows[line], rows[line + 1]
        if kind > _PAETH:
            return False
        weight = 2 if kind in (_UP, _PAETH) else 1 if kind == _AVERAGE else 0  # of the byte above, in halves
        for at in range(size if kind in (_NONE, _UP) else step):
            row[at] = stored[at] + (weight * above[at] >> 1)
        if kind == _SUB:
            for at in range(step, size):
                row[at] = stored[at] + row[at - step]
        elif kind == _AVERAGE:
            for at in range(step, size):
                row[at] = stored[at] + (np.int64(row[at - step]) + above[at] >> 1)
        elif kind == _PAETH:
            _undo_paeth(stored, above, row, step)
    return True


class _Rows:
    """Takes the inflated stream piece by piece, so that a huge picture is held once."""

    def __init__(self, height: int, width: int, channels: int) -> None:
        self._rows = np.empty((1 + height, width * channels), np.uint8)
        self._rows[0] = 0
        self._step, self._done, self._waiting, self.sound = np.uint64(channels), 0, bytearray(), True
        self.values = self._rows[1:].reshape(height, width, channels)

    def add(self, piece: memoryview) -> None:
        self._waiting += piece
        count = len(self._waiting) // (size := 1 + self._rows.shape[1])
        if count and (len(self._waiting) >= _BATCH or self._done + count == len(self.values)):
            lines = np.frombuffer(self._waiting, np.uint8, count * size).reshape(count, size)
            self.sound &= _unfilter(lines, self._rows[self._done :], self._step)
            self._done, self._waiting = self._done + count, self._waiting[count * size :]


def read_png(data: bytes) -> tuple[PngRows, Samples | None]:
    """The header must have been accepted. There are no samples of an odd or damaged file, which is left to Pillow."""
    found = list(chunks(data))
    names = [each.name for each in found]
    if names[0] != b"IHDR" or names.count(b"IHDR") > 1 or b"acTL" in names or names[-1] != b"IEND":
        return read_rows(data, found), None
    width, height, depth, colour, interlaced = struct.unpack_from(">IIBB2xB", found[0].body(data))
    channels, runs = _CHANNELS[colour], [name for name, _ in groupby(names)]
    if depth != 8 or interlaced or runs.count(b"IDAT") != 1:
        return read_rows(data, found), None
    palette = None
    if channels == "P":
        stored = [each.body(data) for each in found[: names.index(b"IDAT")] if each.name == b"PLTE"]
        if len(stored) != 1 or len(stored[0]) not in range(3, _LONGEST_PALETTE + 1, 3):
            return read_rows(data, found), None
        palette = np.array(stored[0]).reshape(-1, 3)
    rows = _Rows(height, width, len(channels))
    stream = read_rows(data, found, rows.add)
    return stream, with_palette(rows.values, channels, palette) if rows.sound and not stream.damage else None
