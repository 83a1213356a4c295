"""The one list of statistics and second opinions."""

from mepesd_gui.statistics.colour_noise import ColourNoise
from mepesd_gui.statistics.exchange_rate import ExchangeRate
from mepesd_gui.statistics.filled_gaps import FilledGaps
from mepesd_gui.statistics.interface import Measure, SecondOpinion, Statistic
from mepesd_gui.statistics.learned.statistic import Learned
from mepesd_gui.statistics.second_opinions import Extractor, Residuals, Spam
from mepesd_gui.statistics.sign_test import SignTest
from mepesd_gui.statistics.traces.statistic import Traces
from mepesd_gui.statistics.weighted_stego import WeightedStego

MEASURES: tuple[Measure, ...] = (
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
)

STATISTICS = {each.name: each for each in MEASURES if isinstance(each, Statistic)}
SECOND_OPINIONS = {each.name: each for each in MEASURES if isinstance(each, SecondOpinion)}
