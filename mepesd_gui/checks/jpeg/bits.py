"""Arrays of single bits, as bytes and as numbers."""

from typing import Literal

import numpy as np

from mepesd_gui.records.arrays import Array


def packed(bits: Array, first: Literal["little", "big"]) -> bytes:
    """`first` says which end of a byte comes first. A last part of a byte is filled with zeros."""
    return np.packbits(bits, bitorder=first).tobytes()


def little_endian(bits: Array) -> int:
    return int.from_bytes(packed(bits, "little"), "little")
