"""Analyse the same cases on the CPU and with a GPU, and compare the ranks, the scores and the times.

    python -m benchmarks gpu DATA [--devices cpu auto cuda] [--images 50]

DATA holds the public image sets. Each case has ten users, of whom three hide data in every image. The first device is
the one compared with. A new installation compiles code on its first run, so run this twice there.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.same_scores import mepesd
from benchmarks.speed import run
from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes, png_bytes, with_luminance
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import DOMAINS

USERS, PLANTED = 10, {0: 0.4, 1: 0.2, 2: 0.1}


def with_payload(data, payload):
    cover = decode(data)
    stego = embed(DOMAINS[cover.domain].reference.method, cover, payload, keyed_rng("gpu", cover.digest()))
    if isinstance(stego, Jpeg):
        return with_luminance(data, stego.luminance.coefficients)
    return png_bytes(Image.fromarray(stego.planes.transpose(1, 2, 0).squeeze()))


def imported(folder, files, suffix):
    for number, data in enumerate(files):
        target, payload = folder / f"user-{number % USERS}/{number}.{suffix}", PLANTED.get(number % USERS)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(with_payload(data, payload) if payload else data)
    mepesd("import", folder.with_suffix(".mepesd"), folder)
    return folder.with_suffix(".mepesd")


def analysed(case, device):
    copy = shutil.copy(case, case.with_stem(f"{case.stem} on {device}"))
    seconds, _ = run("analyse", copy, "--searches", 0, "--device", device)
    users = json.loads(mepesd("rank", copy, "--json"))["users"]
    return seconds, {user["name"]: (user["rank"], user["verdict"], user["score"]) for user in users}


def compare(case, devices):
    times, (first, *others) = zip(*(analysed(case, device) for device in devices), strict=True)
    same = sum(all(other[name][:2] == first[name][:2] for other in others) for name in first)
    gap = max((abs(other[name][2] - first[name][2]) for other in others for name in first), default=0)
    return [*(f"{seconds:.0f} s" for seconds in times), f"{same} of {USERS}", f"{gap:.3f}"]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--devices", nargs="+", default=["cpu", "auto", "cuda"])
    parser.add_argument("--images", type=int, default=50, help="of each user, in the grey case")
    options = parser.parse_args()
    covers, count = sorted(options.data.glob("bows2/train/*")), USERS * options.images
    fours = np.array([Image.open(path) for path in covers[: 2 * count]]).reshape(-1, 2, 2, 256, 256)
    jpegs = [jpeg_bytes(Image.fromarray(np.hstack(np.hstack(four))), 80) for four in fours]  # as much as a photo's view
    cases = {
        "grey PNGs of 256×256": ([path.read_bytes() for path in covers[:count]], "png"),
        "JPEGs of 512×512": (jpegs, "jpg"),
        "colour PNGs": ([path.read_bytes() for path in sorted(options.data.glob("lossless-colour/*/*.png"))], "png"),
    }
    row("Case", *options.devices, "Same rank and verdict", "Largest difference in a score")
    with tempfile.TemporaryDirectory() as folder:
        for name, (files, suffix) in cases.items():
            row(f"{len(files)} {name}", *compare(imported(Path(folder, name), files, suffix), options.devices))
        searched = sorted(Path(folder).glob("JPEGs*/user-9/*"))[:4]
        times = (run("scan", *searched, "--deep", "--workers", 1, "--device", each)[0] for each in options.devices)
        row(f"Steghide's seeds in {len(searched)} JPEGs, one worker", *(f"{each:.0f} s" for each in times), "", "")
