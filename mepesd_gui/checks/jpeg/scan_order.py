"""Coefficients in the order in which an encoder meets them: one minimum coded unit (MCU) after another."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.checks.jpeg.layout import frame_of
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import PROGRESSIVE_FRAMES
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

NATURAL = np.arange(64)
_MOST_SIDE = 65500  # libjpeg's limit


@njit(cache=True, nogil=True)
def _gather(planes: tuple[Array, ...], sampling: Array, order: Array, skipped: tuple[int, int], values: Array) -> int:
    count = 0
    for unit_row in range(-(-planes[0].shape[0] // sampling[0, 0])):
        for unit_column in range(-(-planes[0].shape[1] // sampling[0, 1])):
            for component in range(len(sampling)):
                plane, down, across = planes[component], sampling[component, 0], sampling[component, 1]
                for row in range(unit_row * down, min((unit_row + 1) * down, plane.shape[0])):
                    for column in range(unit_column * across, min((unit_column + 1) * across, plane.shape[1])):
                        if count + len(order) > len(values):
                            return count
                        for frequency in order:
                            values[count] = value = plane[row, column, frequency]
                            count += (value < skipped[0]) | (value > skipped[1])
    return count


def _sampling(file: ImageFile) -> list[tuple[int, int]]:
    """The blocks down and across that each component has in an MCU."""
    frame = frame_of(file.data)
    factors = frame.body[7::3] if frame else b""
    return [(each & 15, each >> 4) for each in factors] if len(factors) > 1 else [(1, 1)]


@dataclass(frozen=True)
class Walk:
    """The coefficients that one tool uses."""

    order: Array  # within a block
    skipped: range = range(0)  # values that it leaves alone
    components: int = 3

    def values(self, file: ImageFile, most: int | None = None) -> Array:
        """All of them, or at least the first `most`."""
        if file.jpeg is None:
            return np.empty(0, np.int16)
        planes = [part.coefficients.reshape(*part.coefficients.shape[:2], 64) for part in file.jpeg.components]
        sampling = np.array(_sampling(file)[: min(self.components, len(planes))]).clip(1)
        total = sum(plane.size for plane in planes)
        values = np.empty(min(total, total if most is None else most) + 64, np.int16)
        skipped = self.skipped.start, self.skipped.stop - 1
        return values[: _gather(tuple((planes * 3)[:3]), sampling, self.order, skipped, values)]


def with_whole_units(file: ImageFile) -> ImageFile:
    """The same file, with the blocks past its edges that fill the last MCUs. Decoders drop them; some tools use them.

    Rounding up the size in the frame's header changes no coded data, and makes those blocks part of the picture.
    A progressive file stores none of them, and a larger size would garble it.
    """
    frame = frame_of(file.data)
    if frame is None or len(frame.body) < 6 or frame.marker in PROGRESSIVE_FRAMES:
        return file
    units = [max(1, *factors) for factors in zip(*_sampling(file), strict=True)]
    blocks = [-(-int.from_bytes(frame.body[at : at + 2]) // 8) for at in (1, 3)]
    whole = [-(-count // unit) * unit for count, unit in zip(blocks, units, strict=True)]
    if whole == blocks or 8 * max(whole) > _MOST_SIDE:
        return file
    size = b"".join((8 * count).to_bytes(2) for count in whole)
    return ImageFile(file.data[: frame.start + 1] + size + file.data[frame.start + 5 :])
