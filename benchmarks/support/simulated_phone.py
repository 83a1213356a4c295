"""One phone of 20,000 files from the corpus, and how soon its carriers show. `python -m benchmarks pace` runs it."""

import re
import shutil
import sys
import time
from contextlib import suppress
from itertools import cycle, islice

import psutil

from benchmarks.support.whole_case import mepesd
from mepesd_gui.case.file import open_case
from mepesd_gui.records.file_query import FileQuery
from mepesd_gui.records.results import CONFIRMED

FILES, ORIGINALS = 20_000, 2000
CARRIERS = (  # of real tools, with the folder that each is put in
    *((name, "WhatsApp") for name in ("steghide-text.jpg", "steghide-file.jpg", "outguess-text.jpg")),
    *((name, "WhatsApp") for name in ("stegosuite-jpg-text.jpg", "f5stegojs-text.jpg")),
    *((f"{tool}-text.png", "Screenshots") for tool in ("stegano", "stepic", "stego-lsb", "stegpy-png", "steggy")),
)
_LEFT = re.compile(r"(\d+) (min|s) left")


def _numbered(data, number):
    """A comment after the first segment makes a photo that is used twice a file of its own."""
    end = 4 + int.from_bytes(data[4:6])
    return data[:end] + b"\xff\xfe\0\x08" + b"%06d" % number + data[end:]


def build(corpus, data, work):
    """Returns the imported case."""
    phone, case = work / "evidence" / "owner", work / "phone.mepesd"
    if not phone.exists():
        cameras = sorted((*corpus.glob("sources/*/camera-*/*"), *corpus.glob("fit/camera-*/*")))
        (phone / "DCIM").mkdir(parents=True)
        for number, path in enumerate(islice(cycle(cameras), ORIGINALS)):
            (phone / "DCIM" / f"{number}.jpg").write_bytes(_numbered(path.read_bytes(), number))
        rest = [(data / "carriers" / name, folder) for name, folder in CARRIERS]
        rest += [(path, "WhatsApp") for path in sorted(corpus.glob("messengers/*/*"))]
        rest += [(path, "Screenshots") for path in sorted(corpus.glob("fit/screenshot-*/*"))]
        for kind in ("app", "icons", "game", "web"):
            rest += [(path, f"apps/{path.parent.name}") for path in sorted(corpus.glob(f"fit/{kind}-*/*"))]
        for path, folder in rest[: FILES - ORIGINALS]:
            (phone / folder).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, phone / folder / path.name)
    case.unlink(missing_ok=True)
    mepesd("import", case, phone.parent)
    return case


def _confirmed(case):
    with open_case(case) as opened, opened.snapshot():
        ids, _ = opened.index.select(FileQuery(subset=CONFIRMED))
        return [file.path for file in opened.files_with(ids)]


def follow(case):
    log, started, shown, estimates, peak = case.with_suffix(".log"), time.monotonic(), {}, [], 0
    with log.open("w") as written, log.open() as progress:
        process = psutil.Popen([sys.executable, "-m", "mepesd_gui", "analyse", case], stdout=written, stderr=written)
        while process.poll() is None:
            time.sleep(1)
            now = time.monotonic() - started
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            shown = dict.fromkeys(_confirmed(case), now) | shown
            estimates += [(now, int(n) * (60 if unit == "min" else 1)) for n, unit in _LEFT.findall(progress.read())]
    assert process.returncode == 0, log.read_text()
    total = time.monotonic() - started
    ratios = [left / (total - at) for at, left in estimates if 0.1 < at / total < 0.95]
    print(f"The phone took {total:.0f} s and {peak / 1e9:.2f} GB.")
    print(
        *(f"{path} showed after {at:.0f} s" for path, at in sorted(shown.items(), key=lambda each: each[1])), sep="\n"
    )
    print(f"After the first tenth, the estimate was {min(ratios):.2f} to {max(ratios):.2f} times the time left.")
