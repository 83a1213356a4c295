"""Checks of a lossless file's samples."""

from mepesd_gui.detectors.interface import Check

PIXEL_CHECKS: tuple[Check, ...] = ()
