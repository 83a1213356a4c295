"""The stored pixels or coefficients of one image: never resized, turned or colour-converted."""

import hashlib
from dataclasses import dataclass

import numpy as np

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.records.arrays import Array

# The luminance table of the JPEG standard's annex K, which libjpeg scales by quality.
_STANDARD_TABLE = np.array([
    16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55, 14, 13, 16, 24, 40, 57, 69, 56,
    14, 17, 22, 29, 51, 87, 80, 62, 18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92,
    49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99,
]).reshape(8, 8)  # fmt: skip


def scaled_table(base: Array, quality: int) -> Array:
    scale = 5000 // quality if quality < 50 else 200 - 2 * quality
    return np.clip((base * scale + 50) // 100, 1, 255)


def standard_table(quality: int) -> Array:
    return scaled_table(_STANDARD_TABLE, quality)


_LOG_TABLES = np.log([standard_table(quality) for quality in range(1, 101)])


def _digest(arrays: list[Array]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(str(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


@dataclass(frozen=True)
class Raster:
    """A lossless image."""

    planes: Array  # uint8, [1 or 3, height, width]
    alpha: Array | None = None  # uint8, [height, width]; None if it is the same everywhere
    palette: Array | None = None  # uint8, [index, RGB], if the one plane holds indices into it
    drawn: bool = False  # a drawing, or samples that are not 8-bit levels: no model of a photograph's noise fits it

    @property
    def domain(self) -> str:
        return "drawn" if self.drawn else "grey" if len(self.planes) == 1 else "colour"

    @property
    def shape(self) -> tuple[int, int]:
        return self.planes.shape[1], self.planes.shape[2]

    def main_plane(self) -> Array:
        """Grey or green: the plane that the single-channel networks look at."""
        return self.planes[len(self.planes) // 2]

    def digest(self) -> str:
        return _digest([*self.planes, *(each for each in (self.alpha, self.palette) if each is not None)])


@dataclass(frozen=True)
class Jpeg:
    components: tuple[Component, ...]  # luminance, then chrominance if there is any

    @property
    def domain(self) -> str:
        return "jpeg"

    @property
    def luminance(self) -> Component:
        return self.components[0]

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.luminance.coefficients.shape[:2]
        return rows * 8, columns * 8

    @property
    def quality(self) -> int:
        """The libjpeg quality whose table is nearest to this one."""
        return int(np.abs(_LOG_TABLES - np.log(self.luminance.table)).sum(axis=(1, 2)).argmin()) + 1

    def main_plane(self) -> Array:
        return self.luminance.rounded_pixels()

    def outline(self) -> str:
        """A digest of the blocks' brightness alone, which takes a hundredth of the time."""
        return _digest([self.luminance.coefficients[..., 0, 0]])

    def digest(self) -> str:
        return _digest(
            [array for part in self.components for array in (part.coefficients, part.table.astype(np.int32))]
        )


Picture = Raster | Jpeg
