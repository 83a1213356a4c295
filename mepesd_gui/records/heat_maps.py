"""Maps that are laid over a photo, and the rules for them that the window and the report share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.inspection import DIVERGING, SEQUENTIAL, Rectangle
from mepesd_gui.records.methods import ADAPTIVE, ADAPTIVE_JPEG, FAMILIES, METHODS, family_of

COMPUTED, ESTIMATED, DIFFERENCE = "true", "estimated", "difference"  # the maps of an adaptive method
CHANGES, RESIDUAL = "changes", "residual"
MAP_SIDE = 5120  # a larger photo is mapped a region at a time
NOT_EVIDENCE = "It does not show that any data is there: a clean photo gives the same map."

Stops = tuple[tuple[int, ...], ...]  # RGBA colours, evenly spread from a scale's low end to its high end
# The photo shows through where a value is near zero.
HEAT: Stops = tuple((*colour, alpha) for colour, alpha in zip(SEQUENTIAL, (0, 190, 220, 240, 255), strict=True))
SIGNED: Stops = tuple((*colour, alpha) for colour, alpha in zip(DIVERGING, (255, 190, 0, 190, 255), strict=True))
GREY: Stops = ((0, 0, 0, 255), (255, 255, 255, 255))


@dataclass(frozen=True)
class Scale:
    stops: Stops
    low: float = 0
    high: float = 1
    meaning: str = ""  # of a value, for the legend; empty if it needs none


@dataclass(frozen=True)
class HeatMap:
    values: Array  # upright, with one value for each square cell of pixels
    place: Rectangle  # the cells at the photo's edge may overhang it
    scale: Scale

    def at(self, row: int, column: int) -> float | None:
        left, top, width, height = self.place
        if not (0 <= row - top < height and 0 <= column - left < width):
            return None
        cell = width // self.values.shape[1]
        return float(self.values[(row - top) // cell, (column - left) // cell])


@dataclass(frozen=True)
class Inspection:
    maps: dict[str, HeatMap] = field(default_factory=dict)
    agreement: str = ""  # of the estimated map with the computed one, in words
    note: str = ""  # why a map is missing


def is_adaptive(method: str) -> bool:
    return method in METHODS and family_of(method) in (ADAPTIVE, ADAPTIVE_JPEG)


def why_no_map(findings: Iterable[Finding], family: str) -> str:
    """Empty unless what is known or suspected of a file speaks against a map of likely places."""
    if any(each.weight == Weight.TRACE for each in findings):
        return "No map is drawn, because an exact check found this file's trace, and a map would say nothing about it."
    if family and not is_adaptive(family):
        return (
            f"No map is drawn, because the suspected method ({FAMILIES[family].label}) "
            "does not choose its places by the picture's texture."
        )
    return ""
