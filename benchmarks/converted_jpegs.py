"""Count the PNG copies of JPEGs that the checks confirm, with scattered changes and without.

    python benchmarks/converted_jpegs.py FOLDER... --node FOLDER [--photos N] [--large N] [--edits N]

Each FOLDER holds one folder of JPEGs for each source. `--node` is where `npm install jpeg-js` was run; Java,
FFmpeg and jpegtran must be on the path.
"""

import argparse
import io
import subprocess
import tempfile
from collections import Counter
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
from jpeg_copies import DECODERS, EDITS, convert
from PIL import Image

from mepesd_gui.detectors.checking import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight

MEDIUM, LARGE = 2_000_000, 8_000_000  # pixels
SMALLEST, LARGEST_SMALL = (320, 240), (401, 301)
CONFIRMING_CHANCE = 1e-7  # one in a thousand, in a case of 10,000 files


def jpegs_by_size(folders, least, most):
    """One photo of each source in turn."""

    def fitting(source):
        for path in sorted(source.iterdir()):
            if path.suffix.lower() in (".jpg", ".jpeg"):
                with Image.open(path) as image:
                    if image.mode == "RGB" and least <= image.width * image.height <= most:
                        yield path

    sources = [fitting(each) for folder in folders for each in sorted(folder.iterdir()) if each.is_dir()]
    return filter(None, chain.from_iterable(zip_longest(*sources)))


def small_part(path, folder, random):
    """The middle of a photo, cut without loss, so that it keeps its own tables and noise."""
    size = random.integers(SMALLEST, LARGEST_SMALL)
    with Image.open(path) as image:
        (width, height), (left, top) = np.minimum(size, image.size), np.maximum(image.size - size, 0) // 32 * 16
    (part := folder / path.parent.name / path.name).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["jpegtran", "-crop", f"{width}x{height}+{left}+{top}", "-outfile", part, path], check=True)
    return part


def scatter_bits(image, bits, random, replace):
    """Random bits at keyed positions: by replacing the lowest bit, or by a step either way."""
    values = np.array(image)
    samples = values.reshape(-1)
    changed = random.choice(samples.size, random.binomial(min(bits, samples.size), 0.5), replace=False)
    stepped = samples[changed] + random.choice([-1, 1], len(changed))
    samples[changed] = np.where(replace | (stepped < 0) | (stepped > 255), samples[changed] ^ 1, stepped)
    return Image.fromarray(values)


def traces(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=0)
    return [each for each in run_checks(ImageFile(buffer.getvalue())).findings if each.weight == Weight.TRACE]


def carriers(image, large, random):
    replace = bool(random.integers(2))
    samples = 3 * image.width * image.height
    yield "100 bytes", scatter_bits(image, 800, random, replace)
    yield "2 kB", scatter_bits(image, 16_000, random, replace)
    if not large:
        yield "0.4 bits a sample", scatter_bits(image, int(0.4 * samples), random, replace)
        yield "100 bytes, after a caption", scatter_bits(EDITS["caption"](image, random), 800, random, replace)


def grey_carriers(path, random):
    """The photo's brightness alone, as a grey JPEG decodes."""
    with Image.open(path) as image:
        image.draft("L", image.size)
        yield "100 bytes, grey", scatter_bits(image, 800, random, False)
        yield "2 kB, grey", scatter_bits(image, 16_000, random, False)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--node", type=Path, required=True)
    parser.add_argument("--photos", type=int, default=160, help="small photos")
    parser.add_argument("--large", type=int, default=4, help="photos of 8 megapixels or more, with one decoder each")
    parser.add_argument("--edits", type=int, default=10, help="innocent copies for each small photo and decoder")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the decoded copies")
    arguments = parser.parse_args()
    random = np.random.default_rng(1)
    tried, found, confirmed = Counter(), Counter(), Counter()

    def count(row, image, name):
        chances = traces(image)
        tried[row] += 1
        found[row] += bool(chances)
        confirmed[row] += any(each.chance <= CONFIRMING_CHANCE for each in chances)
        if bool(chances) == row[0].startswith("innocent"):
            print(
                "  wrong:", *row, name, *(f"{each.check} {each.chance:.0e}" for each in chances), sep=" | ", flush=True
            )

    large = list(islice(jpegs_by_size(arguments.folders, LARGE, 2 * LARGE), arguments.large))
    with tempfile.TemporaryDirectory() as scratch:
        photos = islice(jpegs_by_size(arguments.folders, 0, MEDIUM), arguments.photos)
        small = [small_part(each, Path(scratch), random) for each in photos]
        for turn, decoder in enumerate(DECODERS):
            for size, jpegs in (("small", small), ("large", large[turn :: len(DECODERS)])):
                for number, copy in enumerate(convert(jpegs, decoder, arguments.keep or Path(scratch), arguments.node)):
                    image = Image.open(copy).convert("RGB")
                    if size == "large" or number % len(DECODERS) == turn:
                        for payload, carrier in carriers(image, size == "large", random):
                            count((payload, size), carrier, copy.stem)
                    edits = random.choice(list(EDITS), arguments.edits if size == "small" else 2, replace=False)
                    for edit in edits:
                        count(("innocent", size, decoder), EDITS[edit](image, random), f"{copy.stem} {edit}")
        for path in small:
            for payload, carrier in grey_carriers(path, random):
                count((payload, "small"), carrier, path.stem)
    print(f"{len(small)} small and {len(large)} large photos\n{'':44}files  found  confirmed")
    for row in sorted(tried):
        print(f"{', '.join(row):42}{tried[row]:7}{found[row]:7}{confirmed[row]:11}")


if __name__ == "__main__":
    main()
