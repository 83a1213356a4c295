"""The key of one file: its mean brightness in a grid of cells, which is nearly the same in a JPEG and its decoding."""

import numpy as np
from numba import njit
from PIL import ExifTags
from zlib_ng import zlib_ng

from mepesd_gui.checks.pixels.jpeg_chroma import BRIGHTNESS
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.pairs import GRID, PictureKey

_SMALLEST_SIDE = 64
_AC_WEIGHT = 0.125  # against a step of the DC: enough to order copies by their changes, too little to part them


def colours_of(samples: Samples) -> Array:
    """uint8, [row, column, channel]: grey, or R, G and B."""
    if samples.palette is not None:
        return samples.palette.take(samples.values[..., 0], axis=0, mode="clip")
    return samples.values[..., : 3 if samples.channels.startswith("RGB") else 1]


def orientation_of(file: ImageFile) -> int:
    """Without decoding the picture."""
    try:
        with opened(file.data) as image:
            orientation = image.getexif().get(ExifTags.Base.Orientation)
    except UnusableImage:  # broken metadata
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1


@njit(cache=True, nogil=True)
def _strip_sums(values: Array, edges: Array) -> Array:
    """From [row, number] to [strip, number]. Each strip runs from one edge to the next."""
    sums = np.zeros((len(edges) - 1, values.shape[1]), np.int32)
    for strip in range(len(sums)):
        total = sums[strip]
        for y in range(edges[strip], edges[strip + 1]):
            row = values[y]
            for x in range(len(row)):
                total[x] += row[x]
    return sums


def _cell_means(values: Array, blocks: tuple[int, int], block_side: int) -> Array:
    """From [row, column, channel] to [GRID, GRID, channel], over so many whole blocks down and across."""
    half = np.arange(GRID // 2 + 1)
    rows, columns = (block_side * np.r_[half * n // GRID, n - half[::-1] * n // GRID] for n in blocks)
    lines = np.ascontiguousarray(values).reshape(len(values), -1)
    lines.flags.writeable = False  # some are already, and one compiled version serves for both
    strips = _strip_sums(lines, rows).reshape(-1, *values.shape[1:])
    sums = np.add.reduceat(strips[:, : columns[-1]], columns[:-1], axis=1, dtype=np.int64)
    return sums / np.outer(np.diff(rows), np.diff(columns))[..., None]


def key_of(file: ImageFile) -> PictureKey | None:
    """None for a file that is damaged, tiny, or neither a JPEG nor lossless with eight bits."""
    width, height = file.header.width, file.header.height
    if min(width, height) < _SMALLEST_SIDE or file.damaged:
        return None
    blocks = height // 8, width // 8
    if jpeg := file.jpeg:
        stored, dc_step = jpeg.luminance.coefficients, float(jpeg.luminance.table[0, 0] / 8)
        if stored.shape[0] < blocks[0] or stored.shape[1] < blocks[1]:  # its first component is subsampled
            return None
        means = dc_step * _cell_means(stored.reshape(*stored.shape[:2], 64), blocks, 1)
        cells = np.stack([128 + means[..., 0], _AC_WEIGHT * means[..., 1:].sum(axis=2)])
        tables = stable_number([(each.coefficients.shape, each.table.tolist()) for each in jpeg.components])
        coding = orientation_of(file), f"{tables:x}", dc_step
    elif (samples := file.samples) and samples.values.dtype == np.uint8 and samples.channels[0] in "RLP":
        stored, (height, width) = samples.values, samples.values.shape[:2]
        # Alpha is summed too, which is quicker than stepping over it.
        means = _cell_means(stored if samples.palette is None else colours_of(samples), (height // 8, width // 8), 8)
        brightness = means[..., :3] @ BRIGHTNESS if means.shape[2] >= 3 else means[..., 0]
        cells, coding = np.stack([brightness, np.zeros_like(brightness)]), (1, "", 0.0)
    else:
        return None
    return PictureKey(width, height, *coding, zlib_ng.crc32(np.ascontiguousarray(stored).data), cells.astype("<f4"))
