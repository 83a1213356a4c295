"""What the second opinions give. They compare images only within one domain."""

from dataclasses import dataclass

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS


@dataclass(frozen=True)
class Votes:
    """Of one user's images, and of other users' images."""

    own: Array
    others: Array
    domain: str = ""  # empty if none of the user's images can vote
    backbone: str = ""  # in words

    @property
    def title(self) -> str:
        if not self.domain:
            return "No Gaussian votes"
        return f"Gaussian votes of {DOMAINS[self.domain].label}, by {self.backbone}"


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
