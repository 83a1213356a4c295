"""The one list of detectors."""

from mepesd_gui.detectors.checks.container import CONTAINER_CHECKS
from mepesd_gui.detectors.checks.jpeg import JPEG_CHECKS
from mepesd_gui.detectors.checks.pixels import PIXEL_CHECKS
from mepesd_gui.detectors.colour_noise import ColourNoise
from mepesd_gui.detectors.exchange_rate import ExchangeRate
from mepesd_gui.detectors.filled_gaps import FilledGaps
from mepesd_gui.detectors.interface import Check, Detector, SecondOpinion, Statistic
from mepesd_gui.detectors.learned.statistic import Learned
from mepesd_gui.detectors.second_opinions import Extractor, Residuals, Spam
from mepesd_gui.detectors.sign_test import SignTest
from mepesd_gui.detectors.traces.statistic import Traces
from mepesd_gui.detectors.weighted_stego import WeightedStego

DETECTORS: tuple[Detector, ...] = (
    # Where two statistics speak, the earlier names the family: the later ones answer to other methods too.
    WeightedStego(),
    SignTest(),
    ExchangeRate(),
    ColourNoise(),
    FilledGaps(),
    Traces(),
    Learned(),
    Residuals(),
    Extractor(),
    Spam(),
    # Where two checks recover one payload, the earlier names it.
    *JPEG_CHECKS,
    *PIXEL_CHECKS,
    *CONTAINER_CHECKS,
)

STATISTICS = {each.name: each for each in DETECTORS if isinstance(each, Statistic)}
SECOND_OPINIONS = {each.name: each for each in DETECTORS if isinstance(each, SecondOpinion)}
CHECKS = {each.name: each for each in DETECTORS if isinstance(each, Check)}
