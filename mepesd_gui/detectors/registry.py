"""The one list of detectors."""

from mepesd_gui.detectors.checks.container import CONTAINER_CHECKS
from mepesd_gui.detectors.checks.jpeg import JPEG_CHECKS
from mepesd_gui.detectors.checks.pixels import PIXEL_CHECKS
from mepesd_gui.detectors.interface import Check, Detector

# Where two checks recover one payload, the earlier names it.
DETECTORS: tuple[Detector, ...] = (*JPEG_CHECKS, *PIXEL_CHECKS, *CONTAINER_CHECKS)

CHECKS = {each.name: each for each in DETECTORS if isinstance(each, Check)}
