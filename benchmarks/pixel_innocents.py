"""What the pixel checks find in a random sample of innocent lossless files, and what they cost.

python -m benchmarks pixel_innocents FOLDER... [--count N] [--seed N]
"""

import argparse
import io
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.checks.registry import FRAME_CHECKS
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight
from tests.support.hidden_bits import CARRIERS

SUFFIXES = {".png", ".bmp", ".gif", ".tif", ".tiff", ".webp"}
SIZES = {"Under 128 × 128": 128**2, "Up to 1 megapixel": 10**6, "Larger": np.inf}


def examine(file, seconds):
    for check in (each for each in FRAME_CHECKS if each.applies_to(file)):
        started = time.process_time()
        findings = list(check.find(file, [""]))
        seconds[check.name] += time.process_time() - started
        yield from findings


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    paths = sorted(path for each in options.folders for path in each.rglob("*") if path.suffix.lower() in SUFFIXES)
    for carrier in CARRIERS:  # loads the compiled code
        list(examine(ImageFile(carrier.read_bytes()), Counter()))
    seconds, counts, formats, traces = defaultdict(Counter), Counter(), Counter(), 0
    for path in np.random.default_rng(options.seed).permutation(paths):
        file = ImageFile(path.read_bytes())
        if file.samples is None or file.damaged:
            continue
        size = next(name for name, pixels in SIZES.items() if file.samples.values[..., 0].size < pixels)
        started = time.process_time()
        Image.open(io.BytesIO(file.data)).load()
        seconds[size]["decoding"] += time.process_time() - started
        for finding in (
            each for each in examine(file, seconds[size]) if each.weight in (Weight.TRACE, Weight.SUSPICIOUS)
        ):
            traces += 1
            print(path, finding.check, finding.weight, f"{finding.chance:.0e}", finding.detail, flush=True)
        counts[size] += 1
        formats[file.header.format] += 1
        if counts.total() == options.count:
            break
    print(f"{traces} traces in {counts.total():,} files: {dict(formats)}")
    print("| Files | Count | Pillow's decoding | `bit-streams` | All pixel checks |")
    for size in (each for each in SIZES if counts[each]):
        spent = seconds[size]
        means = (spent["decoding"], spent["bit-streams"], spent.total() - spent["decoding"])
        print(
            f"| {size} | {counts[size]:,} |", " | ".join(f"{1000 * each / counts[size]:.1f} ms" for each in means), "|"
        )


if __name__ == "__main__":
    main()
