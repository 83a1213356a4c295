"""What it costs to import, seal and verify a case of many small files.

python -m benchmarks custody [FILES]
"""

import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from mepesd_gui.case.file import open_case
from mepesd_gui.imaging.encode import png_bytes
from mepesd_gui.records.importing import ImportSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody, people
from mepesd_gui.workflows.import_evidence import carry_out
from mepesd_gui.workflows.plan_import import plan_import

FILES_A_PERSON = 100


@contextmanager
def timed(label):
    started = time.process_time()
    yield
    print(f"{label}: {time.process_time() - started:.3f} CPU seconds", flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as folder:
        case, evidence = Path(folder, "case.mepesd"), Path(folder, "evidence.zip")
        image = png_bytes(Image.new("L", (8, 8)))
        with zipfile.ZipFile(evidence, "w") as archive:
            for number in range(count):
                archive.writestr(f"user-{number // FILES_A_PERSON}/{number}.png", image)
        with timed(f"Planning {count:,} files"):
            plan = plan_import(case, [evidence], ImportSettings(), Monitor())
        with timed("Importing them"):
            carry_out(case, plan, Monitor())
        with timed("Saving a note"):
            custody.annotate(case, "user-0", "", "a note")
        with timed("Merging two people"):
            people.merge(case, ["user-1"], "user-0")
        with timed("Checking the case file and every row"), open_case(case) as opened, opened.snapshot():
            assert not (opened.damage() or opened.audit_fault() or opened.seal_fault())
