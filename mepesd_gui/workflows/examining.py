"""What a worker does with one file: the statistics and the exact checks, on one decoding.

The command imports this module too, so what only a worker needs is imported where it is used.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import CheckResults
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.pairs import Difference, PictureKey
from mepesd_gui.statistics.measure import Request, measure_file


@dataclass(frozen=True)
class Examination:
    """Each part is None if it was not asked for."""

    measurement: Measurement | None = None
    skip_reason: str | None = None  # why there is no measurement, though one was asked for
    checks: CheckResults | None = None
    keyed: bool = False  # whether a key was asked for, since some files can have none
    key: PictureKey | None = None


def examine(
    data: bytes, request: Request, measured: bool, passphrases: Sequence[str] | None, keyed: bool = False
) -> Examination:
    """Decode a file once, for its first pass if `measured`, and for the quick checks unless `passphrases` is None."""
    from mepesd_gui.checks.pairs.key import key_of

    file = ImageFile(data)
    checks = None if passphrases is None else run_checks(file, passphrases)
    key = key_of(file) if keyed else None
    if not measured or file.picture is None:
        return Examination(None, file.skip_reason if measured else None, checks, keyed, key)
    return Examination(measure_file(file, request), None, checks, keyed, key)


def compare_files(data: bytes, _: Request, other: bytes) -> Difference | None:
    from mepesd_gui.checks.pairs.comparing import compare

    return compare(ImageFile(data), ImageFile(other))


def search(data: bytes, _: Request) -> Examination:
    """The slow checks."""
    return Examination(checks=run_checks(ImageFile(data), slow=True))
