"""Analyse the same cases on the CPU and with a GPU, and compare the ranks, the scores and the times.

    python -m benchmarks gpu DATA WORK [--devices cpu auto cuda] [--cases PATTERN] [--workers N]

DATA holds the public image sets, whose two full-size photos are cut and scaled at random to make the cases. WORK keeps
them. In each case three people hide data in every image. The first device is the one compared with, and the times are
by the clock. A new installation must first compile its code, as `./run` makes it do.
"""

import argparse
import json
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks.same_scores import mepesd
from benchmarks.speed import run
from mepesd_gui.embedding.methods import embed
from mepesd_gui.execution.pool import default_workers
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes, png_bytes, with_luminance
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import DOMAINS

PLANTED = {0: 0.4, 1: 0.2, 2: 0.1}  # by person


class Case(NamedTuple):
    words: str
    files: int
    people: int
    size: tuple[int, int]
    kind: str  # "JPEG", or the mode of a PNG
    options: tuple = ("--searches", 0)

    def __str__(self):
        return f"{self.files:,} {self.words} of {self.size[0]}×{self.size[1]}"


CASES = (
    Case("colour PNGs", 200, 5, (800, 600), "RGB"),
    Case("JPEGs", 1600, 16, (1024, 768), "JPEG"),
    Case("grey PNGs", 3000, 15, (256, 256), "L"),
    Case("JPEGs", 100, 10, (1024, 768), "JPEG"),
    Case("JPEGs, with a key search in each,", 40, 8, (1024, 768), "JPEG", ("--deep",)),
    Case("colour PNGs, with the paper's second opinion,", 100, 4, (512, 512), "RGB", ("--detector", "extractor")),
)


@cache
def photos(data):
    return [Image.open(path).convert("RGB") for path in sorted(data.glob("full-size/*"))]


def with_payload(data, payload):
    cover = decode(data)
    stego = embed(DOMAINS[cover.domain].reference.method, cover, payload, keyed_rng("gpu", cover.digest()))
    if isinstance(stego, Jpeg):
        return with_luminance(data, stego.luminance.coefficients)
    return png_bytes(Image.fromarray(stego.planes.transpose(1, 2, 0).squeeze()))


def write_file(data, case, folder, number):
    rng = keyed_rng("gpu", str(case), number)
    photo, scale = photos(data)[rng.integers(2)], rng.uniform(1.5, 2.5)
    width, height = (scale * side for side in case.size)
    left, top = rng.uniform(0, photo.width - width), rng.uniform(0, photo.height - height)
    image = photo.resize(case.size, box=(left, top, left + width, top + height))
    made = jpeg_bytes(image, 80) if case.kind == "JPEG" else png_bytes(image.convert(case.kind))
    target = folder / f"person-{number % case.people}/{number}.{'jpg' if case.kind == 'JPEG' else 'png'}"
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(with_payload(made, payload) if (payload := PLANTED.get(number % case.people)) else made)


def imported(data, case, work):
    folder = work / re.sub(r"\W+", "-", str(case))
    if not (path := folder.with_suffix(".mepesd")).exists():
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(write_file, data, case, folder), range(case.files), chunksize=5))
        mepesd("import", path, folder)
    return path


def analysed(path, *options):
    copy = shutil.copy(path, path.with_stem("analysed"))
    seconds, _ = run("analyse", copy, *options)
    users = json.loads(mepesd("rank", copy, "--json"))["users"]
    return seconds, {user["name"]: (user["rank"], user["verdict"], user["score"]) for user in users}


def compare(path, devices, *options):
    times, (first, *others) = zip(*(analysed(path, "--device", each, *options) for each in devices), strict=True)
    same = sum(all(other[name][:2] == first[name][:2] for other in others) for name in first)
    gap = max((abs(other[name][2] - first[name][2]) for other in others for name in first), default=0)
    return [*(f"{seconds:.1f} s" for seconds in times), f"{same} of {len(first)}", f"{gap:.4f}"]


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--devices", nargs="+", default=["cpu", "auto", "cuda"])
    parser.add_argument("--cases", default="", help="a regular expression for their names")
    parser.add_argument("--workers", type=int, default=default_workers())
    given = parser.parse_args()
    row("Case", *given.devices, "Same rank and verdict", "Largest difference in a score")
    for chosen in (each for each in CASES if re.search(given.cases, str(each))):
        case_path = imported(given.data, chosen, given.work)
        row(chosen, *compare(case_path, given.devices, *chosen.options, "--workers", given.workers))
