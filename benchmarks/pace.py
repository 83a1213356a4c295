"""Time whole commands beside their baselines, in CPU seconds of all processes together.

    python -m benchmarks pace CORPUS DATA WORK [--rows NAME...] [--earlier CHECKOUT]

CORPUS is what `python -m benchmarks corpus` builds, and DATA holds the public image sets. The times include the import,
the calibration and the verdicts, but no key search. The row `grey` needs `pip install --no-deps sealwatch`, and
`judging` is set beside the code in CHECKOUT, which `./run` has set up.
The row `phone` is by the clock, and at default settings.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from itertools import chain, islice, zip_longest
from pathlib import Path

from PIL import Image

from benchmarks.speed import bows2_case, srmq1_milliseconds
from benchmarks.support import simulated_phone
from mepesd_gui.execution.pool import WorkerPool

_SPLITS = ("fit", "seen", "trial", "second-trial", "third-trial")  # not the latest trial, which must stay unseen
# An earlier checkout's function goes on to time the case itself, through `run`.
_STORE = """import sys, pathlib
sys.path.append("benchmarks")
import large_cases as cases
cases.run = lambda *_: (0, 0)
cases.stored_case(pathlib.Path(sys.argv[1]), *map(int, sys.argv[2:]))"""


def cpu_seconds(*arguments, checkout=None):
    """Of this Python with these arguments, and of every process that it starts."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [checkout / ".venv/bin/python" if checkout else sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=environment, cwd=checkout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def whole_analysis(evidence):
    case = evidence.with_suffix(".mepesd")
    case.unlink(missing_ok=True)
    commands = (("import", case, evidence), ("analyse", case, "--searches", 0))
    return sum(cpu_seconds("-m", "mepesd_gui", *each) for each in commands)


def decoding(paths):
    started = time.process_time()
    for path in paths:
        with Image.open(path) as image:
            image.load()
    return time.process_time() - started


def show(work, seconds, baseline, its_seconds, target):
    print(f"| {work} | {seconds:.2f} s | {baseline}: {its_seconds:.2f} s | {seconds / its_seconds:.1f}× | {target} |")


def beside_pillow(name, paths, count, target, work):
    """The origins give their files in turn, and each is a person."""
    by_origin, evidence = defaultdict(list), work / name.replace(" ", "-")
    for path in paths:
        by_origin[path.parent].append(path)
    chosen = list(islice(filter(None, chain(*zip_longest(*by_origin.values()))), count))
    shutil.rmtree(evidence, ignore_errors=True)
    for path in chosen:
        (evidence / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, evidence / path.parent.name / path.name)
    described = f"{len(chosen):,} {name} of {len({path.parent for path in chosen})} people"
    show(
        described,
        whole_analysis(evidence),
        "Pillow decoding them",
        min(decoding(chosen), decoding(chosen)),
        f"at most {target}×",
    )


def largest(folders, count):
    """The files of the fullest folders."""
    return list(chain(*sorted((sorted(each.iterdir()) for each in sorted(folders)), key=len, reverse=True)[:count]))


def pngs(paths, fewest_pixels):
    for path in (each for each in paths if each.suffix == ".png"):
        with Image.open(path) as image:
            if image.width * image.height >= fewest_pixels:
                yield path


def cameras(options):
    beside_pillow("camera originals", largest(options.corpus.glob("sources/*/camera-*"), 20), 300, 3, options.work)


def messengers(options):
    beside_pillow("messenger photos", largest(options.corpus.glob("messengers/*"), 45), 1000, 5, options.work)


def screenshots(options):
    paths = pngs(sorted(chain(*(options.corpus.glob(f"{each}/screenshot-*/*") for each in _SPLITS))), 100_000)
    beside_pillow("screenshots", paths, 1000, 5, options.work)


def large_pngs(options):
    """Cameras' photos at half their size."""
    made = []
    for folder in sorted(options.corpus.glob("sources/train/camera-*"))[:10]:
        for path in sorted(folder.iterdir())[:10]:
            made.append(options.work / "halved" / folder.name / f"{path.stem}.png")
            if not made[-1].exists():
                made[-1].parent.mkdir(parents=True, exist_ok=True)
                Image.open(path).reduce(2).save(made[-1], compress_level=3)
    beside_pillow("large PNG photos", made, 100, 5, options.work)


def grey(options):
    with WorkerPool() as pool:
        each = pool.call(srmq1_milliseconds, options.data) / 1000
    for images, target in ((20, 40), (200, 60)):
        evidence = options.work / f"grey-{images}"
        seconds = whole_analysis(evidence if evidence.exists() else bows2_case(options.data, evidence, 30, images))
        theirs = 30 * images * each
        print(
            f"| 30 people with {images} grey images | {seconds:.1f} s | sealwatch's SRMQ1: {theirs:,.0f} s | "
            f"{theirs / seconds:.0f}× faster | {target}× faster |"
        )


def scan(options):
    imports = min(cpu_seconds("-c", "import numba, scipy, PIL.Image") for _ in range(3))
    for kind, pattern in (("JPEG", "senders/*/*"), ("colour PNG", "lossless-colour/*/*")):
        path = min(options.data.glob(pattern))
        seconds = min(cpu_seconds("-m", "mepesd_gui", "scan", path, "--searches", 0) for _ in range(3))
        show(f"`scan` of one small {kind}, warm", seconds, "importing numba, scipy and Pillow", imports, "at most 3×")


def judging(options):
    for people, images in ((1000, 100), (10_000, 10)):
        seconds = []
        for checkout in (None, options.earlier):
            case = options.work / "stored.mepesd"
            case.unlink(missing_ok=True)
            cpu_seconds("-c", _STORE, case, people, images, checkout=checkout)
            seconds.append(cpu_seconds("-m", "mepesd_gui", "analyse", case, checkout=checkout))
        now, then = seconds
        print(
            f"| Judging {people:,} people with {images} stored images | {now:.1f} s | the earlier code: {then:.1f} s | "
            f"{then / now:.1f}× faster | 8× faster |"
        )


def export(options):
    from benchmarks.support.export_speed import export_seconds

    few, many = export_seconds(options.work / "export")
    show("`export` with ten times the copies", many, "the smaller case", few, "at most 12×")


def phone(options):
    simulated_phone.follow(simulated_phone.build(options.corpus, options.data, options.work / "phone"))


if __name__ == "__main__":
    every = (cameras, messengers, screenshots, large_pngs, grey, scan, judging, export, phone)
    rows = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("corpus", "data", "work"):
        parser.add_argument(argument, type=lambda text: Path(text).resolve())
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    parser.add_argument("--earlier", type=lambda text: Path(text).resolve())
    chosen_options = parser.parse_args()
    if "judging" in chosen_options.rows and not chosen_options.earlier:
        parser.error("the row `judging` needs --earlier")
    chosen_options.work.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)
    for row in chosen_options.rows:
        rows[row](chosen_options)
