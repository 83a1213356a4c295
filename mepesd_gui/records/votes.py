"""What the second opinions give. They compare images only within one domain."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS

MOST_VOTES = 1000  # one for each of the extractor's features


class Abstention(StrEnum):
    """Why a person's votes would mislead, as the end of a sentence."""

    NOT_ANALYSED = "the case has not been analysed yet"
    FEW_PHOTOS = "this person has too few photos of one kind that the statistics can read"
    NO_PEERS = "too few other people in the case have photos of a like source, to show what clean ones get"
    BLIND = "the vote cannot judge this source. Test data hidden in such photos changes their votes too little"
    UNLIKE = "this person's photos are too unlike the other people's for their votes to be compared"


def _none() -> Array:
    return np.zeros(0)


@dataclass(frozen=True)
class Votes:
    """The votes of each image, from 0 to MOST_VOTES, calibrated on people with a like source."""

    own: Array = field(default_factory=_none)
    others: Array = field(default_factory=_none)
    re_embedded: Array = field(default_factory=_none)  # the same images as `own`, with test data hidden in them
    domain: str = ""
    peers: int = 0  # the people behind `others`
    left_out: int = 0  # images of the person's sample that are too unlike the others to get a vote
    abstention: Abstention | None = None  # then there are no votes

    @property
    def title(self) -> str:
        return f"Gaussian votes of {DOMAINS[self.domain].label}" if self.domain else "Gaussian votes"


@dataclass(frozen=True)
class Scope:
    """Which images a ranking compares. All empty for the default ranking, whose p-values cover every domain."""

    domain: str = ""
    present: tuple[str, ...] = ()  # the domains that could be ranked
    backbone: str = ""  # of the extractor, in words

    @property
    def sentence(self) -> str:
        if not self.domain:
            return ""
        text = f"This ranking compares {DOMAINS[self.domain].label}{f', by {self.backbone}' if self.backbone else ''}."
        others = " and ".join(DOMAINS[name].label for name in self.present if name != self.domain)
        return f"{text} The case also holds {others}, which are ranked apart." if others else text
