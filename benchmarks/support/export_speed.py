"""Time `export` on two cases, one of which holds ten times the copies of the same carriers."""

import io
import os
import tarfile
from pathlib import Path

from mepesd_gui.evidence.reader_process import stop_reader
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.hand_over import hand_over
from mepesd_gui.workflows.ranking import overview
from tests.support.importing import add, packed
from tests.support.samples import encoded, photo

COPIES = 10  # of each carrier, in each archive of the smaller case
_CARRIERS, _ARCHIVES, _REPEATS = 2, 30, 3  # more archives than the reader keeps open


def copied_case(folder: Path, copies: int) -> Path:
    """Each person holds one compressed archive, with so many copies of every carrier."""
    hidden = packed({"plan.txt": b"the plan"})
    carriers = [encoded(photo(number, (128, 128), "RGB"), "JPEG") + hidden for number in range(_CARRIERS)]
    for person in range(_ARCHIVES):
        (home := folder / "evidence" / f"person-{person}").mkdir(parents=True)
        with tarfile.open(home / "photos.tar.gz", "w:gz") as archive:
            for number, data in enumerate(carriers * copies):
                member = tarfile.TarInfo(f"{number}.jpg")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    add(case := folder / "case.mepesd", folder / "evidence")
    analyse(case, AnalysisSettings(device="cpu", workers=1, searches=0), Monitor())
    assert overview(case).confirmed == _ARCHIVES * _CARRIERS * copies
    return case


def _cpu_seconds() -> float:
    """With those of the process that reads archives, which are counted once it has ended."""
    stop_reader()
    return sum(os.times()[:4])


def _seconds(case: Path) -> float:
    """The least of a few."""
    times = []
    for repeat in range(_REPEATS):
        started = _cpu_seconds()
        hand_over(case, case.with_name(f"export-{repeat}"), Monitor())
        times.append(_cpu_seconds() - started)
    return min(times)


def export_seconds(folder: Path) -> tuple[float, float]:
    """CPU seconds for 600 confirmed files and for 6,000. `folder` is an empty place to work in."""
    smaller, larger = (_seconds(copied_case(folder / f"copies-{each}", each)) for each in (COPIES, 10 * COPIES))
    return smaller, larger
