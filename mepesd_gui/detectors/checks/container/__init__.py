"""Checks of the bytes around the picture."""

from mepesd_gui.detectors.checks.container.camouflage import Camouflage
from mepesd_gui.detectors.checks.container.every_byte import EveryByte
from mepesd_gui.detectors.interface import Check

CONTAINER_CHECKS: tuple[Check, ...] = (Camouflage(), EveryByte())
