"""PNG copies of JPEGs: whether scattered changes make their owner a lead, and whether ordinary edits give a finding.

    python -m benchmarks converted_jpegs FOLDER... --node FOLDER --work FOLDER [--parts PART ...]

Each FOLDER holds one folder of JPEGs for each source. `--node` is where `npm install jpeg-js` was run; Java,
FFmpeg and jpegtran must be on the path. `--work` keeps the decoded copies and the case, so that a run resumes.
"""

import argparse
import io
import subprocess
from collections import Counter
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.support.jpeg_copies import DECODERS, EDITS, convert
from benchmarks.support.whole_case import examine
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight

MEDIUM, LARGE = 2_000_000, 8_000_000  # pixels
SMALLEST, LARGEST_SMALL = (320, 240), (401, 301)
COMPANIONS = 8  # further photos, of which each user holds two unchanged
FEW = 40  # photos that also get the rarer kinds of carrier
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


def grey_copy(jpeg):
    """The photo's brightness alone, as a grey JPEG decodes."""
    image = Image.open(jpeg)
    image.draft("L", image.size)
    return image


def decoded_in_turn(jpegs, arguments):
    """Each photo with one decoder."""
    copies = {}
    for turn, decoder in enumerate(DECODERS):
        chosen = jpegs[turn :: len(DECODERS)]
        copies.update(zip(chosen, convert(chosen, decoder, arguments.work / "decoded", arguments.node), strict=True))
    return [copies[each] for each in jpegs]


def hidden(small, large, few, arguments, random):
    """Each carrier's row, its photo's number, its cover and its bits."""
    for number, (jpeg, copy) in enumerate(zip(small, decoded_in_turn(small, arguments), strict=True)):
        image = Image.open(copy).convert("RGB")
        for kind, cover in (("colour", image), ("grey", grey_copy(jpeg))):
            yield f"100 bytes, {kind}", number, cover, 800
            yield f"2 kB, {kind}", number, cover, 16_000
        if number < few:
            yield "0.4 bits a sample, colour", number, image, int(0.4 * 3 * image.width * image.height)
            yield "100 bytes, colour, after a caption", number, EDITS["caption"](image, random), 800
    for number, copy in enumerate(decoded_in_turn(large, arguments)):
        yield "100 bytes, large", number, Image.open(copy).convert("RGB"), 800
        yield "2 kB, large", number, Image.open(copy).convert("RGB"), 16_000


def print_counts(counts, *headings):
    print(f"{'':36}", *(f"{each:>9}" for each in headings))
    for row, tally in sorted(counts.items()):
        print(f"{row:36}", *(f"{each:9}" for each in tally))


def found(small, companions, large, arguments):
    """The quick checks alone, which are cheap enough for every photo."""
    random, counts = np.random.default_rng(2), {}
    for row, number, cover, bits in hidden(small, large, FEW, arguments, random):
        chances = [each.chance for each in traces(scatter_bits(cover, bits, random, replace=bool(random.integers(2))))]
        tally = counts.setdefault(row, np.zeros(3, int))
        tally += 1, bool(chances), min(chances, default=1) <= CONFIRMING_CHANCE
        if not chances:
            print("  no finding:", row, number, flush=True)
    print_counts(counts, "files", "found", "confirmed")


def leads(small, companions, large, arguments):
    """One case, in which each user holds one carrier and two innocent copies from the same decoder."""
    random, evidence = np.random.default_rng(2), arguments.work / "users"
    colour = decoded_in_turn(companions, arguments)
    for row, number, cover, bits in hidden(small[: arguments.users], [], 0, arguments, random):
        (folder := evidence / f"{row} #{number}").mkdir(parents=True, exist_ok=True)
        images = {"carrier": scatter_bits(cover, bits, random, replace=bool(random.integers(2)))}
        for each in (number % len(companions), (number + len(DECODERS)) % len(companions)):
            images[f"innocent-{each}"] = grey_copy(companions[each]) if cover.mode == "L" else Image.open(colour[each])
        for name, image in images.items():
            image.save(folder / f"{name}.png", compress_level=0)
    counts, accused = {}, set()
    for user, outcome in examine(evidence).items():
        carrier = outcome.files.pop("carrier.png")
        tally = counts.setdefault(user.partition(" #")[0], np.zeros(3, int))
        tally += 1, outcome.lead, carrier["status"] == "confirmed"
        accused |= {each["sha256"] for each in outcome.files.values() if each["findings"]}
    print_counts(counts, "users", "leads", "confirmed")
    print(f"{len(accused)} of the innocent copies have a finding")


def edited(small, large, arguments, random):
    """Each innocent copy's row, name and picture."""
    for decoder in DECODERS:
        for copy in convert(small, decoder, arguments.work / "decoded", arguments.node):
            image = Image.open(copy).convert("RGB")
            interpolated = decoder == "FFmpeg" and image.width % 2 and image.height % 2  # rare, so they get every edit
            for edit in random.choice(list(EDITS), len(EDITS) if interpolated else arguments.edits, replace=False):
                yield f"colour, {decoder}", f"{copy.stem} {edit}", EDITS[edit](image, random)
            edit = random.choice(list(EDITS))
            yield "edited, then made grey", f"{copy.stem} {edit}", EDITS[edit](image, random).convert("L")
    for jpeg in small:
        for edit in random.choice(list(EDITS), len(DECODERS) * arguments.edits, replace=False):
            yield "grey", f"{jpeg.parent.name}/{jpeg.stem} {edit}", EDITS[edit](grey_copy(jpeg), random).convert("L")
    for copy in decoded_in_turn(large, arguments):
        edit = random.choice(list(EDITS))
        yield "large", f"{copy.stem} {edit}", EDITS[edit](Image.open(copy).convert("RGB"), random)


def innocent(small, companions, large, arguments):
    """The quick checks alone, since only they can confirm a file."""
    tried, wrong = Counter(), Counter()
    for row, name, image in edited(small, large, arguments, np.random.default_rng(3)):
        findings = traces(image)
        tried[row] += 1
        wrong[row] += bool(findings)
        for each in findings:
            print(f"  wrong: {row} | {name} | {each.check} {each.chance:.0e}", flush=True)
    for row in sorted(tried):
        print(f"{row:24}{tried[row]:6} innocent copies, {wrong[row]} with a finding")


def main():
    parts = {each.__name__: each for each in (found, leads, innocent)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--node", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--photos", type=int, default=160, help="small photos")
    parser.add_argument("--users", type=int, default=20, help="of those, the ones that go through a whole case")
    parser.add_argument("--large", type=int, default=4, help="photos of 8 megapixels or more, with one decoder each")
    parser.add_argument("--edits", type=int, default=2, choices=range(1, 7), help="for each small photo and decoder")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    random = np.random.default_rng(1)
    large = list(islice(jpegs_by_size(arguments.folders, LARGE, 2 * LARGE), arguments.large))
    photos = islice(jpegs_by_size(arguments.folders, 0, MEDIUM), arguments.photos + COMPANIONS)
    small = [small_part(each, arguments.work / "cut", random) for each in photos]
    for part in arguments.parts:
        parts[part](small[: arguments.photos], small[arguments.photos :], large, arguments)


if __name__ == "__main__":
    main()
