"""Could a test tell a palette that was shuffled under a key from an innocent one? Count those that look as random.

python -m benchmarks pixel_palettes FOLDER...
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from mepesd_gui.imaging.image_file import ImageFile

FEWEST_COLOURS = 64
LIMIT = 3.0  # standard deviations


def orderliness(colours, counts, firsts):
    """The strongest trend or likeness of neighbours, in standard deviations, in anything by which encoders sort."""
    red, green, blue = colours.T
    keys = [red, green, blue, colours @ [3, 6, 1], red - green, blue - green, np.ptp(colours, axis=1), counts, firsts]
    keys += [*(colours.T % 2), *(colours.T % 8), *(colours.T % 32), colours @ [33023, 30013, 27011] % 20023]  # hashes
    ranks = rankdata([*keys, np.arange(len(colours))], axis=1)
    *scores, place = (ranks - ranks.mean(axis=1, keepdims=True)) / (ranks.std(axis=1, keepdims=True) + 1e-9)
    sums = [each @ other for each in scores for other in (place, np.roll(each, 1), np.roll(each, 2))]
    return np.abs(sums).max() / len(colours) ** 0.5


def distinct_colours(samples):
    indices = samples.values[..., 0].ravel()
    kept = np.sort(np.unique(samples.palette, axis=0, return_index=True)[1])
    firsts = np.full(256, len(indices))
    firsts[indices[::-1]] = np.arange(len(indices))[::-1]
    return samples.palette[kept].astype(int), np.bincount(indices, minlength=256)[kept], firsts[kept]


def main(folders):
    random, seen, passing = np.random.default_rng(0), set(), defaultdict(list)
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*") if path.is_file()):
        with path.open("rb") as opened:
            start = opened.read(26)
        if not start.startswith(b"GIF") and not (start.startswith(b"\x89PNG") and start.endswith(b"\3")):
            continue
        file = ImageFile(path.read_bytes())
        if not file.samples or file.samples.palette is None or file.samples.palette.tobytes() in seen:
            continue
        seen.add(file.samples.palette.tobytes())
        facts = distinct_colours(file.samples)
        if len(facts[0]) >= FEWEST_COLOURS:
            order = random.permutation(len(facts[0]))
            passing[file.header.format].append(orderliness(*facts) < LIMIT)
            passing["Either, shuffled"].append(orderliness(*(each[order] for each in facts)) < LIMIT)
    for kind, each in passing.items():
        print(f"{kind}: {sum(each):,} of {len(each):,} palettes show no order")


if __name__ == "__main__":
    main(sys.argv[1:])
