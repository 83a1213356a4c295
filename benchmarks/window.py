"""Time the window on a case of 100,000 files, and look for stalls of its event loop.

    QT_QPA_PLATFORM=offscreen python -m benchmarks window [FOLDER]

The files are copies of 1,000 small JPEGs, with made-up results. One person holds 20,000 of them. FOLDER keeps the case
for the next run. Each figure is given by the clock, and as CPU time, which other work on the machine does not distort.
"""

import gc
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, replace
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.checks.running import check_pass
from mepesd_gui.gui import app
from mepesd_gui.imaging.encode import jpeg_bytes
from mepesd_gui.records.evidence import Header, Place
from mepesd_gui.records.findings import CheckResults, Finding
from mepesd_gui.records.importing import PlannedFile
from mepesd_gui.records.results import CLEAN, CONFIRMED, INCONCLUSIVE, NOTHING_FOUND, FileResult, Outcome, UserResult

FILES, DISTINCT, PEOPLE, BIGGEST, SIDE = 100_000, 1000, 1000, 20_000, 256
TYPED = [word[:end] for word in ("user-71", "photo-999", "jsteg") for end in (*range(1, len(word) + 1), 0)]
_SHOW_WINDOW = """
import time
from PySide6.QtCore import QTimer
from mepesd_gui.gui import app
application = app.application()
QTimer.singleShot(0, lambda: (print(time.process_time(), flush=True), application.quit()))
app.run(None)
"""


def build(path):
    rng, evidence, images = np.random.default_rng(0), path.with_name("evidence"), []
    evidence.mkdir()
    for number in range(DISTINCT):
        blotches = Image.fromarray(rng.integers(256, size=(32, 32, 3), dtype=np.uint8))
        (evidence / f"{number}.jpg").write_bytes(data := jpeg_bytes(blotches.resize((SIDE, SIDE)), 80))
        images.append((Place(evidence, f"{number}.jpg"), len(data), hashlib.sha256(data).hexdigest()))
    create_case(path)
    with open_case(path, write=True) as case, case.transaction():
        import_id, run_id = case.holdings.start_import("copies"), case.results.start_run("cpu", {}, {})
        people, results = [case.holdings.user_for(f"user-{number}") for number in range(PEOPLE)], {}
        found = CheckResults((Finding("jsteg", "a made-up finding", payload=b"text", payload_kind="txt"),))
        case.checks.add(check_pass(False, ()), images[0][2], run_id, found)
        for number, score in enumerate(rng.normal(size=FILES).tolist()):
            (place, size, sha256), owner = images[number % DISTINCT], 0 if number < BIGGEST else number % PEOPLE
            file = PlannedFile(place, f"user-{owner}/DCIM/photo-{number}.jpg", None)
            case.add_file(people[owner], file, size, sha256, Header("JPEG", SIDE, SIDE), import_id)
            status = NOTHING_FOUND if number % DISTINCT else CONFIRMED
            results[number + 1] = FileResult(status, score, dict.fromkeys(("j-uniward", "nsf5", "steghide"), score))
        verdicts = {each: UserResult(INCONCLUSIVE, 1 / each, 100, "made up", checks=CLEAN) for each in people}
        case.results.replace_verdicts(verdicts, results, "")
        case.set_detail("outcome", asdict(Outcome(run_id, 4.0, 0.05, 0, None)))


def watch(finished, each_tick=lambda tick: None):
    """Runs the event loop, and returns its longest stall."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [(time.perf_counter(), time.thread_time())]

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        loop.quit() if finished(len(ticks)) else each_tick(len(ticks))

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    clock, cpu = 1000 * np.diff(ticks, axis=0).max(axis=0)
    return f"{clock:.0f} ms ({cpu:.0f} ms of the window's CPU)"


def timed(name, start, finished):
    clock, cpu = time.perf_counter(), time.process_time()
    start()
    watch(lambda _: finished())
    print(f"{name}: {time.perf_counter() - clock:.2f} s ({time.process_time() - cpu:.2f} s of CPU)", flush=True)


def browse(window, when):
    files, gallery, typed = window.panels["Files"], window.panels["Person"].gallery, cycle(TYPED)

    def scroll(name, view, step):
        bar = view.verticalScrollBar()

        def move(tick):  # steadily, with a leap now and then
            bar.setValue((bar.value() + (step if tick % 50 else bar.maximum() // 3)) % (bar.maximum() + 1))

        print(f"Longest stall, scrolling {name}{when}:", watch(lambda tick: tick > 300, move), flush=True)

    window.show_panel("Files")
    watch(lambda _: len(files.files.ids) == FILES)
    scroll("the files", files.table, 3)
    stall = watch(lambda tick: tick > 20 * len(TYPED), lambda tick: tick % 20 or files.filter.setText(next(typed)))
    print(f"Longest stall, filtering the files{when}:", stall, flush=True)
    files.filter.clear()
    window.show_panel("Person")
    window.session.select_user(window.session.overview.rows[0])
    watch(lambda _: len(gallery.files.ids) >= BIGGEST)
    scroll("the gallery", gallery, 1)


def main(folder):
    os.environ["MEPESD_DATA"], path = str(folder), folder / "large.mepesd"
    if not path.exists():
        build(path)
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", _SHOW_WINDOW], stdout=subprocess.PIPE) as process:
        cpu = float(process.stdout.readline())
        print(f"The window is on screen: {time.perf_counter() - started:.2f} s ({cpu:.2f} s of CPU)")
    app.application()
    window = app.MainWindow()
    window.resize(1280, 720)
    window.show()
    gc.freeze()  # as the application does
    session, stages = window.session, []
    timed("The case opens", lambda: session.open(path), lambda: session.file)
    timed("The Files tab opens", lambda: window.show_panel("Files"), lambda: window.panels["Files"].files.ids)
    browse(window, "")
    session.progressed.connect(lambda progress: stages.append(progress.done))
    window.commands.analysis.analyse(replace(session.settings, workers=1))
    watch(lambda _: any(stages) or not session.busy)
    browse(window, ", during an analysis")
    assert session.busy, "the analysis ended too soon; run again with a new folder"
    app.destroy(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
