"""Checks of the tools that work on JPEG coefficients. Steghide's also cover BMP."""

from mepesd_gui.detectors.checks.jpeg.f5 import F5, StegosuiteSeeds
from mepesd_gui.detectors.checks.jpeg.jsteg import ClassicJsteg, GoJsteg
from mepesd_gui.detectors.checks.jpeg.outguess import OutGuess
from mepesd_gui.detectors.checks.jpeg.steghide import Steghide, SteghideSeeds
from mepesd_gui.detectors.checks.jpeg.stegpy import StegpyJpeg
from mepesd_gui.detectors.interface import Check

JPEG_CHECKS: tuple[Check, ...] = (
    Steghide(),
    SteghideSeeds(),
    OutGuess(),
    GoJsteg(),
    ClassicJsteg(),
    StegpyJpeg(),
    F5(),
    StegosuiteSeeds(),
)
