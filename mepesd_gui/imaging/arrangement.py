"""Name the order of a file's parts, which files of one writer share."""

from itertools import groupby, islice

from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.evidence import BARE
from mepesd_gui.records.layout import Layout

_TELLING_PARTS = 32
_DATA = "the picture's data"
_AS_LIBRARIES_WRITE = (  # a JPEG, a PNG and a BMP, when they are given nothing but pixels
    ["the start marker", "JFIF", "quantisation tables", "the frame header", "Huffman tables", _DATA, "the end marker"],
    ["the signature", "the IHDR chunk", _DATA, "the IEND chunk"],
    ["the header", _DATA],
)


def arrangement_of(layout: Layout) -> str:
    parts = [part for part, _ in islice(groupby(span.name for span in layout.spans), _TELLING_PARTS)]
    return BARE if parts in _AS_LIBRARIES_WRITE else f"{stable_number(parts):x}"
