"""What can be laid over a photo, and the words that say how to read it."""

import numpy as np

from mepesd_gui.gui.map_view import Overlay
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.inspection import DIVERGING, PART_SIZE, SEQUENTIAL, Inspection, Marks, Rectangle
from mepesd_gui.records.results import FileRow
from mepesd_gui.report.words import counted

PHOTO, EVIDENCE, RESIDUAL, CHANGES, BITS = "photo", "evidence", "residual", "changes", "bits"
MAP_TITLES = {
    "estimated": "Estimated map: where data WOULD go",
    "true": "Computed (“true”) map: where data WOULD go",
    "difference": "Estimated minus computed",
}
TITLES = {
    PHOTO: "The photo alone",
    EVIDENCE: "The detector's evidence",
    RESIDUAL: "Noise residual",
    CHANGES: "The actual changes (practice case)",
    BITS: "A bit plane",
}
CAPTIONS = {
    EVIDENCE: "Orange places speak for hidden data, and blue ones against. Clean photos show both: this is no proof.",
    RESIDUAL: "What is left when the scene is filtered out.",
    CHANGES: "Orange pixels were raised and blue ones lowered. Only a practice case knows the photo before hiding.",
    BITS: "One bit of every pixel. A band of even noise in the lowest bit can be hidden data.",
}
MAPS_CAPTION = (
    "These maps show where {} WOULD put data in this photo. They do not show that any is there: a clean photo "
    "gives the same maps."
)
_GREY = ((0, 0, 0), (255, 255, 255))
_MARKED = ((0, 0, 0, 110), (255, 0, 220, 255))  # the rest is dimmed; photos seldom hold this magenta
_SIGNED = ((*DIVERGING[0], 255), (*DIVERGING[1], 110), (128, 128, 128, 0), (*DIVERGING[3], 110), (*DIVERGING[4], 255))
_RESIDUAL_REACH = 4  # grey levels


def finding_layer(number: int) -> str:
    return f"finding {number}"


def finding_of(row: FileRow, layer: str) -> Finding | None:
    return next((each for number, each in enumerate(row.findings) if finding_layer(number) == layer), None)


def marks_overlay(marks: Marks, part: Rectangle | None) -> Overlay:
    """The whole image in cells, or pixel by pixel one part and its neighbours, which the view may overlap."""
    if part is None:
        rows, columns = marks.cells.shape
        cells = marks.cells.astype(np.uint8)
        return Overlay(cells, (0, 0, columns * marks.cell, rows * marks.cell), _MARKED, has_bar=False)
    left, top = (max(start - PART_SIZE, 0) for start in part[:2])
    exact = np.unpackbits(marks.packed[top : part[1] + 2 * PART_SIZE], axis=1)[:, left : part[0] + 2 * PART_SIZE]
    return Overlay(exact, (left, top, exact.shape[1], exact.shape[0]), _MARKED, has_bar=False)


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


def bit_overlay(channel: Array, bit: int, part: Rectangle) -> Overlay:
    return Overlay((channel >> bit & 1).astype(np.uint8), part, _GREY, has_bar=False, opaque=True)


def map_overlay(inspection: Inspection, name: str, part: Rectangle) -> Overlay | None:
    if (values := inspection.layers.get(name)) is None:
        return None
    top = inspection.map_top
    if name == RESIDUAL:
        return Overlay(values, part, _GREY, (-_RESIDUAL_REACH, _RESIDUAL_REACH), opaque=True)
    if name == "difference":
        return Overlay(values, part, DIVERGING, (-top / 2, top / 2))
    return (
        Overlay(values, part, SEQUENTIAL, (0, top)) if name in MAP_TITLES else Overlay(values, part, _SIGNED, (-1, 1))
    )
