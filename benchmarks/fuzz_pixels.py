"""Seeded fuzzing of all that reads pixels, profiles or payloads: no crash, hang or runaway memory.

NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python -m benchmarks fuzz_pixels [ROUNDS]
"""

import resource
import sys
import time

import numpy as np

from mepesd_gui.checks.container.every_byte import EveryByte
from mepesd_gui.checks.payloads import recognise
from mepesd_gui.checks.registry import FRAME_CHECKS
from mepesd_gui.features.content import is_measurable
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Raster
from mepesd_gui.statistics.low_bits.statistic import RandomRun, Specks
from mepesd_gui.statistics.weighted_stego import WeightedStego
from tests.checks.test_payloads import FILES, PROSE, damaged
from tests.imaging.test_png_pixels import CHANNELS, filtered_lines, png
from tests.support.containers import PICTURE, colour_profile, mutated
from tests.support.hidden_bits import FORGED_STARTS, awkward_image, forged_for_a_reader, saved, write_bits
from tests.support.hidden_pictures import with_low_bits, with_size
from tests.support.samples import encoded, photo

LARGE = (1500, 2000, 3)


def examine(data):
    file = ImageFile(data)
    for check in (each for each in (*FRAME_CHECKS, EveryByte()) if each.applies_to(file)):
        for finding in check.find(file, [""]):
            check.locate(file, finding)
    if isinstance(file.picture, Raster) and is_measurable(file.picture):
        for statistic in (RandomRun(), Specks(), WeightedStego()):
            statistic.read(file.picture, None, 0)


def forged_pngs(random, rounds):
    """Random rows under a header that may not fit them, with right checksums, so that they reach the decoder."""
    for _ in range(rounds):
        colour, (height, width) = int(random.choice(list(CHANNELS))), random.choice([1, 2, 7, 40, 130], 2)
        lines = filtered_lines(random, height, width * CHANNELS[colour], random.choice([0.01, 1]))
        data = png(lines, colour, random.choice([20, 1 << 20]))
        size = np.maximum(1, (width, height) + random.choice([0, 0, 0, -1, 1, 1000], 2))
        yield with_size(data, *size) if random.random() < 0.8 else mutated(data, random)


def forged_profiles(random, rounds):
    for _ in range(rounds):
        profile = mutated(colour_profile(random.bytes(random.choice([0, 30, 300, 70_000]))), random)
        yield encoded(PICTURE, str(random.choice(["JPEG", "PNG", "WEBP"])), icc_profile=profile)


def pictures_in_pictures(random, rounds):
    for seed in range(rounds):
        size, bits = tuple(random.choice([32, 33, 90, 200], 2).tolist()), int(random.integers(1, 5))
        secret = np.array(photo(seed + 1, size, "RGB"))[: random.integers(1, 300), : random.integers(1, 300)]
        yield saved(with_low_bits(photo(seed, size, "RGB"), secret >> 8 - bits, bits))


def crowded_images():
    """Large images that are one header, or text, from end to end."""
    for filler in (*FORGED_STARTS, PROSE.encode(), b"abcdefghijklmnopqrs"):
        for depth in (1, 8):
            values = np.zeros(LARGE, np.uint8)
            write_bits(values[:8], filler * values[:8].size, depth)
            yield saved(np.tile(values[:8], (LARGE[0] // 8, 1, 1)), "BMP")


def timed(label, function, inputs):
    count = slowest = 0
    for count, data in enumerate(inputs, 1):  # noqa: B007
        started = time.process_time()
        function(data)
        slowest = max(slowest, time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label}: {count}, slowest {slowest:.2f} s, peak so far {peak:.0f} MB", flush=True)


def main(rounds):
    random = np.random.default_rng(0)
    timed("warm-up, which compiles", examine, (awkward_image(random) for _ in range(200)))
    timed("awkward images", examine, (awkward_image(random) for _ in range(rounds)))
    timed("forged records and odd streams", examine, (forged_for_a_reader(random) for _ in range(rounds)))
    timed("forged PNG rows", examine, forged_pngs(random, rounds))
    timed("forged colour profiles", examine, forged_profiles(random, rounds))
    timed("pictures in pictures", examine, pictures_in_pictures(random, rounds // 10))
    timed("damaged payloads", recognise, (damaged(file, random) for _ in range(rounds) for _, file in FILES))
    timed("crowded images of 3 megapixels", examine, crowded_images())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
