"""The ways in which tools share a byte among a pixel's bits, the most usual first."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.pixels.streams import DERIVED, Layout
from mepesd_gui.records.arrays import Array

_SHALLOW = (1, 2, 4, 3)  # depths that the eye does not see
_BITS_A_PIXEL = (8, 4, 7)  # where the channels have uneven shares: a byte, half of one, or an ASCII code


class Breadth(Enum):
    USUAL = auto()  # those of most programs
    COMMON = auto()
    SHALLOW = auto()  # every other choice among the low four bits
    DEEP = auto()  # more bits, or a single higher one


class Layouts(NamedTuple):
    each: tuple[Layout, ...]
    channels: str  # all that they read
    table: Array  # pairs for each layout: (shift, low first), (field count, inverted), then its fields
    pixel_bits: Array


def _with_depths(groups: Iterable[str], depths: Iterable[int]) -> list[Layout]:
    return [
        Layout(group, depth, low_first=low_first)
        for depth, group in product(depths, groups)
        for low_first in ((False, True) if 1 < depth < 8 else (False,))
    ]


def _listed(channels: str, breadth: Breadth) -> list[Layout]:
    colour, alpha = "RGB" in channels, "A" in channels
    whole = [channels] if len(channels) in (2, 4) and not colour and channels[0] != "P" else []
    whole += ["RGB", "BGR"] * colour + ["RGBA", "BGRA", "ARGB", "ABGR"] * (colour and alpha)
    single = sorted(channels, key=lambda each: each not in "PL")
    usual = _with_depths(whole + single, [1]) + _with_depths(whole[:3] or single, [2])
    if breadth is Breadth.USUAL:
        return usual
    common = usual + _with_depths(whole[:3] or single, [4, 3]) + _with_depths(single, [2, 8])
    if colour:
        common += [Layout("RGB", depths=(3, 3, 2)), Layout("RGB", 8), Layout("RGB", inverted=True)]
    if breadth is Breadth.COMMON:
        return common
    if breadth is Breadth.DEEP:
        rest = _with_depths(whole + single, [8, 5, 6, 7]) + [Layout(each, 8, inverted=True) for each in single]
        rest += [Layout(group, shift=shift) for shift in range(1, 8) for group in whole + single]
        rest += [Layout("d", 8), Layout("e", 8)] * colour
    else:
        rest = [Layout("a", 3, low_first=True)] * alpha + _with_depths("st" * colour, [1, 2])
        rest += [Layout(each, inverted=True) for each in whole + single] + _with_depths(whole + single, _SHALLOW)
        if colour:
            letters = "RGB" + "A" * alpha
            groups = ["".join(each) for size in (2, 3, 4) for each in permutations(letters, size)]
            shares = [each for each in product(_SHALLOW, repeat=3) if sum(each) in _BITS_A_PIXEL]
            rest += _with_depths(groups, _SHALLOW) + [
                Layout(group, low_first=low_first, depths=depths)
                for group in map("".join, permutations("RGB"))
                for depths in shares
                if group in whole or sorted(depths) == [2, 3, 3]
                for low_first in (False, True)
            ]
    return [each for each in rest if each not in common]


@cache
def layouts_of(channels: str, breadth: Breadth) -> Layouts:
    each = tuple(dict.fromkeys(_listed(channels, breadth)))
    read = channels + "".join(name for name in DERIVED if any(layout.channels == name for layout in each))
    table = np.zeros((len(each), 6, 2), np.int64)
    for rows, layout in zip(table, each, strict=True):
        fields = layout.fields(read)
        rows[: 2 + len(fields)] = (layout.shift, layout.low_first), (len(fields), layout.inverted), *fields
    return Layouts(each, read, table, np.array([layout.bits for layout in each]))
