"""What the analyst chooses to put in a report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReportOptions:
    images: bool = True
    payloads: bool = False  # the start of each exhibit's recovered data, as text or hex
    passphrases: bool = False
