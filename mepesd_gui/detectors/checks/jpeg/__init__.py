"""Checks of the tools that work on JPEG coefficients."""

from mepesd_gui.detectors.interface import Check

JPEG_CHECKS: tuple[Check, ...] = ()
