"""The names of the hiding methods, and the families that verdicts speak of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    label: str
    unit: str
    jpeg: bool = False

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
    "steghide": Method("Steghide", "capacity", jpeg=True),
    "outguess": Method("OutGuess", "capacity", jpeg=True),
}


@dataclass(frozen=True)
class Family:
    """Methods that leave alike traces, represented by one method at one payload."""

    method: str
    payload: float
    label: str
    structural: bool = False  # found by a test that needs no training

    @property
    def target(self) -> str:
        return f"{self.method}@{self.payload}"


_LOSSLESS = (
    Family("s-uniward", 0.4, "adaptive (such as S-UNIWARD)"),
    Family("lsb-matching", 0.2, "LSB matching"),
    Family("lsb-replacement", 0.1, "LSB replacement", structural=True),
)
# The first family of each domain is its reference embedding, and the last is its structural one.
FAMILIES = {
    "grey": _LOSSLESS,
    "colour": _LOSSLESS,
    "jpeg": (
        Family("j-uniward", 0.4, "adaptive JPEG (such as J-UNIWARD)"),
        Family("nsf5", 0.2, "F5 and its kin"),
        Family("steghide", 0.25, "Steghide"),
        Family("outguess", 0.25, "OutGuess or JSteg", structural=True),
    ),
}
FAMILY_LABELS = {family.method: family.label for families in FAMILIES.values() for family in families}
FAMILY_PAYLOADS = {family.method: family.payload for families in FAMILIES.values() for family in families}


def family_of(method: str) -> str:
    """The method that stands for this method's family."""
    if method in FAMILY_LABELS:
        return method
    return "lsb-replacement" if method == "lsb-top" else "j-uniward" if METHODS[method].jpeg else "s-uniward"
