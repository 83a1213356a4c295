"""How often the pixel checks read something into a picture: drawn ones, and small cuts of innocent lossless files.

    python -m benchmarks plain_pictures [FOLDER...] [--count N] [--seed N]

Each cut starts every bit stream at a new place, so a few thousand files give many more trials.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from tests.support.hidden_bits import saved
from tests.support.plain_pictures import KINDS, plain_picture

LIMITS = (1e-5, 1e-7, 1e-9)
CUTS_A_FILE, SMALLEST_CUT, LARGEST_CUT = 10, 16, 130


def drawn(count, seed):
    for number in range(seed, seed + count):
        kind = KINDS[number % len(KINDS)]
        yield kind, number, plain_picture(np.random.default_rng(number), kind)


def cuts(folders, count, seed):
    random = np.random.default_rng(seed)
    paths = sorted(path for folder in folders for path in folder.rglob("*.png"))
    for path in random.permutation(paths)[: count // CUTS_A_FILE]:
        samples = ImageFile(path.read_bytes()).samples
        if samples is None or samples.values.dtype != np.uint8 or min(samples.values.shape[:2]) < SMALLEST_CUT:
            continue
        for _ in range(CUTS_A_FILE):
            top, left = (random.integers(side - SMALLEST_CUT + 1) for side in samples.values.shape[:2])
            height, width = random.integers(SMALLEST_CUT, LARGEST_CUT, 2)
            cut = samples.values[top : top + height, left : left + width]
            yield "cuts of real files", f"{path} {width}x{height}+{left}+{top}", cut.squeeze()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*", help="without any, the pictures are drawn")
    parser.add_argument("--count", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    pictures = (
        cuts(options.folders, options.count, options.seed) if options.folders else drawn(options.count, options.seed)
    )
    tried, found = Counter(), Counter()
    for kind, name, values in pictures:
        tried[kind] += 1
        if findings := run_checks(ImageFile(saved(np.ascontiguousarray(values)))).findings:
            best = min(findings, key=lambda each: each.chance)
            found.update((kind, limit) for limit in LIMITS if best.chance <= limit)
            print(kind, name, f"{best.chance:.0e}", best.detail, (best.payload or b"")[:32], flush=True)
    print("| Pictures | Count |", " | ".join(f"Chance under {limit:.0e}" for limit in LIMITS), "|")
    for kind, count in tried.items():
        print(f"| {kind} | {count:,} |", " | ".join(str(found[kind, limit]) for limit in LIMITS), "|")


if __name__ == "__main__":
    main()
