"""What the analyst chooses to put in a report."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReportOptions:
    images: bool = True
    payloads: bool = False  # the start of each exhibit's recovered data, as text or hex
    passphrases: bool = False
    blur: bool = False  # the pictures
    lab: str = ""
    logo: Path | None = None


@dataclass(frozen=True)
class EvidenceItem:
    """One folder, container or file that was imported. A report names it in place of its path."""

    number: int  # in the order of import
    root: Path
    files: int
    label: str = ""  # the lab's own number for it

    @property
    def name(self) -> str:
        return f"Item {self.label or self.number}"
