"""The names of the hiding methods, and the families that verdicts speak of."""

from dataclasses import dataclass
from typing import NamedTuple, Self


@dataclass(frozen=True)
class Method:
    label: str
    unit: str
    jpeg: bool = False
    imitated: bool = False  # a real tool, whose changes the simulator only resembles

    def amount(self, payload: float) -> str:
        return f"{payload:.0%} of capacity" if self.unit == "capacity" else f"{payload:.2g} {self.unit}"


METHODS = {
    "s-uniward": Method("S-UNIWARD", "bpp"),
    "hugo": Method("HUGO-BD", "bpp"),
    "wow": Method("WOW", "bpp"),
    "hill": Method("HILL", "bpp"),
    "mipod": Method("MiPOD", "bpp"),
    "mg": Method("MG", "bpp"),
    "lsb-matching": Method("LSB matching", "bpp"),
    "lsb-replacement": Method("LSB replacement", "bpp"),
    "lsb-top": Method("LSB replacement from the top", "bpp"),
    "j-uniward": Method("J-UNIWARD", "bpnzAC", jpeg=True),
    "uerd": Method("UERD", "bpnzAC", jpeg=True),
    "nsf5": Method("nsF5", "bpnzAC", jpeg=True),
    "steghide": Method("Steghide", "capacity", jpeg=True, imitated=True),
    "outguess": Method("OutGuess", "capacity", jpeg=True, imitated=True),
}


class Target(NamedTuple):
    """One method at one payload."""

    method: str
    payload: float

    def __str__(self) -> str:
        return f"{self.method}@{self.payload}"

    @classmethod
    def parse(cls, text: str) -> Self:
        method, payload = text.split("@")
        return cls(method, float(payload))


@dataclass(frozen=True)
class Family:
    """Methods that leave alike traces, represented by one method at one payload."""

    method: str
    payload: float
    label: str
    # The multiples of the payload at which re-embedding is measured. No power is claimed above the largest.
    trained_steps: tuple[float, ...]  # by the trained detector, which is costly; none if it is blind to the family
    whole_file_steps: tuple[float, ...] = ()  # by the cheap statistics
    search: str = ""  # the slow check that finds all of its carriers, and so overrules the statistics

    @property
    def target(self) -> Target:
        return self.at(1)

    def at(self, multiple: float) -> Target:
        return Target(self.method, round(multiple * self.payload, 4))


_UP_TO_FULL = (0.25, 1.0, 2.0, 4.0)
ADAPTIVE = Family("s-uniward", 0.4, "adaptive (such as S-UNIWARD)", (1.0, 2.0))
LSB_MATCHING = Family("lsb-matching", 0.2, "LSB matching", (1.0, 2.0))
LSB_REPLACEMENT = Family("lsb-replacement", 0.1, "LSB replacement", (), _UP_TO_FULL)
ADAPTIVE_JPEG = Family("j-uniward", 0.4, "adaptive JPEG (such as J-UNIWARD)", (1.0, 2.0))
F5 = Family("nsf5", 0.2, "F5 and its kin", (1.0, 2.0))
STEGHIDE = Family("steghide", 0.25, "Steghide", (), _UP_TO_FULL, "steghide-seeds")
OUTGUESS = Family("outguess", 0.25, "OutGuess or JSteg", (), _UP_TO_FULL)

FAMILIES = {
    each.method: each for each in (ADAPTIVE, LSB_MATCHING, LSB_REPLACEMENT, ADAPTIVE_JPEG, F5, STEGHIDE, OUTGUESS)
}


def family_of(method: str) -> Family:
    if method in FAMILIES:
        return FAMILIES[method]
    return LSB_REPLACEMENT if method == "lsb-top" else ADAPTIVE_JPEG if METHODS[method].jpeg else ADAPTIVE
