"""The one list of second opinions."""

from mepesd_gui.papers.interface import SecondOpinion
from mepesd_gui.papers.progonov.second_opinion import Spam
from mepesd_gui.papers.zhong.second_opinions import Extractor, Residuals

SECOND_OPINIONS: dict[str, SecondOpinion] = {each.name: each for each in (Residuals(), Extractor(), Spam())}
