"""What the second stage of analysis is told about each user."""

from dataclasses import dataclass

from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.provenance import Provenance


@dataclass(frozen=True)
class HeldImage:
    """One image file of one user, whether or not anything could be made of it."""

    id: int
    path: str
    sha256: str
    measurement: Measurement | None = None
    checks: CheckResults | None = None  # None if they never ran
    skip_reason: str = ""  # why there is no measurement

    @property
    def provenance(self) -> Provenance | None:
        return self.checks.provenance if self.checks else None

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def content(self) -> str:
        """The same for every file that shows the same picture."""
        return self.measurement.digest if self.measurement else self.sha256


ImagesByUser = dict[int, list[HeldImage]]
