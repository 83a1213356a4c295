"""Pictures in pictures, and later frames: findings in innocent files, the share of carriers found, and the cost.

    python -m benchmarks hidden_pictures --innocent FOLDER...
    python -m benchmarks hidden_pictures --carriers DATA SCREENSHOTS...

Innocent files are those of each FOLDER under 3 MB. Carriers are made from the photos in DATA, the public image
sets, and from the PNGs in the folders of SCREENSHOTS.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.checks.pictures.cut_size import CutSize
from mepesd_gui.checks.pictures.low_planes import LowPlanes
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.frames import later_frames
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.findings import Weight
from tests.support.hidden_bits import saved
from tests.support.hidden_pictures import lettering, squares, with_low_bits, with_size
from tests.support.samples import encoded

LARGEST_FILE = 3_000_000
TRIALS = 20  # of each kind of carrier
CUT_FORMATS = {"PNG": {}, "BMP": {}, "GIF": {}, "JPEG": {}, "progressive JPEG": {"progressive": True}}


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def count_frames(file):
    count = 0
    with suppress(UnusableImage):
        for _ in later_frames(file):
            count += 1
    return count


def innocent(folders):
    totals = defaultdict(Counter)

    def record(row, path, findings, **figures):
        totals[row].update(files=1, found=int(bool(findings)), **figures)
        for each in findings:
            print(path, each.check, each.weight.value, each.chance, each.detail, flush=True)

    for path in (each for folder in folders for each in sorted(folder.rglob("*")) if each.is_file()):
        if path.stat().st_size > LARGEST_FILE:
            continue
        file = ImageFile(path.read_bytes())
        _, decoding = timed(lambda file=file: file.damaged)
        for check in (each for each in (LowPlanes(), CutSize()) if each.applies_to(file)):
            findings, checking = timed(lambda file=file, check=check: list(check.find(file, ("",))))
            record(f"{check.name}, {file.header.format}", path, findings, decoding=decoding, checking=checking)
        frames, reading = timed(lambda file=file: count_frames(file))
        if frames:
            results, both = timed(lambda file=file: run_checks(file))
            later = [each for each in results.findings if each.detail.startswith(("page ", "frame ", "the file was"))]
            assert not results.failed, path
            record("later frames", path, later, frames=frames, decoding=decoding + reading, checking=both - reading)
    print("| Check | Files | Later frames | With a finding | Time beside decoding |\n|---|---|---|---|---|")
    for row, total in sorted(totals.items()):
        cost = total["checking"] / total["decoding"]
        print(f"| {row} | {total['files']:,} | {total['frames']:,} | {total['found']} | {cost:.2f} |")


def outcome(check, data):
    file = ImageFile(data)
    found = list(check.find(file, ("",))) if check.applies_to(file) else []
    if any(each.weight == Weight.SUSPICIOUS for each in found):
        return "suspected"
    return "confirmed" if any(each.weight == Weight.TRACE and not each.chance for each in found) else bool(found)


def report(name, outcomes):
    counts = (str(outcomes.count(each)) for each in ("confirmed", "suspected", True))
    print(f"| {name} | {len(outcomes)} | {' | '.join(counts)} |", flush=True)


def carriers(data, screenshots):
    photos = sorted(data.glob("lossless-colour/**/*.png")) + sorted(data.glob("flickr/*/*.jpg"))
    drawn = [path for each in screenshots for path in sorted(each.glob("*.png"))]
    drawn = [path for path in drawn if all(200 < side < 1400 for side in Image.open(path).size)]
    draws = random.Random(0)

    def one_of(paths):
        return Image.open(draws.choice(paths)).convert("RGB")

    secrets = {
        f"photo in {bits}": (bits, lambda *size, bits=bits: np.array(one_of(photos).resize(size)) >> 8 - bits)
        for bits in (1, 2, 4)
    } | {"lettering": (1, lettering), "squares": (1, squares)}
    print("| Carrier | Files | Confirmed | Suspected | Only listed |\n|---|---|---|---|---|")
    for (kind, paths), name in product({"photo": photos, "screenshot": drawn}.items(), secrets):
        outcomes, (bits, secret) = [], secrets[name]
        for trial in range(TRIALS):
            cover, part = one_of(paths), 1 + trial % 2
            values = with_low_bits(cover, secret(cover.width // part, cover.height // part), bits)
            outcomes.append(outcome(LowPlanes(), saved(values)))
        report(f"{name}, in a {kind}", outcomes)
    for name, options in CUT_FORMATS.items():
        outcomes = []
        for trial in range(2 * TRIALS):
            whole, share = one_of((photos, drawn)[trial % 2]), draws.uniform(0.4, 0.7)
            size = (
                (whole.width, int(share * whole.height)) if trial % 4 < 2 else (int(share * whole.width), whole.height)
            )
            outcomes.append(outcome(CutSize(), with_size(encoded(whole, name.split()[-1], **options), *size)))
        report(f"cut {name}", outcomes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--innocent", type=Path, nargs="+", metavar="FOLDER")
    choice.add_argument("--carriers", type=Path, nargs="+", metavar="FOLDER")
    given = parser.parse_args()
    innocent(given.innocent) if given.innocent else carriers(given.carriers[0], given.carriers[1:])
