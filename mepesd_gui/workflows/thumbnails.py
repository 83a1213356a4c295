"""Small pictures for the gallery. This runs in a worker."""

from mepesd_gui.evidence.reading import read_original
from mepesd_gui.imaging import display
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile


def thumbnail(file: EvidenceFile, size: int) -> Array:
    return display.thumbnail(read_original([file]), size)
