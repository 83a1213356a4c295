"""Quantised DCT coefficients, and the transform between them and pixels."""

from dataclasses import dataclass

import numpy as np

from mepesd_gui.records.arrays import Array

# [frequency, position], of the orthonormal DCT-II. Importing scipy.fft for it would slow every start.
COSINES = np.cos(np.outer(np.arange(8), np.arange(1, 16, 2)) * np.pi / 16) / np.sqrt([[8]] + [[4]] * 7)
ZIGZAG = np.array(sorted(range(64), key=lambda at: (at // 8 + at % 8, at // 8 if (at // 8 + at % 8) % 2 else at % 8)))
BLOCK_BASIS = np.kron(COSINES, COSINES)  # [coefficient, pixel]


def blocks_to_plane(blocks: Array) -> Array:
    return blocks.transpose(0, 2, 1, 3).reshape(blocks.shape[0] * 8, blocks.shape[1] * 8)


def plane_to_blocks(plane: Array) -> Array:
    """The whole 8x8 blocks of a plane, as [block row, block column, 8, 8]."""
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    return plane[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8).transpose(0, 2, 1, 3)


def forward_dct(plane: Array) -> Array:
    blocks = plane_to_blocks(plane)
    return (blocks.reshape(-1, 64) @ BLOCK_BASIS.T.astype(plane.dtype)).reshape(blocks.shape)


@dataclass(frozen=True)
class Component:
    """One colour component of a JPEG."""

    coefficients: Array  # int16, [block row, block column, 8, 8]
    table: Array  # quantisation steps, [8, 8]

    @classmethod
    def compress(cls, plane: Array, table: Array) -> "Component":
        return cls(np.rint(forward_dct(plane.astype(np.float32) - 128) / table).astype(np.int16), table)

    def pixels(self, dtype: type = np.float32) -> Array:
        """Decompressed, neither rounded nor clipped."""
        values = (self.coefficients * self.table.astype(dtype)).reshape(-1, 64)
        return blocks_to_plane((values @ BLOCK_BASIS.astype(dtype)).reshape(self.coefficients.shape)) + 128

    def rounded_pixels(self) -> Array:
        return np.clip(np.rint(self.pixels()), 0, 255).astype(np.uint8)

    def nonzero_ac(self) -> int:
        return int(np.count_nonzero(self.coefficients) - np.count_nonzero(self.coefficients[..., 0, 0]))
