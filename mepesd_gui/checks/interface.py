"""What every exact check offers. The list of them is in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding


class Check(ABC):
    """Looks for an exact trace in one file, and reports only what validates. It keeps nothing between files."""

    name: str  # in JSON and in the case file, so it never changes
    label: str  # what it looks for, for the analyst
    version = 1  # raise it when a change alters results, so that stored ones are made again
    slow = False  # a search of seconds a file: it runs on the likeliest files, or on all with --deep

    @abstractmethod
    def applies_to(self, file: ImageFile) -> bool:
        """Quick. It may be asked about any bytes at all."""

    @abstractmethod
    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        """`passphrases` starts with the empty one."""

    def locate(self, file: ImageFile, finding: Finding) -> Array | None:
        """The pixels that hold what was found, as booleans in the stored position; None if that cannot be drawn."""
        return None
