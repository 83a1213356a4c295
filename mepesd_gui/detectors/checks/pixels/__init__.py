"""Checks of a lossless file's samples."""

from mepesd_gui.detectors.checks.pixels.bit_streams import BitStreams
from mepesd_gui.detectors.checks.pixels.converted_jpeg import ConvertedJpeg
from mepesd_gui.detectors.checks.pixels.openstego import OpenStego
from mepesd_gui.detectors.checks.pixels.stegano import Stegano
from mepesd_gui.detectors.checks.pixels.steggy import Steggy
from mepesd_gui.detectors.checks.pixels.stego_lsb import StegoLsb
from mepesd_gui.detectors.checks.pixels.stegpy import Stegpy
from mepesd_gui.detectors.checks.pixels.stepic import Stepic
from mepesd_gui.detectors.checks.pixels.wbstego import WbStego
from mepesd_gui.detectors.interface import Check

# Named tools come first, so that a payload is put down to its tool.
PIXEL_CHECKS: tuple[Check, ...] = (
    Stegano(),
    Steggy(),
    Stegpy(),
    OpenStego(),
    Stepic(),
    StegoLsb(),
    WbStego(),
    BitStreams(),
    ConvertedJpeg(),
)
