"""What can be laid over a photo, and the words that say how to read it."""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.heat_maps import (
    CHANGES,
    COMPUTED,
    DIFFERENCE,
    ESTIMATED,
    GREY,
    NOT_EVIDENCE,
    RESIDUAL,
    HeatMap,
    Scale,
)
from mepesd_gui.records.inspection import PART_SIZE, Marks, Rectangle
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.words import counted

PHOTO, BITS = "photo", "bits"
OF_A_METHOD = (COMPUTED, ESTIMATED, DIFFERENCE)
COMPARED = {ESTIMATED: "Estimated by the network", COMPUTED: "Computed exactly (the papers' “true” map)"}
TITLES = {
    PHOTO: "The photo alone",
    COMPUTED: "Where data would go",
    ESTIMATED: "The network's estimate of that",
    DIFFERENCE: "The error of the estimate",
    CHANGES: "Where data really went (practice)",
    RESIDUAL: "The noise in the photo",
    BITS: "A bit plane",
}
CAPTIONS = {  # {} is the method
    COMPUTED: f"The colours show where {{}} would hide data in this photo. {NOT_EVIDENCE}",
    ESTIMATED: f"The colours show where a network expects {{}} to hide data in this photo. {NOT_EVIDENCE}",
    DIFFERENCE: (
        "The network expects more changes than {} would make in orange places, and fewer in blue ones. "
        "This is the network's error, and not hidden data."
    ),
    CHANGES: "The colours show what was really changed. Only a practice case knows the photo as it was before.",
    RESIDUAL: "This is what is left when the scene is filtered out.",
    BITS: "This is one bit of every pixel. A band of even noise in the lowest bit can be hidden data.",
}
COMPARED_CAPTION = (
    "Both maps show where {} would hide data in this photo. They do not show that any data is there: a clean photo "
    "gives the same maps."
)
_MARKED = Scale(((0, 0, 0, 110), (255, 0, 220, 255)))  # the rest is dimmed; photos seldom hold this magenta


def finding_layer(number: int) -> str:
    return f"finding {number}"


def finding_of(row: FileRow, layer: str) -> Finding | None:
    return next((each for number, each in enumerate(row.findings) if finding_layer(number) == layer), None)


def marks_overlay(marks: Marks, part: Rectangle | None) -> HeatMap:
    """The whole image in cells, or pixel by pixel one part and its neighbours, which the view may overlap."""
    if part is None:
        rows, columns = marks.cells.shape
        cells = marks.cells.astype(np.uint8)
        return HeatMap(cells, (0, 0, columns * marks.cell, rows * marks.cell), _MARKED)
    left, top = (max(start - PART_SIZE, 0) for start in part[:2])
    exact = np.unpackbits(marks.packed[top : part[1] + 2 * PART_SIZE], axis=1)[:, left : part[0] + 2 * PART_SIZE]
    return HeatMap(exact, (left, top, exact.shape[1], exact.shape[0]), _MARKED)


def ring(marks: Marks, size: tuple[int, int]) -> Rectangle | None:
    """Around marks that take up so little of the photo that they could be overlooked."""
    (left, top, width, height), gap = marks.bounds, max(size) // 100 + 1
    small = 10 * width * height < size[0] * size[1]
    return (left - gap, top - gap, width + 2 * gap, height + 2 * gap) if small else None


def marks_caption(marks: Marks, in_cells: bool) -> str:
    _, top, _, height = marks.bounds
    rows = f"row {top:,}" if height == 1 else f"rows {top:,} to {top + height - 1:,}"
    enlarged = " The marks are enlarged; zoom in for single pixels." if in_cells and marks.cell > 1 else ""
    return f"Marked in magenta: {counted(marks.count, 'pixel')}, in {rows}.{enlarged}"


def bit_overlay(channel: Array, bit: int, part: Rectangle) -> HeatMap:
    return HeatMap((channel >> bit & 1).astype(np.uint8), part, Scale(GREY))
