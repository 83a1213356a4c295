"""Checks of a lossless file's samples."""

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.pixels.bit_streams import BitStreams
from mepesd_gui.checks.pixels.converted_jpeg import ConvertedJpeg
from mepesd_gui.checks.pixels.generator_prompt import GeneratorPrompt
from mepesd_gui.checks.pixels.gifshuffle import Gifshuffle
from mepesd_gui.checks.pixels.imgsteg import Imgsteg
from mepesd_gui.checks.pixels.opaque_alpha import OpaqueAlpha
from mepesd_gui.checks.pixels.openstego import OpenStego
from mepesd_gui.checks.pixels.pixeljihad import PixelJihad
from mepesd_gui.checks.pixels.silenteye import SilentEyeBmp
from mepesd_gui.checks.pixels.stegano import Stegano
from mepesd_gui.checks.pixels.steggy import Steggy
from mepesd_gui.checks.pixels.stego_lsb import StegoLsb
from mepesd_gui.checks.pixels.stegpy import Stegpy
from mepesd_gui.checks.pixels.stepic import Stepic
from mepesd_gui.checks.pixels.wbstego import WbStego

# Named tools come first, so that a payload is put down to its tool.
PIXEL_CHECKS: tuple[Check, ...] = (
    Stegano(),
    Steggy(),
    Stegpy(),
    OpenStego(),
    Stepic(),
    StegoLsb(),
    WbStego(),
    PixelJihad(),
    SilentEyeBmp(),
    Gifshuffle(),
    Imgsteg(),
    GeneratorPrompt(),
    BitStreams(),
    ConvertedJpeg(),
    OpaqueAlpha(),
)
