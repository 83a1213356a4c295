"""Checks of the bytes around the picture."""

from mepesd_gui.checks.container.camouflage import Camouflage
from mepesd_gui.checks.container.every_byte import EveryByte
from mepesd_gui.checks.interface import Check

CONTAINER_CHECKS: tuple[Check, ...] = (Camouflage(), EveryByte())
